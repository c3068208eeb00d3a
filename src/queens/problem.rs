//! An N-Queens problem, and what its placed queens and blocked squares leave open.

use std::collections::HashSet;
use std::fmt;
use std::mem::replace;
use std::str::FromStr;

use super::MAX_N;
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::search::try_each;

/// A square, counted from 0 from the top left. Written as `row,column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.row, self.column)
    }
}

impl FromStr for Cell {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.trim_matches(['(', ')']).split_once(',');
        let cell = numbers.and_then(|(row, column)| {
            Some(Self { row: row.trim().parse().ok()?, column: column.trim().parse().ok()? })
        });
        cell.ok_or_else(|| {
            error!(Malformed, "{} is not a square: expected ROW,COL, both from 0", Quoted(text))
        })
    }
}

crate::base::spelling::serde_as_text!(Cell);

/// N queens on an N by N board, of which some may be placed already, with some squares blocked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    n: u32,
    /// Both are sorted, and have no repeats.
    placed: Vec<Cell>,
    blocked: Vec<Cell>,
}

impl Problem {
    /// An empty board, with N up to [`MAX_N`].
    pub fn new(n: u32) -> Result<Self, Error> {
        Self::with_squares(n, Vec::new(), Vec::new())
    }

    /// Every solution includes the `placed` queens, and has none on a `blocked` square.
    pub fn with_squares(
        n: u32,
        mut placed: Vec<Cell>,
        mut blocked: Vec<Cell>,
    ) -> Result<Self, Error> {
        if n > MAX_N {
            return Err(error!(OverLimit, "n is {n}, over the limit of {MAX_N}"));
        }
        for (cells, kind) in [(&mut placed, "placed"), (&mut blocked, "blocked")] {
            if let Some(cell) = cells.iter().find(|cell| cell.row.max(cell.column) >= n) {
                return Err(error!(
                    Malformed,
                    "the {kind} square {cell} is off the {n} by {n} board, whose rows and columns count from 0"
                ));
            }
            cells.sort_unstable_by_key(|cell| u64::from(cell.row) << 32 | u64::from(cell.column));
            cells.dedup();
        }
        Ok(Self { n, placed, blocked })
    }

    /// The side of the board.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// Two placed queens that attack each other, so that there is no solution.
    pub fn conflict(&self) -> Option<[Cell; 2]> {
        let n = self.placed.get(1).map(|_| self.n)?;
        let lines = |Cell { row, column }| {
            [row, n + column, 2 * n + row + column, 5 * n + row - column].map(|line| line as usize)
        };
        let mut is_taken = vec![false; 6 * n as usize];
        self.placed.iter().find_map(|&queen| {
            let line = lines(queen).into_iter().find(|&line| replace(&mut is_taken[line], true))?;
            Some([*self.placed.iter().find(|&&other| lines(other).contains(&line))?, queen])
        })
    }

    pub(crate) fn placed(&self) -> &[Cell] {
        &self.placed
    }

    pub(crate) fn blocked(&self) -> &[Cell] {
        &self.blocked
    }

    pub(crate) fn is_plain(&self) -> bool {
        self.placed.is_empty() && self.blocked.is_empty()
    }

    /// How many queens a search has to place.
    pub(crate) fn missing_queens(&self) -> u32 {
        self.n.saturating_sub(self.placed.len() as u32)
    }

    /// `None` where the placed queens alone rule out any solution.
    pub(super) async fn rest(&self) -> Option<Rest> {
        let n = self.n as usize;
        let mut rest = Rest {
            n,
            rows: Vec::new(),
            columns: Vec::new(),
            solution: vec![u32::MAX; n],
            diagonals: vec![0; 4 * n],
            blocked: HashSet::with_capacity(self.blocked.len()),
        };
        try_each(&self.blocked, |&cell| rest.blocked.insert(cell).then_some(())).await?;
        let mut is_taken = vec![false; n];
        let place = |&queen: &Cell| {
            let (row, column) = (queen.row as usize, queen.column as usize);
            if rest.solution[row] != u32::MAX || is_taken[column] || rest.clashes(queen) > 0 {
                return None;
            }
            (rest.solution[row], is_taken[column]) = (queen.column, true);
            rest.add(queen);
            Some(())
        };
        try_each(&self.placed, place).await?;
        let note_if_empty = |line: u32| {
            rest.rows.extend((rest.solution[line as usize] == u32::MAX).then_some(line));
            rest.columns.extend((!is_taken[line as usize]).then_some(line));
            Some(())
        };
        try_each(0..self.n, note_if_empty).await?;
        Some(rest)
    }
}

/// What is left to solve, on a board of any size.
pub(super) struct Rest {
    n: usize,
    /// The rows and the columns that have no placed queen, in order.
    pub rows: Vec<u32>,
    pub columns: Vec<u32>,
    /// The column in each row, where it is known.
    pub solution: Vec<u32>,
    /// The number of queens on each diagonal of both kinds.
    diagonals: Vec<u32>,
    blocked: HashSet<Cell>,
}

impl Rest {
    /// At least what one takes, with its problem, for this many placed and blocked squares.
    pub fn bytes(n: u32, squares: usize) -> usize {
        32 * n as usize + 40 * squares
    }

    fn diagonals_of(&self, cell: Cell) -> [usize; 2] {
        let (row, column) = (cell.row as usize, cell.column as usize);
        [row + column, 3 * self.n + row - column]
    }

    /// The queens on the square's diagonals, and one more if it is blocked.
    #[inline]
    pub fn clashes(&self, cell: Cell) -> u32 {
        let [rising, falling] = self.diagonals_of(cell);
        self.diagonals[rising] + self.diagonals[falling] + u32::from(self.blocked.contains(&cell))
    }

    pub fn add(&mut self, queen: Cell) {
        self.diagonals_of(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] += 1);
    }

    pub fn remove(&mut self, queen: Cell) {
        self.diagonals_of(queen).into_iter().for_each(|diagonal| self.diagonals[diagonal] -= 1);
    }
}
