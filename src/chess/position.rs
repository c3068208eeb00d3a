//! A position on the 8 by 8 board, and how a move changes it.

use super::attacks;
use super::bitboard::{Bitboard, Square};
use super::board::Board;
use super::{Color, Piece, Role};

/// A move on the 8 by 8 board. Castling is the king moving onto its own rook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(align(4))]
pub(crate) struct Move {
    pub from: Square,
    pub to: Square,
    pub role: Role,
    /// The role after the move, which differs only in a promotion.
    pub becomes: Role,
}

impl Move {
    #[inline(always)]
    pub fn new(role: Role, from: Square, to: Square) -> Self {
        Self { from, to, role, becomes: role }
    }

    pub fn promotion(self) -> Option<Role> {
        (self.becomes != self.role).then_some(self.becomes)
    }
}

/// All that decides which moves are legal. Equal positions repeat each other.
///
/// Each side has at most one king, and the side that is not to move is not in check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub board: Board,
    /// The rooks that may still castle. Each is on its first rank, and so is its king.
    pub castling: Bitboard,
    /// Set only where a capture on it is legal.
    pub en_passant: Option<Square>,
    pub turn: Color,
}

/// Where king and rook stand after castling.
#[inline(always)]
pub(crate) fn castled_squares(king: Square, rook: Square) -> (Square, Square) {
    let (king_file, rook_file) = if rook.file() > king.file() { (6, 5) } else { (2, 3) };
    (Square::new(king_file, king.rank()), Square::new(rook_file, king.rank()))
}

impl Position {
    pub const EMPTY: Self = Self {
        board: Board([0; 4]),
        castling: Bitboard::EMPTY,
        en_passant: None,
        turn: Color::White,
    };

    pub const START: Self = Self {
        board: Board([
            0x9900_0000_0000_0099,
            0x2cff_0000_0000_ff2c,
            0x52ff_0000_0000_ff52,
            0xffff_0000_0000_0000,
        ]),
        castling: Bitboard(0x8100_0000_0000_0081),
        en_passant: None,
        turn: Color::White,
    };

    /// The pieces of the side to move.
    #[inline(always)]
    pub fn ours(&self) -> Bitboard {
        self.board.side(self.turn)
    }

    #[inline(always)]
    pub fn theirs(&self) -> Bitboard {
        self.board.side(!self.turn)
    }

    #[inline(always)]
    pub fn our(&self, role: Role) -> Piece {
        Piece { color: self.turn, role }
    }

    #[inline(always)]
    pub fn checkers(&self) -> Bitboard {
        self.board.checkers(self.turn)
    }

    #[inline(always)]
    pub fn is_castling(&self, mv: Move) -> bool {
        mv.role == Role::King && self.ours().contains(mv.to)
    }

    #[inline(always)]
    pub fn is_capture(&self, mv: Move) -> bool {
        self.theirs().contains(mv.to) || (mv.role == Role::Pawn && Some(mv.to) == self.en_passant)
    }

    /// The position after a move, which may leave the mover's king in check but is otherwise legal.
    #[inline(always)]
    #[must_use]
    pub fn play(&self, mv: Move) -> Self {
        let moved = mv.from.bit() | mv.to.bit();
        let home = Bitboard::relative_rank(self.turn, 0).only_if(mv.role == Role::King);
        let mut next = Self {
            board: self.board.without(mv.from.bit()).with(mv.to, self.our(mv.becomes)),
            castling: self.castling & !(moved | home),
            en_passant: None,
            turn: !self.turn,
        };
        if (self.castling & home).contains(mv.to) {
            let (king, rook) = castled_squares(mv.from, mv.to);
            next.board = self
                .board
                .without(moved)
                .with(king, self.our(Role::King))
                .with(rook, self.our(Role::Rook));
        }
        // One rarely taken branch for both pawn rules, since a branch on the role is hard to predict.
        let is_pawn = mv.role == Role::Pawn;
        let is_double_step = mv.from.index() ^ mv.to.index() == 16;
        let beside = (mv.to.bit().east() | mv.to.bit().west()) & self.board.pawns() & self.theirs();
        if is_pawn & ((Some(mv.to) == self.en_passant) | (is_double_step & beside.is_any())) {
            next = next.after_en_passant_rule(mv.to.behind(self.turn), is_double_step);
        }
        next
    }

    /// Opens `behind` to capture after a double step, or else removes the pawn taken there.
    #[cold]
    fn after_en_passant_rule(mut self, behind: Square, is_double_step: bool) -> Self {
        if is_double_step {
            self.offer_en_passant(behind);
        } else {
            self.board = self.board.without(behind.bit());
        }
        self
    }

    /// Records that an enemy pawn just stepped over the square, if it can be taken there.
    pub fn offer_en_passant(&mut self, square: Square) {
        self.en_passant = self.en_passant_capturers(square).is_any().then_some(square);
    }

    /// The pawns that can legally capture an enemy pawn that just stepped over the square.
    pub fn en_passant_capturers(&self, square: Square) -> Bitboard {
        let mut capturers = attacks::pawn(!self.turn, square) & self.board.pawns() & self.ours();
        for from in capturers {
            let gone = from.bit() | square.behind(self.turn).bit();
            let after = self.board.without(gone).with(square, self.our(Role::Pawn));
            capturers &= !from.bit().only_if(after.checkers(self.turn).is_any());
        }
        capturers
    }

    /// The position after the side to move passes.
    #[must_use]
    pub fn pass(&self) -> Self {
        Self { en_passant: None, turn: !self.turn, ..*self }
    }
}
