//! The slow tasks of one kind, such as mate searches.
//!
//! As many calls are admitted as there are threads, so that each has a core and finishes. The calls
//! in the queue share one turn in eight, the least served first, so that a short task need not wait
//! for long ones. A task that needs much memory starts only once it is admitted and has that.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::gate::Gate;
use super::slow_call::{Allowance, Assignment, SlowCall};
use crate::worker::call::caller::{CallId, Shape};
use crate::worker::call::job::Job;
use crate::worker::memory::Memory;
use crate::worker::tasks::slow::TaskId;

/// The admitted calls get this many turns for each of the queue's.
const ADMITTED_TURNS: u32 = 7;
/// The same once the queue is half full. Few of its calls will be finished, so its turns are mostly lost.
const CROWDED_TURNS: u32 = 31;
/// After this long a stream finishes its running tasks and goes back into the queue, if others wait.
const TENURE: Duration = Duration::from_secs(1);

pub(crate) struct SlowScheduler {
    threads: usize,
    max_queued: usize,
    memory: Arc<Memory>,
    gate: Gate,
    calls: HashMap<CallId, SlowCall>,
    /// Since the queue last had a turn that finished nothing.
    admitted_turns: u32,
}

impl SlowScheduler {
    pub fn new(threads: usize, max_queued: usize, memory: Arc<Memory>) -> Self {
        let (gate, calls) = (Gate::new(threads), HashMap::new());
        Self { threads, max_queued, memory, gate, calls, admitted_turns: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn has_room_for(&self, id: CallId) -> bool {
        self.gate.queued().len() < self.max_queued || self.calls.contains_key(&id)
    }

    pub fn add(&mut self, job: &Arc<Job>, tasks: Range<usize>) {
        let call = self.calls.entry(job.outbox.caller.id).or_insert_with(|| {
            self.gate.enter(job.outbox.caller);
            SlowCall::new(Arc::clone(&job.outbox))
        });
        call.add(job, tasks);
    }

    pub fn cancel(&mut self, id: CallId) -> Option<SlowCall> {
        self.gate.note_hang_up(self.calls.get(&id)?.outbox.caller);
        self.remove(id)
    }

    fn remove(&mut self, id: CallId) -> Option<SlowCall> {
        self.calls.remove(&id).inspect(|_| self.gate.leave(id))
    }

    pub fn call(&self, id: CallId) -> Option<&SlowCall> {
        self.calls.get(&id)
    }

    pub fn call_mut(&mut self, id: CallId) -> Option<&mut SlowCall> {
        self.calls.get_mut(&id)
    }

    pub fn is_admitted(&self, id: CallId) -> bool {
        self.gate.admitted_at(id).is_some()
    }

    /// One whose first task still waits for memory keeps its place, or it might never get any.
    fn is_giving_way(&self, id: CallId) -> bool {
        let call = &self.calls[&id];
        self.gate.queued().len() > 0
            && call.outbox.caller.method.shape() != Shape::Unary
            && self.gate.admitted_at(id).is_some_and(|time| time.elapsed() > TENURE)
            && (call.has_run || call.first_held(&self.memory).is_none())
    }

    /// Sends a stream whose tenure is over to the back of the queue.
    pub fn rotate(&mut self) {
        let is_out = |&id: &CallId| self.is_giving_way(id) && !self.calls[&id].is_running();
        let out = self.gate.admitted().find(is_out);
        if let Some(call) = out.and_then(|id| self.calls.get_mut(&id)) {
            call.has_run = false;
            self.gate.leave(call.outbox.caller.id);
            self.gate.enter(call.outbox.caller);
        }
    }

    /// The admitted call whose task has waited longest for memory, and how much that needs. Nobody
    /// may pass it, so that small tasks cannot starve a large one.
    fn first_in_need(&self) -> Option<(CallId, usize)> {
        let held = |id| Some((id, self.calls[&id].first_held(&self.memory)?));
        let waiting = self.gate.admitted().filter_map(held);
        let waiting = waiting.filter(|&(id, _)| !self.is_giving_way(id));
        waiting.min_by_key(|(_, task)| task.begun()).map(|(id, task)| (id, task.footprint.fiber))
    }

    /// A few more tasks than threads let a short task pass long ones. Many more would only spread
    /// each task's time limit thinner.
    fn allowance(&self, id: CallId, in_need: Option<(CallId, usize)>) -> Allowance {
        if !self.is_admitted(id) {
            return Allowance::QUEUED;
        }
        let share = (2 * self.threads).div_ceil(self.gate.admitted().len());
        let room = self.memory.room_for_search();
        Allowance {
            tasks: if self.is_giving_way(id) { 0 } else { share },
            fibers: self.threads,
            starts_held: in_need.is_some_and(|(first, bytes)| first == id && bytes <= room),
            room: if in_need.is_some() { 0 } else { room },
        }
    }

    fn next_admitted(&self) -> Option<(CallId, Allowance)> {
        let in_need = self.first_in_need();
        let mut calls = self.gate.admitted().map(|id| (id, self.allowance(id, in_need)));
        calls.find(|(id, allowance)| self.calls[id].has_work(*allowance))
    }

    /// The newest first.
    fn queued_with_work(&self) -> impl Iterator<Item = CallId> {
        self.gate.queued().rev().filter(|id| self.calls[id].has_work(Allowance::QUEUED))
    }

    fn turns_before_queue(&self) -> u32 {
        if self.gate.queued().len() > self.max_queued / 2 { CROWDED_TURNS } else { ADMITTED_TURNS }
    }

    pub fn has_work(&self) -> bool {
        !self.is_empty()
            && (self.next_admitted().is_some() || self.queued_with_work().next().is_some())
    }

    pub fn next_work(&mut self) -> Option<(CallId, Assignment)> {
        let next_queued = || {
            let id = self.queued_with_work().min_by_key(|id| self.calls[id].fruitless_turns)?;
            Some((id, Allowance::QUEUED))
        };
        let (id, allowance) = if self.admitted_turns < self.turns_before_queue() {
            self.next_admitted().or_else(next_queued)?
        } else {
            next_queued().or_else(|| self.next_admitted())?
        };
        let is_admitted = self.is_admitted(id);
        self.admitted_turns = if is_admitted { self.admitted_turns.saturating_add(1) } else { 0 };
        self.gate.note_turn(id);
        let call = self.calls.get_mut(&id)?;
        let work = call.next_work(allowance)?;
        call.has_run |= is_admitted && matches!(work, Assignment::Run(..));
        Some((id, work))
    }

    /// Another task of the same call, for a turn whose task ended early.
    pub fn next_task_of(&mut self, id: CallId) -> Option<Assignment> {
        let allowance = self.calls.contains_key(&id).then(|| self.allowance(id, None))?;
        self.calls.get_mut(&id)?.begin(allowance)
    }

    /// Notes that a fiber is gone, or that a task needed none. True if its task has no other.
    pub fn fiber_ended(&mut self, id: CallId, task: Option<TaskId>) -> bool {
        let is_admitted = self.is_admitted(id);
        let Some(call) = self.calls.get_mut(&id) else { return false };
        let was_last = call.fiber_ended(task);
        if call.is_done() {
            self.remove(id);
        } else if !is_admitted {
            // Nothing was wasted, so a call of short tasks goes on as if it were admitted.
            self.admitted_turns = self.turns_before_queue() - 1;
        }
        was_last
    }
}
