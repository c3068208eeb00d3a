//! A running worker, over loopback.

use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::grpc::{Stream, long_count};
use crate::support::{Folder, Worker, run};
use crate::{inputs, measure};

pub struct Load(Folder);

impl Load {
    pub fn new(positions: &[String]) -> Self {
        let folder = Folder::new();
        folder.write("boards.fen", positions.join("\n"));
        Self(folder)
    }

    pub fn run(&self, worker: &Worker, flags: &str) -> Value {
        let words = format!(
            "load --input boards.fen --format json --warmup 0s --server {} {flags}",
            worker.address
        );
        serde_json::from_str(self.0.run(&words).exits(0).text()).unwrap()
    }

    /// The worker's CPU seconds for each board.
    fn cpu(&self, worker: &Worker, millis: u32) -> f64 {
        let used =
            || (worker.process.cpu_ticks() as f64 / 100.0, worker.metric("tasks_total") as f64);
        let before = used();
        self.run(worker, &format!("--duration {millis}ms"));
        let after = used();
        (after.0 - before.0) / (after.1 - before.1)
    }
}

fn rate(report: &Value) -> f64 {
    report["boards_per_second"].as_f64().unwrap()
}

pub fn worker_cpu() {
    let positions = inputs::positions();
    let load = Load::new(&positions);
    for kernel in queenside::Kernel::available() {
        for threads in [1, 2] {
            let worker = Worker::start_with(&format!("--threads {threads}"), |command| {
                _ = command.env("QUEENSIDE_KERNEL", kernel.name())
            });
            let [peer, ours, ratio] = measure::spreads(11, || {
                let (peer, ours) = (measure::peer_verdict(&positions), load.cpu(&worker, 700));
                [1e9 * peer, 1e9 * ours, peer / ours]
            });
            println!(
                "  {kernel}, --threads {threads}: peer {:.0} ns, the worker's CPU {:.0} ns a board, ratio {ratio:.1}",
                peer.median(),
                ours.median()
            );
        }
    }
}

pub fn under_stress() {
    let (load, worker) = (Load::new(&inputs::positions()), Worker::start(""));
    let busy = load.run(&worker, "--duration 5s --rate 200k --queens 21");
    println!("  1,000 boards while counts fill every core: p99 {} ms", busy["latency_ms"]["p99"]);

    let (mut peak, mut overloaded) = (0.0_f64, 0.0_f64);
    for _ in 0..3 {
        peak = peak.max(rate(&load.run(&worker, "--duration 3s --streams 8")));
        overloaded = overloaded.max(rate(
            &load.run(&worker, &format!("--duration 3s --streams 8 --rate {}", 2.0 * peak)),
        ));
    }
    println!(
        "  peak {:.1}M boards a second; offered twice that, {:.0}% of it",
        peak / 1e6,
        100.0 * overloaded / peak
    );

    let workers = ["off", "info"].map(|level| {
        Worker::start_with("", |command| {
            _ = command.env("RUST_LOG", format!("{level},queenside::cli=info"))
        })
    });
    let costs = measure::race(9, 2, |at| (0, load.cpu(&workers[at], 1000)));
    println!(
        "  tracing at its default level: {} times the CPU for a board",
        costs[1].over(&costs[0])
    );

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let slowest = (0..10).map(|_| runtime.block_on(time_to_idle(&worker))).max().unwrap();
    println!("  from a cancellation until no thread runs: {slowest:.1?} at most");
}

async fn time_to_idle(worker: &Worker) -> Duration {
    let mut client = worker.client().await;
    let stream = Stream::with(&mut client, long_count()).await;
    tokio::time::sleep(Duration::from_millis(300)).await;
    let start = Instant::now();
    drop(stream);
    while worker.process.is_running() {
        std::thread::sleep(Duration::from_micros(500));
    }
    start.elapsed()
}

pub fn twenty_queens() {
    let (workers, start) = ([(); 2].map(|()| Worker::start("--threads 1")), Instant::now());
    let count = run(
        &format!("queens 20 --server {} --server {}", workers[0].address, workers[1].address),
        "",
    )
    .exits(0);
    let shares = workers.map(|worker| (worker.metric("tasks_total"), worker.process.peak_mib()));
    println!(
        "  {} in {:.1?}; each worker's shards and peak MiB: {shares:?}",
        count.text().trim(),
        start.elapsed()
    );
}
