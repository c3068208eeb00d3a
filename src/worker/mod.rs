//! Batches in, answers out: the CPU threads, and what they work on next.
//!
//! A [`Worker`] owns the threads. Each stream or unary call opens a [`Call`], submits its batches and
//! takes responses from the call's outbox. Dropping the call cancels all its work. No CPU thread ever
//! waits for a client: a call whose outbox is full is passed over until it is read.

mod boards;
mod cache;
mod job;
mod outbox;
mod pool;
mod queens;
mod schedule;
mod shared_search;
mod slow;

use std::num::NonZeroUsize;
use std::sync::Arc;

use bytes::Bytes;
use tracing::Span;

use crate::chess::MateSolver;
use crate::telemetry::{Metrics, Refusal};
use crate::wire::{Batch, Limits, Refused, Response};
use crate::{Error, Kernel};
use cache::Cache;
use job::Job;
use outbox::Outbox;
use pool::Pool;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Config {
    pub threads: NonZeroUsize,
    pub kernel: Kernel,
    pub limits: Limits,
    /// The mate search's table, for each thread.
    pub hash_mib: usize,
    pub cache_entries: usize,
}

impl Config {
    pub const CACHE_ENTRIES: usize = 4096;
}

/// What every task may use.
struct Context {
    config: Config,
    solver: MateSolver,
    cache: Cache,
    metrics: Metrics,
}

pub(crate) struct Worker {
    context: Arc<Context>,
    pool: Arc<Pool>,
}

impl Worker {
    pub fn start(config: Config) -> Result<Self, Error> {
        let hash_bytes =
            config.hash_mib.saturating_mul(1 << 20).saturating_mul(config.threads.get());
        let (solver, cache) =
            (MateSolver::with_memory(hash_bytes)?, Cache::new(config.cache_entries));
        let context = Arc::new(Context { config, solver, cache, metrics: Metrics::new() });
        Ok(Self { context, pool: Pool::start(config.threads)? })
    }

    pub fn config(&self) -> &Config {
        &self.context.config
    }

    pub fn metrics(&self) -> &Metrics {
        &self.context.metrics
    }

    /// `span` is the parent of the call's batches.
    pub fn open(&self, span: Span) -> Call {
        let (context, pool) = (Arc::clone(&self.context), Arc::clone(&self.pool));
        Call { context, pool, outbox: Arc::default(), span, batches: 0 }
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
        let (config, batch_index) = (&self.context.config, self.batches);
        self.batches += 1;
        match Batch::read(request, &config.limits, config.kernel) {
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
    pub fn has_room(&self) -> bool {
        self.outbox.has_room()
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
        if self.outbox.has_space() {
            slow::report_progress(self.pool.running_tasks(&self.outbox));
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.outbox.close();
        self.pool.cancel(&self.outbox);
    }
}
