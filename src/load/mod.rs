//! A load generator that checks every answer.
//!
//! At a set rate the loop is open: a batch is timed from when it was due, not from when it could be
//! sent, so a worker that stalls cannot hide its own delay.

mod corpus;
mod measures;
mod plot;
mod report;
mod setup;
mod traffic;

use std::time::Duration;

use tokio::runtime::Runtime;

pub(crate) use corpus::{Corpus, random_boards};
use measures::Step;
pub(crate) use report::Report;
pub(crate) use setup::Setup;

const RAMP_STEPS: u32 = 8;
/// A step of a ramp holds only if its p99 is under this, unless the user says otherwise.
const RAMP_P99: Duration = Duration::from_millis(100);

impl Setup {
    /// With no `rate`, each stream keeps a few batches in flight.
    pub fn measure(&self, runtime: &Runtime, rate: Option<f64>) -> Report {
        Report::new(self, vec![traffic::run(self, runtime, rate, self.warmup, self.duration)], None)
    }

    /// Goes as fast as it can once, and then halves the gap between what holds and what does not.
    pub fn ramp(
        &self,
        runtime: &Runtime,
        ceiling: Option<f64>,
        max_p99: Option<Duration>,
    ) -> Report {
        let (length, max_p99) = (self.duration / RAMP_STEPS, max_p99.unwrap_or(RAMP_P99));
        let mut steps = vec![traffic::run(self, runtime, ceiling, self.warmup, length)];
        let fastest = (1.25 * steps[0].boards_per_second()).max(1.0);
        let (mut holds, mut fails) = (0.0, ceiling.unwrap_or(fastest).min(fastest));
        let is_settled =
            |steps: &[Step]| steps.len() == RAMP_STEPS as usize || steps[0].holds(max_p99);
        while !is_settled(&steps) {
            let rate = f64::midpoint(holds, fails);
            let step = traffic::run(self, runtime, Some(rate), Duration::ZERO, length);
            *if step.holds(max_p99) { &mut holds } else { &mut fails } = rate;
            steps.push(step);
        }
        Report::new(self, steps, Some(max_p99))
    }
}
