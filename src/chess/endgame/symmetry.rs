//! The eight ways to turn or mirror the board.

use std::hint::select_unpredictable;

use crate::chess::{Bitboard, Square};

/// The lowest bit of each square's index, where several are packed into one number.
const EACH_SQUARE: usize = 0o01_01_01;

/// It mirrors the files or the ranks first, and then may swap files for ranks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Symmetry {
    /// The bits that it flips in a square's index.
    flips: u8,
    transposes: bool,
}

impl Symmetry {
    pub const NONE: Self = Self { flips: 0, transposes: false };

    /// The one that takes the square to the files a to d, and leaves its rank.
    #[inline(always)]
    pub fn to_queenside(square: Square) -> Self {
        Self { flips: 7 * u8::from(square.file() >= 4), transposes: false }
    }

    /// One that takes the square into the triangle a1, d1, d4.
    #[inline(always)]
    pub fn to_triangle(square: Square) -> Self {
        let flips = Self::to_queenside(square).flips | (56 * u8::from(square.rank() >= 4));
        let flipped = Square(square.0 ^ flips);
        Self { flips, transposes: flipped.rank() > flipped.file() }
    }

    /// The one that differs by a flip about the diagonal from a1 to h8.
    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { transposes: !self.transposes, ..self }
    }

    #[inline(always)]
    pub fn square(self, square: Square) -> Square {
        Square(self.packed(square.index(), 1) as u8)
    }

    /// The same for up to three squares, with six bits for each.
    #[inline(always)]
    pub fn packed(self, squares: usize, count: usize) -> usize {
        let each = EACH_SQUARE & ((1 << (6 * count)) - 1);
        let (flipped, files) = (squares ^ (usize::from(self.flips) * each), 7 * each);
        select_unpredictable(
            self.transposes,
            (flipped & files) << 3 | flipped >> 3 & files,
            flipped,
        )
    }

    #[inline(always)]
    pub fn set(self, set: Bitboard) -> Bitboard {
        if self.transposes { self.flip(set).transposed() } else { self.flip(set) }
    }

    /// The reverse of [`set`](Self::set).
    #[inline(always)]
    pub fn restore(self, set: Bitboard) -> Bitboard {
        self.flip(if self.transposes { set.transposed() } else { set })
    }

    #[inline(always)]
    fn flip(self, Bitboard(set): Bitboard) -> Bitboard {
        Bitboard(match self.flips {
            0 => set,
            56 => set.swap_bytes(),
            63 => set.reverse_bits(),
            _ => set.reverse_bits().swap_bytes(),
        })
    }
}
