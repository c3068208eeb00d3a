//! Why a verdict is what it is.

use crate::chess::game::rules::Rules;
use crate::chess::game::rules::grid::Grid;
use crate::chess::position::movegen::ChecksAndPins;
use crate::chess::{Coord, NamedMove, Piece, Position, Role};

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

impl Explanation {
    pub(crate) fn of_position(position: &Position, legal_moves: Vec<NamedMove>) -> Self {
        let (board, masks) = (&position.board, ChecksAndPins::of(position));
        let placed = |square| {
            let piece = board.piece_at(square)?;
            let attacks = sorted(position.attacks_from(square));
            Some(PlacedPiece { piece, square: square.into(), attacks })
        };
        Self {
            pieces: board.occupied().filter_map(placed).collect(),
            checkers: sorted(masks.checkers),
            pinned: sorted(masks.pinned),
            king_escapes: sorted(masks.king.into_iter().flat_map(|king| position.king_steps(king))),
            legal_moves,
        }
    }

    pub(crate) fn of_grid(grid: &Grid, legal_moves: Vec<NamedMove>) -> Self {
        let placed = |(square, piece)| PlacedPiece {
            piece,
            square,
            attacks: sorted(grid.attacks(square, piece)),
        };
        let is_king = |coord| grid.piece_on(coord).is_some_and(|piece| piece.role == Role::King);
        Self {
            pieces: grid.pieces().map(placed).collect(),
            checkers: sorted(grid.checkers_of(grid.turn()).iter().map(|&(coord, _)| coord)),
            pinned: sorted(grid.pinned()),
            king_escapes: sorted(grid.legal_moves(is_king).iter().map(|mv| mv.to)),
            legal_moves,
        }
    }
}

fn sorted(squares: impl IntoIterator<Item = impl Into<Coord>>) -> Vec<Coord> {
    let mut squares: Vec<Coord> = squares.into_iter().map(Into::into).collect();
    squares.sort_unstable();
    squares
}
