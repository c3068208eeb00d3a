//! What each kind of slow task gives to the threads that run it.

use std::sync::Arc;

use crate::Error;
use crate::base::search::Search;
use crate::chess::helpmate::HelpmateSearch;
use crate::query::analysis::Memory;
use crate::wire::{Answers, Batch};
use crate::worker::call::job::Job;
use crate::worker::memory::SMALL;
use crate::worker::metrics::TaskLabel;

/// A kind of slow task. Each is one module, which `kinds.rs` lists. An `index` counts a batch's tasks
/// of this kind.
pub(crate) trait TaskKind: Sync {
    /// How many such tasks the batch holds.
    fn count(&self, batch: &Batch) -> usize;

    fn label(&self, batch: &Batch) -> TaskLabel;

    /// Whether the batch's tasks of this kind are scheduled only once a quick board turns out to need one.
    fn comes_on_demand(&self, _batch: &Batch) -> bool {
        false
    }

    /// The index in its batch of the task's first board, or of its N.
    fn place(&self, _batch: &Batch, index: usize) -> usize {
        index
    }

    /// What it is asked, for its span. It has no text of the caller's.
    fn question(&self, batch: &Batch, _index: usize) -> String {
        batch.work.questions.summary()
    }

    /// Reads a task, which must take only a moment.
    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error>;

    /// The answer of a task that has only an error.
    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers;

    /// Whether the batch's time limit is for a whole task.
    fn has_time_limit(&self) -> bool {
        true
    }

    /// Such a task waits while its client does not read.
    fn answers_as_it_goes(&self) -> bool {
        false
    }

    /// Whether a task adds its results to the metrics itself, since it has several.
    fn counts_its_results(&self) -> bool {
        false
    }
}

/// A search, and how to answer from it.
pub(crate) trait RunningTask: Search {
    /// The answer, and the word for it in the metrics. An error says why the search is incomplete.
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str);

    /// Nothing large may be allocated before the first fiber runs.
    fn footprint(&self) -> Footprint {
        Footprint::LIGHT
    }

    /// Whether another fiber could help.
    fn can_share(&self) -> bool {
        true
    }
}

pub(crate) enum Begun {
    Answered((Answers, &'static str)),
    Searching(Arc<dyn RunningTask>),
}

/// At least the memory that a task takes, in bytes.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// For each thread that works on it.
    pub fiber: usize,
    pub answer: usize,
    pub may_wait_for_table: bool,
}

impl Footprint {
    /// A search of a game tree, whose hash table is paid for already.
    pub const LIGHT: Self = Self::new(128 << 10, 0);

    /// That of a task which needs no endgame table.
    pub const fn new(fiber: usize, answer: usize) -> Self {
        Self { fiber, answer, may_wait_for_table: false }
    }

    /// That of all the batch's analyses on one board.
    pub fn of_search(job: &Job) -> Self {
        job.batch.work.questions.costs().fold(Self::LIGHT, |sum, cost| {
            let (fiber, answer) = match cost.memory {
                Memory::Bytes { fiber, answer } => (fiber, answer),
                Memory::ThreadShare => (thread_bytes(job), 0),
            };
            Self {
                fiber: sum.fiber + fiber,
                answer: sum.answer + answer,
                may_wait_for_table: sum.may_wait_for_table || cost.may_wait_for_table,
            }
        })
    }

    pub fn has_large_answer(self) -> bool {
        self.answer > SMALL
    }

    /// Whether it must wait for its memory.
    pub fn is_heavy(self) -> bool {
        self.fiber > 1 << 20 || self.has_large_answer()
    }

    /// Whether the build of a table may wait for this task's memory. Light tasks never wait for memory, so a
    /// build that waited for them might never begin.
    pub fn is_due_back(self) -> bool {
        self.is_heavy() && !self.may_wait_for_table
    }
}

/// The most that one search may hold: a thread's share, unless that is too little to be of use.
pub(crate) fn thread_bytes(job: &Job) -> usize {
    let all = job.context.memory.solvers.capacity() * 3 / 4;
    (all / job.context.settings.threads.get()).max(32 << 20).min(all).min(HelpmateSearch::MEMORY)
}
