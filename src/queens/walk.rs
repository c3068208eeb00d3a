//! Visits solutions one at a time, in lexicographic order, on a board of any size with few queens missing.
//!
//! Row order can wander for ages below a queen that leads nowhere. So while many rows are left, a queen
//! stays only if [`Tightest`] can complete the board.

use super::board::{Board, Spares};
use super::problem::Rest;
use super::tightest::Tightest;
use crate::base::search::pause;

/// With this few rows left, trying them is quicker than asking first.
const FEW_ROWS: u32 = 12;

pub(super) struct Walk<'a> {
    rest: Rest,
    spares: &'a Spares,
    scout: Tightest<'a>,
    /// For each row so far, the board before its queen, and the squares that are still untried.
    path: Vec<(Board, u32)>,
}

impl<'a> Walk<'a> {
    /// Starts at the first solution that comes after `after`, which need not be one itself.
    pub async fn new(rest: Rest, spares: &'a Spares, after: Option<&[u32]>) -> Self {
        let board = Board::of_rest(&rest);
        let mut walk = Self { rest, spares, scout: Tightest::new(spares), path: Vec::new() };
        if walk.may_lead_on(&board).await {
            walk.enter(board);
            after.into_iter().for_each(|after| walk.skip_to(after));
        }
        walk
    }

    async fn may_lead_on(&mut self, board: &Board) -> bool {
        board.missing_queens() <= FEW_ROWS || self.scout.solve(*board).await.is_some()
    }

    #[inline]
    fn enter(&mut self, board: Board) {
        self.path.push((board, board.open_in_row(self.path.len())));
    }

    /// Follows `after` down the rows for as long as a solution could start as it does.
    fn skip_to(&mut self, after: &[u32]) {
        for (row, &column) in (0..).zip(after) {
            let depth = self.path.len() - 1;
            if self.rest.rows.get(depth) != Some(&row) {
                match self.rest.solution[row as usize].cmp(&column) {
                    std::cmp::Ordering::Equal => continue,
                    std::cmp::Ordering::Greater => return,
                    std::cmp::Ordering::Less => break,
                }
            }
            let lower = self.rest.columns.partition_point(|&other| other < column);
            let untried = &mut self.path[depth].1;
            *untried &= u32::MAX.unbounded_shl(lower as u32);
            if untried.unbounded_shr(lower as u32) & 1 == 0 || self.rest.columns[lower] != column {
                return;
            }
            let Some(board) = self.try_square() else { return };
            self.enter(board);
        }
        self.path.pop();
    }

    /// Takes the first untried square of the last row. `None` if that leaves a row below with none.
    #[inline]
    fn try_square(&mut self) -> Option<Board> {
        let row = self.path.len() - 1;
        let (board, untried) = &mut self.path[row];
        let column = untried.trailing_zeros();
        *untried &= *untried - 1;
        Some(self.spares.place(board, row as u32, column)).filter(Board::has_room_in_every_row)
    }

    /// The queen's column in each row.
    pub async fn next(&mut self) -> Option<&[u32]> {
        let mut steps = 0_u32;
        while let Some(&(board, untried)) = self.path.last() {
            if board.is_full() {
                self.path.pop();
                board.complete(&mut self.rest);
                return Some(&self.rest.solution);
            } else if untried == 0 {
                self.path.pop();
            } else if let Some(board) = self.try_square()
                && self.may_lead_on(&board).await
            {
                self.enter(board);
            }
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(1024) {
                pause().await;
            }
        }
        None
    }
}
