//! Consecutive [ordinary](Answer::is_ordinary) rows. Most of a file is long runs of them, and a
//! loop over one need not ask each row what kind it is.

use std::ops::Range;

use super::answer::Answer;
use super::chunk::{Chunk, Place, Row, RowTask};
use crate::client::{OrdinaryAnswers, Reply};

pub(crate) struct OrdinaryRows<'a> {
    /// Of the first row, over all the inputs.
    number: u64,
    chunk: &'a Chunk,
    pub rows: Range<usize>,
    pub boards: OrdinaryAnswers<'a>,
}

impl<'a> OrdinaryRows<'a> {
    /// The longest that starts these rows, of which the first has this number.
    pub fn starting(
        number: u64,
        chunk: &'a Chunk,
        rows: Range<usize>,
        replies: &'a [Reply],
    ) -> Option<Self> {
        let first = match chunk.rows[rows.start].task {
            RowTask::Board(place) if chunk.checks.is_empty() => place,
            _ => return None,
        };
        let boards = replies[first.batch as usize].ordinary_answers(first.index as usize)?;
        let places = (first.index..).take(boards.count()).map(|index| Place { index, ..first });
        let is_at =
            |(row, place): &(&Row, Place)| matches!(row.task, RowTask::Board(at) if at == *place);
        let length = chunk.rows[rows.clone()].iter().zip(places).take_while(is_at).count();
        let rows = rows.start..rows.start + length;
        (length > 0).then_some(Self { number, chunk, rows, boards })
    }

    #[inline(always)]
    pub fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let Self { number, chunk, .. } = *self;
        let places = self.rows.clone().zip(number..);
        places
            .zip(self.boards.first(self.rows.len()))
            .map(move |((index, number), board)| Answer::ordinary(number, chunk, index, board))
    }
}
