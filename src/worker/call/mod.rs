//! One stream's or unary call's share of a worker.

pub(super) mod caller;
pub(super) mod job;
pub(super) mod local;
pub(super) mod outbox;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Span;

use super::context::Context;
use super::memory::{Reservation, SMALL};
use super::metrics::Refusal;
use super::schedule::pool::Pool;
use super::spans::Traced;
use super::tasks::boards::{Placement, placement};
use super::tasks::kinds::slow_tasks;
use crate::wire::{Batch, Refused, Response};
use job::Job;
use outbox::{Outbox, Overflow};

/// A stream with an open batch gets a response about this often.
pub(crate) const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// The worker has no room for a batch now.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overloaded {
    Queue,
    Memory,
}

/// Dropping it cancels all its work.
pub(crate) struct Call {
    pub(super) context: Arc<Context>,
    pub(super) responses: Responses,
    pub(super) traced: Traced,
    pub(super) batches: u64,
}

/// The end of a call that its responses come out of.
#[derive(Clone)]
pub(crate) struct Responses {
    pub(super) pool: Arc<Pool>,
    pub(super) outbox: Arc<Outbox>,
}

impl Responses {
    /// A unary call has one, or else overflows.
    pub async fn next(&self) -> Result<Response, Overflow> {
        loop {
            if let Some(overflow) = self.outbox.overflow() {
                return Err(overflow);
            } else if let Some((response, may_go_on)) = self.outbox.take() {
                if may_go_on {
                    self.pool.wake();
                }
                return Ok(response);
            }
            self.outbox.posted.notified().await;
        }
    }
}

impl Call {
    /// Every batch that it takes gets at least one response, a refused or empty one too. `held` is
    /// the room that the caller found in order to read it.
    pub fn submit(
        &mut self,
        batch: Result<Batch, Refused>,
        held: Reservation,
    ) -> Result<Placement, Overloaded> {
        match batch.and_then(|batch| self.check(batch)) {
            Ok(batch) => {
                let memory = self.find_room(&batch, held)?;
                Ok(self.start(batch, memory))
            }
            Err(refused) => {
                self.refuse(refused);
                Ok(Placement::NetworkThread)
            }
        }
    }

    /// Holds a batch against the limits, and fills in what the worker chooses.
    pub fn check(&self, mut batch: Batch) -> Result<Batch, Refused> {
        let Context { settings, memory, .. } = &*self.context;
        let fits = batch.prepare(&settings.limits, settings.kernel);
        match fits.and_then(|()| memory.check_request(batch.weight())) {
            Ok(()) => Ok(batch),
            Err(error) => Err(Refused { id: batch.id, error }),
        }
    }

    /// `None` for an empty batch, which is answered at once.
    fn open_job(&mut self, batch: Batch, memory: Reservation) -> Option<Arc<Job>> {
        let (context, outbox) = (Arc::clone(&self.context), Arc::clone(&self.responses.outbox));
        let job = Job::open((batch, memory), self.batches, context, outbox, &self.traced);
        self.batches += 1;
        job
    }

    fn start(&mut self, batch: Batch, memory: Reservation) -> Placement {
        let Some(job) = self.open_job(batch, memory) else { return Placement::NetworkThread };
        let placement = placement(&job);
        match placement {
            Placement::Pool => self.responses.pool.submit(job),
            _ => self.responses.pool.answer_chunk(&job, 0..job.batch.board_count()),
        }
        placement
    }

    fn refuse(&mut self, Refused { id: batch_id, error }: Refused) {
        self.context.metrics.count_refusal(Refusal::Batch(error.kind()));
        tracing::debug!(parent: self.span(), batch_id, code = error.kind().name(), "refused a batch");
        let mut response = Response::to(batch_id, self.batches);
        (response.error, response.complete) = (Some(error), true);
        self.responses.outbox.post(response);
        self.batches += 1;
    }

    /// A batch weighs a little more than its message, and far more if that is compressed or holds
    /// tiny tasks.
    fn find_room(&self, batch: &Batch, mut held: Reservation) -> Result<Reservation, Overloaded> {
        let (memory, Responses { pool, outbox }) = (&self.context.memory, &self.responses);
        let weight = batch.weight();
        if slow_tasks(batch).next().is_none() {
            if weight > held.bytes() + held.bytes() / 4 + SMALL {
                drop(held);
                return memory.for_request(weight).ok_or(Overloaded::Memory);
            }
            held.resize(weight);
            return Ok(held);
        }
        // A call that is alone is never refused. Its own budget bounds it.
        let others = memory.backlog.used().saturating_sub(outbox.input_weight());
        if weight > memory.backlog.room().max(SMALL) && others > memory.backlog.capacity() / 2 {
            Err(Overloaded::Memory)
        } else if pool.inspect(|schedule| schedule.has_room_for(outbox.caller.id, batch)) {
            Ok(memory.backlog.overdraw(weight))
        } else {
            Err(Overloaded::Queue)
        }
    }

    pub fn span(&self) -> &Span {
        &self.traced.span
    }

    pub fn arrived(&self) -> Instant {
        self.responses.outbox.caller.arrived
    }

    pub fn batches(&self) -> u64 {
        self.batches
    }

    pub fn responses(&self) -> &Responses {
        &self.responses
    }

    /// Whether the call is within its budget of memory, so that it may be read.
    pub fn accepts_requests(&self) -> bool {
        self.responses.outbox.accepts_requests()
    }

    /// Whether every batch is answered, and every answer taken.
    pub fn is_settled(&self) -> bool {
        self.responses.outbox.is_settled()
    }

    /// Ends once a response was taken.
    pub async fn changed(&self) {
        self.responses.outbox.taken.notified().await;
    }

    /// Since when the client has left its responses unread, and how much the call holds.
    pub fn unread(&self) -> Option<(Instant, usize)> {
        let (bytes, since) = self.responses.outbox.unread();
        (bytes > 0).then(|| (since, bytes + self.responses.outbox.input_weight()))
    }

    /// Posts the progress of each batch that has a slow task running. Where a stream would else be
    /// silent, it posts that of a batch that is queued.
    pub fn report_progress(&self) {
        let Responses { pool, outbox } = &self.responses;
        if !outbox.accepts_answers() {
            return;
        }
        let (call, is_silent) =
            (outbox.caller.id, outbox.unread().1.elapsed() > PROGRESS_INTERVAL / 2);
        let mut jobs = pool.inspect(|schedule| schedule.progress(call));
        if jobs.is_empty() && is_silent {
            jobs.extend(pool.inspect(|schedule| schedule.queued_job(call)).map(|job| (job, 0.0)));
        }
        jobs.into_iter().for_each(|(job, running)| job.report_progress(running));
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let Responses { pool, outbox } = &self.responses;
        let has_work = outbox.input_weight() > 0;
        outbox.close();
        if has_work {
            pool.cancel(outbox.caller.id);
        }
    }
}
