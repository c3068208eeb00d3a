//! Backtracking for boards that are partly closed, with at most 32 queens missing.
//!
//! Every row and every column needs a queen, so it branches on the one with the fewest open squares,
//! and gives up as soon as one has none. A step costs some tens of the frontier search's, so it hands
//! on to that where the board is wide open.

use super::board::{Board, Line, Spares};
use super::frontier::Frontier;
use crate::base::search::pause;
use crate::simd::with_bit_instructions;

/// How many boards are looked at between two pauses.
const STEP: u32 = 2048;

pub(super) struct Tightest<'a> {
    spares: &'a Spares,
    /// The boards that are still to be searched, the next one last.
    stack: Vec<Board>,
    steps_left: u32,
}

impl<'a> Tightest<'a> {
    /// At least the memory of the two that a count runs at once, and of their table.
    pub const BYTES: usize = Spares::BYTES + 2 * size_of::<[[Board; 32]; 32]>();

    pub fn new(spares: &'a Spares) -> Self {
        Self { spares, stack: Vec::new(), steps_left: STEP }
    }

    /// The board with all its queens, if there is a way.
    pub async fn solve(&mut self, board: Board) -> Option<Board> {
        self.stack.clear();
        self.stack.push(board);
        self.next(false).await
    }

    /// With no `frontier`, it visits each solution.
    pub async fn count(&mut self, board: Board, mut frontier: Option<&mut Frontier>) -> u64 {
        let (mut count, mut scout) = (0, Self::new(self.spares));
        self.stack.clear();
        self.stack.push(board);
        while let Some(board) = self.next(frontier.is_some()).await {
            match &mut frontier {
                Some(frontier) if !board.is_full() => {
                    if scout.solve(board).await.is_some() {
                        count += frontier.count(&board.empty_rows()).await;
                    }
                }
                _ => count += 1,
            }
        }
        count
    }

    /// The next board that is full, or with `stops_if_open` one that is wide open.
    async fn next(&mut self, stops_if_open: bool) -> Option<Board> {
        loop {
            let found = with_bit_instructions(
                #[inline(always)]
                || self.advance(stops_if_open),
            );
            if found.is_some() || self.stack.is_empty() {
                return found;
            }
            self.steps_left = STEP;
            pause().await;
        }
    }

    #[inline(always)]
    fn advance(&mut self, stops_if_open: bool) -> Option<Board> {
        while self.steps_left > 0 {
            let board = self.stack.pop()?;
            self.steps_left -= 1;
            let Some(line) = board.tightest_line() else { return Some(board) };
            if stops_if_open && is_wide_open(&board, line) {
                return Some(board);
            }
            for (row, column) in line.squares() {
                self.stack.push(self.spares.place(&board, row, column));
            }
        }
        None
    }
}

/// Whether plain row order is the quicker way on. By measurement, it takes a share of open squares of
/// 2% for each missing queen.
#[inline(always)]
fn is_wide_open(board: &Board, tightest: Line) -> bool {
    tightest.len() >= 2 && 50 * board.open_squares() >= board.missing_queens().pow(3)
}
