//! A worker that is offered more than it can do or hold, and the cost of its smallest call.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::task::JoinSet;

use crate::measure::spreads;
use crate::support::grpc::*;
use crate::support::{CHECK, Folder, Process, START, Worker, eventually, finish, mock};

/// With this variable, the benchmark's program is a tonic service that does nothing.
pub const AS_IDLE_SERVICE: &str = "QUEENSIDE_BENCH_IDLE_SERVICE";

fn load(address: &str, folder: &Folder, flags: &str) -> Value {
    let words = format!("load --format json --server {address} {flags}");
    let report: Value = serde_json::from_str(folder.run(&words).text()).unwrap();
    assert_eq!(report["wrong"], 0);
    report
}

pub fn goodput() {
    let worker = Worker::start("");
    goodput_at(&worker.address, "--unary");
}

pub fn goodput_over_http() {
    let (_worker, http) = Worker::with_http("");
    goodput_at(&http.address, "--http");
}

fn goodput_at(address: &str, protocol: &str) {
    let folder = Folder::new();
    folder.write("start.fen", START);
    for job in [
        "--input start.fen --perft 6 --no-perft-hash --deadline 5s",
        "--input start.fen --perft 6 --no-perft-hash --deadline 1s",
    ] {
        let in_time = |flags: &str| {
            let report = load(
                address,
                &folder,
                &format!("{job} {protocol} --warmup 5s --duration 10s {flags}"),
            );
            report["in_time_boards_per_second"].as_f64().unwrap()
        };
        let capacity = in_time("--streams 2");
        let shares = [3.0, 10.0].map(|times| in_time(&format!("--rate {}", times * capacity)));
        let [thrice, tenfold] = shares.map(|rate| 100.0 * rate / capacity);
        println!(
            "  {job}: {capacity:.1} a second; offered 3x, {thrice:.0}% of that; 10x, {tenfold:.0}%"
        );
    }
}

/// Calls of 1 to 2 ms at ten times the capacity, with a core for the worker and one for the generator.
pub fn flood() {
    let ((worker, http), folder) = (Worker::with_http("--threads 1"), Folder::new());
    let taskset = |words: &str| {
        let mut command = Command::new("taskset");
        finish(command.args(words.split_whitespace()).current_dir(folder.path("")), b"")
    };
    taskset(&format!("--all-tasks --cpu-list --pid 0 {}", worker.process.id())).exits(0);
    folder.write("start.fen", START);
    let jobs = [
        "--input start.fen --perft 5 --no-perft-hash --deadline 200ms",
        "--mate 3 --batch 20 --deadline 1s",
    ];
    for (protocol, address) in [("--unary", &worker.address), ("--http", &http.address)] {
        for job in jobs {
            let in_time = |flags: &str| {
                let load =
                    format!("--cpu-list 1 {} load --format json", env!("CARGO_BIN_EXE_queenside"));
                let outcome = taskset(&format!(
                    "{load} --server {address} {protocol} {job} --duration 2s {flags}"
                ));
                let report: Value = serde_json::from_str(outcome.text()).unwrap();
                report["in_time_boards_per_second"].as_f64().unwrap()
            };
            let [goodput, core] = spreads(9, || {
                let capacity = in_time("--streams 2 --warmup 200ms");
                let ticks =
                    || [worker.process.first_thread_ticks("solver-0"), worker.process.cpu_ticks()];
                let (before, rate) = (ticks(), in_time(&format!("--rate {}", 10.0 * capacity)));
                let [solving, all] = [0, 1].map(|at| (ticks()[at] - before[at]) as f64);
                [100.0 * rate / capacity, 100.0 * solving / all]
            });
            println!(
                "  {protocol} {job}: {goodput:.0}% of its capacity; searches get {core:.0}% of the core"
            );
        }
    }
}

