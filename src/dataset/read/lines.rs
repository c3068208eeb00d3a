//! Lines that end in LF, CRLF or CR.

pub(super) use crate::base::lines::first_line;

/// The whole lines of the data, without their ends.
pub(super) fn lines(mut data: &[u8], at_end: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, length) = first_line(data, at_end)?;
        data = &data[length..];
        Some(line)
    })
}

/// Drops space, and what old tools and joined files leave: NULs, end-of-file and byte order marks.
#[inline(always)]
pub(super) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => trim_slowly(text),
    }
}

fn trim_slowly(text: &str) -> &str {
    text.trim_matches(|c: char| {
        c.is_whitespace() || matches!(c, '\0' | '\u{1a}' | '\u{feff}' | '\u{200b}')
    })
}
