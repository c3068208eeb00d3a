//! Vectors of one lane, for any CPU.

use std::num::Wrapping;

use super::{Simd, U32s, U64s, Vector};

pub(super) struct Portable;

// SAFETY: it promises no instruction.
#[allow(unsafe_code, reason = "implements an unsafe trait")]
unsafe impl Simd for Portable {
    #[cfg(target_arch = "x86_64")]
    const HAS_AVX2: bool = false;
    type U64s = Wrapping<u64>;
    type U32s = Wrapping<u32>;
}

impl Vector for Wrapping<u64> {
    type Lane = u64;
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn load(from: &[u64]) -> Self {
        Self(from[0])
    }

    #[inline(always)]
    fn store(self, to: &mut [u64]) {
        to[0] = self.0;
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        self << by.0 as usize
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        self >> by.0 as usize
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        u32::from(self.0 != 0)
    }

    #[inline(always)]
    fn packed(self, _keep: u32) -> Self {
        self
    }
}

impl U64s for Wrapping<u64> {
    #[inline(always)]
    fn load_columns(rows: &[[u64; 4]]) -> [Self; 4] {
        rows[0].map(Self)
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        -Self(u64::from(self.0 == 0))
    }

    #[inline(always)]
    fn swap_bytes_where(self, mask: Self) -> Self {
        (Self(self.0.swap_bytes()) & mask) | (self & !mask)
    }

    #[inline(always)]
    fn tally(self) -> Self {
        Self(self.0.count_ones().into())
    }

    #[inline(always)]
    fn total(self) -> Self {
        self
    }
}

impl Vector for Wrapping<u32> {
    type Lane = u32;
    const LANES: usize = 1;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn load(from: &[u32]) -> Self {
        Self(from[0])
    }

    #[inline(always)]
    fn store(self, to: &mut [u32]) {
        to[0] = self.0;
    }

    #[inline(always)]
    fn shift_left(self, by: Self) -> Self {
        self << by.0 as usize
    }

    #[inline(always)]
    fn shift_right(self, by: Self) -> Self {
        self >> by.0 as usize
    }

    #[inline(always)]
    fn nonzero(self) -> u32 {
        u32::from(self.0 != 0)
    }

    #[inline(always)]
    fn packed(self, _keep: u32) -> Self {
        self
    }
}

impl U32s for Wrapping<u32> {
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Ord::min(self, other)
    }
}
