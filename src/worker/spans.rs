//! Spans that stay cheap under load.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tracing::Span;
use tracing::field::display;

/// Lets the first few spans of each second be logged at info level. The rest are at debug level:
/// a log line costs more than a small batch does.
pub(crate) struct RateLimit {
    start: Instant,
    tickets: AtomicU64,
}

impl Default for RateLimit {
    fn default() -> Self {
        Self { start: Instant::now(), tickets: AtomicU64::new(0) }
    }
}

impl RateLimit {
    const PER_SECOND: u64 = 20;

    pub fn take(&self, now: Instant) -> bool {
        // Tickets are numbered, and each second has its own numbers.
        let first = (now - self.start).as_secs() * Self::PER_SECOND;
        let next =
            |ticket: u64| (ticket < first + Self::PER_SECOND).then_some(ticket.max(first) + 1);
        self.tickets.fetch_update(Ordering::Relaxed, Ordering::Relaxed, next).is_ok()
    }
}

/// One for each kind of span.
#[derive(Default)]
pub(crate) struct SpanLimits {
    pub stream: RateLimit,
    pub batch: RateLimit,
    pub chunk: RateLimit,
    pub task: RateLimit,
}

/// A span at info level while the [`RateLimit`] lasts, and at debug level after that.
macro_rules! rate_limited_span {
    ($limit:expr, $now:expr, parent: $parent:expr, $($span:tt)*) => {
        if $limit.take($now) {
            tracing::info_span!(parent: $parent, $($span)*)
        } else {
            tracing::debug_span!(parent: $parent, $($span)*)
        }
    };
}
pub(crate) use rate_limited_span;

/// For a span's field. OTLP has no unsigned integers.
pub(super) fn micros(time: Duration) -> i64 {
    time.as_micros() as i64
}

/// Each span repeats it, so that each line of the log has it.
#[derive(Clone, Copy)]
pub(super) struct TraceId(pub u128);

impl std::fmt::Display for TraceId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// A span, and the trace that it is in.
pub(super) struct Traced {
    pub span: Span,
    pub trace: Option<TraceId>,
}

impl Traced {
    pub fn new(span: Span, trace: Option<TraceId>) -> Self {
        span.record("trace_id", trace.map(display));
        Self { span, trace }
    }
}
