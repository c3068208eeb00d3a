//! Consecutive [ordinary](Answer::is_ordinary) rows. Most of a file is long runs of them, and a
//! loop over one need not ask each row what kind it is.

use std::ops::Range;

use super::answer::Answer;
use super::chunk::{Chunk, ChunkRow, Place, RowTask};
use crate::chess::{Run, Verdict};
use crate::client::Reply;

pub(crate) struct OrdinaryRows<'a> {
    /// Of the first row, over all the inputs.
    number: u64,
    chunk: &'a Chunk,
    pub rows: Range<usize>,
    /// Their run, and the first one's row in it.
    boards: (&'a Run, usize),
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
        let (run, answered) =
            replies[first.batch as usize].ordinary_boards(first.index as usize)?;
        let boards = (run, answered.start);
        let places = (first.index..).take(answered.len()).map(|index| Place { index, ..first });
        let is_at = |(row, place): &(&ChunkRow, Place)| matches!(row.task, RowTask::Board(at) if at == *place);
        let length = chunk.rows[rows.clone()].iter().zip(places).take_while(is_at).count();
        let rows = rows.start..rows.start + length;
        (length > 0).then_some(Self { number, chunk, rows, boards })
    }

    /// Cuts them wherever a row is kept and the next is not, or the reverse. Each part comes with which it is.
    pub fn split_by(&self, kept_verdicts: [bool; 4]) -> impl Iterator<Item = (bool, Self)> {
        let Self { number, chunk, boards: (run, first), .. } = *self;
        let (start, mut done) = (self.rows.start, 0);
        let is_kept = move |verdict: &Option<Verdict>| {
            verdict.is_some_and(|verdict| kept_verdicts[verdict as usize])
        };
        run.verdicts[first..first + self.rows.len()]
            .chunk_by(move |a, b| is_kept(a) == is_kept(b))
            .map(move |part| {
                let (number, boards) = (number + done as u64, (run, first + done));
                let rows = start + done..start + done + part.len();
                done += part.len();
                (is_kept(&part[0]), Self { number, chunk, rows, boards })
            })
    }

    #[inline(always)]
    pub fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let Self { number, chunk, boards: (run, first), .. } = *self;
        let places = self.rows.clone().zip(number..);
        places
            .zip(run.ordinary(first..first + self.rows.len()))
            .map(move |((index, number), board)| Answer::ordinary(number, chunk, index, board))
    }
}

/// The same for the positions of one row's game.
pub(crate) struct OrdinaryPlies<'a> {
    number: u64,
    chunk: &'a Chunk,
    index: usize,
    pub plies: Range<u32>,
    boards: (&'a Run, usize),
}

impl<'a> OrdinaryPlies<'a> {
    /// The longest that starts these plies of the row with this number and index.
    pub fn starting(
        number: u64,
        chunk: &'a Chunk,
        index: usize,
        plies: Range<u32>,
        replies: &'a [Reply],
    ) -> Option<Self> {
        let place = match chunk.rows[index].task {
            RowTask::Board(place) if chunk.comments(index).0.is_empty() => place,
            _ => return None,
        };
        let (run, answered) = replies[place.batch as usize]
            .ordinary_plies(place.index as usize, plies.start as usize)?;
        let plies = plies.start..plies.end.min(plies.start + answered.len() as u32);
        let boards = (run, answered.start);
        (!plies.is_empty()).then_some(Self { number, chunk, index, plies, boards })
    }

    #[inline(always)]
    pub fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let Self { number, chunk, index, boards: (run, first), .. } = *self;
        let answer = move |(ply, board)| Answer {
            ply: Some(ply),
            ..Answer::ordinary(number, chunk, index, board)
        };
        self.plies.clone().zip(run.ordinary(first..first + self.plies.len())).map(answer)
    }
}
