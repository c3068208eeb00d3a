//! Rows whose columns are built together.

use std::ops::Range;

use crate::dataset::rows::answer::Answer;

/// One answer, and any [ordinary](Answer::is_ordinary) ones that follow it in its run. Those are not
/// made one by one, which would cost more than their verdicts did.
pub(in crate::dataset) struct Span<'a> {
    pub first: Answer<'a>,
    pub rows: usize,
}

impl<'a> Span<'a> {
    /// Its rows within the chunk. They are consecutive, since a span of several rows holds no plies.
    pub fn indexes(&self) -> Range<usize> {
        self.first.index..self.first.index + self.rows
    }

    /// Whether the next span's rows follow this one's in the same run, and both have only that run's answers.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        let place = |span: &Self, step| {
            Some((std::ptr::from_ref(span.first.board.run?), span.first.board.row + step))
        };
        self.first.verified.is_none()
            && next.first.verified.is_none()
            && place(self, self.rows).is_some_and(|end| place(next, 0) == Some(end))
    }

    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(&Answer<'a>)) {
        let Answer { number, chunk, index, board, .. } = self.first;
        let Some(run) = board.run.filter(|_| self.rows > 1) else { return visit(&self.first) };
        for (step, board) in run.ordinary(board.row..board.row + self.rows).enumerate() {
            visit(&Answer::ordinary(number + step as u64, chunk, index + step, board));
        }
    }
}
