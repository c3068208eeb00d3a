//! The kept records, as they were read, under the first input's header and in its encoding.

use std::sync::Arc;

use super::Encoder;
use crate::dataset::answer::Answer;
use crate::dataset::chunk::{Encoding, Framing, Source};

pub(super) struct Original {
    source: Arc<Source>,
    has_rows: bool,
}

impl Original {
    pub fn new(source: Arc<Source>, has_rows: bool) -> Self {
        Self { source, has_rows }
    }

    fn write(&self, text: &[u8], bytes: &mut Vec<u8>) {
        let to_bytes = match self.source.encoding {
            Encoding::Plain | Encoding::Utf8WithMark => return bytes.extend_from_slice(text),
            Encoding::Utf16Le => u16::to_le_bytes,
            Encoding::Utf16Be => u16::to_be_bytes,
        };
        bytes.extend(String::from_utf8_lossy(text).encode_utf16().flat_map(to_bytes));
    }
}

impl Encoder for Original {
    fn start(&mut self, bytes: &mut Vec<u8>) {
        if self.source.encoding != Encoding::Plain {
            self.write("\u{feff}".as_bytes(), bytes);
        }
        self.write(&self.source.preamble, bytes);
    }

    fn add(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        if self.source.framing == Framing::JsonArray {
            self.write(if self.has_rows { b",\n" } else { b"\n" }, bytes);
        }
        self.has_rows = true;
        self.write(answer.chunk.record(answer.index), bytes);
    }

    fn end(&mut self, bytes: &mut Vec<u8>) {
        if self.source.framing == Framing::JsonArray {
            self.write(b"\n]\n", bytes);
        }
    }
}
