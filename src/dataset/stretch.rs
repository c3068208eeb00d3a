//! Consecutive [ordinary](Answer::is_ordinary) rows. Most of a file is long stretches of them, and a
//! loop over one need not ask each row what kind it is.

use std::ops::Range;

use super::answer::Answer;
use super::chunk::{Chunk, Place, Row, Task};
use crate::client::{Reply, Undetailed};

pub(super) struct Stretch<'a> {
    /// Of the first row, over all the inputs.
    number: u64,
    chunk: &'a Chunk,
    pub rows: Range<usize>,
    boards: Undetailed<'a>,
}

impl<'a> Stretch<'a> {
    /// The longest that starts these rows, of which the first has this number.
    pub fn starting(
        number: u64,
        chunk: &'a Chunk,
        rows: Range<usize>,
        replies: &'a [Reply],
    ) -> Option<Self> {
        let Task::Board(first) = chunk.rows[rows.start].task else { return None };
        let boards = replies[first.batch as usize].undetailed(first.index as usize)?;
        let follows = |(row, index): &(&Row, u32)| matches!(row.task, Task::Board(place) if place == Place { index: *index, ..first });
        let places = chunk.rows[rows.clone()].iter().zip(first.index..);
        let length = places.zip(boards.iter()).take_while(|(place, _)| follows(place)).count();
        let rows = rows.start..rows.start + length;
        (length > 0 && chunk.checks.is_empty()).then_some(Self { number, chunk, rows, boards })
    }

    #[inline(always)]
    pub fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let Self { number, chunk, .. } = *self;
        let places = self.rows.clone().zip(number..);
        places
            .zip(self.boards.iter())
            .map(move |((index, number), board)| Answer::ordinary(number, chunk, index, board))
    }
}
