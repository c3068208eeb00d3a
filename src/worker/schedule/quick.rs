//! The quick boards that wait. Calls take turns by the chunk.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::gate::Gate;
use super::round_robin::RoundRobin;
use crate::worker::call::caller::{CallId, Shape};
use crate::worker::call::job::Job;
use crate::worker::tasks::boards::chunk_end;

pub(crate) struct QuickScheduler {
    calls: RoundRobin<QuickCall>,
    /// For unary calls of several chunks. If all those took turns, all would miss their deadlines.
    gate: Gate,
}

pub(crate) struct QuickCall {
    /// Oldest first, each with its first board that nobody has taken.
    jobs: VecDeque<(Arc<Job>, usize)>,
    is_gated: bool,
}

impl QuickCall {
    fn is_ready(&self, gate: &Gate) -> bool {
        let outbox = &self.jobs[0].0.outbox;
        (!self.is_gated || gate.admitted_at(outbox.caller.id).is_some()) && outbox.accepts_answers()
    }
}

impl QuickScheduler {
    pub fn new(threads: usize) -> Self {
        Self { calls: RoundRobin::new(), gate: Gate::new(threads) }
    }

    pub fn add(&mut self, job: &Arc<Job>) {
        let caller = job.outbox.caller;
        let is_gated =
            caller.method.shape() == Shape::Unary && chunk_end(job, 0) < job.quick_boards();
        if is_gated {
            self.gate.enter(caller);
        }
        let new = || QuickCall { jobs: VecDeque::new(), is_gated };
        self.calls.get_or_insert_last(caller.id, new).jobs.push_back((Arc::clone(job), 0));
    }

    pub fn cancel(&mut self, id: CallId) -> Option<QuickCall> {
        self.gate.note_hang_up(self.first_job(id)?.outbox.caller);
        self.remove(id)
    }

    fn remove(&mut self, id: CallId) -> Option<QuickCall> {
        let call = self.calls.remove(id)?;
        if call.is_gated {
            self.gate.leave(id);
        }
        Some(call)
    }

    pub fn first_job(&self, id: CallId) -> Option<&Arc<Job>> {
        self.calls.get(id).map(|call| &call.jobs[0].0)
    }

    pub fn has_chunk(&self) -> bool {
        self.calls.any(|call| call.is_ready(&self.gate))
    }

    pub fn next_chunk(&mut self) -> Option<(Arc<Job>, Range<usize>)> {
        let jobs = &mut self.calls.next(|call| call.is_ready(&self.gate))?.jobs;
        let (job, next) = jobs.pop_front()?;
        let end = chunk_end(&job, next);
        if end < job.quick_boards() {
            jobs.push_front((Arc::clone(&job), end));
        }
        if jobs.is_empty() {
            self.remove(job.outbox.caller.id);
        }
        Some((job, next..end))
    }
}
