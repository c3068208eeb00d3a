//! Instruction sets, chosen at run time.
//!
//! A kernel is written once, as a [`Routine`] that is generic over [`Simd`], and is compiled for
//! each instruction set. Its portable twin is the same routine with one lane.
//!
//! The vector types are private, and only [`Kernel::run`] names them, after the CPU was checked.
//! That is what makes their safe methods sound.

#![allow(unsafe_code, reason = "intrinsics")]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod bytes;
mod portable;
#[cfg(any(feature = "python", test))]
pub(crate) mod stores;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};
use std::str::FromStr;
use std::sync::LazyLock;

pub(crate) use bytes::first_place;
pub(crate) use bytes::{places, places_of, wide_places};

/// An instruction set that this CPU has. Every kernel gives the same answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Isa);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Isa {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512Bw,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Kernel {
    /// The kernel that runs on any CPU.
    pub const PORTABLE: Self = Self(Isa::Portable);

    /// Every kernel that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            Some(Isa::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::is_available().then_some(Isa::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::is_available_without_popcount().then_some(Isa::Avx512Bw),
            #[cfg(target_arch = "x86_64")]
            avx512::is_available().then_some(Isa::Avx512),
        ]
        .into_iter()
        .flatten()
        .map(Self)
    }

    /// The kernel that `QUEENSIDE_KERNEL` names, or the fastest where it is unset or empty.
    pub fn from_env() -> Result<Self, UnknownKernel> {
        match std::env::var_os("QUEENSIDE_KERNEL") {
            Some(name) if !name.is_empty() => name.to_string_lossy().parse(),
            _ => Ok(Self::fastest()),
        }
    }

    /// `portable`, `avx2`, `avx512`, or `avx512bw`, which does without VPOPCNTDQ and VBMI2.
    pub fn name(self) -> &'static str {
        match self.0 {
            Isa::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512Bw => "avx512bw",
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => "avx512",
        }
    }

    /// How many boards a vector holds.
    pub(crate) fn lanes(self) -> usize {
        struct Lanes;

        impl Routine for Lanes {
            type Output = usize;

            #[inline(always)]
            fn run<S: Simd>(self) -> usize {
                S::U64s::LANES
            }
        }

        self.run(Lanes)
    }

    fn fastest() -> Self {
        Self::available().last().unwrap_or(Self::PORTABLE)
    }

    #[inline]
    pub(crate) fn run<R: Routine>(self, routine: R) -> R::Output {
        match self.0 {
            Isa::Portable => routine.run::<portable::Portable>(),
            // SAFETY: a `Kernel` other than the portable one comes only from `available`.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx2 => unsafe { avx2::run(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512Bw => unsafe { avx512::run_without_popcount(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Isa::Avx512 => unsafe { avx512::run(routine) },
        }
    }

    /// For a routine that gains nothing from AVX-512, and so is not compiled for it.
    #[inline]
    pub(crate) fn run_narrow<R: Routine>(self, routine: R) -> R::Output {
        match self.0 {
            Isa::Portable => routine.run::<portable::Portable>(),
            // SAFETY: every other kernel needs AVX2, and comes only from `available`.
            #[cfg(target_arch = "x86_64")]
            _ => unsafe { avx2::run(routine) },
        }
    }
}

/// The kernel that `QUEENSIDE_KERNEL` names, or else the fastest.
impl Default for Kernel {
    #[inline]
    fn default() -> Self {
        static CHOSEN: LazyLock<Kernel> =
            LazyLock::new(|| Kernel::from_env().unwrap_or_else(|_| Kernel::fastest()));
        *CHOSEN
    }
}

impl FromStr for Kernel {
    type Err = UnknownKernel;

