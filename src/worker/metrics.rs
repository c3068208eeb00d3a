//! Prometheus metrics. Every label value is a constant, so no user's text can become one.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::ErrorKind;

#[derive(Clone, Copy, Debug)]
pub(crate) enum TaskKind {
    Board,
    Mate,
    Perft,
    Queens,
    Game,
}

impl TaskKind {
    pub fn name(self) -> &'static str {
        ["board", "mate", "perft", "queens", "game"][self as usize]
    }
}

/// Why a call or a batch was turned away.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Refusal {
    Batch(ErrorKind),
    MessageSize,
    Streams,
    Connections,
    Unauthenticated,
    ShuttingDown,
    Stalled,
}

impl Refusal {
    fn name(self) -> &'static str {
        match self {
            Self::Batch(kind) => kind.name(),
            Self::MessageSize => "max_message_bytes",
            Self::Streams => "max_streams",
            Self::Connections => "max_connections",
            Self::Unauthenticated => "unauthenticated",
            Self::ShuttingDown => "shutting_down",
            Self::Stalled => "stalled",
        }
    }
}

type Labels<const N: usize> = [(&'static str, &'static str); N];

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    tasks: Family<Labels<2>, Counter>,
    refusals: Family<Labels<1>, Counter>,
    batch_latency: Histogram,
    pub queue_depth: Gauge,
    pub streams: Gauge,
    pub connections: Gauge,
    pub cache_hits: Counter,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("queenside"),
            tasks: Family::default(),
            refusals: Family::default(),
            batch_latency: Histogram::new(exponential_buckets(0.000_125, 2.0, 20)),
            queue_depth: Gauge::default(),
            streams: Gauge::default(),
            connections: Gauge::default(),
            cache_hits: Counter::default(),
        };
        // A series that exists from the start shows its first rise in `rate()`.
        for refusal in
            [Refusal::Streams, Refusal::Connections, Refusal::Unauthenticated, Refusal::MessageSize]
        {
            metrics.refusals.get_or_create_owned(&[("reason", refusal.name())]);
        }
        let registry = &mut metrics.registry;
        registry.register("tasks", "Tasks answered", metrics.tasks.clone());
        registry.register("refusals", "Calls and batches turned away", metrics.refusals.clone());
        let help = "Time from a batch's arrival to its last answer";
        registry.register_with_unit(
            "batch_latency",
            help,
            Unit::Seconds,
            metrics.batch_latency.clone(),
        );
        registry.register(
            "queue_depth",
            "Tasks accepted and not yet answered",
            metrics.queue_depth.clone(),
        );
        registry.register("streams", "Open streams and unary calls", metrics.streams.clone());
        registry.register("connections", "Open connections", metrics.connections.clone());
        registry.register(
            "cache_hits",
            "Counts that were remembered or shared",
            metrics.cache_hits.clone(),
        );
        metrics
    }

    pub fn count_tasks(&self, kind: TaskKind, result: &'static str, tasks: usize) {
        if tasks > 0 {
            self.tasks
                .get_or_create(&[("kind", kind.name()), ("result", result)])
                .inc_by(tasks as u64);
        }
    }

    pub fn count_refusal(&self, refusal: Refusal) {
        self.refusals.get_or_create(&[("reason", refusal.name())]).inc();
    }

    pub fn time_batch(&self, latency: Duration) {
        self.batch_latency.observe(latency.as_secs_f64());
    }

    /// In the OpenMetrics text format.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
