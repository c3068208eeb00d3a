//! One call's slow tasks of one kind. New tasks take turns with old ones.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use crate::worker::call::job::Job;
use crate::worker::call::outbox::Outbox;
use crate::worker::memory::Memory;
use crate::worker::tasks::slow::{FundedFiber, SlowTask, TaskId};

/// What a thread is to do in its turn.
pub(crate) enum Assignment {
    /// Read this slow task of a batch.
    Begin(Arc<Job>, usize),
    Run(Arc<SlowTask>, FundedFiber),
}

/// How much of the worker a call may have at this moment.
#[derive(Clone, Copy)]
pub(crate) struct Allowance {
    /// Tasks that are begun and not over.
    pub tasks: usize,
    /// Fibers of one task.
    pub fibers: usize,
    /// Its first held task may start.
    pub starts_held: bool,
    /// Memory for another fiber.
    pub room: usize,
}

impl Allowance {
    pub const QUEUED: Self = Self { tasks: 1, fibers: 1, starts_held: false, room: 0 };
}

pub(crate) struct SlowCall {
    pub outbox: Arc<Outbox>,
    /// Batches, each with its tasks that nobody has taken.
    waiting: VecDeque<(Arc<Job>, Range<usize>)>,
    /// Tasks that were begun and are not over.
    begun: usize,
    /// Those of them that wait for their memory.
    held: VecDeque<Arc<SlowTask>>,
    /// Those that outlasted their first turn.
    long: BTreeMap<TaskId, LongTask>,
    parked: VecDeque<(Arc<SlowTask>, FundedFiber)>,
    began_last: bool,
    /// Turns since it last finished a task.
    pub fruitless_turns: u64,
    /// A search has had a turn since the call was admitted.
    pub has_run: bool,
}

struct LongTask {
    task: Arc<SlowTask>,
    fibers: usize,
    /// A fiber has ended, so another would find nothing to do.
    exhausted: bool,
}

impl SlowCall {
    pub fn new(outbox: Arc<Outbox>) -> Self {
        let (waiting, held, long, parked) = Default::default();
        let (begun, began_last, fruitless_turns, has_run) = (0, false, 0, false);
        Self { outbox, waiting, begun, held, long, parked, began_last, fruitless_turns, has_run }
    }

    pub fn add(&mut self, job: &Arc<Job>, tasks: Range<usize>) {
        self.waiting.push_back((Arc::clone(job), tasks));
    }

    pub fn is_done(&self) -> bool {
        self.begun == 0 && self.waiting.is_empty()
    }

    pub fn is_running(&self) -> bool {
        self.begun > self.held.len()
    }

    /// The held task that would start if it had its memory.
    pub fn first_held(&self, memory: &Memory) -> Option<&Arc<SlowTask>> {
        let has_room = |task: &&Arc<SlowTask>| {
            !(task.footprint.has_large_answer() && memory.traffic.is_tight())
                && self.outbox.accepts_answers()
        };
        self.held.front().filter(has_room)
    }

    /// In the order of their ids.
    pub fn long_tasks(&self) -> impl Iterator<Item = &Arc<SlowTask>> {
        self.long.values().map(|long| &long.task)
    }

    pub fn queued_job(&self) -> Option<&Arc<Job>> {
        self.held.front().map(|task| task.job()).or(self.waiting.front().map(|(job, _)| job))
    }

    fn may_begin(&self, allowance: Allowance) -> bool {
        !self.waiting.is_empty() && self.begun < allowance.tasks && self.outbox.accepts_answers()
    }

    /// The place of the first parked fiber that may go on.
    fn resumable(&self) -> Option<usize> {
        self.parked.iter().position(|(task, _)| !task.is_held_back())
    }

    pub fn has_work(&self, allowance: Allowance) -> bool {
        allowance.starts_held
            || self.resumable().is_some()
            || self.may_begin(allowance)
            || self.long.values().any(|long| long.wants_help(allowance))
    }

    pub fn next_work(&mut self, allowance: Allowance) -> Option<Assignment> {
        let resumable = self.resumable();
        self.fruitless_turns += 1;
        self.began_last = self.may_begin(allowance) && (resumable.is_none() || !self.began_last);
        let task = if allowance.starts_held {
            self.held.pop_front()?
        } else if self.began_last {
            return self.begin(allowance);
        } else if let Some((task, fiber)) = resumable.and_then(|at| self.parked.remove(at)) {
            return Some(Assignment::Run(task, fiber));
        } else {
            let long = self.long.values_mut().find(|long| long.wants_help(allowance))?;
            long.fibers += 1;
            Arc::clone(&long.task)
        };
        let fiber = task.fund_fiber();
        Some(Assignment::Run(task, fiber))
    }

    /// Begins the oldest task, but lets a batch with nothing running pass one that has a long task.
    pub fn begin(&mut self, allowance: Allowance) -> Option<Assignment> {
        if !self.may_begin(allowance) {
            return None;
        }
        let is_running = |job: &Job| {
            self.long.range((job.id, 0)..(job.id, usize::MAX)).next().is_some()
                || self.held.iter().any(|task| task.job().id == job.id)
        };
        let at = self.waiting.iter().position(|(job, _)| !is_running(job)).unwrap_or(0);
        let (job, tasks) = self.waiting.get_mut(at)?;
        let work = Assignment::Begin(Arc::clone(job), tasks.next()?);
        if tasks.start == tasks.end {
            self.waiting.remove(at);
        }
        self.begun += 1;
        Some(work)
    }

    pub fn hold(&mut self, task: Arc<SlowTask>) {
        self.held.push_back(task);
    }

    /// Keeps a fiber whose turn is over.
    pub fn park(&mut self, task: Arc<SlowTask>, fiber: FundedFiber) {
        let new = || LongTask { task: Arc::clone(&task), fibers: 1, exhausted: false };
        self.long.entry(task.id()).or_insert_with(new);
        self.parked.push_back((task, fiber));
    }

    /// Notes that a fiber is gone, or that a task needed none. True if its task has no other.
    pub fn fiber_ended(&mut self, task: Option<TaskId>) -> bool {
        if let Some(Entry::Occupied(mut entry)) = task.map(|task| self.long.entry(task)) {
            let long = entry.get_mut();
            (long.exhausted, long.fibers) = (true, long.fibers - 1);
            if long.fibers > 0 {
                return false;
            }
            entry.remove();
        }
        (self.begun, self.fruitless_turns) = (self.begun - 1, 0);
        true
    }
}

impl LongTask {
    fn wants_help(&self, allowance: Allowance) -> bool {
        !self.exhausted
            && self.fibers < allowance.fibers
            && self.task.can_share()
            && self.task.footprint.fiber <= allowance.room
    }
}
