//! PGN's standard names Latin-1, and most programs now write UTF-8.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

/// A part of a game: UTF-8, or else Latin-1 with the quotes and dashes that Windows adds.
#[inline]
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let latin_1 = |_| WINDOWS_1252.decode_without_bom_handling(bytes).0;
    str::from_utf8(bytes).map_or_else(latin_1, Cow::from)
}
