//! The kept records, as they were read, under the first input's header and in its encoding.

use std::sync::Arc;

use super::encoder::{RowEncoder, TextFormat};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::source::{Framing, Source};

pub(crate) struct Original {
    source: Arc<Source>,
    separator: Vec<u8>,
}

impl Original {
    pub fn new(source: Arc<Source>) -> Self {
        let original = Self { source, separator: Vec::new() };
        Self { separator: original.in_array(","), ..original }
    }

    fn write(&self, text: &[u8], bytes: &mut Vec<u8>) {
        match self.source.encoded {
            Some(encoded) => encoded.encode(text, bytes),
            None => bytes.extend_from_slice(text),
        }
    }

    /// Punctuation that only a JSON array has.
    fn in_array(&self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.source.framing == Framing::JsonArray {
            self.write(text.as_bytes(), &mut bytes);
        }
        bytes
    }
}

impl TextFormat for Original {
    fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        if self.source.encoded.is_some_and(|encoded| encoded.has_byte_order_mark) {
            self.write("\u{feff}".as_bytes(), &mut bytes);
        }
        // Rows that were inside an object come out as a plain array.
        let is_wrapped =
            self.source.framing == Framing::JsonArray && self.source.preamble.contains(&b'{');
        self.write(if is_wrapped { b"[" } else { &self.source.preamble }, &mut bytes);
        bytes
    }

    fn separator(&self) -> &[u8] {
        &self.separator
    }

    fn footer(&self) -> Vec<u8> {
        self.in_array("\n]\n")
    }

    fn encoder(&self, _chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        let opening = self.in_array("\n");
        Box::new(move |answer: &Answer, bytes: &mut Vec<u8>| {
            bytes.extend_from_slice(&opening);
            self.write(answer.chunk.record(answer.index), bytes);
        })
    }
}
