//! Calls that take turns.

use std::collections::{HashMap, VecDeque};

use crate::worker::call::caller::CallId;

pub(crate) struct RoundRobin<T> {
    calls: HashMap<CallId, T>,
    /// The front call is next.
    order: VecDeque<CallId>,
}

impl<T> RoundRobin<T> {
    pub fn new() -> Self {
        Self { calls: HashMap::new(), order: VecDeque::new() }
    }

    pub fn get(&self, id: CallId) -> Option<&T> {
        self.calls.get(&id)
    }

    /// A new call goes last, so that a flood of short ones cannot starve the old.
    pub fn get_or_insert_last(&mut self, id: CallId, new: impl FnOnce() -> T) -> &mut T {
        self.calls.entry(id).or_insert_with(|| {
            self.order.push_back(id);
            new()
        })
    }

    pub fn remove(&mut self, id: CallId) -> Option<T> {
        self.calls.remove(&id).inspect(|_| self.order.retain(|&other| other != id))
    }

    pub fn any(&self, is_ready: impl Fn(&T) -> bool) -> bool {
        self.order.iter().any(|id| is_ready(&self.calls[id]))
    }

    /// The first call that is ready, which then goes to the back.
    pub fn next(&mut self, is_ready: impl Fn(&T) -> bool) -> Option<&mut T> {
        let at = self.order.iter().position(|id| is_ready(&self.calls[id]))?;
        let id = self.order.remove(at)?;
        self.order.push_back(id);
        self.calls.get_mut(&id)
    }
}
