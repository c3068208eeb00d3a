//! Which work comes next. Each kind of slow task has a scheduler of its own, and the schedulers take turns.
//!
//! This is plain data with no threads; the pool calls it under its lock.

pub(super) mod gate;
pub(super) mod pool;
pub(super) mod quick;
pub(super) mod round_robin;
pub(super) mod slow;
pub(super) mod slow_call;

use std::ops::Range;
use std::sync::Arc;

use super::call::caller::CallId;
use super::call::job::Job;
use super::memory::Memory;
use super::metrics::TaskLabel;
use super::tasks::kinds::slow_tasks;
use crate::wire::Batch;
use quick::QuickScheduler;
use slow::SlowScheduler;
use slow_call::{Assignment, SlowCall};

const LABELS: [TaskLabel; 5] =
    [TaskLabel::Mate, TaskLabel::Perft, TaskLabel::Queens, TaskLabel::Game, TaskLabel::Endgame];

/// A turn on a thread for a call's slow tasks of one kind.
pub(super) struct Turn {
    pub label: TaskLabel,
    pub call: CallId,
    pub is_admitted: bool,
    pub work: Assignment,
}

pub(super) struct Schedule {
    pub quick: QuickScheduler,
    /// In the order of `TaskLabel`.
    schedulers: [SlowScheduler; LABELS.len()],
    last_scheduler: usize,
}

impl Schedule {
    /// Queued calls take at most a quarter of `max_streams` for each kind, which leaves room for others.
    pub fn new(threads: usize, max_streams: u32, memory: &Arc<Memory>) -> Self {
        let max_queued = (max_streams as usize / 4).max(8);
        let schedulers =
            LABELS.map(|_| SlowScheduler::new(threads, max_queued, Arc::clone(memory)));
        Self { quick: QuickScheduler::new(threads), schedulers, last_scheduler: 0 }
    }

    pub fn scheduler(&mut self, label: TaskLabel) -> &mut SlowScheduler {
        &mut self.schedulers[label as usize]
    }

    pub fn has_room_for(&self, call: CallId, batch: &Batch) -> bool {
        slow_tasks(batch)
            .all(|(kind, _)| self.schedulers[kind.label(batch) as usize].has_room_for(call))
    }

    pub fn add(&mut self, job: &Arc<Job>) {
        if job.quick_boards() > 0 {
            self.quick.add(job);
        }
        let at_once = slow_tasks(&job.batch).filter(|(kind, _)| !kind.comes_on_demand(&job.batch));
        at_once.for_each(|(kind, tasks)| self.scheduler(kind.label(&job.batch)).add(job, tasks));
    }

    /// Takes quick boards that have turned out to need a table.
    pub fn add_missed(&mut self, job: &Arc<Job>, boards: Range<usize>) {
        // A call that was cancelled in the meantime must not come back.
        if !job.outbox.is_closed() {
            self.scheduler(TaskLabel::Endgame).add(job, boards);
        }
    }

    /// Takes out a call's work, if it has any, to be dropped outside the lock.
    pub fn remove(&mut self, call: CallId) -> Option<impl Send + use<>> {
        let quick = self.quick.cancel(call);
        let slow: Vec<_> =
            self.schedulers.iter_mut().filter_map(|scheduler| scheduler.cancel(call)).collect();
        (quick.is_some() || !slow.is_empty()).then_some((quick, slow))
    }

    pub fn has_slow_tasks(&self) -> bool {
        !self.schedulers.iter().all(SlowScheduler::is_empty)
    }

    pub fn has_turn(&self) -> bool {
        self.schedulers.iter().any(SlowScheduler::has_work)
    }

    pub fn next_turn(&mut self) -> Option<Turn> {
        (0..LABELS.len()).find_map(|_| {
            self.last_scheduler = (self.last_scheduler + 1) % LABELS.len();
            let label = LABELS[self.last_scheduler];
            let scheduler =
                Some(self.scheduler(label)).filter(|scheduler| !scheduler.is_empty())?;
            scheduler.rotate();
            let (call, work) = scheduler.next_work()?;
            Some(Turn { label, call, is_admitted: scheduler.is_admitted(call), work })
        })
    }

    /// Each batch of the call that has slow tasks running, and how many tasks' worth those have done.
    pub fn progress(&self, call: CallId) -> Vec<(Arc<Job>, f64)> {
        let calls = self.schedulers.iter().filter_map(|scheduler| scheduler.call(call));
        let mut jobs = Vec::<(Arc<Job>, f64)>::new();
        for task in calls.flat_map(SlowCall::long_tasks).filter(|task| !task.is_over()) {
            match jobs.iter_mut().find(|(job, _)| job.id == task.job().id) {
                Some((_, done)) => *done += task.progress(),
                None => jobs.push((Arc::clone(task.job()), task.progress())),
            }
        }
        jobs
    }

    /// A batch of the call with a task that has not started.
    pub fn queued_job(&self, call: CallId) -> Option<Arc<Job>> {
        let slow = self.schedulers.iter().find_map(|scheduler| scheduler.call(call)?.queued_job());
        slow.or(self.quick.first_job(call)).cloned()
    }
}
