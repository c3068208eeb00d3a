//! What HTTP and JSON cost a worker, beside a handler that does nothing and beside gRPC.

use std::process::Command;

use serde_json::json;

use crate::measure::{Spread, spreads};
use crate::support::http::Http;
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

/// The server's CPU microseconds for a call. The bodies go round, on some connections at once.
fn cost(server: &Process, address: &str, bodies: &[String], calls: usize, at_once: usize) -> f64 {
    let before = server.cpu_seconds();
    std::thread::scope(|scope| {
        for _ in 0..at_once {
            let (http, bodies) = (Http::new(address), bodies.iter().cycle().take(calls / at_once));
            scope.spawn(move || bodies.for_each(|body| _ = http.post(body).has_status(200).text()));
        }
    });
    1e6 * (server.cpu_seconds() - before) / calls as f64
}

pub fn costs() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(AS_IDLE_HANDLER, "1");
    let (idle, (worker, http)) = (Process::start(command), Worker::with_http(""));
    eventually(|| !idle.log().is_empty());
    let one = [json!({"boards": [START]}).to_string()];
    for at_once in [1, 16] {
        let [theirs, ours, ratio] = spreads(ROUNDS, || {
            let theirs = cost(&idle, idle.log().trim(), &one, 8000, at_once);
            let ours = cost(&worker.process, &http.address, &one, 8000, at_once);
            [theirs, ours, ours / theirs]
        });
        println!(
            "  one board, {at_once} at once: idle hyper {theirs:.1} us, the worker {ours:.1} us, ratio {ratio:.2}"
        );
    }

    let (positions, folder) = (inputs::positions(), Folder::new());
    folder.write("boards.fen", positions.join("\n"));
    let request = |boards| json!({"boards": boards, "columns": ["verdict"]}).to_string();
    let batches: Vec<_> = positions.chunks_exact(1000).map(request).collect();
    let over_grpc = |flags: &str| {
        let used = || (worker.process.cpu_seconds(), worker.metric("tasks_total") as f64);
        let (before, load) = (used(), "load --input boards.fen --warmup 0s --duration 500ms");
        folder.run(&format!("{load} --server {} {flags}", worker.address)).exits(0);
        let after = used();
        1e9 * (after.0 - before.0) / (after.1 - before.1)
    };
    let [streams, unary, json, to_streams, to_unary]: [Spread; 5] = spreads(ROUNDS, || {
        let (streams, unary) = (over_grpc(""), over_grpc("--unary"));
        let json = cost(&worker.process, &http.address, &batches, 3000, 4);
        [streams, unary, json, json / streams, json / unary]
    });
    println!("  1,000 FENs: {json:.0} ns a board");
    println!("    gRPC streams {streams:.0} ns, ratio {to_streams:.2}");
    println!("    gRPC unary calls {unary:.0} ns, ratio {to_unary:.2}");
}