    fn from_str(name: &str) -> Result<Self, UnknownKernel> {
        Self::available()
            .find(|kernel| kernel.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| UnknownKernel(name.to_owned()))
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A kernel name that does not exist, or that this CPU cannot run.
#[derive(Clone, Debug)]
pub struct UnknownKernel(String);

impl fmt::Display for UnknownKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Kernel::available().map(Kernel::name).collect();
        write!(f, "no kernel {:?} on this CPU, which has: {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownKernel {}

/// Code to compile once for each instruction set.
///
/// `run`, and all that it calls with vectors, must be `#[inline(always)]` and free of closures
/// that touch vectors: code that is not inlined is compiled without the instruction set.
pub(crate) trait Routine {
    type Output;
    fn run<S: Simd>(self) -> Self::Output;
}

/// Runs scalar code with POPCNT and BMI where the CPU has them, which a plain build for x86-64 does
/// not assume. The closure must be `#[inline(always)]`.
#[inline]
pub(crate) fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    struct Scalar<F>(F);

    impl<T, F: FnOnce() -> T> Routine for Scalar<F> {
        type Output = T;

        #[inline(always)]
        fn run<S: Simd>(self) -> T {
            self.0()
        }
    }

    Kernel::default().run_narrow(Scalar(work))
}

/// The vector types of one instruction set.
///
/// # Safety
///
/// Unsafe code relies on the constants. So a routine may be run with an implementation only on a CPU
/// that has every instruction that they promise.
pub(crate) unsafe trait Simd {
    /// True only if the CPU has AVX2, BMI1, BMI2 and POPCNT.
    #[cfg(target_arch = "x86_64")]
    const HAS_AVX2: bool;
    /// True only if it also has AVX-512 with BW, DQ, VBMI and VBMI2, and GFNI.
    #[cfg(target_arch = "x86_64")]
    const HAS_VBMI2: bool = false;
    type U64s: U64s;
    type U32s: U32s;
}

/// The most lanes that any vector has. Buffers keep this much room past their end.
pub(crate) const MAX_LANES: usize = 16;

/// Bitwise operations on every lane at once.
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

/// A vector of lanes of any width. Arithmetic wraps.
pub(crate) trait Vector: Bits + Add<Output = Self> + Sub<Output = Self> {
    type Lane;
    const LANES: usize;
    fn splat(value: Self::Lane) -> Self;
    /// The first `LANES` items.
    fn load(from: &[Self::Lane]) -> Self;
    fn store(self, to: &mut [Self::Lane]);
    /// Each lane of `by` is under the number of bits in a lane.
    fn shift_left(self, by: Self) -> Self;
    /// Each lane of `by` is under the number of bits in a lane.
    fn shift_right(self, by: Self) -> Self;
    /// A bit for each lane that is not zero.
    fn nonzero(self) -> u32;
    /// The lanes that `keep` names, moved to the front. What follows them is unspecified.
    fn packed(self, keep: u32) -> Self;

    /// All `LANES` items are overwritten. Packing straight to memory is very slow on Zen 4.
    #[inline(always)]
    fn store_packed(self, keep: u32, to: &mut [Self::Lane]) {
        self.packed(keep).store(to);
    }
}

/// A vector of 64-bit lanes.
pub(crate) trait U64s:
    Vector<Lane = u64> + Shl<usize, Output = Self> + Shr<usize, Output = Self>
{
    /// The first `LANES` rows, turned so that each vector holds one column.
    fn load_columns(rows: &[[u64; 4]]) -> [Self; 4];
    /// All ones in the lanes that are zero, and zero in the rest.
    fn is_zero(self) -> Self;
    /// Reverses the bytes of the lanes where `mask` is all ones.
    fn swap_bytes_where(self, mask: Self) -> Self;
    /// The first half of a population count. Up to 31 tallies may be added before [`Self::total`].
    fn tally(self) -> Self;
    /// The number of bits in a sum of tallies.
    fn total(self) -> Self;

    #[inline(always)]
    fn sum_lanes(self) -> u64 {
        let mut lanes = [0; MAX_LANES];
        self.store(&mut lanes);
        lanes[..Self::LANES].iter().sum()
    }
}

/// A vector of 32-bit lanes.
pub(crate) trait U32s: Vector<Lane = u32> {
    fn min(self, other: Self) -> Self;
}

/// Implements binary operators for a vector type, each as one intrinsic. Its generics come first.
#[cfg(target_arch = "x86_64")]
macro_rules! operators {
    ([$($generics:tt)*] $vector:ty: $trait:ident $method:ident $intrinsic:ident $(, $($more:tt)*)?) => {
        impl<$($generics)*> std::ops::$trait for $vector {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the type exists only where its instruction set does.
                Self(unsafe { $intrinsic(self.0, other.0) })
            }
        }

        operators!([$($generics)*] $vector: $($($more)*)?);
    };
    ([$($generics:tt)*] $vector:ty:) => {
        impl<$($generics)*> std::ops::Not for $vector {
            type Output = Self;
            #[inline(always)]
            fn not(self) -> Self {
                self ^ Self::splat(!0)
            }
        }
    };
}

/// Implements a shift of every lane by one amount, which is a constant once inlined.
#[cfg(target_arch = "x86_64")]
macro_rules! shift {
    ([$($generics:tt)*] $vector:ty: $trait:ident $method:ident $intrinsic:ident) => {
        impl<$($generics)*> std::ops::$trait<usize> for $vector {
            type Output = Self;
            #[inline(always)]
            fn $method(self, by: usize) -> Self {
                // SAFETY: the type exists only where its instruction set does.
                Self(unsafe { $intrinsic(self.0, _mm_cvtsi32_si128(by as i32)) })
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
use {operators, shift};

/// Starts to bring an item into the cache.
#[inline(always)]
pub(crate) fn prefetch<T>(item: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch changes nothing that the program sees.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(item).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}
