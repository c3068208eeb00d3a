//! Positions and moves as the numbers that a neural network takes.

use std::sync::LazyLock;

use arrayvec::ArrayVec;

use super::Snapshot;
use super::answer::lists::MoveTable;
use super::position::attacks;
use super::position::movegen::MAX_MOVES;
use super::{Bitboard, Color, Piece, Position, Role, Square};
use crate::simd::with_bit_instructions;

/// Twelve for the pieces, one for the turn, four for castling, and one for en passant.
pub(crate) const PLANES: usize = 18;
/// The moves that some piece can make on an empty board, with each promotion.
pub(crate) const ACTIONS: usize = 1968;

/// Each plane has a byte for each square, from a1 along each rank.
#[inline]
pub(crate) fn write_planes(position: &Position, out: &mut [u8; PLANES * 64]) {
    let all_if = |holds: bool| (!Bitboard::EMPTY).only_if(holds);
    let mut planes = [Bitboard::EMPTY; PLANES];
    for (side, color) in [Color::White, Color::Black].into_iter().enumerate() {
        for role in Role::ALL {
            planes[6 * side + role as usize] = position.by_piece(Piece { color, role });
        }
        let king = position.by_piece(Piece { color, role: Role::King });
        let rooks = position.castling_rights() & position.by_color(color);
        let towards_a = Bitboard(king.0.wrapping_sub(1));
        planes[13 + 2 * side] = all_if((rooks & !towards_a).is_any());
        planes[14 + 2 * side] = all_if((rooks & towards_a).is_any());
    }
    planes[12] = all_if(position.turn() == Color::White);
    planes[17] = position.en_passant().map_or(Bitboard::EMPTY, Square::bit);

    let ranks = planes.map(|plane| plane.0.to_le_bytes());
    for (squares, &rank) in out.as_chunks_mut().0.iter_mut().zip(ranks.as_flattened()) {
        *squares = BITS_AS_BYTES[usize::from(rank)];
    }
}

static BITS_AS_BYTES: [[u8; 8]; 256] = {
    let (mut table, mut place) = ([[0; 8]; 256], 0);
    while place < 8 * 256 {
        table[place / 8][place % 8] = (place / 8 >> (place % 8) & 1) as u8;
        place += 1;
    }
    table
};

/// A move's place among the [`ACTIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Action(u16);

impl Action {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// The actions, in the order of DeepMind's searchless_chess.
pub(crate) struct Actions {
    /// In UCI.
    pub names: Vec<String>,
    /// By promotion, with the pawn for none, then by origin and target.
    by_move: Box<[[[Option<Action>; 64]; 64]; Role::ALL.len()]>,
}

impl Actions {
    pub fn get() -> &'static Self {
        static TABLE: LazyLock<Actions> = LazyLock::new(Actions::list);
        &TABLE
    }

    fn list() -> Self {
        let mut table =
            Self { names: Vec::new(), by_move: [[[None; 64]; 64]; Role::ALL.len()].into() };
        for from in !Bitboard::EMPTY {
            for role in [Role::Queen, Role::Knight] {
                let piece = Piece { color: Color::White, role };
                attacks::of(piece, from, Bitboard::EMPTY).for_each(|to| table.add(from, to, None));
            }
        }
        for (rank, last_rank) in [(1, 0), (6, 7)] {
            for file in 0..8_usize {
                let files = [file, file.wrapping_sub(1), file + 1].into_iter().filter(|&to| to < 8);
                for to in files.map(|file| Square::new(file, last_rank)) {
                    for role in [Role::Queen, Role::Rook, Role::Bishop, Role::Knight] {
                        table.add(Square::new(file, rank), to, Some(role));
                    }
                }
            }
        }
        table
    }

    fn add(&mut self, from: Square, to: Square, promotion: Option<Role>) {
        let plane = promotion.unwrap_or(Role::Pawn) as usize;
        self.by_move[plane][from.index()][to.index()] = Some(Action(self.names.len() as u16));
        let letter = promotion.map(|role| role.letter().to_ascii_lowercase());
        self.names.push(format!("{from}{to}{}", String::from_iter(letter)));
    }

    /// Appends the legal moves, in the order of their names.
    pub fn list_legal(&self, board: &Snapshot, out: &mut ArrayVec<Action, MAX_MOVES>) {
        with_bit_instructions(
            #[inline(always)]
            || {
                MoveTable::new(board.position(), board.style).for_each(
                    #[inline(always)]
                    |mv| out.push(self.of_legal(mv.from, mv.to, mv.promotion())),
                );
            },
        );
    }

    /// Sets the byte of each legal move.
    pub fn mark_legal(&self, board: &Snapshot, out: &mut [u8; ACTIONS]) {
        with_bit_instructions(
            #[inline(always)]
            || {
                for (from, mut targets, promotes) in
                    MoveTable::new(board.position(), board.style).pieces()
                {
                    let Some(last) = Bitboard::last(targets).filter(|_| !promotes) else {
                        for (to, role) in
                            targets.flat_map(|to| Role::PROMOTIONS.map(|role| (to, role)))
                        {
                            out[self.of_legal(from, to, Some(role)).index()] = 1;
                        }
                        continue;
                    };
                    // Four at a time, with the last set again, since the end of a loop over each would be mispredicted.
                    while targets.is_any() {
                        for _ in 0..4 {
                            let to = (targets | last.bit()).first().unwrap_or(last);
                            out[self.of_legal(from, to, None).index()] = 1;
                            targets.0 &= targets.0.wrapping_sub(1);
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn of_legal(&self, from: Square, to: Square, promotion: Option<Role>) -> Action {
        self.find(from, to, promotion).expect("a legal move is an action")
    }

    /// By the parts of its name in UCI.
    #[inline(always)]
    fn find(&self, from: Square, to: Square, promotion: Option<Role>) -> Option<Action> {
        self.by_move[promotion.unwrap_or(Role::Pawn) as usize][from.index()][to.index()]
    }

    pub fn by_name(&self, name: &[u8]) -> Option<Action> {
        let square = |file: u8, rank: u8| {
            let (file, rank) = (file.wrapping_sub(b'a'), rank.wrapping_sub(b'1'));
            (file < 8 && rank < 8).then(|| Square::new(file.into(), rank.into()))
        };
        let (&[from_file, from_rank, to_file, to_rank], letter) = name.split_first_chunk()?;
        let is_named = |role: &Role| letter.eq_ignore_ascii_case(&[role.letter() as u8]);
        let promotion = if letter.is_empty() {
            None
        } else {
            Some(Role::PROMOTIONS.into_iter().find(is_named)?)
        };
        self.find(square(from_file, from_rank)?, square(to_file, to_rank)?, promotion)
    }
}
