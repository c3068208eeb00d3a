//! What a worker is asked: questions, and the boards that they are about.

use std::ops::Range;

use super::response::Form;
use super::texts::Texts;
use crate::base::error::error;
use crate::chess::Run;
use crate::query::{Candidate, Grading, Limits, Work};
use crate::{Error, Kernel};

/// The tasks of one request, which are still text, with what is asked about them.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub id: u64,
    pub work: Work,
    /// The number of boards before this batch, for the column `row`.
    pub rows_before: u64,
    pub form: Form,
    pub traceparent: String,
    pub boards: Texts,
    /// For each board the claimed move, unless there is none for any.
    pub played: Texts,
    /// For each claim the right move or line, unless there is none for any.
    pub answer_keys: Texts,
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
    /// Checks it against a worker's limits, and fills in what the worker chooses.
    pub fn prepare(&mut self, limits: &Limits, kernel: Kernel) -> Result<(), Error> {
        limits.check_tasks(self.board_count() + self.queens_count())?;
        let grades = self.played.spans.len() == self.board_count() && !self.work.questions.plies;
        if !grades && !self.played.spans.is_empty() {
            return Err(error!(Malformed, "played needs one move for each board, and no plies"));
        }
        let has_keys = self.answer_keys.spans.len() == self.played.spans.len();
        if !has_keys && !self.answer_keys.spans.is_empty() {
            return Err(error!(Malformed, "answer_keys needs one key for each of played"));
        }
        self.work.prepare(Grading::new(grades, has_keys), limits, kernel)
    }

    /// For the answers to about this many boards or plies, from the one with this index.
    pub fn new_run(&self, first_index: usize, rows: usize) -> Run {
        let mut run = Run::new(first_index, rows, self.work.questions.columns);
        run.rows_before = self.rows_before;
        run
    }

    /// What conditions know of a board before it is read.
    #[inline]
    pub fn candidate(&self, index: usize) -> Candidate<'_> {
        let row = self.rows_before.saturating_add(1 + index as u64);
        Candidate { row, input: self.board(index), ..Candidate::default() }
    }

    pub fn board_count(&self) -> usize {
        self.boards.spans.len()
    }

    pub fn queens_count(&self) -> usize {
        self.queens.spans.len()
    }

    /// About how much memory the batch holds.
    pub fn weight(&self) -> usize {
        let (all, shared) =
            ([&self.boards, &self.played, &self.answer_keys, &self.queens], &self.boards.buffer);
        let weight_of = |texts: &Texts| {
            let is_shared = texts.buffer.as_ptr() == shared.as_ptr();
            8 * texts.spans.capacity() + if is_shared { 0 } else { texts.buffer.len() }
        };
        let selection = self.work.selection.as_ref().map_or(0, |selection| selection.weight);
        1024 + selection
            + shared.len()
            + self.traceparent.len()
            + all.map(weight_of).iter().sum::<usize>()
    }

    #[inline]
    pub fn board(&self, index: usize) -> &[u8] {
        self.boards.get(index)
    }

    /// The claimed move for a board, if the batch has any.
    pub fn played(&self, index: usize) -> Option<&[u8]> {
        (index < self.played.spans.len()).then(|| self.played.get(index))
    }

    pub fn answer_key(&self, index: usize) -> Option<&[u8]> {
        (index < self.answer_keys.spans.len()).then(|| self.answer_keys.get(index))
    }

    /// The length of the buffer from the first of these boards to the last, and of their claims and
    /// keys if those may be long texts.
    pub fn extent(&self, boards: Range<usize>) -> usize {
        let keys = self.answer_keys.spans.get(boards.clone());
        let claims =
            self.played.spans.get(boards.clone()).filter(|_| self.work.extracts || keys.is_some());
        let claims: usize = claims.into_iter().chain(keys).flatten().map(Range::len).sum();
        claims
            + (self.boards.spans[boards.end - 1].end - self.boards.spans[boards.start].start)
                as usize
    }
}
