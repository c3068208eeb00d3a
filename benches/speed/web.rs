//! What HTTP and JSON cost a worker, beside a handler that does nothing and beside gRPC.

use std::process::Command;

use serde_json::json;

use crate::measure::{Spread, spreads};
use crate::support::http::{Http, Reply};
use crate::support::{Folder, Process, START, Worker, eventually, mock};
use crate::{inputs, overload};

/// With this variable, the benchmark's program is a hyper service that does nothing.
pub const AS_IDLE_HANDLER: &str = "QUEENSIDE_BENCH_IDLE_HANDLER";
const ROUNDS: usize = 11;

pub fn serve_idly() {
    let runtime = overload::network_thread();
    let serving = runtime.spawn(async {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        eprintln!("{}", listener.local_addr().unwrap());
        mock::serve_fixed_json(listener, "{}".into()).await;
    });
    runtime.block_on(serving).unwrap();
}

/// The server's CPU microseconds for a call, on some connections at once.
fn cost(
    server: &Process,
    address: &str,
    calls: usize,
    at_once: usize,
    call: impl Fn(&Http, usize) -> Reply + Sync,
) -> f64 {
    let before = server.cpu_seconds();
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            scope.spawn(|| {
                let http = Http::new(address);
                (0..calls / at_once)
                    .for_each(|number| _ = call(&http, number).has_status(200).text());
            });
        }
    });
    1e6 * (server.cpu_seconds() - before) / calls as f64
}

pub fn costs() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_IDLE_HANDLER, "1");
    let (idle, (worker, http)) = (Process::start(command), Worker::with_http(""));
    eventually(|| !idle.log().is_empty());
    let one = json!({"boards": [START]}).to_string();
    let one = |http: &Http, _| http.post(&one);
    for at_once in [1, 16] {
        let [ours, health, bare, to_health, to_bare] = spreads(ROUNDS, || {
            let ours = cost(&worker.process, &http.address, 8000, at_once, one);
            let health =
                cost(&worker.process, &http.address, 8000, at_once, |http, _| http.get("/healthz"));
            let bare = cost(&idle, idle.log().trim(), 8000, at_once, one);
            [ours, health, bare, ours / health, ours / bare]
        });
        println!("  one board, {at_once} at once: {ours:.1} us a call");
        println!("    the worker's /healthz {health:.1} us, ratio {to_health:.2}");
        println!("    bare hyper {bare:.1} us, ratio {to_bare:.2}");
    }

    let (positions, folder) = (inputs::positions(), Folder::new());
    folder.write("boards.fen", positions.join("\n"));
    let request = |boards| json!({"boards": boards, "columns": ["verdict"]}).to_string();
    let batches: Vec<_> = positions.chunks_exact(1000).map(request).collect();
    let batch = |http: &Http, number: usize| http.post(&batches[number % batches.len()]);
    let over_grpc = |flags: &str| {
        let used = || (worker.process.cpu_seconds(), worker.metric("tasks_total") as f64);
        let (before, load) = (used(), "load --input boards.fen --warmup 0s --duration 500ms");
        folder.run(&format!("{load} --server {} {flags}", worker.address)).exits(0);
        let after = used();
        1e9 * (after.0 - before.0) / (after.1 - before.1)
    };
    let [streams, unary, json, to_streams, to_unary]: [Spread; 5] = spreads(ROUNDS, || {
        let (streams, unary) = (over_grpc(""), over_grpc("--unary"));
        let json = cost(&worker.process, &http.address, 3000, 4, batch);
        [streams, unary, json, json / streams, json / unary]
    });
    println!("  1,000 FENs: {json:.0} ns a board");
    println!("    gRPC streams {streams:.0} ns, ratio {to_streams:.2}");
    println!("    gRPC unary calls {unary:.0} ns, ratio {to_unary:.2}");
}
