//! The two tables that give each move a number.

use std::num::NonZeroU16;
use std::sync::LazyLock;

use arrayvec::ArrayVec;

use crate::chess::answer::lists::MoveTable;
use crate::chess::position::attacks;
use crate::chess::position::movegen::MAX_MOVES;
use crate::chess::{Bitboard, Color, Move, Piece, Role, Snapshot, Square};
use crate::simd::with_bit_instructions;

/// A move's place in a table of [`Actions`]. It holds one more than that, which halves the tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Action(NonZeroU16);

impl Action {
    #[inline(always)]
    pub fn index(self) -> usize {
        usize::from(self.0.get()) - 1
    }
}

pub(crate) struct Actions {
    /// By action. `None` where the move would leave the board.
    moves: Vec<Option<Move>>,
    /// By promotion, with the pawn for none, then by origin and target.
    by_move: Box<[[[Option<Action>; 64]; 64]; Role::ALL.len()]>,
}

impl Actions {
    /// The moves that some piece can make on an empty board, and each promotion, in the order of
    /// DeepMind's searchless_chess.
    pub fn uci() -> &'static Self {
        static TABLE: LazyLock<Actions> = LazyLock::new(|| Actions::new(list_uci()));
        &TABLE
    }

    /// 73 kinds of move from each square, for a side that plays up the board, in the order of pgx.
    pub fn alphazero() -> &'static Self {
        static TABLE: LazyLock<Actions> = LazyLock::new(|| {
            let mut table = Actions::new(list_alphazero());
            table.by_move[Role::Queen as usize] = table.by_move[Role::Pawn as usize];
            table
        });
        &TABLE
    }

    fn new(moves: Vec<Option<Move>>) -> Self {
        let mut by_move = Box::new([[[None; 64]; 64]; Role::ALL.len()]);
        for (number, mv) in (1..).zip(&moves) {
            if let Some(mv) = mv {
                by_move[mv.becomes as usize][mv.from.index()][mv.to.index()] =
                    NonZeroU16::new(number).map(Action);
            }
        }
        Self { moves, by_move }
    }

    pub fn len(&self) -> usize {
        self.moves.len()
    }

    #[inline(always)]
    pub fn move_of(&self, index: usize) -> Option<Move> {
        *self.moves.get(index)?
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

    #[inline(always)]
    pub(super) fn of_legal(&self, from: Square, to: Square, promotion: Option<Role>) -> Action {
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

fn list_uci() -> Vec<Option<Move>> {
    let mut moves = Vec::new();
    for from in Bitboard::ALL {
        for role in [Role::Queen, Role::Knight] {
            let targets = attacks::of(Piece { color: Color::White, role }, from, Bitboard::EMPTY);
            moves.extend(targets.map(|to| Some(Move::new(from, to, None))));
        }
    }
    for (rank, forward) in [(1, -1), (6, 1)] {
        for from in Bitboard::rank(rank) {
            for files in [0, -1, 1] {
                let roles = [Role::Queen, Role::Rook, Role::Bishop, Role::Knight];
                let promotions = roles.map(|role| leap(from, (files, forward), Some(role)));
                moves.extend(promotions.into_iter().filter(Option::is_some));
            }
        }
    }
    moves
}

/// The squares go up each file. Each has 9 underpromotions, 56 moves of a queen, and 8 of a knight.
fn list_alphazero() -> Vec<Option<Move>> {
    let mut moves = Vec::new();
    for from in (0..64).map(|place| Square::new(place / 8, place % 8)) {
        for role in [Role::Rook, Role::Bishop, Role::Knight] {
            let promotion = |files| leap(from, (files, 1), Some(role)).filter(|_| from.rank() == 6);
            moves.extend([0, 1, -1].map(promotion));
        }
        for (files, ranks) in [(0, 1), (1, 0), (1, 1), (1, -1)] {
            let distances = (-7..=7).filter(|&distance| distance != 0);
            moves.extend(distances.map(|times| leap(from, (times * files, times * ranks), None)));
        }
        for (files, ranks) in [(-2, 1), (-1, 2), (2, 1), (1, 2)] {
            moves.extend([-ranks, ranks].map(|ranks| leap(from, (files, ranks), None)));
        }
    }
    moves
}

/// The move over this many files and ranks, unless it leaves the board.
fn leap(from: Square, (files, ranks): (isize, isize), promotion: Option<Role>) -> Option<Move> {
    let (file, rank) =
        (from.file().checked_add_signed(files)?, from.rank().checked_add_signed(ranks)?);
    Some(Move::new(from, Square::from_file_and_rank(file, rank)?, promotion))
}
