//! Batches in, answers out: the CPU threads, and what they work on next.
//!
//! A [`Worker`] owns the threads. Each stream or unary call opens a [`Call`], submits its batches and
//! takes responses from the call's outbox. Dropping the call cancels all its work. No CPU thread ever
//! waits for a client: a call whose outbox is full is passed over until it is read.

mod call;
mod context;
mod machine;
mod memory;
mod metrics;
#[cfg(target_os = "linux")]
mod process_metrics;
mod schedule;
mod spans;
mod tasks;
#[cfg(test)]
mod tests;
mod usage;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use tracing::field::Empty;

use crate::Error;
pub(crate) use call::caller::Method;
use call::caller::{CallId, Caller};
pub(crate) use call::local::LocalCall;
use call::outbox::Outbox;
pub(crate) use call::outbox::Overflow;
pub(crate) use call::{Call, Overloaded, PROGRESS_INTERVAL, Responses};
use context::Context;
pub(crate) use context::Settings;
pub use context::TraceParent;
pub(crate) use memory::{Memory, Reservation, SMALL};
use metrics::Metrics;
pub(crate) use metrics::Refusal;
use schedule::Schedule;
use schedule::pool::Pool;
use spans::{Traced, rate_limited_span};
#[cfg(test)]
pub(crate) use tasks::boards::POISON;
pub(crate) use tasks::boards::Placement;
pub(crate) use usage::Usage;

pub(crate) struct Worker {
    context: Arc<Context>,
    pool: Arc<Pool>,
    calls: AtomicU64,
}

impl Worker {
    pub fn start(settings: Settings) -> Result<Self, Error> {
        let (context, threads) = (Arc::new(Context::new(settings)?), settings.threads);
        let schedule =
            Schedule::new(threads.get(), context.settings.limits.max_streams, &context.memory);
        let pool = Pool::start(threads, schedule, Arc::clone(&context.memory.endgames.store))?;
        Ok(Self { context, pool, calls: AtomicU64::new(0) })
    }

    pub fn settings(&self) -> &Settings {
        &self.context.settings
    }

    pub fn memory(&self) -> &Memory {
        &self.context.memory
    }

    pub fn metrics(&self) -> &Metrics {
        &self.context.metrics
    }

    /// Whether no thread holds any task, or its span.
    pub fn is_idle(&self) -> bool {
        self.pool.is_idle()
    }

    /// `network` is the usage of the threads that read its requests.
    pub fn metrics_text(&self, network: Usage) -> String {
        self.metrics().text(self.memory(), [self.pool.usage(), network])
    }

    pub fn open_local(&self) -> LocalCall {
        LocalCall::new(self.open(Method::Local, None, ("", None)))
    }

    /// The call's span joins the trace of its W3C `traceparent` and `tracestate`.
    pub fn open(
        &self,
        method: Method,
        deadline: Option<Instant>,
        (traceparent, tracestate): (&str, Option<&str>),
    ) -> Call {
        let (context, pool) = (Arc::clone(&self.context), Arc::clone(&self.pool));
        let arrived = Instant::now();
        let span = rate_limited_span!(context.span_limits.stream, arrived, parent: None, "stream",
            method = method.name(), batches = Empty, status = Empty, trace_id = Empty,
            otel.kind = "server", otel.status_code = Empty,
            rpc.system.name = method.rpc_name().and(Some("grpc")), rpc.method = method.rpc_name(),
            rpc.response.status_code = Empty, http.request.method = Empty, http.route = Empty,
            http.response.status_code = Empty, url.path = Empty, url.scheme = Empty);
        let trace = context.join_trace(&span, traceparent, tracestate);
        let id = CallId(self.calls.fetch_add(1, Ordering::Relaxed));
        let caller = Caller { id, method, arrived, deadline };
        let outbox = Arc::new(Outbox::new(caller, Arc::clone(&context.memory)));
        let (responses, traced) = (Responses { pool, outbox }, Traced::new(span, trace));
        Call { context, responses, traced, batches: 0 }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.pool.stop();
    }
}
