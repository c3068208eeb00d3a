//! A task that needs a search, from its first step to its one answer.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tracing::Span;
use tracing::field::Empty;

use super::kinds::slow_tasks;
use super::task_kind::{Begun, Footprint, RunningTask, TaskKind};
use crate::Error;
use crate::base::search::Fiber;
use crate::wire::Answers;
use crate::worker::call::job::{Job, JobId, guarded};
use crate::worker::memory::Reservation;
use crate::worker::spans::{micros, rate_limited_span};

/// Tells the slow tasks of a call apart: a job, and the task's number in it.
pub(crate) type TaskId = (JobId, usize);

/// What is known of a slow task before it is read.
struct Record {
    job: Arc<Job>,
    /// Among the job's slow tasks.
    number: usize,
    kind: &'static dyn TaskKind,
    /// Among those of its kind.
    index: usize,
    span: Span,
    started: Instant,
}

impl Record {
    fn new(job: Arc<Job>, number: usize) -> Self {
        let (kind, numbers) = slow_tasks(&job.batch)
            .find(|(_, numbers)| numbers.contains(&number))
            .expect("the batch has this task");
        let (index, started) = (number - numbers.start, Instant::now());
        let span = rate_limited_span!(job.context.span_limits.task, started, parent: &job.traced.span, "task",
            kind = kind.label(&job.batch).name(), index = kind.place(&job.batch, index) as i64,
            question = kind.question(&job.batch, index), slowest_index = Empty, queued_us = micros(started - job.arrived),
            compute_us = Empty, result = Empty,
            trace_id = job.traced.trace.map(display));
        job.context.metrics.time_wait(started - job.arrived);
        Self { job, number, kind, index, span, started }
    }

    fn failed(&self, error: Error) -> (Answers, &'static str) {
        let result = error.kind().name();
        (self.kind.failed(&self.job, self.index, error), result)
    }

    fn deliver(&self, (answers, result): (Answers, &'static str), computing: Duration) {
        self.span.record("compute_us", micros(computing)).record("result", result);
        let tasks = usize::from(!self.kind.counts_its_results());
        self.job.context.metrics.count_tasks(self.kind.label(&self.job.batch), result, tasks);
        self.job.deliver(answers, computing);
    }
}

/// A fiber, with the memory that it may use.
pub(crate) struct FundedFiber {
    /// `None` until its first turn.
    fiber: Option<Fiber>,
    _memory: Reservation,
    _due_back: Option<Reservation>,
}

pub(crate) struct SlowTask {
    pub footprint: Footprint,
    /// When its time limit began to count.
    admitted: OnceLock<Instant>,
    record: Record,
    running: Arc<dyn RunningTask>,
    computing_ns: AtomicU64,
    answered: AtomicBool,
}

impl SlowTask {
    /// Reads a task. `None` if that was enough to answer it.
    pub fn begin(job: Arc<Job>, number: usize) -> Option<Arc<Self>> {
        let record = Record::new(job, number);
        let begun = guarded(|| record.kind.begin(&record.job, record.index));
        let fitting = begun.flatten().and_then(|begun| match &begun {
            Begun::Searching(running) => {
                record.job.context.memory.check_search(running.footprint().fiber).map(|()| begun)
            }
            Begun::Answered(_) => Ok(begun),
        });
        match fitting.unwrap_or_else(|error| Begun::Answered(record.failed(error))) {
            Begun::Answered(answer) => {
                record.deliver(answer, record.started.elapsed());
                None
            }
            Begun::Searching(running) => Some(Arc::new(Self {
                footprint: running.footprint(),
                admitted: OnceLock::new(),
                record,
                running,
                computing_ns: AtomicU64::new(0),
                answered: AtomicBool::new(false),
            })),
        }
    }

    pub fn id(&self) -> TaskId {
        (self.record.job.id, self.record.number)
    }

    pub fn job(&self) -> &Arc<Job> {
        &self.record.job
    }

    pub fn begun(&self) -> Instant {
        self.record.started
    }

    pub fn progress(&self) -> f64 {
        self.running.progress()
    }

    pub fn can_share(&self) -> bool {
        self.running.can_share()
    }

    /// The task must be light, or the solvers' account must have room for it.
    pub fn fund_fiber(&self) -> FundedFiber {
        let (memory, footprint) = (&self.job().context.memory, self.footprint);
        FundedFiber {
            fiber: None,
            _memory: memory.solvers.overdraw(footprint.fiber),
            _due_back: footprint.is_due_back().then(|| memory.due_back.overdraw(footprint.fiber)),
        }
    }

    /// A game answers as it goes, so it waits while its client does not read. A task past its
    /// deadline waits to be cancelled.
    pub fn is_held_back(&self) -> bool {
        self.job().outbox.caller.is_late()
            || self.record.kind.answers_as_it_goes() && !self.job().outbox.accepts_answers()
    }

    /// Whether nobody needs more work on it.
    pub fn is_over(&self) -> bool {
        self.answered.load(Ordering::Relaxed) || self.job().outbox.is_closed()
    }

    /// Runs a fiber until `should_yield`, and hands it back unless it ended or the task is over.
    pub fn run(
        &self,
        mut funded: FundedFiber,
        is_admitted: bool,
        should_yield: impl Fn(Instant) -> bool,
    ) -> Option<FundedFiber> {
        let (start, _entered) = (Instant::now(), self.record.span.enter());
        let limit = self
            .job()
            .batch
            .work
            .time_limit
            .filter(|_| self.record.kind.has_time_limit())
            .unwrap_or(Duration::MAX);
        // In the queue, only the time that it computes counts.
        let spent = if is_admitted {
            start.saturating_duration_since(*self.admitted.get_or_init(|| start))
        } else {
            self.computing()
        };
        if funded.fiber.is_none() && self.footprint.is_heavy() {
            self.job().context.memory.endgames.store.make_way();
        }
        let goes_on = guarded(|| {
            let fiber = funded.fiber.get_or_insert_with(|| Arc::clone(&self.running).fiber());
            while !self.is_over() && !fiber.step() {
                #[cfg(test)]
                self.job().outbox.steps.fetch_add(1, Ordering::SeqCst);
                let now = Instant::now();
                if spent + (now - start) >= limit {
                    return Err(Error::timed_out(limit, self.running.progress()));
                } else if should_yield(now) || self.is_held_back() {
                    return Ok(true);
                }
            }
            Ok(false)
        });
        self.computing_ns.fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
        let goes_on = goes_on.flatten().unwrap_or_else(|error| {
            self.finish(Err(error));
            false
        });
        goes_on.then_some(funded)
    }

    fn computing(&self) -> Duration {
        Duration::from_nanos(self.computing_ns.load(Ordering::Relaxed))
    }

    /// Answers the task, unless it is answered or cancelled already.
    pub fn finish(&self, outcome: Result<(), Error>) {
        if !self.job().outbox.is_closed() && !self.answered.swap(true, Ordering::Relaxed) {
            let answer = guarded(|| self.running.answer(outcome))
                .unwrap_or_else(|error| self.record.failed(error));
            self.record.deliver(answer, self.computing());
        }
    }
}
