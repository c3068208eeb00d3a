//! The squares that explain a verdict, on a board of any size. Explanations and columns both take them
//! from here.

use super::layers::Strings;
use super::lists;
use crate::chess::game::Variant;
use crate::chess::game::rules::Rules;
use crate::chess::notation::write;
use crate::chess::{Bitboard, Coord, Game, Piece, Role};

pub(crate) enum Squares {
    Standard(Bitboard),
    Sized(Vec<Coord>),
}

impl Squares {
    /// From a1 up each file.
    pub fn sorted(self) -> Vec<Coord> {
        let mut coords = match self {
            Self::Standard(squares) => squares.map(Coord::from).collect(),
            Self::Sized(coords) => coords,
        };
        coords.sort_unstable();
        coords
    }

    /// Their names, in that order.
    #[inline(always)]
    pub fn write(self, out: &mut Strings) {
        match self {
            Self::Standard(squares) => lists::squares(squares, out),
            sized => sized
                .sorted()
                .into_iter()
                .for_each(|coord| _ = out.push(|out| write::coord(coord, out))),
        }
    }
}

impl Game {
    pub(crate) fn checkers(&self) -> Squares {
        match &self.0 {
            Variant::Standard(state, _) => Squares::Standard(state.position.checkers()),
            Variant::Sized(state) => {
                let checkers = state.position.checkers_of(state.position.turn());
                Squares::Sized(checkers.iter().map(|&(coord, _)| coord).collect())
            }
        }
    }

    pub(crate) fn pinned(&self) -> Squares {
        match &self.0 {
            Variant::Standard(state, _) => Squares::Standard(state.position.pinned()),
            Variant::Sized(state) => Squares::Sized(state.position.pinned()),
        }
    }

    pub(crate) fn king_escapes(&self) -> Squares {
        match &self.0 {
            Variant::Standard(state, _) => {
                let (position, none) = (&state.position, Bitboard::EMPTY);
                Squares::Standard(
                    position.king(position.turn).map_or(none, |king| position.king_steps(king)),
                )
            }
            Variant::Sized(state) => {
                let grid = &state.position;
                let is_king =
                    |coord| grid.piece_on(coord).is_some_and(|piece| piece.role == Role::King);
                Squares::Sized(grid.legal_moves(is_king).iter().map(|mv| mv.to).collect())
            }
        }
    }

    /// Each piece with its square and what it attacks, from a1 along each rank.
    #[inline(always)]
    pub(crate) fn for_each_attacker(&self, mut visit: impl FnMut(Coord, Piece, Squares)) {
        match &self.0 {
            Variant::Standard(state, _) => {
                let position = &state.position;
                for from in position.occupied() {
                    let piece = position.board.piece_at(from).expect("the square is occupied");
                    visit(from.into(), piece, Squares::Standard(position.attacks_from(from)));
                }
            }
            Variant::Sized(state) => {
                for (from, piece) in state.position.pieces() {
                    visit(from, piece, Squares::Sized(state.position.attacks(from, piece)));
                }
            }
        }
    }
}
