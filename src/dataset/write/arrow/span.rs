//! Rows whose columns are built together.

use std::ops::Range;

use crate::client::{BoardAnswer, OrdinaryAnswers};
use crate::dataset::rows::answer::Answer;

/// One answer, and any [ordinary](Answer::is_ordinary) ones that follow it in its run. Those are not
/// made one by one, which would cost more than their verdicts did.
pub(in crate::dataset) struct Span<'a> {
    pub first: Answer<'a>,
    pub rows: usize,
    /// It starts at the first. `None` where that is the only one.
    run: Option<OrdinaryAnswers<'a>>,
}

impl<'a> Span<'a> {
    #[inline(always)]
    pub fn one(first: Answer<'a>) -> Self {
        Self { first, rows: 1, run: None }
    }

    /// They are consecutive rows of one chunk, and no plies.
    pub fn ordinary(first: Answer<'a>, run: OrdinaryAnswers<'a>, rows: usize) -> Self {
        Self { first, rows, run: Some(run) }
    }

    /// Within the chunk.
    pub fn indexes(&self) -> Range<usize> {
        self.first.index..self.first.index + self.rows
    }

    #[inline(always)]
    pub fn for_each_board(&self, mut visit: impl FnMut(&BoardAnswer<'a>)) {
        match self.run {
            Some(run) => run.first(self.rows).for_each(
                #[inline(always)]
                |board| visit(&board),
            ),
            None => visit(&self.first.board),
        }
    }

    #[inline(always)]
    pub fn try_for_each<E>(
        &self,
        mut visit: impl FnMut(&Answer<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (Some(run), Answer { number, chunk, index, .. }) = (self.run, &self.first) else {
            return visit(&self.first);
        };
        let answer =
            |(step, board)| Answer::ordinary(number + step as u64, chunk, index + step, board);
        run.first(self.rows).enumerate().map(answer).try_for_each(|answer| visit(&answer))
    }
}
