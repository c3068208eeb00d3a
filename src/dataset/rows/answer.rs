//! A row with its answer.

use super::chunk::{Check, Chunk, Place, RowTask};
use crate::Error;
use crate::chess::answer::column::Needs;
use crate::chess::pgn::annotation::{self, Annotated};
use crate::chess::{BoardAnswer, Column, MoveStatus};
use crate::client::Reply;
use crate::dataset::verify::{Tested, Verified};
use crate::wire::proto;

pub(crate) struct Answer<'a> {
    /// From 1, over all the inputs.
    pub number: u64,
    pub chunk: &'a Chunk,
    /// Within the chunk.
    pub index: usize,
    /// Where the answer is about one position of a game: its number, and its place among the comments.
    pub ply: Option<u32>,
    pub commented: Option<annotation::Place>,
    pub board: BoardAnswer<'a>,
    pub queens: Option<&'a proto::QueensResult>,
    /// It starts with the file and the line.
    pub error: Option<Error>,
    pub verified: Option<Box<Verified<'a>>>,
}

impl<'a> Answer<'a> {
    #[inline(always)]
    pub fn new(number: u64, chunk: &'a Chunk, index: usize, replies: &'a [Reply]) -> Self {
        let board_at = |place: Place| replies[place.batch as usize].board(place.index as usize);
        let row = &chunk.rows[index];
        let (mut board, mut queens) = (BoardAnswer::default(), None);
        let error = match &row.task {
            RowTask::Board(place) => {
                board = board_at(*place);
                board.error().cloned()
            }
            RowTask::Queens(place) => {
                let result = replies[place.batch as usize].queens(place.index as usize);
                queens = Some(result);
                result.error.as_ref().map(Error::from)
            }
            RowTask::Failed(error) => Some(error.clone()),
            RowTask::LeftOut | RowTask::Replayed => None,
        };
        let error = error.map(|error| placed(&error, chunk, index));

        let checks = chunk.checks(index);
        let verified = if checks.is_empty() { None } else { verify(checks, replies) };
        Self { queens, error, verified, ..Self::ordinary(number, chunk, index, board) }
    }

    #[inline(always)]
    pub fn ordinary(number: u64, chunk: &'a Chunk, index: usize, board: BoardAnswer<'a>) -> Self {
        let (ply, queens, error, verified) = (None, None, None, None);
        Self { number, chunk, index, ply, commented: None, board, queens, error, verified }
    }

    /// One for each position of the row's game that is not left out, from `first_ply` on.
    #[inline]
    pub fn plies(
        number: u64,
        chunk: &'a Chunk,
        index: usize,
        replies: &'a [Reply],
        first_ply: u32,
    ) -> impl Iterator<Item = Self> {
        let mut places = chunk.comments(index).places().skip(first_ply as usize);
        let mut next = first_ply as usize;
        std::iter::from_fn(move || {
            let RowTask::Board(place) = chunk.rows[index].task else {
                let only = (std::mem::replace(&mut next, 1) == 0)
                    .then(|| Self::new(number, chunk, index, replies));
                return only.filter(|only| !only.is_left_out());
            };
            let (ply, board) =
                replies[place.batch as usize].ply_from(place.index as usize, next)?;
            let commented = places.nth(ply - std::mem::replace(&mut next, ply + 1));
            let error = board.error().map(|error| placed(error, chunk, index));
            let commented = commented.map(|place| place.with_move(board.has(Column::Played)));
            let ply = board.verdict.and(Some(ply as u32));
            Some(Self { ply, commented, error, ..Self::ordinary(number, chunk, index, board) })
        })
    }

    /// Gives the row an error, unless it has one.
    pub fn fail(&mut self, error: &Error) {
        self.error.get_or_insert_with(|| placed(error, self.chunk, self.index));
    }

    /// A test of `--where` failed before it was answered.
    #[inline]
    pub fn is_left_out(&self) -> bool {
        self.board.is_left_out() && self.queens.is_none() && self.error.is_none()
    }

    /// Most rows have only a verdict.
    #[inline]
    pub fn has_only_verdict(&self) -> bool {
        self.is_ordinary() && !self.board.has_columns() && self.ply.is_none()
    }

    /// It has a verdict, and beside that at most the computed columns.
    #[inline]
    pub fn is_ordinary(&self) -> bool {
        self.board.remark.is_none()
            && self.queens.is_none()
            && self.error.is_none()
            && self.verified.is_none()
    }

    /// The comments around the row's position, if its game has any.
    #[inline]
    pub fn annotated(&self) -> Option<Annotated<'a>> {
        let comments = self.board.verdict.map(|_| self.chunk.comments(self.index))?;
        match self.ply {
            Some(_) => Some(Annotated { comments, place: self.commented? }),
            None => comments.at_end(),
        }
    }

    pub fn fen(&self) -> Option<&'a str> {
        str::from_utf8(self.board.plain_text(Column::Fen)?).ok()
    }

    #[inline(always)]
    pub fn played_status(&self) -> Option<MoveStatus> {
        let name = self.board.array(Column::PlayedStatus)?.text(self.board.row)?;
        MoveStatus::ALL.into_iter().find(|status| status.name().as_bytes() == name)
    }

    /// The answer that has a column's value. A row with no search of its own shows the one that checked it.
    #[inline(always)]
    pub fn board_for(&self, column: Column) -> &BoardAnswer<'a> {
        let Some(checked) = self.verified.as_ref().and_then(|verified| verified.answer.as_ref())
        else {
            return &self.board;
        };
        match column.needs() {
            Needs::Mate if !self.board.has(Column::MateStatus) => checked,
            Needs::Perft if !self.board.has(Column::Perft) => checked,
            _ => &self.board,
        }
    }
}

#[cold]
fn placed(error: &Error, chunk: &Chunk, row: usize) -> Error {
    Error::new(error.kind(), format!("{}: {error}", chunk.place_of(row)))
}

#[inline(never)]
fn verify<'a>(checks: &'a [Check], replies: &'a [Reply]) -> Option<Box<Verified<'a>>> {
    let answer = |place: Place| replies[place.batch as usize].board(place.index as usize);
    let tested = |check: &'a Check| Tested { claim: &check.claim, answer: check.place.map(answer) };
    Verified::new(&checks.iter().map(tested).collect::<Vec<_>>()).map(Box::new)
}
