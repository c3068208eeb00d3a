//! Which work comes next. Each kind of slow task has a lane of its own, and the lanes take turns.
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
use super::metrics::TaskKind;
use crate::wire::Batch;
use quick::QuickLane;
use slow::Lane;
use slow_call::{SlowCall, Work};

const KINDS: [TaskKind; 4] = [TaskKind::Mate, TaskKind::Perft, TaskKind::Queens, TaskKind::Game];

/// A turn on a thread for a call's slow tasks of one kind.
pub(super) struct Turn {
    pub kind: TaskKind,
    pub call: CallId,
    pub is_admitted: bool,
    pub work: Work,
}

pub(super) struct Schedule {
    pub quick: QuickLane,
    /// In the order of `TaskKind`.
    lanes: [Lane; 4],
    last_lane: usize,
}

/// A batch's slow tasks, by their kind.
fn slow_tasks(batch: &Batch) -> impl Iterator<Item = (TaskKind, Range<usize>)> {
    let (all, queens) = (batch.slow_tasks(), batch.queens_count());
    let parts = [0..all - queens, all - queens..all].into_iter().filter(|tasks| !tasks.is_empty());
    parts.map(|tasks| (TaskKind::of_slow(batch, tasks.start), tasks))
}

impl Schedule {
    /// Queued calls take at most a quarter of `max_streams` for each kind, which leaves room for others.
    pub fn new(threads: usize, max_streams: u32, memory: &Arc<Memory>) -> Self {
        let max_queued = (max_streams as usize / 4).max(8);
        let lanes = KINDS.map(|_| Lane::new(threads, max_queued, Arc::clone(memory)));
        Self { quick: QuickLane::new(threads), lanes, last_lane: 0 }
    }

    pub fn lane(&mut self, kind: TaskKind) -> &mut Lane {
        &mut self.lanes[kind as usize]
    }

    pub fn has_room_for(&self, call: CallId, batch: &Batch) -> bool {
        slow_tasks(batch).all(|(kind, _)| self.lanes[kind as usize].has_room_for(call))
    }

    pub fn add(&mut self, job: &Arc<Job>) {
        if job.batch.quick_boards() > 0 {
            self.quick.add(job);
        }
        slow_tasks(&job.batch).for_each(|(kind, tasks)| self.lane(kind).add(job, tasks));
    }

    /// Takes out a call's work, if it has any, to be dropped outside the lock.
    pub fn remove(&mut self, call: CallId) -> Option<impl Send + use<>> {
        let quick = self.quick.remove(call);
        let slow: Vec<_> = self.lanes.iter_mut().filter_map(|lane| lane.remove(call)).collect();
        (quick.is_some() || !slow.is_empty()).then_some((quick, slow))
    }

    pub fn has_slow_tasks(&self) -> bool {
        !self.lanes.iter().all(Lane::is_empty)
    }

    pub fn has_turn(&self) -> bool {
        self.lanes.iter().any(Lane::has_work)
    }

    pub fn next_turn(&mut self) -> Option<Turn> {
        (0..KINDS.len()).find_map(|_| {
            self.last_lane = (self.last_lane + 1) % KINDS.len();
            let kind = KINDS[self.last_lane];
            let lane = Some(self.lane(kind)).filter(|lane| !lane.is_empty())?;
            lane.rotate();
            let (call, work) = lane.next_work()?;
            Some(Turn { kind, call, is_admitted: lane.is_admitted(call), work })
        })
    }

    /// Each batch of the call that has slow tasks running, and how many tasks' worth those have done.
    pub fn progress(&self, call: CallId) -> Vec<(Arc<Job>, f64)> {
        let calls = self.lanes.iter().filter_map(|lane| lane.call(call));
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
        let slow = self.lanes.iter().find_map(|lane| lane.call(call)?.queued_job());
        slow.or(self.quick.first_job(call)).cloned()
    }
}
