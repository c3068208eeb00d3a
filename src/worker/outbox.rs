//! The responses that a call has not sent yet, and its budget of memory.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;

use crate::search::lock;
use crate::wire::Response;

/// A call with this much in unanswered batches is not read.
const INPUT_BUDGET: usize = 8 << 20;
/// A call with this much in unsent responses is neither read nor given new work.
const OUTPUT_BUDGET: usize = 4 << 20;
/// Answers that wait together travel together, up to this size.
const JOIN_UP_TO: usize = 1 << 20;

/// Tells the calls of a worker apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CallId(pub u64);

pub(super) struct Outbox {
    pub call: CallId,
    /// How many steps the searches of the call have taken.
    #[cfg(test)]
    pub steps: std::sync::atomic::AtomicUsize,
    state: Mutex<State>,
    changed: Notify,
    closed: AtomicBool,
}

#[derive(Default)]
struct State {
    responses: VecDeque<Response>,
    output_weight: usize,
    /// Zero only when no batch is open.
    input_weight: usize,
}

impl Outbox {
    pub fn new(call: CallId) -> Self {
        Self {
            call,
            #[cfg(test)]
            steps: Default::default(),
            state: Mutex::default(),
            changed: Notify::new(),
            closed: AtomicBool::new(false),
        }
    }

    pub fn open_batch(&self, weight: usize) {
        lock(&self.state).input_weight += weight;
    }

    pub fn post(&self, response: Response) {
        self.post_and_release(response, 0);
    }

    /// Also gives back what a batch took of the budget, in one step with its last response.
    pub fn post_and_release(&self, response: Response, input_weight: usize) {
        let mut guard = lock(&self.state);
        let state = &mut *guard;
        state.input_weight -= input_weight;
        match state.responses.back_mut() {
            Some(last)
                if last.batch_index == response.batch_index
                    && last.size() + response.size() <= JOIN_UP_TO =>
            {
                state.output_weight -= last.weight();
                last.absorb(response);
                state.output_weight += last.weight();
            }
            _ => {
                state.output_weight += response.weight();
                state.responses.push_back(response);
            }
        }
        drop(guard);
        self.changed.notify_one();
    }

    /// The oldest response, and whether taking it brought the outbox back within its budget.
    pub fn take(&self) -> Option<(Response, bool)> {
        let mut state = lock(&self.state);
        let response = state.responses.pop_front()?;
        let was_full = state.output_weight >= OUTPUT_BUDGET;
        state.output_weight -= response.weight();
        Some((response, was_full && state.output_weight < OUTPUT_BUDGET))
    }

    pub async fn changed(&self) {
        self.changed.notified().await;
    }

    pub fn has_response(&self) -> bool {
        !lock(&self.state).responses.is_empty()
    }

    pub fn accepts_answers(&self) -> bool {
        lock(&self.state).output_weight < OUTPUT_BUDGET
    }

    pub fn accepts_requests(&self) -> bool {
        let state = lock(&self.state);
        state.input_weight < INPUT_BUDGET && state.output_weight < OUTPUT_BUDGET
    }

    pub fn is_settled(&self) -> bool {
        let state = lock(&self.state);
        state.input_weight == 0 && state.responses.is_empty()
    }

    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }
}
