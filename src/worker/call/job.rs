//! An accepted batch, until its last task is answered.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tracing::field::Empty;

use super::outbox::Outbox;
use crate::Error;
use crate::base::error::error;
use crate::base::search::lock;
use crate::chess::Run;
use crate::query::Candidate;
use crate::query::Workload;
use crate::wire::{Answers, Batch, Response};
use crate::worker::context::Context;
use crate::worker::memory::Reservation;
use crate::worker::spans::{Traced, micros, rate_limited_span};

/// A batch's position in its call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JobId(u64);

pub(crate) struct Job {
    pub batch: Batch,
    pub context: Arc<Context>,
    pub outbox: Arc<Outbox>,
    pub traced: Traced,
    pub arrived: Instant,
    pub id: JobId,
    /// Held while posting, so that the response that completes the batch is the last.
    tally: Mutex<Tally>,
    _memory: Reservation,
}

struct Tally {
    unanswered: usize,
    computing: Duration,
    /// The highest that was reported.
    progress: f64,
    /// How often endgame tables had been rebuilt when the batch came, until it is warned of more.
    rebuilds: Option<u64>,
}

impl Job {
    /// `None` for an empty batch, which is answered at once.
    pub fn open(
        (batch, _memory): (Batch, Reservation),
        index: u64,
        context: Arc<Context>,
        outbox: Arc<Outbox>,
        parent: &Traced,
    ) -> Option<Arc<Self>> {
        let (boards, queens, arrived) = (batch.board_count(), batch.queens_count(), Instant::now());
        let span = rate_limited_span!(context.span_limits.batch, arrived, parent: &parent.span, "batch",
            batch_id = Empty, batch_index = index as i64, boards = boards as i64, queens = queens as i64,
            compute_us = Empty, trace_id = Empty);
        // An id that no signed number holds is exported as text.
        match i64::try_from(batch.id) {
            Ok(id) => span.record("batch_id", id),
            Err(_) => span.record("batch_id", batch.id),
        };
        let trace = context.join_trace(&span, &batch.traceparent, None).or(parent.trace);
        outbox.open_batch(batch.weight());
        context.metrics.queue_depth.inc_by((boards + queens) as i64);
        let tally = Mutex::new(Tally {
            unanswered: boards + queens,
            computing: Duration::ZERO,
            progress: 0.0,
            rebuilds: Some(context.memory.endgames.store.rebuilds()),
        });
        let job = Self {
            batch,
            context,
            outbox,
            traced: Traced::new(span, trace),
            arrived,
            id: JobId(index),
            tally,
            _memory,
        };
        if boards + queens == 0 {
            job.deliver(Answers::default(), Duration::ZERO);
            return None;
        }
        Some(Arc::new(job))
    }

    /// The boards that need no search. They are either all of the batch's boards or none.
    pub fn quick_boards(&self) -> usize {
        match self.batch.work.questions.workload() {
            Workload::Quick | Workload::Lookups => self.batch.board_count(),
            _ => 0,
        }
    }

    pub fn board(&self, index: usize) -> Result<&[u8], Error> {
        let text = self.batch.board(index);
        self.context.settings.limits.check_board(text).map(|()| text)
    }

    /// A run of one board that has no answer.
    pub fn failed_run(&self, index: usize, error: Error) -> Run {
        let mut run = self.batch.new_run(index, 1);
        self.add_failed(&mut run, index, &error, None);
        run
    }

    /// Adds a row with no position, for the board with this index.
    #[cold]
    pub fn add_failed(
        &self,
        run: &mut Run,
        index: usize,
        error: &Error,
        plies_played: Option<u32>,
    ) {
        let unmatched = self.batch.work.selection.as_ref().is_some_and(|selection| {
            // A board over the limit may have megabytes, of which conditions see only the start.
            let (candidate, limits) = (self.batch.candidate(index), &self.context.settings.limits);
            let input =
                &candidate.input[..candidate.input.len().min(limits.max_board_bytes as usize)];
            let failed = Candidate { input, error: Some(error), plies_played, ..candidate };
            !(selection.may_match(&failed) && selection.matches_after_search(&failed))
        });
        run.push_failed(error, plies_played, unmatched);
    }

    pub fn deliver(&self, answers: Answers, computing: Duration) {
        let (metrics, tasks) = (&self.context.metrics, answers.tasks());
        metrics.queue_depth.dec_by(tasks as i64);
        let mut response = self.response().with_answers(answers, &self.batch);
        let mut tally = lock(&self.tally);
        tally.unanswered -= tasks;
        tally.computing += computing;
        response.complete = tally.unanswered == 0;
        let (tables, questions) = (&self.context.memory.endgames.store, &self.batch.work.questions);
        if tally.rebuilds.is_some_and(|before| tables.keeps_rebuilding(before))
            && (questions.has_lookups() || questions.mate.is_some())
        {
            (tally.rebuilds, response.warning) = (None, Some(self.context.warn_of_rebuilds()));
        }
        if response.complete {
            metrics.time_batch(self.arrived.elapsed());
            self.traced.span.record("compute_us", micros(tally.computing));
        }
        let released = if response.complete { self.batch.weight() } else { 0 };
        self.outbox.post_and_release(response, released);
    }

    /// `running` is how many tasks' worth of work the running slow tasks have done.
    pub fn report_progress(&self, running: f64) {
        let mut tally = lock(&self.tally);
        if tally.unanswered > 0 {
            let is_quick = self.batch.work.questions.workload() == Workload::Quick;
            let total =
                self.batch.queens_count() + if is_quick { 0 } else { self.batch.board_count() };
            let done = total.saturating_sub(tally.unanswered) as f64 + running;
            tally.progress = tally.progress.max(done / total.max(1) as f64).min(1.0);
            let mut response = self.response();
            response.progress = Some(tally.progress);
            self.outbox.post(response);
        }
    }

    fn response(&self) -> Response {
        Response::to(self.batch.id, self.id.0)
    }
}

/// A cancelled batch leaves the queue with its tasks unanswered.
impl Drop for Job {
    fn drop(&mut self) {
        self.context.metrics.queue_depth.dec_by(lock(&self.tally).unanswered as i64);
    }
}

/// Turns a panic in a solver into an error of its task.
pub(crate) fn guarded<T>(solve: impl FnOnce() -> T) -> Result<T, Error> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(solve)).map_err(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        error!(Internal, "the solver failed: {}", cause.unwrap_or("no reason given"))
    })
}
