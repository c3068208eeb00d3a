//! Spans that stay cheap under load, and that join a caller's trace.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

/// Lets the first few spans of each second be logged at info level. The rest are at debug level:
/// a log line costs more than a small batch does.
pub(crate) struct Ration(AtomicU64);

impl Ration {
    const PER_SECOND: u64 = 20;

    pub const fn new() -> Self {
        Self(AtomicU64::new(0))
    }

    pub fn take(&self) -> bool {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        // Tickets are numbered, and each second has its own numbers.
        let first = START.elapsed().as_secs() * Self::PER_SECOND;
        let next =
            |ticket: u64| (ticket < first + Self::PER_SECOND).then_some(ticket.max(first) + 1);
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).is_ok()
    }
}

/// A span at info level while its own [`Ration`] lasts, and at debug level after that.
macro_rules! rationed_span {
    (parent: $parent:expr, $($span:tt)*) => {{
        static RATION: $crate::telemetry::Ration = $crate::telemetry::Ration::new();
        if RATION.take() {
            tracing::info_span!(parent: $parent, $($span)*)
        } else {
            tracing::debug_span!(parent: $parent, $($span)*)
        }
    }};
}
pub(crate) use rationed_span;

struct W3cHeaders<'a> {
    traceparent: &'a str,
    tracestate: Option<&'a str>,
}

impl Extractor for W3cHeaders<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        if key == "traceparent" { Some(self.traceparent) } else { self.tracestate }
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent", "tracestate"]
    }
}

/// Makes a new span the child of a W3C trace context. One that is not valid is ignored, as W3C says.
pub(crate) fn adopt_parent(span: &Span, traceparent: &str, tracestate: Option<&str>) {
    if span.is_disabled() || traceparent.is_empty() {
        return;
    }
    let headers = W3cHeaders { traceparent, tracestate };
    let context = TraceContextPropagator::new()
        .extract_with_context(&opentelemetry::Context::new(), &headers);
    let parent = context.span().span_context().clone();
    if parent.is_valid() {
        span.record("trace_id", tracing::field::display(parent.trace_id()));
        // This fails only where nothing exports spans.
        let _ = span.set_parent(context);
    }
}
