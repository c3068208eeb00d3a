//! The files and the ranks of the 8 by 8 board.

use super::bitboard::Bitboard;
use super::square::Square;
use crate::base::spelling::named_enum;

named_enum! {
    /// A column of the board. Written as its letter.
    #[derive(PartialOrd, Ord)]
    #[allow(missing_docs, reason = "the names say it")]
    pub File, "a file" { A = "a", B = "b", C = "c", D = "d", E = "e", F = "f", G = "g", H = "h" }
}

named_enum! {
    /// A row of the board, from White's side. Written as its digit.
    #[derive(PartialOrd, Ord)]
    #[allow(missing_docs, reason = "the names say it")]
    pub Rank, "a rank" {
        First = "1", Second = "2", Third = "3", Fourth = "4",
        Fifth = "5", Sixth = "6", Seventh = "7", Eighth = "8",
    }
}

impl File {
    /// The eight, from the a-file.
    pub fn all() -> [Self; 8] {
        Self::ALL
    }

    /// The one that the square is on.
    pub const fn of(square: Square) -> Self {
        Self::ALL[square.file()]
    }
}

impl Rank {
    /// The eight, from the first.
    pub fn all() -> [Self; 8] {
        Self::ALL
    }

    /// The one that the square is on.
    pub const fn of(square: Square) -> Self {
        Self::ALL[square.rank()]
    }
}

impl From<(File, Rank)> for Square {
    fn from((file, rank): (File, Rank)) -> Self {
        Self::new(file as usize, rank as usize)
    }
}

impl From<File> for Bitboard {
    fn from(file: File) -> Self {
        Self::file(file as usize)
    }
}

impl From<Rank> for Bitboard {
    fn from(rank: Rank) -> Self {
        Self::rank(rank as usize)
    }
}
