//! Lines that end in LF, CRLF or CR.

pub(crate) fn count_line_ends(data: &[u8]) -> u64 {
    let lone_returns =
        memchr::memchr_iter(b'\r', data).filter(|&at| data.get(at + 1) != Some(&b'\n'));
    (memchr::memchr_iter(b'\n', data).count() + lone_returns.count()) as u64
}
