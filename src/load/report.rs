//! The result of a load test, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::time::Duration;

use serde_json::{Value, json};

use super::ramp::Limit;
use super::{Setup, Step};
use crate::text::human::{self, counted, grouped, short};
use crate::{Effort, Kernel, queens};

/// Beyond this N the portable kernel would take longer to check a count than the test took.
const PORTABLE_UP_TO: u32 = 16;

pub(crate) struct Report {
    pub(super) steps: Vec<Step>,
    /// For a ramp: the p99 that a step must stay under.
    pub(super) ramp: Option<Duration>,
    pub(super) batch_boards: usize,
    pub(super) streams: usize,
    queens: Option<u32>,
    counts: u64,
    /// Boards and counts, in any step.
    wrong: u64,
    is_unary: bool,
    deadline: Option<Duration>,
}

impl Report {
    pub(super) fn new(
        setup: &Setup,
        steps: Vec<Step>,
        ramp: Option<Duration>,
        wrong_boards: u64,
    ) -> Self {
        let counts: Vec<_> = steps
            .iter()
            .flat_map(|step| &step.counts)
            .map(|(&answer, &times)| (answer, times))
            .collect();
        let right = setup.queens.filter(|_| !counts.is_empty()).and_then(|n| {
            let kernel = if n <= PORTABLE_UP_TO { Kernel::PORTABLE } else { Kernel::default() };
            queens::count(n, Effort::default().kernel(kernel)).ok()
        });
        Self {
            counts: counts.iter().map(|(_, times)| times).sum(),
            wrong: wrong_boards
                + counts
                    .iter()
                    .filter(|(answer, _)| Some(*answer) != right)
                    .map(|(_, times)| times)
                    .sum::<u64>(),
            is_unary: setup.is_unary,
            deadline: setup.deadline,
            steps,
            ramp,
            batch_boards: setup.corpus.batch_boards,
            streams: setup.streams,
            queens: setup.queens,
        }
    }

    fn limit(&self) -> Option<Limit> {
        Some(Limit::of(&self.steps, self.ramp?))
    }

