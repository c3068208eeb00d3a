//! Lines that end in LF, CRLF or CR.

pub(super) use crate::base::lines::first_line;

/// Like [`first_line`], for a line that ends in LF or CRLF and has no tab or other control character.
#[inline(always)]
pub(super) fn first_ordinary_line(data: &[u8]) -> Option<(&[u8], usize)> {
    let end = first_control(data)?;
    match data[end..] {
        [b'\n', ..] => Some((&data[..end], end + 1)),
        [b'\r', b'\n', ..] => Some((&data[..end], end + 2)),
        _ => None,
    }
}

/// The first in a block is a vector minimum, so a FEN that fits one takes no branch on its length.
#[inline(always)]
fn first_control(data: &[u8]) -> Option<usize> {
    const BLOCK: usize = 96;
    let (blocks, rest) = data.as_chunks::<BLOCK>();
    for (start, block) in (0..).step_by(BLOCK).zip(blocks) {
        // Any other byte adds 128 to its place. With an `if`, the loop is not vectorised.
        let place = |(at, &byte): (usize, &u8)| at as u8 | (byte.min(b' ') & b' ') << 2;
        let least = usize::from(block.iter().enumerate().map(place).fold(u8::MAX, u8::min));
        if least < BLOCK {
            return Some(start + least);
        }
    }
    rest.iter().position(|&byte| byte < b' ').map(|at| data.len() - rest.len() + at)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_control_character_is_found_at_every_place() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..200).map(move |at| (byte, at))) {
            let mut data = [b'k'; 200];
            data[at] = byte;
            assert_eq!(first_control(&data), (byte < b' ').then_some(at));
        }
    }
}
