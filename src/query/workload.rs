//! How much work a batch's questions are. A client sizes its batches by it, and a worker its tasks.

use super::analysis::Length;
use super::questions::Questions;
use crate::chess::{Column, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Workload {
    /// No board needs a search, so they are answered by the chunk.
    Quick,
    /// So are these, but a board whose endgame table is missing becomes a slow task.
    Lookups,
    /// The searches are mostly so short that a run of boards is one slow task.
    ShortSearches,
    /// Each board is a slow task.
    Searches,
    /// Each board is a slow task with an answer for each ply.
    Games,
}

impl Questions {
    pub(crate) fn workload(&self) -> Workload {
        let has_small_answers =
            || !self.explain && !self.have_large_columns() && self.options.size == Size::STANDARD;
        match self.search_length() {
            _ if self.plies => Workload::Games,
            None => Workload::Quick,
            Some(Length::Lookup) => Workload::Lookups,
            Some(Length::Short | Length::MostlyShort) if has_small_answers() => {
                Workload::ShortSearches
            }
            Some(_) => Workload::Searches,
        }
    }

    /// That of the longest analysis, if there is any.
    fn search_length(&self) -> Option<Length> {
        self.costs().map(|cost| cost.length).max()
    }

    /// Whether a search may take long, if only now and then.
    pub(crate) fn may_be_long(&self) -> bool {
        self.search_length() > Some(Length::Short)
    }

    /// Whether an answer's columns may take kilobytes.
    pub(crate) fn have_large_columns(&self) -> bool {
        self.columns.iter().any(Column::is_large)
    }

    /// Slow boards travel in small batches, so that they spread well. So do boards with large answers.
    pub(crate) fn boards_per_batch(&self) -> usize {
        let squares = self.options.size.squares();
        match self.workload() {
            Workload::Quick | Workload::Lookups => match self.explain {
                true => (8192 / squares).min(128),
                false if self.have_large_columns() => (1 << 16) / squares.max(64),
                false => 8192,
            },
            Workload::ShortSearches if self.may_be_long() => 256,
            Workload::ShortSearches => 2048,
            _ if self.mate.is_some_and(|query| query.solution) => 4,
            Workload::Searches | Workload::Games => 64,
        }
    }
}
