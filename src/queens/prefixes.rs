//! The units of the scheme `rows-1`: a queen in each of the first empty rows, whose columns are the
//! unit's digits in base N.
//!
//! Where many squares are closed, few units are possible at all. It is then quicker to go through
//! those, and ask of each whether it is in the shard.

use std::ops::Range;

use super::Problem;
use super::board::{Board, ones};
use super::frontier::Row;
use super::shard::{shuffled, unshuffler};

pub(super) struct Prefixes {
    pub board: Board,
    rows: Vec<Row>,
    all_units: u64,
    stretch: Range<u64>,
    /// Where the candidates are the choices of open squares, what gives a unit's place.
    unshuffler: Option<u64>,
    pub candidates: u64,
}

impl Prefixes {
    /// How many empty rows a unit fills.
    pub fn length(problem: &Problem) -> u32 {
        (problem.missing_queens().saturating_sub(9) / 2).min(6)
    }

    pub fn new(board: Board, length: u32, stretch: Range<u64>) -> Self {
        let rows: Vec<_> = board.empty_rows().into_iter().take(length as usize).collect();
        let all_units = u64::from(board.side()).pow(length);
        let choices = rows.iter().map(|row| u64::from(row.allowed.count_ones())).product();
        let (candidates, unshuffler) = match stretch.end - stretch.start {
            places if choices < places => (choices, Some(unshuffler(all_units))),
            places => (places, None),
        };
        Self { board, rows, all_units, stretch, unshuffler, candidates }
    }

    /// `None` if its queens cannot stand so, or it is in another shard.
    pub fn candidate(&self, number: u64) -> Option<Board> {
        let n = u64::from(self.board.side());
        let mut digits = match self.unshuffler {
            None => shuffled(self.stretch.start + number, self.all_units),
            Some(unshuffler) => {
                let mut choices = shuffled(number, self.candidates);
                let unit = self.rows.iter().rev().try_fold(0, |unit, row| {
                    let open = row.allowed.count_ones().into();
                    let column = ones(row.allowed).nth(take_digit(&mut choices, open) as usize)?;
                    Some(unit * n + u64::from(column))
                })?;
                Some(unit)
                    .filter(|unit| self.stretch.contains(&(unit * unshuffler % self.all_units)))?
            }
        };
        let place =
            |board: Board, row: &Row| board.with_queen(row.index, take_digit(&mut digits, n));
        self.rows.iter().try_fold(self.board, place)
    }
}

fn take_digit(number: &mut u64, base: u64) -> u32 {
    (std::mem::replace(number, *number / base) % base) as u32
}
