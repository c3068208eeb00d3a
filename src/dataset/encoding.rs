//! The encoding of an input of text. One decoder at the input makes it UTF-8 for every format.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Error;
use crate::base::error::error;
use crate::query::Spelling;

/// An input that is not plain UTF-8. `--format original` writes its records the same way again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Encoded {
    encoding: &'static Encoding,
    pub has_byte_order_mark: bool,
}

impl Encoded {
    /// `head` is the start of the input, whose byte order mark overrules the encoding that was `named`.
    pub fn of(head: &[u8], named: Option<&'static Encoding>) -> Option<Self> {
        let marked = Encoding::for_bom(head).map(|(encoding, _)| encoding);
        let encoding = marked.or(named.filter(|&named| named != UTF_8))?;
        Some(Self { encoding, has_byte_order_mark: marked.is_some() })
    }

    /// The stream as UTF-8, without any mark.
    pub fn decode(self, stream: impl Read) -> impl Read {
        let encoding = Some(self.encoding).filter(|&encoding| encoding != UTF_8);
        DecodeReaderBytesBuilder::new()
            .encoding(encoding)
            .utf8_passthru(true)
            .strip_bom(true)
            .build(stream)
    }

    /// The way back, which `encoding_rs` does not offer for UTF-16.
    pub fn encode(self, utf8: &[u8], out: &mut Vec<u8>) {
        let text = || String::from_utf8_lossy(utf8);
        match self.encoding {
            utf_8 if utf_8 == UTF_8 => out.extend_from_slice(utf8),
            utf_16 if utf_16 == UTF_16LE => {
                out.extend(text().encode_utf16().flat_map(u16::to_le_bytes))
            }
            utf_16 if utf_16 == UTF_16BE => {
                out.extend(text().encode_utf16().flat_map(u16::to_be_bytes))
            }
            other => out.extend_from_slice(&other.encode(&text()).0),
        }
    }
}

/// The error of a record that has other bytes.
#[cold]
pub(super) fn not_utf8(spelling: Spelling) -> Error {
    let option = spelling.of("encoding");
    error!(
        Malformed,
        "the text is not UTF-8; name its encoding with {option}, such as windows-1252"
    )
}
