//! Which work comes next. Calls take turns, and within a call new slow tasks take turns with old ones.
//!
//! This is plain data with no threads and no clock; the pool calls it under its lock.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::boards::chunk_end;
use super::job::Job;
use super::outbox::{CallId, Outbox};
use super::round_robin::RoundRobin;
use super::slow::{SlowTask, TaskId};
use crate::search::Strand;

/// A turn on a thread for a call's slow tasks.
pub(super) enum Turn {
    Begin(Arc<Job>, usize),
    Resume(Arc<SlowTask>, Strand),
    /// Add a strand to a task.
    Help(Arc<SlowTask>),
}

pub(super) struct Schedule {
    threads: usize,
    /// For each call with plain boards waiting: its batches, oldest first.
    quick: RoundRobin<VecDeque<Cursor>>,
    slow: RoundRobin<SlowCall>,
}

/// A batch, and its first task that nobody has taken.
struct Cursor {
    job: Arc<Job>,
    next: usize,
}

pub(super) struct SlowCall {
    outbox: Arc<Outbox>,
    waiting: VecDeque<Cursor>,
    /// Tasks that were begun and are not over.
    begun: usize,
    /// Those of them that outlasted their first turn.
    long: BTreeMap<TaskId, LongTask>,
    parked: VecDeque<(Arc<SlowTask>, Strand)>,
    began_last: bool,
}

struct LongTask {
    task: Arc<SlowTask>,
    strands: usize,
    /// A strand has ended, so another would find nothing to do.
    exhausted: bool,
}

impl Schedule {
    pub fn new(threads: usize) -> Self {
        Self { threads, quick: RoundRobin::new(), slow: RoundRobin::new() }
    }

    pub fn add(&mut self, job: &Arc<Job>) {
        let (call, cursor) = (job.outbox.call, || Cursor { job: Arc::clone(job), next: 0 });
        if job.quick_boards() > 0 {
            self.quick.get_or_insert_last(call, VecDeque::new).push_back(cursor());
        }
        if job.slow_tasks() > 0 {
            let new = || SlowCall::new(Arc::clone(&job.outbox));
            self.slow.get_or_insert_first(call, new).waiting.push_back(cursor());
        }
    }

    /// Takes out a call's work, for the caller to drop outside the lock.
    pub fn remove(&mut self, call: CallId) -> impl Sized + use<> {
        (self.quick.remove(call), self.slow.remove(call))
    }

    pub fn has_chunk(&self) -> bool {
        self.quick.any(|jobs| jobs[0].job.outbox.accepts_answers())
    }

    pub fn next_chunk(&mut self) -> Option<(Arc<Job>, Range<usize>)> {
        let jobs = self.quick.next(|jobs| jobs[0].job.outbox.accepts_answers())?;
        let Cursor { job, next } = jobs.pop_front()?;
        let end = chunk_end(&job, next);
        if end < job.quick_boards() {
            jobs.push_front(Cursor { job: Arc::clone(&job), next: end });
        }
        if jobs.is_empty() {
            self.quick.remove(job.outbox.call);
        }
        Some((job, next..end))
    }

    pub fn has_turn(&self) -> bool {
        self.slow.any(|call| call.has_turn(self.threads))
    }

    pub fn next_turn(&mut self) -> Option<Turn> {
        self.slow.next(|call| call.has_turn(self.threads))?.next_turn(self.threads)
    }

    /// Another task of the same call, for a turn whose task ended early.
    pub fn next_task_of(&mut self, call: CallId) -> Option<Turn> {
        self.slow.get_mut(call).filter(|call| call.may_begin(self.threads))?.begin()
    }

    /// Keeps a strand whose turn is over. It comes back where its call was cancelled.
    pub fn park(&mut self, task: Arc<SlowTask>, strand: Strand) -> Option<Strand> {
        let Some(call) = self.slow.get_mut(task.job().outbox.call) else { return Some(strand) };
        let new = || LongTask { task: Arc::clone(&task), strands: 1, exhausted: false };
        call.long.entry(task.id()).or_insert_with(new);
        call.parked.push_back((task, strand));
        None
    }

    /// Notes that a strand is gone, or that a task needed none. True if its task has no other.
    pub fn strand_ended(&mut self, id: CallId, task: Option<TaskId>) -> bool {
        let Some(call) = self.slow.get_mut(id) else { return false };
        if let Some(Entry::Occupied(mut entry)) = task.map(|task| call.long.entry(task)) {
            let long = entry.get_mut();
            (long.exhausted, long.strands) = (true, long.strands - 1);
            if long.strands > 0 {
                return false;
            }
            entry.remove();
        }
        call.begun -= 1;
        if call.begun == 0 && call.waiting.is_empty() {
            self.slow.remove(id);
        }
        true
    }

    /// In the order of their ids.
    pub fn long_tasks(&mut self, call: CallId) -> Vec<Arc<SlowTask>> {
        let long = self.slow.get_mut(call).into_iter().flat_map(|call| call.long.values());
        long.map(|long| Arc::clone(&long.task)).collect()
    }
}

impl SlowCall {
    fn new(outbox: Arc<Outbox>) -> Self {
        let (waiting, long, parked) = Default::default();
        Self { outbox, waiting, begun: 0, long, parked, began_last: false }
    }

    /// A few more tasks than threads let a short task pass long ones. Many more would only spread
    /// each task's time limit thinner.
    fn may_begin(&self, threads: usize) -> bool {
        !self.waiting.is_empty() && self.begun < 2 * threads && self.outbox.accepts_answers()
    }

    /// The place of the first parked strand that may go on.
    fn resumable(&self) -> Option<usize> {
        self.parked.iter().position(|(task, _)| !task.is_held_back())
    }

    fn has_turn(&self, threads: usize) -> bool {
        self.resumable().is_some()
            || self.may_begin(threads)
            || self.long.values().any(|long| long.wants_help(threads))
    }

    fn next_turn(&mut self, threads: usize) -> Option<Turn> {
        let resumable = self.resumable();
        self.began_last = self.may_begin(threads) && (resumable.is_none() || !self.began_last);
        if self.began_last {
            self.begin()
        } else if let Some((task, strand)) = resumable.and_then(|at| self.parked.remove(at)) {
            Some(Turn::Resume(task, strand))
        } else {
            let long = self.long.values_mut().find(|long| long.wants_help(threads))?;
            long.strands += 1;
            Some(Turn::Help(Arc::clone(&long.task)))
        }
    }

    /// Begins the oldest task, but lets a batch with nothing running pass one that has a long task.
    fn begin(&mut self) -> Option<Turn> {
        let is_running = |cursor: &Cursor| {
            self.long.range((cursor.job.id, 0)..(cursor.job.id, usize::MAX)).next().is_some()
        };
        let at = self.waiting.iter().position(|cursor| !is_running(cursor)).unwrap_or(0);
        let cursor = self.waiting.get_mut(at)?;
        let turn = Turn::Begin(Arc::clone(&cursor.job), cursor.next);
        cursor.next += 1;
        if cursor.next == cursor.job.slow_tasks() {
            self.waiting.remove(at);
        }
        self.begun += 1;
        Some(turn)
    }
}

impl LongTask {
    fn wants_help(&self, threads: usize) -> bool {
        !self.exhausted && self.strands < threads
    }
}
