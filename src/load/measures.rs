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

    /// `None` where there is no batch.
    pub fn quantile(&self, quantile: f64) -> Option<Duration> {
        (!self.0.is_empty()).then(|| Duration::from_micros(self.0.value_at_quantile(quantile)))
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

/// The rate, the batches and their latencies are all of the same answers: those that came after the warm-up.
pub(super) struct Step {
    /// In boards a second. `None` is as fast as it goes.
    pub offered: Option<f64>,
    /// For how long batches fell due.
    pub duration: Duration,
    /// The same, or else up to the last answer.
    pub length: Duration,
    pub latencies: Latencies,
    /// How long the batches that timed out or were never sent had waited by then.
    pub unanswered: Latencies,
    /// For each part of the duration, the boards answered in it and their batches' latencies.
    pub intervals: Vec<(u64, Latencies)>,
    pub batches: u64,
    pub boards: u64,
    /// Of those boards, the ones that came within any deadline.
    pub in_time: u64,
    /// Batches that fell due, but found no room before the end or their deadline.
    pub unsent: u64,
    /// Failed batches and counts, by their status or error code.
    pub errors: BTreeMap<String, u64>,
    pub warmup_errors: u64,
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
        Self {
            offered,
            duration,
            length: duration,
            latencies: Latencies::new(),
            unanswered: Latencies::new(),
            intervals: vec![(0, Latencies::new()); INTERVALS],
            batches: 0,
            boards: 0,
            in_time: 0,
            unsent: 0,
            errors,
            warmup_errors: 0,
            wrong: 0,
            counts,
            generator_busy: 0.0,
        }
    }

    /// Counts a batch that was answered this long after the start.
    pub fn add_answer(&mut self, time: Duration, boards: u64, latency: Duration) {
        (self.batches, self.boards) = (self.batches + 1, self.boards + boards);
        self.length = self.length.max(time);
        self.latencies.add(latency, 1);
        let part = (time.div_duration_f64(self.duration) * INTERVALS as f64) as usize;
        if let Some((answered, latencies)) = self.intervals.get_mut(part) {
            *answered += boards;
            latencies.add(latency, 1);
        }
    }

    pub fn boards_per_second(&self) -> f64 {
        self.boards as f64 / self.length.as_secs_f64()
    }

    pub fn in_time_per_second(&self) -> f64 {
        self.in_time as f64 / self.length.as_secs_f64()
    }

    /// The p99 of all batches is at least this, so that a worker cannot pass by leaving some unanswered.
    pub fn least_p99(&self) -> Option<Duration> {
        Latencies(self.latencies.0.clone() + &self.unanswered.0).quantile(0.99)
    }

    /// Whether more than a trifle of what fell due was never sent.
    pub fn has_backlog(&self) -> bool {
        self.unsent * 50 > self.batches
    }

    /// Whether the latency at the end is well over that at the start, as behind a growing queue.
    fn is_falling_behind(&self) -> bool {
        let typical = |intervals: &[(u64, Latencies)]| {
            intervals.iter().filter_map(|(_, latencies)| latencies.quantile(0.5)).min()
        };
        let (first, last) =
            (&self.intervals[..INTERVALS / 4], &self.intervals[3 * INTERVALS / 4..]);
        typical(first)
            .zip(typical(last))
            .is_some_and(|(first, last)| last > 2 * first + self.duration / 100)
    }

    /// Whether nearly all that was offered was answered in time, with no error.
    pub fn holds(&self, max_p99: Duration) -> bool {
        let kept_up = self.offered.is_some() && self.batches > 0 && !self.has_backlog();
        kept_up
            && !self.is_falling_behind()
            && self.errors.is_empty()
            && self.warmup_errors + self.wrong == 0
            && self.least_p99() <= Some(max_p99)
    }

    pub fn is_limited_by_generator(&self) -> bool {
        self.generator_busy > 0.9
    }
}
