//! Prometheus metrics. Every label value is a constant, so no user's text can become one.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicU64;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::info::Info;
use prometheus_client::registry::{Registry, Unit};

use super::memory::Memory;
use super::usage::Usage;
use crate::base::search::lock;
use crate::chess::Verdict;
use crate::{ErrorKind, Kernel};

/// What a task counts as in the metrics. Slow tasks with the same label share a scheduler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TaskLabel {
    Mate,
    Perft,
    Queens,
    Game,
    /// A board that waited for an endgame table.
    Endgame,
    Board,
}

impl TaskLabel {
    pub fn name(self) -> &'static str {
        ["mate", "perft", "queens", "game", "endgame", "board"][self as usize]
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
    Overloaded,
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
            Self::Overloaded => "overloaded",
            Self::Stalled => "stalled",
        }
    }
}

type Labels<const N: usize> = [(&'static str, &'static str); N];

type Seconds = Counter<f64, AtomicU64>;

/// The two kinds of threads, of which either can be a worker's limit.
const POOLS: [&str; 2] = ["solver", "network"];

#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    tasks: Family<Labels<2>, Counter>,
    /// Those of `tasks` for quick boards, which else would be looked up for every small call.
    verdicts: [OnceLock<Counter>; 4],
    refusals: Family<Labels<1>, Counter>,
    batch_latency: Histogram,
    queue_wait: Histogram,
    busy: Seconds,
    pool_busy: Family<Labels<1>, Seconds>,
    pool_threads: Family<Labels<1>, Gauge>,
    /// That of each pool when the metrics were last read.
    last_usage: Mutex<[Usage; 2]>,
    pub queue_depth: Gauge,
    pub streams: Gauge,
    pub connections: Gauge,
    pub cache_hits: Counter,
    memory_reserved: Gauge,
}

impl Metrics {
    pub fn new(memory: &Memory, threads: NonZeroUsize, kernel: Kernel) -> Self {
        let mut metrics = Self {
            registry: Registry::default(),
            tasks: Family::default(),
            verdicts: Default::default(),
            refusals: Family::default(),
            batch_latency: Histogram::new(exponential_buckets(0.000_125, 2.0, 20)),
            queue_wait: Histogram::new(exponential_buckets(0.000_125, 2.0, 20)),
            busy: Counter::default(),
            pool_busy: Family::default(),
            pool_threads: Family::default(),
            last_usage: Mutex::default(),
            queue_depth: Gauge::default(),
            streams: Gauge::default(),
            connections: Gauge::default(),
            cache_hits: Counter::default(),
            memory_reserved: Gauge::default(),
        };
        // A series that exists from the start shows its first rise in `rate()`.
        for refusal in [
            Refusal::Streams,
            Refusal::Connections,
            Refusal::Unauthenticated,
            Refusal::MessageSize,
            Refusal::Overloaded,
        ] {
            metrics.refusals.get_or_create_owned(&[("reason", refusal.name())]);
        }
        #[cfg(target_os = "linux")]
        metrics.registry.register_collector(Box::new(super::process_metrics::ProcessMetrics));
        let registry = metrics.registry.sub_registry_with_prefix("queenside");
        let build = Info::new([("version", env!("CARGO_PKG_VERSION")), ("kernel", kernel.name())]);
        registry.register("build", "The program and its instruction set", build);
        registry.register("threads", "CPU threads", ConstGauge::new(threads.get() as i64));
        let help = "Busy time of the CPU threads, or that of the network threads scaled to as many threads, whichever is more";
        registry.register_with_unit("busy", help, Unit::Seconds, metrics.busy.clone());
        registry.register("pool_threads", "Threads of each kind", metrics.pool_threads.clone());
        let help = "Time that the threads of each kind were busy";
        registry.register_with_unit("pool_busy", help, Unit::Seconds, metrics.pool_busy.clone());
        let help = "Time from a batch's arrival until a thread began a chunk or a task of it";
        registry.register_with_unit("queue_wait", help, Unit::Seconds, metrics.queue_wait.clone());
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
        let (limit, reserved) =
            (ConstGauge::new(i64::from(memory.mib) << 20), &metrics.memory_reserved);
        registry.register_with_unit("memory_limit", "The budget of memory", Unit::Bytes, limit);
        registry.register_with_unit(
            "memory_reserved",
            "What is taken of it",
            Unit::Bytes,
            reserved.clone(),
        );
        metrics
    }

    #[inline]
    pub fn count_tasks(&self, kind: TaskLabel, result: &'static str, tasks: usize) {
        if tasks > 0 {
            self.tasks
                .get_or_create(&[("kind", kind.name()), ("result", result)])
                .inc_by(tasks as u64);
        }
    }

    #[inline]
    pub fn count_verdicts(&self, verdict: Verdict, boards: usize) {
        if boards > 0 {
            let labels = [("kind", TaskLabel::Board.name()), ("result", verdict.name())];
            let find = || self.tasks.get_or_create(&labels).clone();
            self.verdicts[verdict as usize].get_or_init(find).inc_by(boards as u64);
        }
    }

    pub fn count_refusal(&self, refusal: Refusal) {
        self.refusals.get_or_create(&[("reason", refusal.name())]).inc();
    }

    pub fn time_batch(&self, latency: Duration) {
        self.batch_latency.observe(latency.as_secs_f64());
    }

    pub fn time_wait(&self, wait: Duration) {
        self.queue_wait.observe(wait.as_secs_f64());
    }

    /// Of the time since the last reading, the busier pool's share counts as that of the CPU threads.
    fn note_usage(&self, usage: [Usage; 2]) {
        let mut busiest = 0.0_f64;
        for ((pool, now), last) in POOLS.into_iter().zip(usage).zip(&mut *lock(&self.last_usage)) {
            let (each, labels) = (now.each_since(*last), [("pool", pool)]);
            self.pool_threads.get_or_create(&labels).set(now.threads as i64);
            self.pool_busy.get_or_create(&labels).inc_by(each * now.threads as f64);
            (busiest, last.busy) = (busiest.max(each), last.busy.max(now.busy));
        }
        self.busy.inc_by(busiest * usage[0].threads as f64);
    }

    /// In the OpenMetrics text format. `usage` is in the order of [`POOLS`].
    pub fn text(&self, memory: &Memory, usage: [Usage; 2]) -> String {
        self.note_usage(usage);
        self.memory_reserved.set(memory.reserved() as i64);
        let mut text = String::new();
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
