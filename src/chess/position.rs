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
        let next = self.lift(mv.role, mv.from).put_down(self.our(mv.becomes), mv.to);
        // One rarely taken branch for all the rules, since a branch on the role is hard to predict.
        if self.special_targets(mv.role).contains(mv.to) {
            self.finish_special(mv, next)
        } else {
            next
        }
    }

    /// The first half of a move: its piece is off the board, and the turn has passed.
    #[inline(always)]
    #[must_use]
    pub fn lift(&self, role: Role, from: Square) -> Self {
        let home = Bitboard::relative_rank(self.turn, 0).only_if(role == Role::King);
        let castling = self.castling & !(from.bit() | home);
        Self { board: self.board.without(from.bit()), castling, ..self.pass() }
    }

    /// The second half of a move that goes to none of the [`Self::special_targets`].
    #[inline(always)]
    #[must_use]
    pub fn put_down(&self, piece: Piece, to: Square) -> Self {
        Self { board: self.board.with(to, piece), castling: self.castling & !to.bit(), ..*self }
    }

    /// Where a move may be castling, a promotion or en passant, or may allow en passant.
    #[inline(always)]
    pub fn special_targets(&self, role: Role) -> Bitboard {
        let neighbours = self.board.pawns() & self.theirs() & Bitboard::relative_rank(self.turn, 3);
        let for_pawns = Bitboard::BACK_RANKS
            | self.en_passant.map_or(Bitboard::EMPTY, Square::bit)
            | neighbours.east()
            | neighbours.west();
        for_pawns.only_if(role == Role::Pawn)
            | (self.castling & self.ours()).only_if(role == Role::King)
    }

    #[inline(always)]
    fn finish_special(&self, mv: Move, mut next: Self) -> Self {
        if mv.role == Role::King {
            let (king, rook) = castled_squares(mv.from, mv.to);
            let cleared = next.board.without(mv.to.bit());
            next.board = cleared.with(king, self.our(Role::King)).with(rook, self.our(Role::Rook));
        } else if Some(mv.to) == self.en_passant {
            next.board = next.board.without(mv.to.behind(self.turn).bit());
        } else if mv.from.index() ^ mv.to.index() == 16 {
            next.en_passant = next.capturable(mv.to.behind(self.turn));
        }
        next
    }

    /// Whether an enemy pawn can just have stepped over the square.
    pub fn may_follow_step_over(&self, square: Square) -> bool {
        Bitboard::relative_rank(self.turn, 5).contains(square)
            && (self.board.pawns() & self.theirs()).contains(square.behind(self.turn))
            && (self.board.occupied() & (square.bit() | square.behind(!self.turn).bit())).is_empty()
    }

    /// The number of legal captures en passant.
    #[inline(always)]
    pub fn en_passant_count(&self) -> u32 {
        self.en_passant.map_or(0, |square| self.en_passant_capturers(square).len())
    }

    /// The square that an enemy pawn just stepped over, if it can be taken there.
    #[cold]
    pub fn capturable(self, square: Square) -> Option<Square> {
        self.en_passant_capturers(square).is_any().then_some(square)
    }

    /// The pawns that can legally capture an enemy pawn that just stepped over the square.
    pub fn en_passant_capturers(self, square: Square) -> Bitboard {
        let mut capturers = attacks::pawn(!self.turn, square) & self.board.pawns() & self.ours();
        for from in capturers {
            let gone = from.bit() | square.behind(self.turn).bit();
            let after = self.board.without(gone).with(square, self.our(Role::Pawn));
            capturers &= !from.bit().only_if(after.checkers(self.turn).is_any());
        }
        capturers
    }

    /// The position after the side to move passes.
    #[inline(always)]
    #[must_use]
    pub fn pass(&self) -> Self {
        Self { en_passant: None, turn: !self.turn, ..*self }
    }
}
