//! Lines that end in LF, CRLF or CR.

/// The first line without its end, and its length with it. `None` until the line is whole.
#[inline]
pub(super) fn first_line(data: &[u8], at_end: bool) -> Option<(&[u8], usize)> {
    match memchr::memchr2(b'\n', b'\r', data) {
        None => (at_end && !data.is_empty()).then_some((data, data.len())),
        Some(end) => match data[end..] {
            [b'\r'] if !at_end => None,
            [b'\r', b'\n', ..] => Some((&data[..end], end + 2)),
            _ => Some((&data[..end], end + 1)),
        },
    }
}

/// The whole lines of the data, without their ends.
pub(super) fn lines(mut data: &[u8], at_end: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, length) = first_line(data, at_end)?;
        data = &data[length..];
        Some(line)
    })
}

pub(super) fn count_line_ends(data: &[u8]) -> u64 {
    let lone_returns =
        memchr::memchr_iter(b'\r', data).filter(|&at| data.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', data).count() + lone_returns.count()) as u64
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