pub fn memory() {
    let (runtime, folder) = (Runtime::new().unwrap(), Folder::new());
    let explained = |count| boards(&vec![START; count]).asking(|options| options.explain = true);
    let fresh_count = EvaluateRequest { skip_cache: true, ..long_count() };
    type Request<'a> = &'a dyn Fn(u32) -> EvaluateRequest;
    let cases: [(&str, u32, Request); 6] = [
        ("64 calls of four shards of N = 24", 64, &|call| shards_of_24(4 * call)),
        ("one call for 250 solutions at N = 1,000,000", 1, &|_| solutions(1_000_000, 250)),
        ("250 calls for one each", 250, &|_| solutions(1_000_000, 1)),
        ("100 calls that count N = 22", 100, &|_| fresh_count.clone()),
        ("256 streams of 2,000 boards to explain", 256, &|_| explained(2000)),
        ("256 streams of 30,000", 256, &|_| explained(30_000)),
    ];
    for (label, calls, request) in cases {
        let (worker, mut floods) =
            (Worker::start("--max-memory-mib 512 --max-streams 260"), JoinSet::new());
        for call in 0..calls {
            let stream = runtime.block_on(async { Stream::open(&mut worker.client().await).await });
            let (stream, request) = (stream.unwrap(), request(call));
            let flood = async move {
                while stream.requests.send(request.clone()).await.is_ok()
                    && !request.boards.is_empty()
                {}
                std::future::pending::<()>().await;
                drop(stream);
            };
            floods.spawn_on(flood, runtime.handle());
        }
        let report = load(
            &worker.address,
            &folder,
            "--unary --batch 4000 --rate 20k --warmup 0s --duration 20s",
        );
        let (slowest, peak) = (&report["latency_ms"]["max"], worker.process.peak_mib());
        println!(
            "  {label}, never read: {peak} MiB; others wait {slowest} ms at most, with {} errors",
            report["errors"]
        );
    }
}

/// The longest that one thread keeps a verdict waiting, through a huge set-up and a cancellation.
pub fn stalls() {
    let (worker, mut huge) = (Worker::start("--threads 1"), solutions(1_000_000, 1));
    let columns = (1..).step_by(2);
    huge.queens[0].placed =
        (0..340_000).zip(columns).map(|(row, column)| Cell { row, column }).collect();
    Runtime::new().unwrap().block_on(async {
        let (mut client, mut other) = (worker.client().await, worker.client().await);
        let mut slowest = async |time: Duration| {
            let (start, mut slowest) = (Instant::now(), Duration::ZERO);
            while let sent = Instant::now()
                && start.elapsed() < time
            {
                ask(&mut other, boards(&[CHECK; 100])).await;
                slowest = slowest.max(sent.elapsed());
                tokio::time::sleep(Duration::from_millis(2)).await;
            }
            slowest
        };
        for (label, request) in
            [("340,000 placed queens", huge), ("shards of N = 24", shards_of_24(0))]
        {
            let stream = Stream::with(&mut client, request).await;
            let running = slowest(Duration::from_secs(10)).await;
            drop(stream);
            let cancelled = slowest(Duration::from_secs(1)).await;
            println!(
                "  beside {label}: {running:.1?} at most; as they are cancelled: {cancelled:.1?}"
            );
        }
    });
}

/// One thread, as a worker of two cores has for the network.
pub fn network_thread() -> Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

pub fn serve_idly() {
    let runtime = network_thread();
    let serving = runtime.spawn(async {
        let incoming =
            tonic::transport::server::TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        eprintln!("{}", incoming.local_addr().unwrap());
        mock::idle_service().serve_with_incoming(incoming.with_nodelay(Some(true))).await
    });
    runtime.block_on(serving).unwrap().unwrap();
}

pub fn unary_cost() {
    const CALLS: usize = 16_000;
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_IDLE_SERVICE, "1");
    let (idle, worker, runtime) =
        (Process::start(command), Worker::start(""), Runtime::new().unwrap());
    eventually(|| !idle.log().is_empty());
    let services =
        [(&idle, idle.log().trim().to_owned()), (&worker.process, worker.address.clone())];
    for at_once in [1, 16] {
        let micros = crate::measure::race(5, 2, |at| {
            let (process, address) = &services[at];
            let before = process.cpu_ticks();
            runtime.block_on(async {
                let endpoint = tonic::transport::Channel::from_shared(format!("http://{address}"));
                let client = Client::new(endpoint.unwrap().connect().await.unwrap());
                let call = |mut client: Client| async move {
                    for _ in 0..CALLS / at_once {
                        ask(&mut client, boards(&[START])).await;
                    }
                };
                JoinSet::from_iter(vec![client; at_once].into_iter().map(call)).join_all().await
            });
            (0, 1e4 * (process.cpu_ticks() - before) as f64 / CALLS as f64)
        });
        let (idle, ours) = (micros[0].median(), micros[1].median());
        println!(
            "  {at_once} at once: idle tonic {idle:.0} us of CPU a call, the worker {ours:.0} us, ratio {}",
            micros[1].over(&micros[0])
        );
    }
}
