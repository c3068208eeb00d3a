//! The squares that a king can be checked from.

use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Position, Role, Square};

/// For each kind of piece, the squares from which it attacks a given square.
#[derive(Clone, Copy, Default)]
pub(super) struct CheckSquares {
    pub pawn: Bitboard,
    pub knight: Bitboard,
    pub bishop: Bitboard,
    pub rook: Bitboard,
    pub queen: Bitboard,
}

impl CheckSquares {
    pub const ALL: Self = Self {
        pawn: Bitboard::ALL,
        knight: Bitboard::ALL,
        bishop: Bitboard::ALL,
        rook: Bitboard::ALL,
        queen: Bitboard::ALL,
    };

    #[inline(always)]
    pub fn of(square: Square, attacker: Color, occupied: Bitboard) -> Self {
        Self::new(
            square,
            attacker,
            attacks::bishop(square, occupied),
            attacks::rook(square, occupied),
        )
    }

    /// Those from which the side to move gives check.
    #[inline(always)]
    pub fn against_other_king(position: &Position) -> Self {
        let checks = |king| Self::of(king, position.turn, position.board.occupied());
        position.board.king(!position.turn).map_or_else(Self::default, checks)
    }

    #[inline(always)]
    pub fn on_empty_board(square: Square, attacker: Color) -> Self {
        Self::new(square, attacker, attacks::diagonals(square), attacks::straights(square))
    }

    #[inline(always)]
    fn new(square: Square, attacker: Color, bishop: Bitboard, rook: Bitboard) -> Self {
        Self {
            pawn: attacks::pawn(!attacker, square),
            knight: attacks::knight(square),
            bishop,
            rook,
            queen: bishop | rook,
        }
    }

    /// The squares that serve for both.
    #[inline(always)]
    pub fn and(self, other: Self) -> Self {
        Self {
            pawn: self.pawn & other.pawn,
            knight: self.knight & other.knight,
            bishop: self.bishop & other.bishop,
            rook: self.rook & other.rook,
            queen: self.queen & other.queen,
        }
    }

    #[inline(always)]
    pub fn or(self, other: Self) -> Self {
        Self {
            pawn: self.pawn | other.pawn,
            knight: self.knight | other.knight,
            bishop: self.bishop | other.bishop,
            rook: self.rook | other.rook,
            queen: self.queen | other.queen,
        }
    }

    #[inline(always)]
    pub fn within(self, squares: Bitboard) -> Self {
        self.and(Self {
            pawn: squares,
            knight: squares,
            bishop: squares,
            rook: squares,
            queen: squares,
        })
    }

    #[inline(always)]
    pub fn for_role(&self, role: Role) -> Bitboard {
        [self.pawn, self.knight, self.bishop, self.rook, self.queen, Bitboard::EMPTY][role as usize]
    }
}
