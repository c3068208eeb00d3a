//! A load generator that checks every answer.
//!
//! At a set rate the loop is open: a batch is timed from when it was due, not from when it could be
//! sent, so a worker that stalls cannot hide its own delay.

mod check;
mod corpus;
mod digests;
mod json;
mod measures;
mod plot;
mod protocol;
mod ramp;
mod report;
mod setup;
mod traffic;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::runtime::Runtime;
use tonic::Status;

use check::Heard;
pub(crate) use corpus::{Corpus, random_boards};
use measures::Step;
pub(crate) use protocol::Protocol;
pub(crate) use report::Report;
pub(crate) use setup::Setup;

/// A ramp halves the gap between what holds and what does not this often, each time for a
/// sixteenth of the duration.
const SEARCH_STEPS: usize = 4;
/// It names a rate once that has held this often in a row, each time for three sixteenths.
const PROOF_STEPS: usize = 3;
/// Each rate that fails its proof is followed by a lower one, up to this many in all.
const RATES_TO_PROVE: usize = 3;
/// A short step hides a queue that grows slowly, so the rate to prove is this share of what held.
const MARGIN: f64 = 0.8;
/// A step of a ramp holds only if its p99 is under this, unless the user says otherwise.
const RAMP_P99: Duration = Duration::from_millis(100);

impl Setup {
    /// With no `rate`, each stream keeps a few batches in flight. It fails if the judge does.
    pub fn measure(&self, runtime: &Runtime, rate: Option<f64>) -> Result<Report, Status> {
        let heard = Arc::default();
        let step = traffic::run(self, runtime, &heard, rate, self.warmup, self.duration);
        Ok(Report::new(self, vec![step], None, self.count_wrong(runtime, &heard)?))
    }

    /// Goes as fast as it can once, searches below that, and proves what it found in longer steps.
    pub fn ramp(
        &self,
        runtime: &Runtime,
        ceiling: Option<f64>,
        max_p99: Option<Duration>,
    ) -> Result<Report, Status> {
        let (heard, max_p99) = (Arc::default(), max_p99.or(self.deadline).unwrap_or(RAMP_P99));
        let (short, long) = (self.duration / 16, self.duration / 16 * 3);
        let first = traffic::run(self, runtime, &heard, ceiling, self.warmup, long);
        let (held, fastest) =
            (ceiling.filter(|_| first.holds(max_p99)), first.boards_per_second().max(1.0));
        let mut steps = vec![first];
        let mut holds = |rate, length| {
            steps.push(traffic::run(self, runtime, &heard, Some(rate), Duration::ZERO, length));
            steps[steps.len() - 1].holds(max_p99)
        };
        let mut rate = held.unwrap_or_else(|| {
            let (mut low, mut high) = (0.0, ceiling.unwrap_or(fastest).min(fastest));
            for _ in 0..SEARCH_STEPS {
                let rate = rounded(f64::midpoint(low, high));
                *if holds(rate, short) { &mut low } else { &mut high } = rate;
            }
            rounded(MARGIN * low.max(high / 2.0))
        });
        for _ in 0..RATES_TO_PROVE {
            if (0..PROOF_STEPS).all(|_| holds(rate, long)) {
                break;
            }
            rate = rounded(rate * MARGIN * MARGIN);
        }
        Ok(Report::new(self, steps, Some(max_p99), self.count_wrong(runtime, &heard)?))
    }

    fn count_wrong(&self, runtime: &Runtime, heard: &Mutex<Heard>) -> Result<u64, Status> {
        runtime.block_on(crate::base::search::lock(heard).count_wrong(&self.corpus, &self.judge))
    }
}

/// Down to two digits, since no ramp can tell more.
fn rounded(rate: f64) -> f64 {
    let unit = 10_f64.powf(rate.log10().floor() - 1.0);
    (rate / unit).floor() * unit
}
