//! The responses that a call has not sent yet, and its share of the memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use tokio::sync::Notify;

use super::caller::{Caller, Method, Shape};
use crate::base::search::lock;
use crate::wire::{MAX_RESPONSE_BYTES, Response};
use crate::worker::memory::{Memory, Reservation, SMALL};

/// A call with this much in unanswered batches is not read.
const INPUT_BUDGET: usize = 8 << 20;
/// A stream with this much in unsent responses is neither read nor given new work.
const OUTPUT_BUDGET: usize = 4 << 20;
/// Answers that wait together travel together, up to this size.
const JOIN_UP_TO: usize = 1 << 20;

/// Why a unary call's answers cannot be gathered.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overflow {
    TooLarge,
    NoMemory,
}

pub(crate) struct Outbox {
    pub caller: Caller,
    /// How many steps the searches of the call have taken.
    #[cfg(test)]
    pub steps: std::sync::atomic::AtomicUsize,
    /// There may be something to take.
    pub posted: Notify,
    /// The call may be settled, or have room for a request.
    pub taken: Notify,
    memory: Arc<Memory>,
    state: Mutex<State>,
    closed: AtomicBool,
}

struct State {
    responses: VecDeque<Response>,
    output: Reservation,
    /// Zero only when no batch is open.
    input_weight: usize,
    /// When a stream's response was last taken, or came into an empty outbox.
    moved: Instant,
    overflow: Option<Overflow>,
    /// Its work was passed over since the last response was taken.
    was_passed_over: bool,
}

impl Outbox {
    pub fn new(caller: Caller, memory: Arc<Memory>) -> Self {
        let state = Mutex::new(State {
            responses: VecDeque::new(),
            output: memory.traffic.overdraw(0),
            input_weight: 0,
            moved: caller.arrived,
            overflow: None,
            was_passed_over: false,
        });
        Self {
            caller,
            #[cfg(test)]
            steps: Default::default(),
            posted: Notify::new(),
            taken: Notify::new(),
            memory,
            state,
            closed: AtomicBool::new(false),
        }
    }

    fn is_unary(&self) -> bool {
        self.caller.method.shape() == Shape::Unary
    }

    /// How much of the call's work is answered at a time, where that is usually `most`. A unary call
    /// holds all its answers in any case.
    pub fn portion(&self, most: usize) -> usize {
        if self.memory.traffic.is_tight() && !self.is_unary() { most.div_ceil(16) } else { most }
    }

    pub fn open_batch(&self, weight: usize) {
        lock(&self.state).input_weight += weight;
    }

    pub fn input_weight(&self) -> usize {
        lock(&self.state).input_weight
    }

    pub fn post(&self, response: Response) {
        self.post_and_release(response, 0);
    }

    /// Also gives back what a batch took of the budget, in one step with its last response.
    pub fn post_and_release(&self, response: Response, input_weight: usize) {
        let mut guard = lock(&self.state);
        let (state, is_complete) = (&mut *guard, response.complete);
        if self.is_closed() {
            return;
        } else if state.responses.is_empty() && !self.is_unary() {
            state.moved = Instant::now();
        }
        state.input_weight -= input_weight;
        let joins = |last: &&mut Response| {
            self.is_unary()
                || last.batch_index == response.batch_index
                    && last.size() + response.size() <= JOIN_UP_TO
        };
        let mut weight = state.output.bytes();
        if let Some(last) = state.responses.back_mut().filter(joins) {
            weight -= last.weight();
            last.absorb(response);
        } else {
            state.responses.push_back(response);
        }
        let last = &state.responses[state.responses.len() - 1];
        state.output.resize(weight + last.weight());
        if self.is_unary() {
            state.overflow =
                state.overflow.or(self.overflow_of(last, state.input_weight + input_weight));
        }
        let must_leave = match self.caller.method.shape() {
            Shape::Unary => state.overflow.is_some(),
            Shape::Stream => true,
            // To wake its caller for each game would cost a tenth of the time.
            Shape::Local => !self.has_room(state),
        };
        if is_complete || must_leave {
            drop(guard);
            self.posted.notify_one();
        }
    }

    /// `input` is the weight of the call's batch.
    fn overflow_of(&self, gathered: &Response, input: usize) -> Option<Overflow> {
        let most = match self.caller.method {
            Method::Json => self.memory.largest_json(),
            // The size is an upper bound, so only the encoded response can settle a near case.
            _ => 4 * MAX_RESPONSE_BYTES,
        };
        if gathered.size() > most {
            Some(Overflow::TooLarge)
        } else {
            self.memory.is_in_the_way(gathered.weight(), input).then_some(Overflow::NoMemory)
        }
    }

    pub fn overflow(&self) -> Option<Overflow> {
        lock(&self.state).overflow
    }

    /// The oldest response that may leave, and whether the call's work can go on again after it.
    pub fn take(&self) -> Option<(Response, bool)> {
        let mut state = lock(&self.state);
        let response = state.responses.pop_front_if(|next| next.complete || !self.is_unary())?;
        let weight = state.output.bytes() - response.weight();
        state.output.resize(weight);
        if self.is_unary() {
            return Some((response, false));
        }
        state.moved = Instant::now();
        let may_go_on = state.was_passed_over && self.has_room(&state);
        state.was_passed_over &= !may_go_on;
        drop(state);
        self.taken.notify_one();
        Some((response, may_go_on))
    }

    /// How much waits to be taken, and since when none was. With nothing, since when that is so.
    pub fn unread(&self) -> (usize, Instant) {
        let state = lock(&self.state);
        (state.output.bytes(), state.moved)
    }

    fn has_room(&self, state: &State) -> bool {
        let budget = if self.memory.traffic.is_tight() { 1 } else { OUTPUT_BUDGET };
        if self.is_unary() { state.overflow.is_none() } else { state.output.bytes() < budget }
    }

    pub fn accepts_answers(&self) -> bool {
        let mut state = lock(&self.state);
        let has_room = self.has_room(&state);
        state.was_passed_over |= !has_room;
        has_room && !self.caller.is_late()
    }

    pub fn accepts_requests(&self) -> bool {
        let is_tight = self.memory.traffic.is_tight() || self.memory.backlog.is_tight();
        let state = lock(&self.state);
        state.input_weight < if is_tight { SMALL } else { INPUT_BUDGET } && self.has_room(&state)
    }

    pub fn is_settled(&self) -> bool {
        let state = lock(&self.state);
        state.input_weight == 0 && state.responses.is_empty()
    }

    pub fn close(&self) {
        let mut state = lock(&self.state);
        self.closed.store(true, Ordering::Relaxed);
        state.output.resize(0);
        state.responses.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }
}
