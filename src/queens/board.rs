//! The squares that are still open to a queen, on a board of up to 32 by 32.

use arrayvec::ArrayVec;

use super::Problem;
use super::frontier::Row;

#[derive(Clone, Copy, Debug)]
pub(super) struct Board {
    n: u32,
    /// For each row, the columns that are open. A row with a queen has only that one.
    open: [u32; 32],
    /// A bit for each row that has its queen.
    filled: u32,
}

impl Board {
    pub const MAX_SIDE: u32 = 32;

    pub fn new(n: u32) -> Self {
        Self { n, open: [u32::MAX.unbounded_shr(32 - n); 32], filled: 0 }
    }

    /// `None` where the placed queens alone rule out any solution.
    pub fn of(problem: &Problem) -> Option<Self> {
        let mut board = Self::new(problem.n());
        problem
            .blocked()
            .iter()
            .for_each(|cell| board.open[cell.row as usize] &= !(1 << cell.column));
        problem
            .placed()
            .iter()
            .try_fold(board, |board, queen| board.with_queen(queen.row, queen.column))
    }

    pub fn side(&self) -> u32 {
        self.n
    }

    /// Fills the first empty rows, with the digits of `columns` in base N. `None` if that is not possible.
    pub fn with_first_rows(self, rows: u32, mut columns: u64) -> Option<Self> {
        self.empty_rows().iter().take(rows as usize).try_fold(self, |board, row| {
            let column = columns % u64::from(self.n);
            columns /= u64::from(self.n);
            board.with_queen(row.index, column as u32)
        })
    }

    /// `None` if the square is not open. A queen that already stands there may be placed again.
    pub fn with_queen(mut self, row: u32, column: u32) -> Option<Self> {
        let queen = 1 << column;
        if self.open[row as usize] & queen == 0 {
            return None;
        }
        for (other, open) in (0..self.n).zip(&mut self.open) {
            let distance = other.abs_diff(row);
            *open &= !(queen | queen << distance | queen >> distance);
        }
        self.open[row as usize] = queen;
        self.filled |= 1 << row;
        Some(self)
    }

    /// The rows that have no queen yet, from the top.
    pub fn empty_rows(&self) -> ArrayVec<Row, 32> {
        let empty = (0..self.n).filter(|row| self.filled >> row & 1 == 0);
        empty.map(|index| Row { index, allowed: self.open[index as usize] }).collect()
    }
}
