//! Lines that end in LF, CRLF or CR.

use crate::simd::{wide_places, with_bit_instructions};

pub(crate) fn count_line_ends(data: &[u8]) -> u64 {
    let (blocks, rest) = data.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    with_bit_instructions(
        #[inline(always)]
        || {
            let (mut ends, mut follows_return) = (0, 0);
            for blocks in [blocks, &[last]] {
                for block in blocks {
                    let (feeds, returns) =
                        (wide_places(block, b'\n'..=b'\n'), wide_places(block, b'\r'..=b'\r'));
                    ends += u64::from(
                        (returns | feeds & !(returns << 1 | follows_return)).count_ones(),
                    );
                    follows_return = returns >> 63;
                }
            }
            ends
        },
    )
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

#[cfg(test)]
mod tests {
    #[test]
    fn each_kind_of_line_end_counts_once_at_every_place() {
        for (end, before) in
            ["\n", "\r", "\r\n"].into_iter().flat_map(|end| (0..130).map(move |at| (end, at)))
        {
            let text = format!("{}{end}x{end}{end}", "x".repeat(before));
            assert_eq!(super::count_line_ends(text.as_bytes()), 3, "{text:?}");
        }
    }
}
