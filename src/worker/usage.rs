//! How busy a worker's threads are, as one ratio that any kind of overload takes to 1.

use std::time::{Duration, Instant};

/// Some threads, and the time that they have spent on work, summed over them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    pub threads: usize,
    pub busy: Duration,
}

impl Usage {
    pub fn of_runtime(runtime: &tokio::runtime::Handle) -> Self {
        let metrics = runtime.metrics();
        let threads = metrics.num_workers();
        Self { threads, busy: (0..threads).map(|at| metrics.worker_total_busy_duration(at)).sum() }
    }

    /// The seconds that each thread has been busy since then, on average.
    pub fn each_since(self, earlier: Self) -> f64 {
        self.busy.saturating_sub(earlier.busy).as_secs_f64() / self.threads.max(1) as f64
    }
}

/// Adds up the time that threads are awake. A thread that waits for a core counts, and so does one that
/// is still in the middle of its work.
pub(super) struct Timesheet {
    awake: u32,
    since: Instant,
    before: Duration,
}

impl Timesheet {
    pub fn new(awake: usize) -> Self {
        Self { awake: awake as u32, since: Instant::now(), before: Duration::ZERO }
    }

    pub fn set_awake(&mut self, awake: usize, now: Instant) {
        *self = Self { awake: awake as u32, since: now, before: self.busy(now) };
    }

    pub fn busy(&self, now: Instant) -> Duration {
        self.before + self.awake * (now - self.since)
    }
}
