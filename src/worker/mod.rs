//! Batches in, answers out: the CPU threads, and what they work on next.
//!
//! A [`Worker`] owns the threads. Each stream or unary call opens a [`Call`], submits its batches and
//! takes responses from the call's outbox. Dropping the call cancels all its work. No CPU thread ever
//! waits for a client: a call whose outbox is full is passed over until it is read.

mod boards;
mod cache;
mod context;
mod games;
mod job;
mod metrics;
mod outbox;
mod pool;
mod position;
mod queens;
mod question;
mod round_robin;
mod schedule;
mod searches;
mod shared_search;
mod slow;
mod spans;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use tracing::Span;

use crate::Error;
use crate::wire::{Batch, Refused, Response};
#[cfg(test)]
pub(crate) use boards::POISON;
use context::Context;
pub(crate) use context::Settings;
pub use context::TraceParent;
use job::Job;
use metrics::Metrics;
pub(crate) use metrics::Refusal;
use outbox::{CallId, Outbox};
use pool::Pool;
use spans::rationed_span;

pub(crate) struct Worker {
    context: Arc<Context>,
    pool: Arc<Pool>,
    calls: AtomicU64,
}

impl Worker {
    pub fn start(settings: Settings) -> Result<Self, Error> {
        let context = Arc::new(Context::new(settings)?);
        Ok(Self { context, pool: Pool::start(settings.threads)?, calls: AtomicU64::new(0) })
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    /// The span of a call, in its caller's trace.
    pub fn call_span(&self, method: &str, traceparent: &str, tracestate: Option<&str>) -> Span {
        use tracing::field::Empty;
        let span = rationed_span!(self.context.rations.stream, parent: None, "stream",
            method, batches = Empty, status = Empty, trace_id = Empty, otel.kind = "server");
        self.context.join_trace(&span, traceparent, tracestate);
        span
    }

    pub fn metrics(&self) -> &Metrics {
        &self.context.metrics
    }

    /// `span` is the parent of the call's batches.
    pub fn open(&self, span: Span) -> Call {
        let (context, pool) = (Arc::clone(&self.context), Arc::clone(&self.pool));
        let outbox = Arc::new(Outbox::new(CallId(self.calls.fetch_add(1, Ordering::Relaxed))));
        Call { context, pool, outbox, span, batches: 0 }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.pool.stop();
    }
}

/// One stream's or unary call's share of a worker.
pub(crate) struct Call {
    context: Arc<Context>,
    pool: Arc<Pool>,
    outbox: Arc<Outbox>,
    span: Span,
    batches: u64,
}

impl Call {
    /// Every request gets at least one response, a refused or empty one too.
    pub fn submit(&mut self, request: Bytes) {
        let (settings, batch_index) = (&self.context.settings, self.batches);
        self.batches += 1;
        match Batch::read(request, &settings.limits, settings.kernel) {
            Ok(batch) => {
                let (context, outbox) = (Arc::clone(&self.context), Arc::clone(&self.outbox));
                if let Some(job) = Job::open(batch, batch_index, context, outbox, &self.span) {
                    self.pool.submit(job);
                }
            }
            Err(Refused { id: batch_id, error }) => {
                self.context.metrics.count_refusal(Refusal::Batch(error.kind()));
                tracing::debug!(parent: &self.span, batch_id, code = error.kind().name(), "refused a batch");
                self.outbox.post(Response {
                    batch_id,
                    batch_index,
                    complete: true,
                    error: Some(error),
                    ..Default::default()
                });
            }
        }
    }

    pub fn batches(&self) -> u64 {
        self.batches
    }

    /// Whether the call is within its budget of memory, so that it may be read.
    pub fn accepts_requests(&self) -> bool {
        self.outbox.accepts_requests()
    }

    pub fn has_response(&self) -> bool {
        self.outbox.has_response()
    }

    /// Whether every batch is answered, and every answer taken.
    pub fn is_settled(&self) -> bool {
        self.outbox.is_settled()
    }

    pub fn take_response(&self) -> Option<Response> {
        let (response, made_room) = self.outbox.take()?;
        if made_room {
            self.pool.wake();
        }
        Some(response)
    }

    /// Ends once there may be a new response.
    pub async fn changed(&self) {
        self.outbox.changed().await;
    }

    /// Posts the progress of each batch that has a slow task running.
    pub fn report_progress(&self) {
        if self.outbox.accepts_answers() {
            slow::report_progress(self.pool.long_tasks(self.outbox.call));
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.outbox.close();
        self.pool.cancel(self.outbox.call);
    }
}