    /// The step that the headline figures are of: in a ramp, the last.
    pub(super) fn main(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    pub fn highest_rate(&self) -> Option<f64> {
        self.limit()?.proven
    }

    pub fn boards_per_second(&self) -> f64 {
        self.main().boards_per_second()
    }

    /// Counting the batches that had no answer.
    pub fn least_p99(&self) -> Option<Duration> {
        self.main().least_p99()
    }

    pub(super) fn errors(&self) -> u64 {
        self.main().errors.values().sum()
    }

    /// With those of the warm-up.
    pub fn all_errors(&self) -> u64 {
        self.errors() + self.main().warmup_errors
    }

    /// In any step.
    pub fn wrong(&self) -> u64 {
        self.wrong + self.steps.iter().map(|step| step.wrong).sum::<u64>()
    }

    fn is_limited_by_generator(&self) -> bool {
        self.steps.iter().any(Step::is_limited_by_generator)
    }

    fn percentiles(&self) -> [(&'static str, Option<Duration>); 5] {
        [("p50", 0.5), ("p90", 0.9), ("p99", 0.99), ("p999", 0.999), ("max", 1.0)]
            .map(|(name, quantile)| (name, self.main().latencies.quantile(quantile)))
    }

    /// What a reader needs in order to trust the figures, and why any is left out.
    fn notes(&self) -> Vec<String> {
        let step = self.main();
        let disagreement = self.limit().and_then(|limit| limit.disagreement);
        let notes = [
            (step.batches == 0).then(|| "No batch was answered, so there is no latency.".into()),
            step.has_backlog().then(|| {
                let unsent = grouped(step.unsent);
                format!("The rate did not hold: {unsent} batches were due but never sent. They have no latency.")
            }),
            (step.warmup_errors > 0)
                .then(|| format!("The warm-up had {} too.", counted(step.warmup_errors, "error"))),
            disagreement.map(|(failed, held)| {
                let (failed, held) = (short(failed), short(held));
                format!("The steps disagree: {failed} failed, though {held} held. Use a quieter machine, or a longer --duration.")
            }),
            self.is_limited_by_generator()
                .then(|| "The generator itself was the limit; the workers may hold more.".into()),
        ];
        notes.into_iter().flatten().collect()
    }

    pub fn json(&self) -> Value {
        let (step, ms) = (self.main(), |time: Duration| time.as_micros() as f64 / 1e3);
        let buckets = step
            .latencies
            .buckets()
            .into_iter()
            .map(|(bound, batches)| json!({ "up_to_ms": ms(bound), "batches": batches }));
        let latencies: BTreeMap<_, _> =
            self.percentiles().map(|(name, time)| (name, time.map(ms))).into();
        let mut report = json!({
            "boards_per_second": step.boards_per_second(),
            "offered_boards_per_second": step.offered,
            "seconds": step.length.as_secs_f64(),
            "boards": step.boards,
            "batches": step.batches,
            "unsent_batches": step.unsent,
            "counts": self.counts,
            "latency_ms": latencies,
            "histogram": buckets.collect::<Vec<_>>(),
            "errors": self.errors(),
            "errors_by_code": step.errors,
            "warmup_errors": step.warmup_errors,
            "wrong": self.wrong(),
            "generator_limited": self.is_limited_by_generator(),
            "notes": self.notes(),
        });
        if self.deadline.is_some() {
            report["in_time_boards_per_second"] = step.in_time_per_second().into();
        }
        if let Some((max_p99, limit)) = self.ramp.zip(self.limit()) {
            let summary = |step: &Step| {
                json!({
                    "offered_boards_per_second": step.offered,
                    "boards_per_second": step.boards_per_second(),
                    "p99_ms": step.latencies.quantile(0.99).map(ms),
                    "held": step.holds(max_p99),
                })
            };
            report["highest_rate"] = limit.proven.into();
            report["lowest_failed_rate"] = limit.failed.into();
            report["steps_disagree"] = limit.disagreement.is_some().into();
            report["ramp"] = self.steps.iter().map(summary).collect();
        }
        report
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = self.write_ramp(&mut text).and_then(|()| self.write_main(&mut text));
        text
    }

    fn write_ramp(&self, text: &mut String) -> std::fmt::Result {
        let Some((max_p99, limit)) = self.ramp.zip(self.limit()) else { return Ok(()) };
        writeln!(text, "{:>10}{:>10}{:>11}", "offered", "answered", "p99")?;
        for step in &self.steps {
            let verdict = step
                .offered
                .map_or("", |_| if step.holds(max_p99) { "  holds" } else { "  fails" });
            let offered = step.offered.map_or("all".into(), short);
            let p99 = step.latencies.quantile(0.99).map_or("none".into(), time);
            writeln!(
                text,
                "{offered:>10}{:>10}{p99:>11}{verdict}",
                short(step.boards_per_second())
            )?;
        }
        let highest = match (limit.proven.map(short), limit.failed.map(short)) {
            (Some(held), Some(failed)) => format!("between {held} and {failed} boards a second"),
            (Some(held), None) => format!("at least {held} boards a second"),
            (None, _) => "none".into(),
        };
        writeln!(text, "\nhighest rate with no error and p99 under {}: {highest}\n", time(max_p99))
    }

    fn write_main(&self, text: &mut String) -> std::fmt::Result {
        let step = self.main();
        let offered = step.offered.map_or("as fast as it goes".into(), |rate| {
            format!("{} offered", grouped(rate as u64))
        });
        writeln!(
            text,
            "rate     {} boards a second ({offered})",
            grouped(step.boards_per_second() as u64)
        )?;
        if let Some(deadline) = self.deadline {
            let (in_time, deadline) = (step.in_time_per_second(), time(deadline));
            let share = step
                .offered
                .map(|rate| format!(", {:.0}% of those offered", 100.0 * in_time / rate));
            let (in_time, share) = (human::short(in_time), share.unwrap_or_default());
            writeln!(text, "in time  {in_time} boards a second within {deadline}{share}")?;
        }
        let (batches, boards) = (grouped(step.batches), counted(self.batch_boards as u64, "board"));
        writeln!(
            text,
            "batches  {batches} of {boards} {} in {}",
            if self.is_unary {
                "as unary calls".into()
            } else {
                format!("on {}", counted(self.streams as u64, "stream"))
            },
            time(step.length)
        )?;
        if let Some(n) = self.queens {
            writeln!(text, "counts   {} of N = {n}", grouped(self.counts))?;
        }
        let spell = |(name, latency): (_, Option<_>)| Some(format!("{name} {}", time(latency?)));
        let latencies: Option<Vec<_>> = self.percentiles().into_iter().map(spell).collect();
        writeln!(text, "latency  {}", latencies.map_or("none".into(), |all| all.join(", ")))?;
        let codes: String = step
            .errors
            .iter()
            .map(|(code, count)| format!(", {} {code}", grouped(*count)))
            .collect();
        writeln!(
            text,
            "errors   {}{codes}\nwrong    {}\n",
            grouped(self.errors()),
            grouped(self.wrong())
        )?;

        let buckets = step.latencies.buckets();
        let most = buckets.iter().map(|&(_, batches)| batches).max().unwrap_or(1);
        for (bound, batches) in buckets {
            let bar = "█".repeat((40 * batches).div_ceil(most) as usize);
            writeln!(text, "  up to {:>8}  {bar:<40} {}", time(bound), grouped(batches))?;
        }
        self.notes().iter().try_for_each(|note| writeln!(text, "\n{note}"))
    }
}

pub(super) fn time(time: Duration) -> String {
    human::time(time.as_secs_f64())
}
