//! What is kept of each ply of the games in the lanes: its order, and the board before it.

use crate::chess::game::rules::History;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color, Position, Square};

/// A ply's record is this many vectors, and these are the first of each field.
pub(super) const RECORD: usize = 11;
pub(super) const PLANES: usize = 0;
/// The squares that earlier moves have left or reached.
pub(super) const TOUCHED: usize = 4;
pub(super) const ORIGINS: usize = 5;
pub(super) const FLAGS: usize = 6;
/// The target's four lines. Unlike the other fields, each lane's four lie side by side.
pub(super) const TARGET: usize = 7;

/// A game after as many of its moves as the lanes could play.
pub(crate) struct Replayed {
    pub position: Position,
    /// The square that the last move passed.
    pub stepped_over: Option<Square>,
    pub history: History<Position>,
    pub is_whole: bool,
}

/// The records, from one game's lane on.
pub(super) struct GameRecord<'a> {
    pub records: &'a [u64],
    pub lanes: usize,
}

impl GameRecord<'_> {
    #[inline(always)]
    fn field(&self, ply: usize, field: usize) -> u64 {
        self.records[(ply * RECORD + field) * self.lanes]
    }

    #[inline(always)]
    fn board(&self, ply: usize) -> Board {
        Board(std::array::from_fn(|plane| self.field(ply, PLANES + plane)))
    }

    /// With no right to take en passant.
    #[inline(always)]
    fn position(&self, ply: usize) -> Position {
        let touched = self.field(ply, TOUCHED);
        let kings = touched & Position::START.board.kings().0;
        let castling = Position::START.castling & !Bitboard(touched | kings << 3 | kings >> 4);
        Position { board: self.board(ply), castling, turn: Color::ALL[ply % 2], ..Position::START }
    }

    #[inline(always)]
    pub fn replayed(&self, plies: usize, is_whole: bool) -> Replayed {
        let end = self.board(plies);
        let can_recur = |board: Board| {
            board.pawns() == end.pawns() && board.occupied().len() == end.occupied().len()
        };
        let mut first = plies;
        while first > 0 && can_recur(self.board(first - 1)) {
            first -= 1;
        }
        let before = self.board(first.saturating_sub(1)).pawns();
        let (left, reached) = ((before & !end.pawns()).0, (end.pawns() & !before).0);
        let stepped_over = Bitboard(left << 8 & reached >> 8 | left >> 8 & reached << 8).first();
        let (mut position, mut recent) = (self.position(first), Vec::with_capacity(plies - first));
        position.en_passant = stepped_over.and_then(|square| position.capturable(square));
        for ply in first..plies {
            recent.push(std::mem::replace(&mut position, self.position(ply + 1)));
        }
        Replayed {
            position,
            stepped_over: stepped_over.filter(|_| first == plies),
            history: History { recent, plies },
            is_whole,
        }
    }
}
