//! A task that needs a search, from its first step to its one answer.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tracing::Span;
use tracing::field::Empty;

use super::question::{Begun, Footprint, Question};
use super::{boards, games, queens, shallow};
use crate::Error;
use crate::search::Fiber;
use crate::wire::Answers;
use crate::worker::call::job::{Job, JobId, guarded};
use crate::worker::memory::Reservation;
use crate::worker::metrics::TaskKind;
use crate::worker::spans::{micros, rate_limited_span};

/// Tells the slow tasks of a call apart: a job, and the task's number in it.
pub(crate) type TaskId = (JobId, usize);

/// What is known of a slow task before it is read.
struct Record {
    job: Arc<Job>,
    /// Among the job's slow tasks.
    number: usize,
    kind: TaskKind,
    span: Span,
    started: Instant,
}

impl Record {
    fn new(job: Arc<Job>, number: usize) -> Self {
        let (kind, started) = (TaskKind::of_slow(&job.batch, number), Instant::now());
        let span = rate_limited_span!(job.context.span_limits.task, parent: &job.traced.span, "task",
            kind = kind.name(), queued_us = micros(started - job.arrived), compute_us = Empty, result = Empty,
            trace_id = job.traced.trace.map(display));
        Self { job, number, kind, span, started }
    }

    fn queens_index(&self) -> Option<usize> {
        self.number.checked_sub(self.job.batch.slow_tasks() - self.job.batch.queens_count())
    }

    /// A run of boards, which counts its results itself and has no time limit.
    fn is_shallow(&self) -> bool {
        matches!(self.kind, TaskKind::Mate) && self.job.batch.questions.are_shallow()
    }

    fn failed(&self, error: Error) -> (Answers, &'static str) {
        let result = error.kind().name();
        match self.queens_index() {
            Some(index) => (queens::failed(&self.job, index, &error), result),
            None if self.job.batch.questions.plies => {
                (games::failed(&self.job, self.number, 0, error), result)
            }
            None => {
                let mut answers = Answers::default();
                for index in self.job.batch.slow_boards(self.number) {
                    answers.append(self.job.failed_run(index, error.clone()).into());
                }
                (answers, result)
            }
        }
    }

    fn deliver(&self, (answers, result): (Answers, &'static str), computing: Duration) {
        self.span.record("compute_us", micros(computing)).record("result", result);
        self.job.context.metrics.count_tasks(self.kind, result, usize::from(!self.is_shallow()));
        self.job.deliver(answers, computing);
    }
}

/// A fiber, with the memory that it may use.
pub(crate) struct FundedFiber {
    /// `None` until its first turn.
    fiber: Option<Fiber>,
    _memory: Reservation,
}

pub(crate) struct SlowTask {
    pub footprint: Footprint,
    /// When its time limit began to count.
    admitted: OnceLock<Instant>,
    record: Record,
    question: Arc<dyn Question>,
    computing_ns: AtomicU64,
    answered: AtomicBool,
}

impl SlowTask {
    /// Reads a task. `None` if that was enough to answer it.
    pub fn begin(job: Arc<Job>, number: usize) -> Option<Arc<Self>> {
        let record = Record::new(job, number);
        let begun = guarded(|| match record.queens_index() {
            Some(index) => queens::begin(&record.job, index),
            None if record.job.batch.questions.plies => Ok(games::begin(&record.job, number)),
            None if record.is_shallow() => {
                Ok(shallow::begin(&record.job, record.job.batch.slow_boards(number)))
            }
            None => boards::begin(&record.job, number),
        });
        let fitting = begun.flatten().and_then(|begun| match &begun {
            Begun::Searching(question) => {
                record.job.context.memory.check_search(question.footprint().fiber).map(|()| begun)
            }
            Begun::Answered(_) => Ok(begun),
        });
        match fitting.unwrap_or_else(|error| Begun::Answered(record.failed(error))) {
            Begun::Answered(answer) => {
                record.deliver(answer, record.started.elapsed());
                None
            }
            Begun::Searching(question) => Some(Arc::new(Self {
                footprint: question.footprint(),
                admitted: OnceLock::new(),
                record,
                question,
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
        self.question.progress()
    }

    pub fn can_share(&self) -> bool {
        self.question.can_share()
    }

    /// The task must be light, or the solvers' account must have room for it.
    pub fn fund_fiber(&self) -> FundedFiber {
        let _memory = self.job().context.memory.solvers.overdraw(self.footprint.fiber);
        FundedFiber { fiber: None, _memory }
    }

    fn is_game(&self) -> bool {
        matches!(self.record.kind, TaskKind::Game)
    }

    /// A game answers as it goes, so it waits while its client does not read. A task past its
    /// deadline waits to be cancelled.
    pub fn is_held_back(&self) -> bool {
        self.job().outbox.caller.is_late() || self.is_game() && !self.job().outbox.accepts_answers()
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
        // A game keeps the time of each of its positions itself.
        let limit = self
            .job()
            .batch
            .time_limit
            .filter(|_| !self.is_game() && !self.record.is_shallow())
            .unwrap_or(Duration::MAX);
        // In the queue, only the time that it computes counts.
        let spent = if is_admitted {
            start.saturating_duration_since(*self.admitted.get_or_init(|| start))
        } else {
            self.computing()
        };
        let goes_on = guarded(|| {
            let fiber = funded.fiber.get_or_insert_with(|| Arc::clone(&self.question).fiber());
            while !self.is_over() && !fiber.step() {
                #[cfg(test)]
                self.job().outbox.steps.fetch_add(1, Ordering::SeqCst);
                let now = Instant::now();
                if spent + (now - start) >= limit {
                    return Err(Error::timed_out(limit, self.question.progress()));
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
            let answer = guarded(|| self.question.answer(outcome))
                .unwrap_or_else(|error| self.record.failed(error));
            self.record.deliver(answer, self.computing());
        }
    }
}
