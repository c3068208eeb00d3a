//! Files that start with a byte order mark.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::text::decode;

/// The mark that a file starts with, which `--format original` writes again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ByteOrderMark(&'static Encoding);

impl ByteOrderMark {
    pub fn starting(head: &[u8]) -> Option<Self> {
        Encoding::for_bom(head).map(|(encoding, _)| Self(encoding))
    }

    /// The stream as UTF-8, without the mark.
    pub fn decode(self, stream: impl Read) -> impl Read {
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream)
    }

    /// The way back, which `encoding_rs` does not offer for UTF-16.
    pub fn encode(self, utf8: &[u8], out: &mut Vec<u8>) {
        if self.0 == UTF_8 {
            return out.extend_from_slice(utf8);
        }
        let to_bytes = if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        out.extend(decode(utf8).encode_utf16().flat_map(to_bytes));
    }
}
