//! Lines that end in LF, CRLF or CR.

pub(crate) fn count_line_ends(data: &[u8]) -> u64 {
    let lone_returns =
        memchr::memchr_iter(b'\r', data).filter(|&at| data.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', data).count() + lone_returns.count()) as u64
}

/// The first line without its end, and its length with it. `None` until the line is whole.
#[inline]
pub(crate) fn first_line(data: &[u8], at_end: bool) -> Option<(&[u8], usize)> {
    match memchr::memchr2(b'\n', b'\r', data) {
        None => (at_end && !data.is_empty()).then_some((data, data.len())),
        Some(end) => match data[end..] {
            [b'\r'] if !at_end => None,
            [b'\r', b'\n', ..] => Some((&data[..end], end + 2)),
            _ => Some((&data[..end], end + 1)),
        },
    }
}
