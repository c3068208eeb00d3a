//! Waiting for our threads from Python, which must stay able to stop, and may fork.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::Thread;
use std::time::{Duration, Instant};

use pyo3::PyResult;

use super::errors::failure;

/// No wait is longer, so that Python looks at its signals this often.
pub(super) const TICK: Duration = Duration::from_millis(20);

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Runs a future on this thread, for at most a [`TICK`].
pub(super) fn for_a_tick<F: Future>(future: F) -> Option<F::Output> {
    let (mut future, end) = (pin!(future), Instant::now() + TICK);
    let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Some(output);
        }
        std::thread::park_timeout(end.checked_duration_since(Instant::now())?);
    }
}

/// A value that needs other threads. A child of `fork` has none of them, and may find their locks
/// held for ever. So it can neither use the value nor drop it.
pub(super) struct Threaded<T> {
    process: u32,
    value: Option<T>,
}

impl<T> Threaded<T> {
    pub fn new(value: T) -> Self {
        Self { process: std::process::id(), value: Some(value) }
    }

    pub fn get(&self) -> PyResult<&T> {
        self.value.as_ref().filter(|_| self.process == std::process::id()).ok_or_else(forked)
    }

    pub fn get_mut(&mut self) -> PyResult<&mut T> {
        self.value.as_mut().filter(|_| self.process == std::process::id()).ok_or_else(forked)
    }
}

fn forked() -> pyo3::PyErr {
    failure("these rows were asked for before a fork; ask for them in the process that reads them")
}

impl<T> Drop for Threaded<T> {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.value.take());
        }
    }
}
