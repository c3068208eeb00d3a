//! 256-bit vectors. No kernel uses PEXT or PDEP, which AMD CPUs before Zen 3 run slowly.

use std::arch::x86_64::*;

use super::{Routine, Simd, U32s, U64s, Vector, operators, shift};

pub(super) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx2>()
}

struct Avx2;

// SAFETY: `Kernel` chooses this type only on a CPU that has what it promises.
unsafe impl Simd for Avx2 {
    const HAS_AVX2: bool = true;
    type U64s = U64x4;
    type U32s = U32x8;
}

#[derive(Clone, Copy)]
struct U64x4(__m256i);

operators!([] U64x4: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256,
    BitXor bitxor _mm256_xor_si256, Add add _mm256_add_epi64, Sub sub _mm256_sub_epi64);
shift!([] U64x4: Shl shl _mm256_sll_epi64);
shift!([] U64x4: Shr shr _mm256_srl_epi64);

impl Vector for U64x4 {
    type Lane = u64;
    const LANES: usize = 4;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_set1_epi64x(value as i64) })
    }

    #[inline(always)]
    fn load(from: &[u64]) -> Self {
        // SAFETY: AVX2, and the slice holds 32 bytes.
        Self(unsafe { _mm256_loadu_si256(from[..4].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, to: &mut [u64]) {
        // SAFETY: AVX2, and the slice holds 32 bytes.
        unsafe { _mm256_storeu_si256(to[..4].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_sllv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_srlv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        // SAFETY: the type exists only where AVX2 does.
        unsafe { _mm256_movemask_pd(_mm256_castsi256_pd(self.is_zero().0)) as u32 ^ 0xf }
    }

    #[inline(always)]
    fn packed(self, keep: u32) -> Self {
        let order = U32x8::load(&PACK_PAIRS.0[keep as usize & 0xf]);
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, order.0) })
    }
}

impl U64s for U64x4 {
    #[inline(always)]
    fn load_columns(rows: &[[u64; 4]]) -> [Self; 4] {
        let (a, b) = (Self::load(&rows[0]).0, Self::load(&rows[1]).0);
        let (c, d) = (Self::load(&rows[2]).0, Self::load(&rows[3]).0);
        // SAFETY: the type exists only where AVX2 does.
        unsafe {
            let even = (_mm256_unpacklo_epi64(a, b), _mm256_unpacklo_epi64(c, d));
            let odd = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
            [
                Self(_mm256_permute2x128_si256::<0x20>(even.0, even.1)),
                Self(_mm256_permute2x128_si256::<0x20>(odd.0, odd.1)),
                Self(_mm256_permute2x128_si256::<0x31>(even.0, even.1)),
                Self(_mm256_permute2x128_si256::<0x31>(odd.0, odd.1)),
            ]
        }
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_cmpeq_epi64(self.0, _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn swap_bytes_where(self, mask: Self) -> Self {
        let order = Self::load(&BYTE_ORDER) ^ (mask & Self::splat(REVERSE_BYTES));
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_shuffle_epi8(self.0, order.0) })
    }

    /// Counts the bits of each byte, by looking up its two halves.
    #[inline(always)]
    fn tally(self) -> Self {
        let (counts, nibble) = (Self::load(&NIBBLE_COUNTS).0, Self::splat(0x0f0f_0f0f_0f0f_0f0f));
        let (low, high) = (self & nibble, (self >> 4) & nibble);
        // SAFETY: the type exists only where AVX2 does.
        unsafe {
            Self(_mm256_shuffle_epi8(counts, low.0)) + Self(_mm256_shuffle_epi8(counts, high.0))
        }
    }

    #[inline(always)]
    fn total(self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_sad_epu8(self.0, _mm256_setzero_si256()) })
    }
}

/// The byte shuffle that changes nothing, for a vector of up to 512 bits.
pub(super) const BYTE_ORDER: [u64; 8] = {
    let (low, high) = (0x0706_0504_0302_0100, 0x0f0e_0d0c_0b0a_0908);
    [low, high, low, high, low, high, low, high]
};

/// The byte shuffle's table of the bits in each value up to 15.
pub(super) const NIBBLE_COUNTS: [u64; 8] = {
    let (low, high) = (0x0302_0201_0201_0100, 0x0403_0302_0302_0201);
    [low, high, low, high, low, high, low, high]
};

/// Turns a lane of [`BYTE_ORDER`] around, by exclusive or.
pub(super) const REVERSE_BYTES: u64 = 0x0707_0707_0707_0707;

#[derive(Clone, Copy)]
struct U32x8(__m256i);

operators!([] U32x8: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256,
    BitXor bitxor _mm256_xor_si256, Add add _mm256_add_epi32, Sub sub _mm256_sub_epi32);

#[repr(align(32))]
struct Permutations<const SETS: usize>([[u32; 8]; SETS]);

/// For each set of 32-bit lanes, and of 64-bit lanes, the permutation that moves them to the front.
static PACK: Permutations<256> = packings(1);
static PACK_PAIRS: Permutations<16> = packings(2);

/// A lane is `width` times 32 bits.
const fn packings<const SETS: usize>(width: usize) -> Permutations<SETS> {
    let mut table = [[0; 8]; SETS];
    let mut keep = 0;
    while keep < SETS {
        let (mut from, mut to) = (0, 0);
        while from < 8 {
            table[keep][to] = from as u32;
            to += keep >> (from / width) & 1;
            from += 1;
        }
        keep += 1;
    }
    Permutations(table)
}

impl Vector for U32x8 {
    type Lane = u32;
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        // SAFETY: AVX2, and the slice holds 32 bytes.
        Self(unsafe { _mm256_loadu_si256(from[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        // SAFETY: AVX2, and the slice holds 32 bytes.
        unsafe { _mm256_storeu_si256(to[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_sllv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_srlv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        // SAFETY: the type exists only where AVX2 does.
        let zero = unsafe {
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(
                self.0,
                _mm256_setzero_si256(),
            )))
        };
        zero as u32 ^ 0xff
    }

    #[inline(always)]
    fn packed(self, keep: u32) -> Self {
        let order = Self::load(&PACK.0[keep as usize & 0xff]);
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, order.0) })
    }
}

impl U32s for U32x8 {
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: the type exists only where AVX2 does.
        Self(unsafe { _mm256_min_epu32(self.0, other.0) })
    }
}
