//! The kinds of slow task, and how a batch's tasks are numbered.

use std::ops::Range;

use super::games::Games;
use super::queens::Queens;
use super::searched::SearchedBoards;
use super::shallow::ShortSearches;
use super::task_kind::TaskKind;
use crate::wire::Batch;

static KINDS: &[&dyn TaskKind] = &[&SearchedBoards, &ShortSearches, &Games, &Queens];

/// Each kind that the batch has tasks of, with their numbers. These count from 0 through all kinds.
pub(crate) fn slow_tasks(
    batch: &Batch,
) -> impl Iterator<Item = (&'static dyn TaskKind, Range<usize>)> {
    let mut end = 0;
    let numbered = KINDS.iter().map(move |&kind| {
        let start = end;
        end += kind.count(batch);
        (kind, start..end)
    });
    numbered.filter(|(_, numbers)| !numbers.is_empty())
}
