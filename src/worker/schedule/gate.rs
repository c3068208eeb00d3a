//! Admits a few calls at a time, so that those finish, and queues the rest.
//!
//! The queue is adaptive LIFO. Calls get in by their order, until the first has waited a good part
//! of its deadline. From then on that order would start each call just in time to fail, so the
//! freshest goes first.

use std::collections::VecDeque;
use std::time::Instant;

use crate::worker::call::caller::{CallId, Caller};

/// The share of its time that a call may wait and still keep its turn.
const FRESH: f64 = 0.1;

pub(crate) struct Gate {
    places: usize,
    /// Each with the time at which it got in.
    admitted: VecDeque<(CallId, Instant)>,
    queue: VecDeque<Caller>,
}

impl Gate {
    pub fn new(places: usize) -> Self {
        Self { places, admitted: VecDeque::new(), queue: VecDeque::new() }
    }

    pub fn enter(&mut self, caller: Caller) {
        self.queue.push_back(caller);
        self.fill();
    }

    pub fn leave(&mut self, id: CallId) {
        self.admitted.retain(|&(other, _)| other != id);
        self.queue.retain(|caller| caller.id != id);
        self.fill();
    }

    /// In the order of their next turns.
    pub fn admitted(&self) -> impl ExactSizeIterator<Item = CallId> {
        self.admitted.iter().map(|&(id, _)| id)
    }

    pub fn queued(&self) -> impl DoubleEndedIterator<Item = CallId> + ExactSizeIterator {
        self.queue.iter().map(|caller| caller.id)
    }

    pub fn admitted_at(&self, id: CallId) -> Option<Instant> {
        self.admitted.iter().find(|&&(other, _)| other == id).map(|&(_, time)| time)
    }

    /// Makes an admitted call the last to get another turn.
    pub fn note_turn(&mut self, id: CallId) {
        let at = self.admitted().position(|other| other == id);
        self.admitted.rotate_left(at.map_or(0, |at| at + 1));
    }

    fn fill(&mut self) {
        while self.admitted.len() < self.places
            && let now = Instant::now()
            && let Some(caller) = self.queue.remove(self.next(now))
        {
            self.admitted.push_front((caller.id, now));
        }
    }

    fn next(&self, now: Instant) -> usize {
        let spent = self.queue.iter().map(|caller| caller.spent(now));
        if spent.clone().next().flatten().is_none_or(|spent| spent <= FRESH) {
            return 0;
        }
        let hurried = spent.enumerate().filter_map(|(at, spent)| Some((at, spent?)));
        hurried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }
}
