//! The squares of the 8 by 8 board.

use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::base::error::error;
use crate::base::spelling::serde_as_text;
use crate::chess::{Color, Coord, Size};

/// A square of the 8 by 8 board. Written as `e4`, and ordered from a1 along each rank.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(pub(crate) u8);

macro_rules! named_squares {
    ($($name:ident)*) => {
        enum Index {
            $($name,)*
        }

        #[allow(missing_docs, reason = "the names say it")]
        impl Square {
            $(pub const $name: Self = Self(Index::$name as u8);)*
        }
    };
}

named_squares! {
    A1 B1 C1 D1 E1 F1 G1 H1
    A2 B2 C2 D2 E2 F2 G2 H2
    A3 B3 C3 D3 E3 F3 G3 H3
    A4 B4 C4 D4 E4 F4 G4 H4
    A5 B5 C5 D5 E5 F5 G5 H5
    A6 B6 C6 D6 E6 F6 G6 H6
    A7 B7 C7 D7 E7 F7 G7 H7
    A8 B8 C8 D8 E8 F8 G8 H8
}

impl Square {
    /// The square with this [`index`](Self::index), if it is under 64.
    pub const fn from_index(index: usize) -> Option<Self> {
        if index < 64 { Some(Self(index as u8)) } else { None }
    }

    /// The square on this file and rank, both from 0, if both are under 8.
    pub const fn from_file_and_rank(file: usize, rank: usize) -> Option<Self> {
        if file < 8 && rank < 8 { Some(Self::new(file, rank)) } else { None }
    }

    /// a1 is 0, b1 is 1 and h8 is 63.
    #[inline(always)]
    pub const fn index(self) -> usize {
        // The mask tells the compiler that a table of 64 needs no bounds check.
        self.0 as usize & 63
    }

    /// From 0, for the a-file.
    #[inline(always)]
    pub const fn file(self) -> usize {
        self.index() % 8
    }

    /// From 0, for the first rank.
    #[inline(always)]
    pub const fn rank(self) -> usize {
        self.index() / 8
    }

    /// Both must be under 8.
    #[inline(always)]
    pub(crate) const fn new(file: usize, rank: usize) -> Self {
        Self((rank * 8 + file) as u8)
    }

    /// The coordinate must be on the 8 by 8 board.
    pub(crate) fn at(coord: Coord) -> Self {
        Self::new(coord.file(), coord.rank())
    }

    /// The number of moves that a king needs on an empty board.
    #[inline(always)]
    pub(crate) fn king_distance(self, other: Self) -> i32 {
        self.file().abs_diff(other.file()).max(self.rank().abs_diff(other.rank())) as i32
    }

    /// The next square towards `color`'s own first rank. There must be one.
    #[inline(always)]
    pub(crate) fn behind(self, color: Color) -> Self {
        Self(self.0.wrapping_add(color.pick(56, 8)) & 63)
    }
}

impl From<Square> for Coord {
    fn from(square: Square) -> Self {
        Self::new(square.file(), square.rank())
    }
}

impl TryFrom<Coord> for Square {
    type Error = Error;

    fn try_from(coord: Coord) -> Result<Self, Error> {
        Self::from_file_and_rank(coord.file(), coord.rank())
            .ok_or_else(|| error!(Malformed, "{coord} is off the {} board", Size::STANDARD))
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Coord::from(*self).fmt(f)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Square {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse::<Coord>()?.try_into()
    }
}

serde_as_text!(Square);
