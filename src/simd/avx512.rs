//! 512-bit vectors. The first CPUs that have them, Skylake and Cascade Lake, lack VPOPCNTDQ.
//! Those that have that have VBMI2 and GFNI too.

use std::arch::x86_64::*;

use super::avx2::{self, BYTE_ORDER, NIBBLE_COUNTS, REVERSE_BYTES};
use super::{Routine, Simd, U32s, U64s, Vector, operators, shift};

pub(super) fn is_available() -> bool {
    is_available_without_popcount()
        && is_x86_feature_detected!("avx512vpopcntdq")
        && is_x86_feature_detected!("avx512vbmi")
        && is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("gfni")
}

pub(super) fn is_available_without_popcount() -> bool {
    avx2::is_available()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
#[target_feature(enable = "avx512vpopcntdq,avx512vbmi,avx512vbmi2,gfni")]
pub(super) fn run<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx512<true>>()
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
pub(super) fn run_without_popcount<R: Routine>(routine: R) -> R::Output {
    routine.run::<Avx512<false>>()
}

struct Avx512<const POPCOUNT: bool>;

// SAFETY: `Kernel` chooses this type only on a CPU that has what it promises.
unsafe impl<const POPCOUNT: bool> Simd for Avx512<POPCOUNT> {
    const HAS_AVX2: bool = true;
    const HAS_VBMI2: bool = POPCOUNT;
    type U64s = U64x8<POPCOUNT>;
    type U32s = U32x16;
}

#[derive(Clone, Copy)]
struct U64x8<const POPCOUNT: bool>(__m512i);

operators!([const POPCOUNT: bool] U64x8<POPCOUNT>: BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512,
    BitXor bitxor _mm512_xor_si512, Add add _mm512_add_epi64, Sub sub _mm512_sub_epi64);
shift!([const POPCOUNT: bool] U64x8<POPCOUNT>: Shl shl _mm512_sll_epi64);
shift!([const POPCOUNT: bool] U64x8<POPCOUNT>: Shr shr _mm512_srl_epi64);

impl<const POPCOUNT: bool> U64x8<POPCOUNT> {
    /// Picks lanes from `self` (0 to 7) and `other` (8 to 15).
    #[inline(always)]
    fn pick(self, other: Self, lanes: [u64; 8]) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_permutex2var_epi64(self.0, Self::load(&lanes).0, other.0) })
    }
}

impl<const POPCOUNT: bool> Vector for U64x8<POPCOUNT> {
    type Lane = u64;
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_set1_epi64(value as i64) })
    }

    #[inline(always)]
    fn load(from: &[u64]) -> Self {
        // SAFETY: AVX-512, and the slice holds 64 bytes.
        Self(unsafe { _mm512_loadu_si512(from[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, to: &mut [u64]) {
        // SAFETY: AVX-512, and the slice holds 64 bytes.
        unsafe { _mm512_storeu_si512(to[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_sllv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_srlv_epi64(self.0, by.0) })
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        // SAFETY: the type exists only where AVX-512 does.
        unsafe { _mm512_test_epi64_mask(self.0, self.0) }.into()
    }

    #[inline(always)]
    fn packed(self, keep: u32) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_maskz_compress_epi64(keep as u8, self.0) })
    }
}

impl<const POPCOUNT: bool> U64s for U64x8<POPCOUNT> {
    #[inline(always)]
    fn load_columns(rows: &[[u64; 4]]) -> [Self; 4] {
        const LEFT: [u64; 8] = [0, 4, 8, 12, 1, 5, 9, 13];
        const RIGHT: [u64; 8] = [2, 6, 10, 14, 3, 7, 11, 15];
        const LOW: [u64; 8] = [0, 1, 2, 3, 8, 9, 10, 11];
        const HIGH: [u64; 8] = [4, 5, 6, 7, 12, 13, 14, 15];
        let words = rows[..8].as_flattened();
        let (a, b) = (Self::load(words), Self::load(&words[8..]));
        let (c, d) = (Self::load(&words[16..]), Self::load(&words[24..]));
        let left = (a.pick(b, LEFT), c.pick(d, LEFT));
        let right = (a.pick(b, RIGHT), c.pick(d, RIGHT));
        [
            left.0.pick(left.1, LOW),
            left.0.pick(left.1, HIGH),
            right.0.pick(right.1, LOW),
            right.0.pick(right.1, HIGH),
        ]
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_movm_epi64(_mm512_testn_epi64_mask(self.0, self.0)) })
    }

    #[inline(always)]
    fn swap_bytes_where(self, mask: Self) -> Self {
        let order = Self::load(&BYTE_ORDER) ^ (mask & Self::splat(REVERSE_BYTES));
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_shuffle_epi8(self.0, order.0) })
    }

    #[inline(always)]
    fn tally(self) -> Self {
        if POPCOUNT {
            // SAFETY: this type exists only where VPOPCNTDQ does.
            return Self(unsafe { _mm512_popcnt_epi64(self.0) });
        }
        let (counts, nibble) = (Self::load(&NIBBLE_COUNTS).0, Self::splat(0x0f0f_0f0f_0f0f_0f0f));
        let (low, high) = (self & nibble, (self >> 4) & nibble);
        // SAFETY: the type exists only where AVX-512 does.
        unsafe {
            Self(_mm512_shuffle_epi8(counts, low.0)) + Self(_mm512_shuffle_epi8(counts, high.0))
        }
    }

    #[inline(always)]
    fn total(self) -> Self {
        if POPCOUNT {
            return self;
        }
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_sad_epu8(self.0, _mm512_setzero_si512()) })
    }
}

#[derive(Clone, Copy)]
struct U32x16(__m512i);

operators!([] U32x16: BitAnd bitand _mm512_and_si512, BitOr bitor _mm512_or_si512,
    BitXor bitxor _mm512_xor_si512, Add add _mm512_add_epi32, Sub sub _mm512_sub_epi32);

impl Vector for U32x16 {
    type Lane = u32;
    const LANES: usize = 16;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        // SAFETY: AVX-512, and the slice holds 64 bytes.
        Self(unsafe { _mm512_loadu_si512(from[..16].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        // SAFETY: AVX-512, and the slice holds 64 bytes.
        unsafe { _mm512_storeu_si512(to[..16].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_sllv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_srlv_epi32(self.0, by.0) })
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        // SAFETY: the type exists only where AVX-512 does.
        unsafe { _mm512_test_epi32_mask(self.0, self.0) }.into()
    }

    #[inline(always)]
    fn packed(self, keep: u32) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_maskz_compress_epi32(keep as u16, self.0) })
    }
}

impl U32s for U32x16 {
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        // SAFETY: the type exists only where AVX-512 does.
        Self(unsafe { _mm512_min_epu32(self.0, other.0) })
    }
}
