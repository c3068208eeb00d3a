//! Reads the lists of a request straight into a batch's buffers.
//!
//! No tree of JSON values is ever built. So a body takes about as much memory again as its own
//! length, whatever its shape, and nothing in it is deeper than a board's rows.

use std::fmt::{self, Formatter};

use serde::de::{self, DeserializeSeed, Deserializer, SeqAccess, Visitor};

use crate::wire::Texts;

/// The tasks of one list, one after the other. Those over the limit are only counted.
#[derive(Default)]
pub(super) struct TaskList {
    buffer: Vec<u8>,
    spans: Vec<std::ops::Range<u32>>,
    pub count: usize,
    /// The request has the list, though it may be empty.
    pub is_given: bool,
}

impl TaskList {
    pub fn into_texts(mut self) -> Texts {
        if self.buffer.capacity() > self.buffer.len() + 4096 {
            self.buffer.shrink_to_fit();
        }
        Texts { buffer: self.buffer.into(), spans: self.spans }
    }
}

/// One way to read an entry of a list.
pub(super) trait Entry {
    /// Appends the next one, if there is any.
    fn append<'de, A: SeqAccess<'de>>(list: &mut A, out: &mut Vec<u8>) -> Result<bool, A::Error>;
}

pub(super) struct ListOf<'a, E> {
    pub entry: std::marker::PhantomData<E>,
    pub tasks: &'a mut TaskList,
    pub most: usize,
    /// About how many bytes they will take.
    pub expected_bytes: usize,
}

impl<'de, E: Entry> DeserializeSeed<'de> for ListOf<'_, E> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, E: Entry> Visitor<'de> for ListOf<'_, E> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_unit<F>(self) -> Result<(), F> {
        Ok(())
    }

    /// The usual message would quote all of a long string.
    fn visit_str<F: de::Error>(self, _: &str) -> Result<(), F> {
        Err(F::invalid_type(de::Unexpected::Other("string"), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let TaskList { buffer, spans, count, is_given } = self.tasks;
        *is_given = true;
        buffer.reserve(self.expected_bytes);
        spans.reserve((self.expected_bytes / 48).min(self.most));
        loop {
            let start = buffer.len();
            if !E::append(&mut list, buffer)? {
                return Ok(());
            } else if *count < self.most {
                spans.push(start as u32..buffer.len() as u32);
            } else {
                buffer.truncate(start);
            }
            *count += 1;
        }
    }
}

/// A board or a move. It is read as bytes, so that one which is no Unicode fails alone. Null is an
/// empty text, and a board's list of rows stays JSON, which is one of the notations.
pub(super) struct Text<'a>(&'a mut Vec<u8>);

impl Entry for Text<'_> {
    #[inline]
    fn append<'de, A: SeqAccess<'de>>(list: &mut A, out: &mut Vec<u8>) -> Result<bool, A::Error> {
        Ok(list.next_element_seed(Text(out))?.is_some())
    }
}

impl<'de> DeserializeSeed<'de> for Text<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_option(self)
    }
}

impl<'de> Visitor<'de> for Text<'_> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_none<F>(self) -> Result<(), F> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_bytes(self)
    }

    fn visit_bytes<F>(self, bytes: &[u8]) -> Result<(), F> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, rows: A) -> Result<(), A::Error> {
        Matrix { out: self.0, levels_left: 2 }.visit_seq(rows)
    }
}

/// A board as a list of rows, or one of its rows or cells.
struct Matrix<'a> {
    out: &'a mut Vec<u8>,
    levels_left: u8,
}

impl<'de> DeserializeSeed<'de> for Matrix<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Matrix<'_> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a row or a cell of a board")
    }

    fn visit_unit<F>(self) -> Result<(), F> {
        self.out.extend_from_slice(b"null");
        Ok(())
    }

    fn visit_str<F: de::Error>(self, text: &str) -> Result<(), F> {
        serde_json::to_writer(self.out, text).map_err(F::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<(), A::Error> {
        let too_deep = || de::Error::custom("its lists are nested deeper than a board's rows");
        let levels_left = self.levels_left.checked_sub(1).ok_or_else(too_deep)?;
        self.out.push(b'[');
        while parts.next_element_seed(Matrix { out: self.out, levels_left })?.is_some() {
            self.out.push(b',');
        }
        self.out.pop_if(|last| *last == b',');
        self.out.push(b']');
        Ok(())
    }
}
