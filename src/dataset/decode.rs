//! The one place where bytes become text.

use std::borrow::Cow;
use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16LE, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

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

/// A line, a cell or a tag: UTF-8, or else the Latin-1 that the PGN standard names.
#[inline]
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let latin_1 = |_| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(latin_1, Cow::from)
}
