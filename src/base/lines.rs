//! Lines that end in LF, CRLF or CR.

use crate::simd::with_bit_instructions;

pub(crate) fn count_line_ends(data: &[u8]) -> u64 {
    let (blocks, rest) = data.as_chunks::<32>();
    let (mut feeds, mut has_returns) = (0, rest.contains(&b'\r'));
    // One pass finds both, with a counter of one byte for each place in a block.
    for group in blocks.chunks(u8::MAX.into()) {
        let (counts, returns) = with_bit_instructions(
            #[inline(always)]
            || {
                let (mut counts, mut returns) = ([0_u8; 32], [0_u8; 32]);
                for block in group {
                    counts = std::array::from_fn(|at| {
                        counts[at].wrapping_add(u8::from(block[at] == b'\n'))
                    });
                    returns = std::array::from_fn(|at| {
                        returns[at] | u8::from(block[at] == b'\r').wrapping_neg()
                    });
                }
                (counts.iter().map(|&count| u32::from(count)).sum::<u32>(), returns != [0; 32])
            },
        );
        (feeds, has_returns) = (feeds + counts as usize, has_returns | returns);
    }
    let is_lone = |&at: &usize| data.get(at + 1) != Some(&b'\n');
    let lone_returns =
        if has_returns { memchr::memchr_iter(b'\r', data).filter(is_lone).count() } else { 0 };
    (feeds + rest.iter().filter(|&&byte| byte == b'\n').count() + lone_returns) as u64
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
