//! Tests 16 bytes of text at once, with what every CPU of its kind has. So it needs no [`Routine`].
//!
//! [`Routine`]: super::Routine

use std::ops::RangeInclusive;

/// A bit for each byte that is in the range, from the lowest. `N` is 16 or 32.
#[inline(always)]
pub(crate) fn places<const N: usize>(bytes: &[u8; N], range: RangeInclusive<u8>) -> u32 {
    let (low, span) = (*range.start(), range.end() - range.start());
    let blocks = bytes.as_chunks().0.iter().rev();
    blocks.fold(0, |later, block| later << 16 | in_block(block, low, span))
}

/// The same for 64 bytes.
#[inline(always)]
pub(crate) fn wide_places(bytes: &[u8; 64], range: RangeInclusive<u8>) -> u64 {
    let halves = bytes.as_chunks::<32>().0;
    u64::from(places(&halves[0], range.clone())) | u64::from(places(&halves[1], range)) << 32
}

/// A bit for each byte that is this one.
#[inline(always)]
pub(crate) fn places_of<const N: usize>(bytes: &[u8; N], byte: u8) -> u32 {
    places(bytes, byte..=byte)
}

/// Like `memchr`, with no call where the byte is near.
#[inline(always)]
pub(crate) fn first_place(bytes: &[u8], byte: u8) -> Option<usize> {
    match bytes.first_chunk::<32>().map_or(0, |near| places_of(near, byte)) {
        0 => memchr::memchr(byte, bytes),
        found => Some(found.trailing_zeros() as usize),
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn in_block(block: &[u8; 16], low: u8, span: u8) -> u32 {
    use std::arch::x86_64::*;

    // SAFETY: every x86-64 CPU has SSE2.
    unsafe {
        let above = _mm_sub_epi8(bytemuck::cast(*block), _mm_set1_epi8(low as i8));
        let clamped = _mm_min_epu8(above, _mm_set1_epi8(span as i8));
        _mm_movemask_epi8(_mm_cmpeq_epi8(clamped, above)) as u32
    }
}

#[cfg(not(target_arch = "x86_64"))]
use portable_in_block as in_block;

/// A product gathers the lowest bits of eight bytes in its highest byte.
#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_in_block(block: &[u8; 16], low: u8, span: u8) -> u32 {
    let flags = u128::from_le_bytes(block.map(|byte| u8::from(byte.wrapping_sub(low) <= span)));
    let gather = |half: u64| (half.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32;
    gather((flags >> 64) as u64) << 8 | gather(flags as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_in_the_range_has_its_bit() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..10_000 {
            let bytes: [u8; 32] = std::array::from_fn(|_| random.u8(..));
            let low = random.u8(..);
            let range = low..=random.u8(low..);
            let expected: u32 =
                (0..32).filter(|&at| range.contains(&bytes[at])).map(|at| 1 << at).sum();
            assert_eq!(places(&bytes, range.clone()), expected);
            let portable = portable_in_block(bytes.first_chunk().unwrap(), low, range.end() - low);
            assert_eq!(portable, expected & 0xffff);
        }
    }
}
