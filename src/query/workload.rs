//! How much work a batch's questions are. A client sizes its batches by it, and a worker its tasks.

use crate::chess::mate::Sieve;
use crate::chess::{Column, MateQuery, Size};
use crate::wire::Questions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workload {
    /// No board needs a search, so they are answered by the chunk.
    Quick,
    /// The searches are mostly so short that a run of boards is one slow task.
    ShortSearches,
    /// Each board is a slow task.
    Searches,
    /// Each board is a slow task with an answer for each ply.
    Games,
}

impl Workload {
    pub fn of(questions: &Questions) -> Self {
        let is_short = |query: MateQuery| query.max_moves <= Sieve::MAX_MOVES && !query.solution;
        let has_more = || {
            questions.perft_depth.is_some() || questions.explain || have_large_columns(questions)
        };
        if questions.plies {
            Self::Games
        } else if !questions.need_search() {
            Self::Quick
        } else if questions.mate.is_none_or(is_short)
            && !has_more()
            && questions.options.size == Size::STANDARD
        {
            Self::ShortSearches
        } else {
            Self::Searches
        }
    }
}

/// Whether one of the short searches may now and then take long.
pub(crate) fn may_be_long(questions: &Questions) -> bool {
    questions.want_helpmates() || questions.mate.is_some_and(|query| query.max_moves > 2)
}

/// Whether an answer's columns may take kilobytes.
pub(crate) fn have_large_columns(questions: &Questions) -> bool {
    questions.columns.iter().any(Column::is_large)
}

/// Slow boards travel in small batches, to spread well; so do boards with large answers.
#[cfg(feature = "client")]
pub(crate) fn boards_per_batch(questions: &Questions) -> usize {
    let squares = questions.options.size.squares();
    match Workload::of(questions) {
        Workload::Quick if questions.explain => (8192 / squares).min(128),
        Workload::Quick if have_large_columns(questions) => (1 << 16) / squares.max(64),
        Workload::Quick => 8192,
        Workload::ShortSearches if may_be_long(questions) => 256,
        Workload::ShortSearches => 2048,
        _ if questions.want_solution() => 4,
        Workload::Searches | Workload::Games => 64,
    }
}
