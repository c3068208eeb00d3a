//! What one stretch of load measured.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;

/// The run is plotted in this many parts.
pub(super) const INTERVALS: usize = 40;

/// Batch latencies, in microseconds.
#[derive(Clone)]
pub(super) struct Latencies(Histogram<u64>);

impl Latencies {
    pub fn new() -> Self {
        Self(Histogram::new(3).expect("three digits is a valid precision"))
    }

    pub fn add(&mut self, latency: Duration, batches: u64) {
        let _ = self.0.record_n(latency.as_micros() as u64, batches);
    }

    pub fn quantile(&self, quantile: f64) -> Duration {
        Duration::from_micros(self.0.value_at_quantile(quantile))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Upper bounds that run 1, 2, 5, 10, each with its batches, from the first that has any to the last.
    pub fn buckets(&self) -> Vec<(Duration, u64)> {
        let bounds = (1..12).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let mut buckets: Vec<_> = bounds.map(|bound| (bound, 0)).collect();
        for value in self.0.iter_recorded() {
            let bucket = buckets.iter_mut().find(|(bound, _)| value.value_iterated_to() <= *bound);
            bucket.into_iter().for_each(|(_, batches)| *batches += value.count_at_value());
        }
        buckets.truncate(
            buckets.iter().rposition(|&(_, batches)| batches > 0).map_or(0, |last| last + 1),
        );
        let used = buckets.into_iter().skip_while(|&(_, batches)| batches == 0);
        used.map(|(bound, batches)| (Duration::from_micros(bound), batches)).collect()
    }
}

pub(super) struct Step {
    /// In boards a second. `None` is as fast as it goes.
    pub offered: Option<f64>,
    pub duration: Duration,
    /// Of the batches that fell due while measuring, whenever they were answered.
    pub latencies: Latencies,
    /// For each part of the run: the boards answered in it, and the latencies of the batches due in it.
    pub intervals: Vec<(u64, Latencies)>,
    pub batches: u64,
    /// Of the boards in `intervals`, those that came within any deadline.
    pub in_time: u64,
    /// Batches that fell due but found no room before the end.
    pub unsent: u64,
    /// Failed batches and counts, by their status or error code.
    pub errors: BTreeMap<String, u64>,
    /// Responses that broke the contract.
    pub wrong: u64,
    /// How often each count of solutions came back.
    pub counts: BTreeMap<u64, u64>,
    /// The share of the time that the generator's threads were busy.
    pub generator_busy: f64,
}

impl Step {
    pub fn new(offered: Option<f64>, duration: Duration) -> Self {
        let (errors, counts) = Default::default();
        let (latencies, intervals) = (Latencies::new(), vec![(0, Latencies::new()); INTERVALS]);
        Self {
            offered,
            duration,
            latencies,
            intervals,
            batches: 0,
            in_time: 0,
            unsent: 0,
            errors,
            wrong: 0,
            counts,
            generator_busy: 0.0,
        }
    }

    /// The part of the run that holds a time from its start.
    pub fn interval(&mut self, time: Duration) -> Option<&mut (u64, Latencies)> {
        self.intervals.get_mut((time.div_duration_f64(self.duration) * INTERVALS as f64) as usize)
    }

    pub fn add_latency(&mut self, due: Duration, latency: Duration, batches: u64) {
        self.latencies.add(latency, batches);
        self.interval(due).into_iter().for_each(|(_, latencies)| latencies.add(latency, batches));
    }

    pub fn add_errors(&mut self, code: &str, count: u64) {
        if count > 0 {
            *self.errors.entry(code.to_owned()).or_default() += count;
        }
    }

    pub fn boards(&self) -> u64 {
        self.intervals.iter().map(|(boards, _)| boards).sum()
    }

    pub fn boards_per_second(&self) -> f64 {
        self.boards() as f64 / self.duration.as_secs_f64()
    }

    pub fn in_time_per_second(&self) -> f64 {
        self.in_time as f64 / self.duration.as_secs_f64()
    }

    /// Whether the latency at the end is well over that at the start, as behind a growing queue.
    fn is_falling_behind(&self) -> bool {
        let typical = |intervals: &[(u64, Latencies)]| {
            let used = intervals.iter().filter(|(_, latencies)| !latencies.is_empty());
            used.map(|(_, latencies)| latencies.quantile(0.5)).min()
        };
        let (first, last) =
            (&self.intervals[..INTERVALS / 4], &self.intervals[3 * INTERVALS / 4..]);
        typical(first)
            .zip(typical(last))
            .is_some_and(|(first, last)| last > 2 * first + self.duration / 100)
    }

    /// Whether nearly all that was offered was answered in time, with no error.
    pub fn holds(&self, max_p99: Duration) -> bool {
        let kept_up =
            self.offered.is_some() && self.batches > 0 && self.unsent * 50 <= self.batches;
        kept_up
            && !self.is_falling_behind()
            && self.errors.is_empty()
            && self.wrong == 0
            && self.latencies.quantile(0.99) <= max_p99
    }

    pub fn is_limited_by_generator(&self) -> bool {
        self.generator_busy > 0.9
    }
}
