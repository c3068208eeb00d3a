//! Why a verdict is what it is.

use crate::chess::{Coord, Game, NamedMove, Piece};

/// Why a verdict is what it is. Squares are in order, from a1 up each file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Explanation {
    /// Every piece of both sides.
    pub pieces: Vec<PlacedPiece>,
    /// The pieces that give check.
    pub checkers: Vec<Coord>,
    /// The mover's pieces that are pinned to its king.
    pub pinned: Vec<Coord>,
    /// The neighbouring squares that the king may step to.
    pub king_escapes: Vec<Coord>,
    /// Sorted by their UCI names.
    pub legal_moves: Vec<NamedMove>,
}

/// A piece on its square.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PlacedPiece {
    /// What it is.
    pub piece: Piece,
    /// Where it stands.
    pub square: Coord,
    /// Every square that it attacks, up to and including the first piece in the way.
    pub attacks: Vec<Coord>,
}

impl Game {
    /// The attacks, checkers, pins, escapes and legal moves.
    pub fn explain(&self) -> Explanation {
        let mut pieces = Vec::new();
        self.for_each_attacker(|square, piece, targets| {
            pieces.push(PlacedPiece { piece, square, attacks: targets.sorted() })
        });
        Explanation {
            pieces,
            checkers: self.checkers().sorted(),
            pinned: self.pinned().sorted(),
            king_escapes: self.king_escapes().sorted(),
            legal_moves: self.legal_moves(),
        }
    }
}
