//! What every task of a worker may use.

use std::num::NonZeroUsize;

use tracing::Span;

use super::cache::Cache;
use super::metrics::Metrics;
use super::spans::Rations;
use crate::chess::MateSolver;
use crate::wire::Limits;
use crate::{Error, Kernel};

/// Makes a new span the child of a caller's trace, given its W3C `traceparent` and `tracestate`.
pub type TraceParent = fn(&Span, &str, Option<&str>);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    pub threads: NonZeroUsize,
    pub kernel: Kernel,
    pub limits: Limits,
    /// The mate search's table, for each thread.
    pub hash_mib: usize,
    pub cache_entries: usize,
    pub trace_parent: Option<TraceParent>,
}

pub(super) struct Context {
    pub settings: Settings,
    pub solver: MateSolver,
    pub cache: Cache,
    pub metrics: Metrics,
    pub rations: Rations,
}

impl Context {
    pub fn new(settings: Settings) -> Result<Self, Error> {
        let hash_bytes =
            settings.hash_mib.saturating_mul(1 << 20).saturating_mul(settings.threads.get());
        Ok(Self {
            settings,
            solver: MateSolver::with_memory(hash_bytes)?,
            cache: Cache::new(settings.cache_entries),
            metrics: Metrics::new(),
            rations: Rations::default(),
        })
    }

    pub fn join_trace(&self, span: &Span, traceparent: &str, tracestate: Option<&str>) {
        if let Some(adopt) = self.settings.trace_parent
            && !span.is_disabled()
            && !traceparent.is_empty()
        {
            adopt(span, traceparent, tracestate);
        }
    }
}
