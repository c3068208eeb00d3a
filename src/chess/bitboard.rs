//! Squares and sets of squares on the 8 by 8 board.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not};

use super::{Color, Coord};

/// A square of the 8 by 8 board: a1 is 0, b1 is 1 and h8 is 63.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Square(u8);

impl Square {
    #[inline(always)]
    pub const fn new(file: usize, rank: usize) -> Self {
        Self((rank * 8 + file) as u8)
    }

    /// The mask tells the compiler that a table of 64 needs no bounds check.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize & 63
    }

    #[inline(always)]
    pub const fn file(self) -> usize {
        self.index() % 8
    }

    #[inline(always)]
    pub const fn rank(self) -> usize {
        self.index() / 8
    }

    #[inline(always)]
    pub const fn bit(self) -> Bitboard {
        Bitboard(1 << self.index())
    }

    /// The next square towards `color`'s own first rank. There must be one.
    #[inline(always)]
    pub fn behind(self, color: Color) -> Self {
        Self(self.0.wrapping_add(color.pick(56, 8)) & 63)
    }
}

impl From<Square> for Coord {
    fn from(square: Square) -> Self {
        Self::new(square.file(), square.rank())
    }
}

/// The coordinate must be on the 8 by 8 board.
impl From<Coord> for Square {
    fn from(coord: Coord) -> Self {
        Self::new(coord.file(), coord.rank())
    }
}

/// A set of squares, which iterates from a1 to h8.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Bitboard(pub u64);

impl Bitboard {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(!0);
    pub const LIGHT: Self = Self(0x55aa_55aa_55aa_55aa);
    pub const BACK_RANKS: Self = Self(Self::rank(0).0 | Self::rank(7).0);

    #[inline(always)]
    pub const fn file(file: usize) -> Self {
        Self(0x0101_0101_0101_0101 << file)
    }

    #[inline(always)]
    pub const fn rank(rank: usize) -> Self {
        Self(0xff << (8 * rank))
    }

    /// The rank that is this many steps from `color`'s first.
    #[inline(always)]
    pub fn relative_rank(color: Color, rank: usize) -> Self {
        Self::rank(color.pick(rank, 7 - rank))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn is_any(self) -> bool {
        self.0 != 0
    }

    #[inline(always)]
    pub fn is_many(self) -> bool {
        self.0 & self.0.wrapping_sub(1) != 0
    }

    #[inline(always)]
    pub fn len(self) -> u32 {
        self.0.count_ones()
    }

    #[inline(always)]
    pub fn contains(self, square: Square) -> bool {
        (self & square.bit()).is_any()
    }

    #[inline(always)]
    pub fn first(self) -> Option<Square> {
        self.is_any().then_some(Square(self.0.trailing_zeros() as u8))
    }

    /// This set if the condition holds, else the empty one.
    #[inline(always)]
    pub fn only_if(self, condition: bool) -> Self {
        Self(self.0 & u64::from(condition).wrapping_neg())
    }

    /// One rank towards the side that `color` plays against.
    #[inline(always)]
    pub fn forward(self, color: Color) -> Self {
        Self(color.pick(self.0 << 8, self.0 >> 8))
    }

    #[inline(always)]
    pub fn east(self) -> Self {
        Self(self.0 << 1) & !Self::file(0)
    }

    #[inline(always)]
    pub fn west(self) -> Self {
        Self(self.0 >> 1) & !Self::file(7)
    }
}

impl Iterator for Bitboard {
    type Item = Square;

    #[inline(always)]
    fn next(&mut self) -> Option<Square> {
        let square = self.first()?;
        self.0 &= self.0 - 1;
        Some(square)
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
