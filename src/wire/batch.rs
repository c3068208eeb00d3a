//! What a worker is asked: questions, and the boards that they are about.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::limits::Limits;
use super::response::Form;
use super::run::BoardRun;
use super::texts::Texts;
use crate::base::error::error;
use crate::chess::answer::column::Needs;
use crate::query::questions::Questions;
use crate::query::selection::{Candidate, Selection};
use crate::{Error, Kernel};

/// The tasks of one request, which are still text, with what is asked about them.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub id: u64,
    pub questions: Questions,
    /// `None` where every row is wanted.
    pub selection: Option<Arc<Selection>>,
    pub rows_before: u64,
    pub time_limit: Option<Duration>,
    pub skip_cache: bool,
    pub form: Form,
    pub wants_annotations: bool,
    /// Each claimed move is somewhere in its text.
    pub extracts: bool,
    pub traceparent: String,
    pub boards: Texts,
    /// For each board the claimed move, unless there is none for any.
    pub played: Texts,
    /// Each is an encoded `QueensTask`, since a large one must be read in steps.
    pub queens: Texts,
}

/// A whole batch that is refused.
#[derive(Debug)]
pub(crate) struct Refused {
    pub id: u64,
    pub error: Error,
}

impl Batch {
    /// With only the rows that meet these conditions. Its questions must be set already.
    pub fn selecting(mut self, conditions: &[String], first_match: bool) -> Result<Self, Error> {
        let selection =
            Selection::new(conditions, first_match, &self.questions, self.wants_annotations)?;
        // These decide what kind of task a board is.
        let tested = selection.iter().flat_map(|selection| selection.columns);
        let searched = tested
            .filter(|column| matches!(column.declaration().needs, Needs::Duals | Needs::Helpmate));
        self.questions.columns = self.questions.columns.iter().chain(searched).collect();
        Ok(Self { selection: selection.map(Arc::new), ..self })
    }

    /// Checks it against a worker's limits, and fills in what the worker chooses.
    pub fn fit(&mut self, limits: &Limits, kernel: Kernel) -> Result<(), Error> {
        limits.check_tasks(self.board_count() + self.queens_count())?;
        self.questions.fit(limits, kernel)?;
        self.time_limit = self.time_limit.into_iter().chain(limits.max_task_time).min();
        let claims = self.played.spans.len();
        if self.wants_annotations && !self.questions.plies {
            Err(error!(Malformed, "annotations needs plies"))
        } else if claims > 0 && (claims != self.board_count() || self.questions.plies) {
            Err(error!(Malformed, "played needs one move for each board, and no plies"))
        } else if let Some(column) = self.selection.as_ref().and_then(|own| own.of_claims)
            && claims != self.board_count()
        {
            Err(error!(Malformed, "the condition needs plies or moves to grade, for {column}"))
        } else {
            Ok(())
        }
    }

    /// For the answers to about this many boards or plies, from the one with this index.
    pub fn new_run(&self, first_index: usize, rows: usize) -> BoardRun {
        BoardRun::new(first_index, rows, self.questions.columns)
    }

    /// What conditions know of a board before it is read.
    #[inline]
    pub fn candidate(&self, index: usize) -> Candidate<'_> {
        let row = self.rows_before.saturating_add(1 + index as u64);
        Candidate { row, input: self.board(index), ..Candidate::default() }
    }

    /// See [`Selection::slowdown`].
    pub fn slowdown(&self) -> usize {
        self.selection.as_ref().map_or(1, |selection| selection.slowdown)
    }

    pub fn board_count(&self) -> usize {
        self.boards.spans.len()
    }

    pub fn queens_count(&self) -> usize {
        self.queens.spans.len()
    }

    /// About how much memory the batch holds.
    pub fn weight(&self) -> usize {
        let (all, shared) = ([&self.boards, &self.played, &self.queens], &self.boards.buffer);
        let own = |texts: &Texts| {
            let is_shared = texts.buffer.as_ptr() == shared.as_ptr();
            8 * texts.spans.capacity() + if is_shared { 0 } else { texts.buffer.len() }
        };
        let selection = self.selection.as_ref().map_or(0, |selection| selection.weight);
        1024 + selection
            + shared.len()
            + self.traceparent.len()
            + all.map(own).iter().sum::<usize>()
    }

    #[inline]
    pub fn board(&self, index: usize) -> &[u8] {
        self.boards.get(index)
    }

    /// The claimed move for a board, if the batch has any.
    pub fn played(&self, index: usize) -> Option<&[u8]> {
        (index < self.played.spans.len()).then(|| self.played.get(index))
    }

    /// The length of the buffer from the first of these boards to the last, and of their claims if
    /// those are long texts.
    pub fn extent(&self, boards: Range<usize>) -> usize {
        let claims = self.played.spans.get(boards.clone()).filter(|_| self.extracts);
        let claims: usize = claims.into_iter().flatten().map(Range::len).sum();
        claims
            + (self.boards.spans[boards.end - 1].end - self.boards.spans[boards.start].start)
                as usize
    }
}
