//! What every task of a worker may use.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tracing::Span;

use super::memory::Memory;
use super::metrics::Metrics;
use super::spans::{SpanLimits, TraceId};
use super::tasks::queens::cache::Cache;
use crate::base::search::HASH_MIB;
use crate::chess::MateSolver;
use crate::query::Limits;
use crate::{Error, Kernel};

/// Makes a new span the child of a caller's trace, given its W3C `traceparent` and `tracestate`.
/// The first may be empty or invalid. It returns the id of the trace that the span is then in, if any.
pub type TraceParent = fn(&Span, &str, Option<&str>) -> Option<u128>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub threads: NonZeroUsize,
    pub kernel: Kernel,
    pub limits: Limits,
    /// The table of mate search and perft, for each thread.
    pub hash_mib: usize,
    pub cache_entries: usize,
    pub trace_parent: Option<TraceParent>,
}

pub(super) struct Context {
    pub settings: Settings,
    pub memory: Arc<Memory>,
    pub solver: MateSolver,
    pub cache: Cache,
    pub metrics: Metrics,
    pub span_limits: SpanLimits,
    /// The number of rebuilt tables at which that is next logged.
    next_logged_rebuild: AtomicU64,
}

impl Context {
    pub fn new(mut settings: Settings) -> Result<Self, Error> {
        let hash_bytes =
            settings.hash_mib.saturating_mul(1 << 20).saturating_mul(settings.threads.get());
        let Limits { max_memory_mib, max_streams, table_pieces, .. } = settings.limits;
        // The default budget makes room for a larger table that was asked for.
        let asked = if settings.hash_mib > HASH_MIB { hash_bytes } else { 0 };
        let mib = max_memory_mib.unwrap_or_else(|| Memory::default_mib(asked));
        let streams = Memory::fit_streams(mib, max_streams);
        let memory = Memory::new(mib, hash_bytes, streams, table_pieces)?;
        (settings.limits.max_memory_mib, settings.limits.max_streams) = (Some(memory.mib), streams);
        if streams < max_streams {
            tracing::warn!("max_streams is cut to {streams}, one for each MiB of max_memory_mib");
        }
        if memory.table < hash_bytes {
            let mib = memory.table >> 20;
            tracing::warn!("the hash table is cut to {mib} MiB, a quarter of max_memory_mib");
        }
        Ok(Self {
            settings,
            solver: MateSolver::with_memory(memory.table)?.with_tablebase(memory.endgames.clone()),
            cache: Cache::new(settings.cache_entries),
            metrics: Metrics::new(&memory, settings.threads, settings.kernel),
            memory: memory.into(),
            span_limits: SpanLimits::default(),
            next_logged_rebuild: AtomicU64::new(0),
        })
    }

    /// Returns the words for a caller. The log has them ever more rarely.
    pub fn warn_of_rebuilds(&self) -> String {
        let tables = &self.memory.endgames.store;
        let (warning, rebuilds) = (tables.warning(), tables.rebuilds());
        if self.next_logged_rebuild.load(Ordering::Relaxed) <= rebuilds {
            self.next_logged_rebuild.store(4 * rebuilds, Ordering::Relaxed);
            tracing::warn!(rebuilds, "{warning}");
        }
        warning
    }

    pub fn join_trace(
        &self,
        span: &Span,
        traceparent: &str,
        tracestate: Option<&str>,
    ) -> Option<TraceId> {
        let is_traced = !span.is_disabled() || !traceparent.is_empty();
        self.settings.trace_parent.filter(|_| is_traced)?(span, traceparent, tracestate)
            .map(TraceId)
    }
}
