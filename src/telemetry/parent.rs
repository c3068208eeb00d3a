//! Joins a caller's trace.

use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::TraceContextExt;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tracing::Span;
use tracing_opentelemetry::OpenTelemetrySpanExt;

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
