//! Sets of squares on the 8 by 8 board.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::square::Square;
use crate::chess::Color;

/// A set of squares, as a bit for each [index](Square::index). It iterates from a1 to h8.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Bitboard(pub u64);

impl Square {
    /// The set of this square alone.
    #[inline(always)]
    pub const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }
}

impl Bitboard {
    /// No square.
    pub const EMPTY: Self = Self(0);
    /// Every square.
    pub const ALL: Self = Self(!0);
    /// The light squares.
    pub const LIGHT: Self = Self(0x55aa_55aa_55aa_55aa);
    pub(crate) const BACK_RANKS: Self = Self(Self::rank(0).0 | Self::rank(7).0);

    #[inline(always)]
    pub(crate) const fn file(file: usize) -> Self {
        Self(0x0101_0101_0101_0101 << file)
    }

    #[inline(always)]
    pub(crate) const fn rank(rank: usize) -> Self {
        Self(0xff << (8 * rank))
    }

    /// The squares that a move of this many files to the east can reach without leaving the board.
    #[inline(always)]
    pub(crate) const fn reached_sideways(files: i32) -> Self {
        let rank = if files >= 0 { 0xff_u8 << files } else { 0xff >> -files };
        Self(rank as u64 * Self::file(0).0)
    }

    /// The rank that is this many steps from `color`'s first.
    #[inline(always)]
    pub(crate) fn relative_rank(color: Color, rank: usize) -> Self {
        Self::rank(color.pick(rank, 7 - rank))
    }

    /// Whether it has no square.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(crate) fn is_any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub(crate) fn is_many(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    /// The number of squares.
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether it has the square.
    #[inline(always)]
    pub fn contains(self, square: Square) -> bool {
        (self & square.bit()).is_any()
    }

    /// The square with the lowest index.
    #[inline(always)]
    pub fn first(self) -> Option<Square> {
        self.is_any().then_some(Square(self.0.trailing_zeros() as u8))
    }

    /// This set if the condition holds, else the empty one.
    #[inline(always)]
    pub(crate) fn only_if(self, condition: bool) -> Self {
        Self(self.0 & u64::from(condition).wrapping_neg())
    }

    /// One rank towards the side that `color` plays against.
    #[inline(always)]
    pub(crate) fn forward(self, color: Color) -> Self {
        Self(color.pick(self.0 << 8, self.0 >> 8))
    }

    #[inline(always)]
    pub(crate) fn east(self) -> Self {
        Self(self.0 << 1) & !Self::file(0)
    }

    #[inline(always)]
    pub(crate) fn west(self) -> Self {
        Self(self.0 >> 1) & !Self::file(7)
    }

    /// Flipped about the diagonal from a1 to h8, by three delta swaps.
    #[inline(always)]
    pub(crate) fn transposed(self) -> Self {
        let swap = |bits: u64, (mask, shift): (u64, u32)| {
            let moved = mask & (bits ^ bits << shift);
            bits ^ moved ^ moved >> shift
        };
        let deltas =
            [(0x0f0f_0f0f_0000_0000, 28), (0x3333_0000_3333_0000, 14), (0x5500_5500_5500_5500, 7)];
        Self(deltas.into_iter().fold(self.0, swap))
    }
}

/// For each set of one rank, a byte for each square, which is 1 or 0.
pub(crate) static BITS_AS_BYTES: [[u8; 8]; 256] = {
    let (mut table, mut place) = ([[0; 8]; 256], 0);
    while place < 8 * 256 {
        table[place / 8][place % 8] = (place / 8 >> (place % 8) & 1) as u8;
        place += 1;
    }
    table
};

impl Iterator for Bitboard {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        let square = self.first()?;
        self.0 &= self.0 - 1;
        Some(square)
    }
}

impl FromIterator<Square> for Bitboard {
    fn from_iter<I: IntoIterator<Item = Square>>(squares: I) -> Self {
        squares.into_iter().fold(Self::EMPTY, |set, square| set | square.bit())
    }
}

impl fmt::Debug for Bitboard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(*self).finish()
    }
}

impl Not for Bitboard {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(!self.0)
    }
}

macro_rules! set_operators {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident),*) => {$(
        impl $trait for Bitboard {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl $assign_trait for Bitboard {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                self.0.$assign(other.0);
            }
        }
    )*};
}

set_operators!(BitAnd bitand BitAndAssign bitand_assign, BitOr bitor BitOrAssign bitor_assign,
    BitXor bitxor BitXorAssign bitxor_assign);
