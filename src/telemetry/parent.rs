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
/// Returns the trace that the span is in, which may be its parent's or the exporter's own.
pub(crate) fn adopt_parent(
    span: &Span,
    traceparent: &str,
    tracestate: Option<&str>,
) -> Option<u128> {
    let trace_of = |context: &opentelemetry::Context| {
        let ours = Some(context.span().span_context().clone()).filter(|ours| ours.is_valid())?;
        Some(u128::from_be_bytes(ours.trace_id().to_bytes()))
    };
    if has_w3c_form(traceparent) {
        let (headers, root) =
            (W3cHeaders { traceparent, tracestate }, opentelemetry::Context::new());
        let context = TraceContextPropagator::new().extract_with_context(&root, &headers);
        if let Some(trace) = trace_of(&context) {
            // This fails only where nothing exports spans.
            let _ = span.set_parent(context);
            return Some(trace);
        }
    }
    trace_of(&span.context())
}

/// The propagator takes numbers of any length, and with a sign. Only later versions have more fields.
fn has_w3c_form(traceparent: &str) -> bool {
    let mut fields = traceparent.trim().split('-');
    let is_hex =
        |field: &str| field.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    let mut is_next =
        |length| fields.next().is_some_and(|field| field.len() == length && is_hex(field));
    [2, 32, 16, 2].into_iter().all(&mut is_next)
        && (fields.next().is_none() || !traceparent.trim().starts_with("00"))
}
