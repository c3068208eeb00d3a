//! Gives the placements in one set of columns for any rows, in bounded memory.
//!
//! A small board keeps them all. A larger one makes them again for each split, a column at a time,
//! for as long as they are few. Any other columns are searched for one set of rows at a time.

use super::diagonals::{Diagonals, diagonals, reached_from};
use super::quadrant::{AddColumn, Placements, Quadrant, Quadrants};
use crate::Kernel;
use crate::base::search::pause;
use crate::queens::board::ones;
use crate::simd::MAX_LANES;

/// The most placements that are made for one split's quadrant.
const HELD: usize = if cfg!(test) { 1 << 12 } else { 1 << 18 };
/// About how many placements are tried between two pauses.
const STEP: usize = 200_000;

/// The buffers of a [`Source`], which outlast it.
#[derive(Default)]
pub(super) struct Room {
    quadrants: [Quadrant; 2],
    found: Vec<Diagonals>,
}

pub(super) struct Source<'a> {
    n: u32,
    columns: u32,
    held: &'a Quadrant,
    /// The columns whose queens are not among those held.
    unheld: u32,
    /// Where there are such columns: the rows that were last searched, and their placements.
    searched: Option<u32>,
    found: &'a mut Vec<Diagonals>,
}

impl<'a> Source<'a> {
    /// The columns are all on one side of the centre.
    pub async fn new(
        n: u32,
        columns: u32,
        kept: &'a Quadrants,
        room: &'a mut Room,
        kernel: Kernel,
    ) -> Self {
        let Room { quadrants: [held, next], found } = room;
        if let Some(held) = kept.get(columns, kernel) {
            return Self { n, columns, held, unheld: 0, searched: None, found };
        }
        let (rows, mut unheld) = (n / 2, columns);
        held.reset();
        for (queens, column) in (1..).zip(ones(columns)) {
            if held.len() * (rows + 1 - queens) as usize > HELD {
                break;
            }
            kernel.run(AddColumn { fewer: held, column, queens, rows, to: next });
            std::mem::swap(held, next);
            unheld ^= 1 << column;
            pause().await;
        }
        if unheld == 0 {
            held.crop(reached_from(columns, n));
        }
        Self { n, columns, held, unheld, searched: None, found }
    }

    pub fn queens(&self) -> u32 {
        self.columns.count_ones()
    }

    /// `None` if they must first be [searched for](Self::search).
    #[inline(always)]
    pub fn get(&self, rows: u32) -> Option<Placements<'_>> {
        if self.unheld == 0 {
            return Some(self.held.get(rows));
        }
        let is_found = self.searched == Some(rows);
        is_found.then(|| Placements { padded: self.found, len: self.found.len() - MAX_LANES })
    }

    /// Backtracks over the columns that are not held, and looks up the rest.
    pub async fn search(&mut self, rows: u32) {
        let on_board = reached_from(self.columns, self.n);
        let (mut stack, mut work) = (vec![(rows, self.unheld, 0)], 0);
        self.found.clear();
        while let Some((rows, columns, taken)) = stack.pop() {
            if let Some(column) = ones(columns).next() {
                for row in ones(rows) {
                    let queen = diagonals(column, (self.n / 2 - 1 - row) as i32);
                    let placed = (rows ^ 1 << row, columns ^ 1 << column, taken | queen);
                    stack.extend((queen & taken == 0).then_some(placed));
                }
            } else {
                let (others, mut end) = (self.held.get(rows), self.found.len());
                self.found.resize(end + others.len, 0);
                for &other in &others.padded[..others.len] {
                    self.found[end] = (other | taken) & on_board;
                    end += usize::from(other & taken == 0);
                }
                self.found.truncate(end);
                work += others.len;
            }
            work += 30;
            if work > STEP {
                work = 0;
                pause().await;
            }
        }
        self.found.extend([0; MAX_LANES]);
        self.searched = Some(rows);
    }
}
