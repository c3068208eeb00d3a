//! A row with its answer, and the filters on it.

use std::sync::LazyLock;

use super::chunk::{Check, Chunk, Place, RowTask};
use crate::Error;
use crate::chess::{Column, MoveStatus, Value, Verdict};
use crate::client::{BoardAnswer, Reply};
use crate::dataset::plan::{Class, Filter};
use crate::dataset::verify::{Tested, Verified};
use crate::pgn::annotation;
use crate::wire::proto;

pub(crate) struct Answer<'a> {
    /// From 1, over all the inputs.
    pub number: u64,
    pub chunk: &'a Chunk,
    /// Within the chunk.
    pub index: usize,
    /// Where the answer is about one position of a game: its place, and the comment after its move.
    pub ply: Option<u32>,
    pub comment: &'a str,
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
                board.detail.and_then(|detail| detail.error.as_ref()).map(Error::from)
            }
            RowTask::Queens(place) => {
                let result = replies[place.batch as usize].queens(place.index as usize);
                queens = Some(result);
                result.error.as_ref().map(Error::from)
            }
            RowTask::Failed(error) => Some(error.clone()),
            RowTask::LeftOut => None,
        };
        let error = error.map(|error| placed(&error, chunk, index));

        let checks = chunk.checks(index);
        let verified = if checks.is_empty() { None } else { verify(checks, replies) };
        Self { queens, error, verified, ..Self::ordinary(number, chunk, index, board) }
    }

    #[inline(always)]
    pub fn ordinary(number: u64, chunk: &'a Chunk, index: usize, board: BoardAnswer<'a>) -> Self {
        let (ply, queens, error, verified) = (None, None, None, None);
        Self { number, chunk, index, ply, comment: "", board, queens, error, verified }
    }

    /// For a board or a ply that a caller gave, with its `index` in the caller's batch.
    #[inline(always)]
    pub fn of_no_file(number: u64, index: usize, ply: Option<u32>, board: BoardAnswer<'a>) -> Self {
        static NO_FILE: LazyLock<Chunk> = LazyLock::new(Chunk::default);
        let annotation = board.detail.and_then(|detail| detail.annotation.as_ref());
        Self {
            ply: board.verdict.and(ply),
            comment: annotation.map_or("", |annotation| &annotation.comment),
            error: board.detail.and_then(|detail| detail.error.as_ref()).map(Error::from),
            ..Self::ordinary(number, &NO_FILE, index, board)
        }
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
        let mut comments = chunk.comments(index).split(annotation::END).skip(first_ply as usize);
        let mut next = first_ply as usize;
        std::iter::from_fn(move || {
            let RowTask::Board(place) = chunk.rows[index].task else {
                let only = (std::mem::replace(&mut next, 1) == 0)
                    .then(|| Self::new(number, chunk, index, replies));
                return only.filter(|only| !only.is_left_out());
            };
            let (ply, board) =
                replies[place.batch as usize].ply_from(place.index as usize, next)?;
            let comment = comments.nth(ply - std::mem::replace(&mut next, ply + 1));
            let error = board.detail.and_then(|detail| detail.error.as_ref());
            let error = error.map(|error| placed(&error.into(), chunk, index));
            let comment = comment.filter(|_| board.has(Column::Played)).unwrap_or_default();
            let ply = board.verdict.and(Some(ply as u32));
            Some(Self { ply, comment, error, ..Self::ordinary(number, chunk, index, board) })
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

    /// It has a verdict, and beside that at most the columns of the core.
    #[inline]
    pub fn is_ordinary(&self) -> bool {
        self.board.detail.is_none()
            && self.queens.is_none()
            && self.error.is_none()
            && self.verified.is_none()
    }

    pub fn fen(&self) -> Option<&'a str> {
        str::from_utf8(self.board.text(Column::Fen)?).ok()
    }

    #[inline(always)]
    pub fn played_status(&self) -> Option<MoveStatus> {
        let name = self.board.text(Column::PlayedStatus)?;
        MoveStatus::ALL.into_iter().find(|status| status.name().as_bytes() == name)
    }

    /// The mate search that was asked for, or else the one that checked the row.
    pub fn mate(&self) -> Option<&'a proto::MateResult> {
        self.details().find_map(|detail| detail.mate.as_ref())
    }

    pub fn perft(&self) -> Option<u64> {
        self.details().find_map(|detail| detail.perft_nodes)
    }

    fn details(&self) -> impl Iterator<Item = &'a proto::BoardDetail> {
        self.board
            .detail
            .into_iter()
            .chain(self.verified.as_ref().and_then(|verified| verified.detail))
    }

    #[inline]
    pub fn passes(&self, filter: &Filter) -> bool {
        let is_any = |classes: &[Class]| classes.iter().any(|&class| self.is(class));
        (filter.only.is_empty() || is_any(&filter.only)) && !is_any(&filter.drop)
    }

    fn is(&self, class: Class) -> bool {
        let detail = self.board.detail;
        match class {
            Class::Safe => self.board.verdict == Some(Verdict::Safe),
            Class::Check => self.board.verdict == Some(Verdict::Check),
            Class::Checkmate => self.board.verdict == Some(Verdict::Checkmate),
            Class::Stalemate => self.board.verdict == Some(Verdict::Stalemate),
            Class::Draw => detail.is_some_and(|detail| !detail.draws.is_empty()),
            Class::Odd => detail.is_some_and(|detail| !detail.oddities.is_empty()),
            Class::Error => self.error.is_some(),
            Class::Mate => self.mate().and_then(|mate| mate.mate_within).is_some(),
            Class::UniqueKey => self.mate().is_some_and(|mate| {
                mate.status() == proto::MateStatus::Found && mate.keys.len() == 1
            }),
            Class::UniqueLine => {
                let last_move = self.mate().map(|mate| Value::Number(mate.mate_in.into()));
                self.is(Class::UniqueKey)
                    && (!self.board.has(Column::Duals)
                        || self.board.value(Column::FirstDual) == last_move)
            }
            // Where a game ends, or time runs out, no move is known to miss anything.
            Class::MissedMate => {
                self.is(Class::Mate)
                    && (self.board.has(Column::Played) || self.played_status().is_some())
                    && !self.board.has(Column::PlayedMateIn)
                    && self.error.is_none()
            }
            Class::BadMove => {
                self.played_status().is_some_and(|status| status != MoveStatus::Legal)
            }
            Class::Disagrees => {
                self.verified.as_ref().is_some_and(|verified| verified.agrees() == Some(false))
            }
        }
    }
}

#[cold]
fn placed(error: &Error, chunk: &Chunk, row: usize) -> Error {
    Error::new(error.kind(), format!("{}: {error}", chunk.place_of(row)))
}

#[inline(never)]
fn verify<'a>(checks: &'a [Check], replies: &'a [Reply]) -> Option<Box<Verified<'a>>> {
    let detail = |place: Place| replies[place.batch as usize].board(place.index as usize).detail;
    let tested =
        |check: &'a Check| Tested { claim: &check.claim, detail: check.place.and_then(detail) };
    Verified::new(&checks.iter().map(tested).collect::<Vec<_>>()).map(Box::new)
}
