//! The squares that are still open to a queen, on a board of up to 32 by 32.

use arrayvec::ArrayVec;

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
    pub fn new(n: u32) -> Self {
        Self { n, open: [u32::MAX.unbounded_shr(32 - n); 32], filled: 0 }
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
