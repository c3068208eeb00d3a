//! Admits a few calls at a time, so that those finish, and queues the rest.
//!
//! The queue is adaptive LIFO. Calls get in by their order, until the first has waited a good part
//! of its deadline. From then on that order would start each call just in time to fail, so the
//! freshest goes first.
//!
//! A caller over HTTP states no deadline, and just hangs up. So once one has done that, the others are
//! for a while taken to be as patient as it was.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::worker::call::caller::{CallId, Caller, Shape};

/// The share of its time that a call may wait and still keep its turn.
const FRESH: f64 = 0.1;
/// The shortest time for which a caller that hung up is remembered.
const REMEMBERED: Duration = Duration::from_secs(1);

pub(crate) struct Gate {
    places: usize,
    /// Each with the time at which it got in.
    admitted: VecDeque<(CallId, Instant)>,
    queue: VecDeque<Caller>,
    /// How long the last caller to hang up had waited, and until when that counts.
    patience: Option<(Duration, Instant)>,
}

impl Gate {
    pub fn new(places: usize) -> Self {
        Self { places, admitted: VecDeque::new(), queue: VecDeque::new(), patience: None }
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

    /// Learns from a call that is cancelled, before it leaves.
    pub fn note_hang_up(&mut self, caller: Caller) {
        if caller.method.shape() == Shape::Unary
            && caller.deadline.is_none()
            && !self.queue.is_empty()
        {
            let waited = caller.arrived.elapsed();
            self.patience = Some((waited, Instant::now() + REMEMBERED.max(2 * waited)));
        }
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
        let patience = self.patience.filter(|&(_, until)| now < until).map(|(time, _)| time);
        let spent = self.queue.iter().map(|caller| caller.spent(now, patience));
        if spent.clone().next().flatten().is_none_or(|spent| spent <= FRESH) {
            return 0;
        }
        let hurried = spent.enumerate().filter_map(|(at, spent)| Some((at, spent?)));
        hurried.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(at, _)| at)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::worker::Method;

    fn caller(id: u64, waited_millis: u64) -> Caller {
        let arrived = Instant::now() - Duration::from_millis(waited_millis);
        Caller { id: CallId(id), method: Method::Json, arrived, deadline: None }
    }

    #[test]
    fn calls_with_no_deadline_keep_their_order_until_one_hangs_up() {
        let mut gate = Gate::new(1);
        (0..4).for_each(|id| gate.enter(caller(id, 9000 - 3000 * id)));
        gate.leave(CallId(0));
        assert!(gate.admitted().eq([CallId(1)]));
        gate.note_hang_up(caller(1, 6000));
        gate.leave(CallId(1));
        assert!(gate.admitted().eq([CallId(3)]));
    }
}
