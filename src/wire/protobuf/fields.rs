//! The fields of an encoded protobuf message, as slices of it.

use std::ops::Range;

use arrayvec::ArrayVec;

use crate::Error;
use crate::base::error::error;

/// The fields of an `EvaluateRequest` that are read and written by hand.
pub(super) const BATCH_ID: u64 = 1;
pub(in crate::wire) const BOARDS: u8 = 2;
pub(in crate::wire) const QUEENS: u8 = 4;
pub(in crate::wire) const PLAYED: u8 = 8;
pub(in crate::wire) const ANSWER_KEYS: u8 = 11;
/// Of a `QueensTask`.
pub(super) const QUEENS_N: u64 = 1;

const GROUP_START: u64 = 3;
const GROUP_END: u64 = 4;
const MAX_GROUP_DEPTH: usize = 100;

pub(super) enum Value<'a> {
    Varint(u64),
    Delimited(&'a [u8]),
    /// A number of a fixed width, or a group. No request has one, so only its length matters.
    Other,
}

pub(super) struct Fields<'a> {
    message: &'a [u8],
    at: usize,
}

impl<'a> Fields<'a> {
    pub fn new(message: &'a [u8]) -> Self {
        Self { message, at: 0 }
    }

    /// Where the next field starts.
    #[inline]
    pub fn offset(&self) -> usize {
        self.at
    }

    /// Passes over the next field if it has this number and under 128 bytes, and returns their place.
    #[inline(always)]
    pub fn next_short(&mut self, number: u8) -> Option<Range<usize>> {
        let &[key, length] = self.message.get(self.at..)?.first_chunk()?;
        let place = self.at + 2..self.at + 2 + usize::from(length);
        let is_short = key == number << 3 | 2 && length < 0x80 && place.end <= self.message.len();
        is_short.then_some(place).inspect(|place| self.at = place.end)
    }

    /// The next field's number and value.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<(u64, Value<'a>)>, Error> {
        let start = self.at;
        if start == self.message.len() {
            return Ok(None);
        }
        self.field()
            .map(Some)
            .ok_or_else(|| error!(Malformed, "the request is not protobuf from byte {start} on"))
    }

    #[inline(always)]
    fn field(&mut self) -> Option<(u64, Value<'a>)> {
        let key = self.key()?;
        let value = if key & 7 == GROUP_START { self.group(key)? } else { self.value(key)? };
        Some((key >> 3, value))
    }

    /// Field numbers start at 1, and have 29 bits.
    #[inline(always)]
    fn key(&mut self) -> Option<u64> {
        self.varint().filter(|key| (1 << 3..1 << 32).contains(key))
    }

    /// Skips to the end of a group, which has the number of its start.
    #[cold]
    fn group(&mut self, start: u64) -> Option<Value<'a>> {
        let mut open = ArrayVec::<u64, MAX_GROUP_DEPTH>::from_iter([start >> 3]);
        while !open.is_empty() {
            let key = self.key()?;
            match key & 7 {
                GROUP_START => open.try_push(key >> 3).ok()?,
                GROUP_END => _ = open.pop().filter(|&number| number == key >> 3)?,
                _ => _ = self.value(key)?,
            }
        }
        Some(Value::Other)
    }

    #[inline(always)]
    fn value(&mut self, key: u64) -> Option<Value<'a>> {
        Some(match key & 7 {
            2 => {
                let length = usize::try_from(self.varint()?).ok()?;
                Value::Delimited(self.take(length)?)
            }
            0 => Value::Varint(self.varint()?),
            1 => self.take(8).map(|_| Value::Other)?,
            5 => self.take(4).map(|_| Value::Other)?,
            _ => return None,
        })
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let taken = self.message.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(taken)
    }

    #[inline(always)]
    fn varint(&mut self) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.message.get(self.at)?;
            self.at += 1;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                // Only one bit of the tenth byte fits.
                return (shift < 63 || byte < 2).then_some(value);
            }
        }
        None
    }
}

#[inline]
pub(super) fn put_varint(buffer: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        buffer.push(value as u8 | 0x80);
        value >>= 7;
    }
    buffer.push(value as u8);
}

/// `number` is under 16.
#[inline]
pub(in crate::wire) fn put_delimited(buffer: &mut Vec<u8>, number: u8, bytes: &[u8]) {
    buffer.push(number << 3 | 2);
    put_varint(buffer, bytes.len() as u64);
    buffer.extend_from_slice(bytes);
}

/// One field, from the parts of its bytes.
pub(super) fn put_joined<'a>(
    buffer: &mut Vec<u8>,
    number: u8,
    parts: impl Iterator<Item = &'a [u8]> + Clone,
) {
    buffer.push(number << 3 | 2);
    put_varint(buffer, parts.clone().map(|part| part.len() as u64).sum());
    parts.for_each(|part| buffer.extend_from_slice(part));
}

/// Writes a message in place. Its length is not known yet, so that takes four bytes, as a varint may.
pub(super) fn put_message(buffer: &mut Vec<u8>, number: u8, write: impl FnOnce(&mut Vec<u8>)) {
    buffer.extend([number << 3 | 2, 0x80, 0x80, 0x80, 0]);
    let start = buffer.len();
    write(buffer);
    let length = buffer.len() - start;
    assert!(length < 1 << 28, "no response is that long");
    buffer[start - 4..start]
        .iter_mut()
        .enumerate()
        .for_each(|(at, byte)| *byte |= (length >> (7 * at)) as u8 & 0x7f);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_over_64_bits_is_refused() {
        let field = |last: u8| [&[8][..], &[0xff; 9], &[last]].concat();
        assert!(matches!(Fields::new(&field(1)).next(), Ok(Some((1, Value::Varint(u64::MAX))))));
        assert!(Fields::new(&field(2)).next().is_err());
    }
}
