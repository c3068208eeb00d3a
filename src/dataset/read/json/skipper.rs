//! Finds the end of a value that is too long, by its punctuation alone.

use crate::dataset::read::splitter::{Skipped, Skipper};

#[derive(Default)]
pub(super) struct JsonSkipper {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Skipper for JsonSkipper {
    fn skip(&mut self, data: &[u8], _at_end: bool) -> Skipped {
        for (at, &byte) in data.iter().enumerate() {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' => self.is_escaped = self.in_string,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b',' | b']' | b'}' | ..=b' ' if self.depth == 0 => return Skipped::Ended(at),
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 && !self.in_string && matches!(byte, b'"' | b']' | b'}') {
                return Skipped::Ended(at + 1);
            }
        }
        Skipped::GoesOn(data.len())
    }
}
