//! The squares that are still open to a queen, on a board of up to 32 by 32.

use arrayvec::ArrayVec;

use super::frontier::Row;
use super::problem::Rest;
use super::{Cell, Problem};

#[derive(Clone, Copy, Debug)]
pub(super) struct Board {
    n: u32,
    /// For each row, the columns that are open. A row with a queen has only that one.
    open: [u32; 32],
    /// A bit for each row and for each column that has no queen yet.
    empty_rows: u32,
    empty_columns: u32,
}

impl Board {
    pub const MAX_SIDE: u32 = 32;

    pub fn new(n: u32) -> Self {
        let all = u32::MAX.unbounded_shr(32 - n);
        // The rows past the edge are never closed.
        let open = std::array::from_fn(|row| if row < n as usize { all } else { !0 });
        Self { n, open, empty_rows: all, empty_columns: all }
    }

    /// Only the empty rows and columns of a board of any size, so its queens are placed by [`Spares`].
    pub fn of_rest(rest: &Rest) -> Self {
        let mut board = Self::new(rest.rows.len() as u32);
        for (&row, open) in rest.rows.iter().zip(&mut board.open) {
            for (index, &column) in rest.columns.iter().enumerate() {
                *open &= !(u32::from(rest.clashes(Cell { row, column }) > 0) << index);
            }
        }
        board
    }

    /// Writes the queens of a full board into the solution of the `rest` that it was made of.
    pub fn complete(&self, rest: &mut Rest) {
        for (&row, queen) in rest.rows.iter().zip(self.open) {
            rest.solution[row as usize] = rest.columns[queen.trailing_zeros() as usize];
        }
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
        Some(self.marked(row, column))
    }

    #[inline(always)]
    fn marked(mut self, row: u32, column: u32) -> Self {
        self.open[row as usize] = 1 << column;
        self.empty_rows &= !(1 << row);
        self.empty_columns &= !(1 << column);
        self
    }

    /// The rows that have no queen yet, from the top.
    pub fn empty_rows(&self) -> ArrayVec<Row, 32> {
        ones(self.empty_rows)
            .map(|index| Row { index, allowed: self.open[index as usize] })
            .collect()
    }

    pub fn open_in_row(&self, row: usize) -> u32 {
        self.open.get(row).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn missing_queens(&self) -> u32 {
        self.empty_rows.count_ones()
    }

    pub fn is_full(&self) -> bool {
        self.empty_rows == 0
    }

    #[inline(always)]
    pub fn has_room_in_every_row(&self) -> bool {
        self.open.iter().fold(true, |all, &open| all & (open != 0))
    }

    #[inline(always)]
    pub fn open_squares(&self) -> u32 {
        ones(self.empty_rows).map(|row| self.open[row as usize].count_ones()).sum()
    }

    /// An empty row or column with the fewest open squares, unless the board is full.
    #[inline(always)]
    pub fn tightest_line(&self) -> Option<Line> {
        // The columns with more than none, one, two and so on, counted all at once.
        let (mut more_than, mut least) = ([0; 6], u32::MAX);
        for row in ones(self.empty_rows) {
            let (open, mut enough) = (self.open[row as usize], !0);
            least = least.min(open.count_ones() << 5 | row);
            for columns in &mut more_than {
                (enough, *columns) = (*columns, *columns | enough & open);
            }
        }
        let (in_row, row) = (least >> 5, least % 32);
        let tighter = more_than.iter().take(in_row as usize);
        let column = tighter.filter_map(|more| ones(self.empty_columns & !more).next()).next();
        (!self.is_full()).then_some(match column {
            None => Line { rows: 1 << row, columns: self.open[row as usize] },
            Some(column) => {
                let has = |row: u32| (self.open[row as usize] >> column & 1) << row;
                Line { rows: ones(self.empty_rows).map(has).sum(), columns: 1 << column }
            }
        })
    }
}

/// The places of the bits, from the lowest.
#[inline(always)]
pub(super) fn ones(mut bits: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The open squares of a row or a column.
#[derive(Clone, Copy)]
pub(super) struct Line {
    rows: u32,
    columns: u32,
}

impl Line {
    #[inline(always)]
    pub fn len(self) -> u32 {
        self.rows.count_ones() * self.columns.count_ones()
    }

    #[inline(always)]
    pub fn squares(self) -> impl Iterator<Item = (u32, u32)> {
        ones(self.rows).flat_map(move |row| ones(self.columns).map(move |column| (row, column)))
    }
}

/// For a queen on each square, what it leaves open in each row.
pub(super) struct Spares {
    side: usize,
    masks: Vec<[u32; 32]>,
}

impl Spares {
    pub const BYTES: usize = size_of::<[[[u32; 32]; 32]; 32]>();

    /// For a board that is made of these rows and columns, which are in order.
    pub fn new(rows: &[u32], columns: &[u32]) -> Self {
        let bit = |column: u32| columns.binary_search(&column).map_or(0, |index| 1 << index);
        let mut masks = vec![[!0; 32]; rows.len() * columns.len()];
        for (&row, masks) in rows.iter().zip(masks.chunks_mut(columns.len().max(1))) {
            for ((index, &column), masks) in columns.iter().enumerate().zip(masks) {
                for (distance, mask) in rows.iter().map(|other| other.abs_diff(row)).zip(masks) {
                    *mask ^=
                        1 << index | bit(column + distance) | bit(column.wrapping_sub(distance));
                }
            }
        }
        Self { side: columns.len(), masks }
    }

    /// The square must be open.
    #[inline(always)]
    pub fn place(&self, board: &Board, row: u32, column: u32) -> Board {
        let masks = &self.masks[row as usize * self.side + column as usize];
        let open = std::array::from_fn(|row| board.open[row] & masks[row]);
        Board { open, ..*board }.marked(row, column)
    }
}
