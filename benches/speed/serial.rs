//! The share of the CPU time that falls to one thread of each kind, with `--threads 16`. No number of
//! cores makes a job faster than its busiest kind allows.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::Duration;

use crate::datasets::write_repeated;
use crate::inputs;
use crate::measure::Spread;
use crate::service::Load;
use crate::support::{Folder, Worker};

const ROUNDS: usize = 5;

/// By thread: its kind, and its nanoseconds so far.
#[derive(Default)]
struct Threads(BTreeMap<u32, (String, f64)>);

impl Threads {
    fn look_at(&mut self, process: u32) {
        let threads = std::fs::read_dir(format!("/proc/{process}/task"));
        self.0.extend(threads.into_iter().flatten().flatten().filter_map(|thread| {
            let read = |name| std::fs::read_to_string(thread.path().join(name)).ok();
            let id = thread.file_name().to_str()?.parse().ok()?;
            let name = if id == process { "main".into() } else { read("comm")? };
            let kind = name.split(['-', '\n']).next()?.into();
            Some((id, (kind, read("schedstat")?.split(' ').next()?.parse().ok()?)))
        }));
    }

    /// For each kind, the percentage of the time that one of its threads took.
    fn shares(&self) -> impl Iterator<Item = (String, f64)> {
        let (all, mut kinds) = (self.0.values().map(|own| own.1).sum::<f64>(), BTreeMap::new());
        for (kind, time) in self.0.values() {
            let (sum, threads) = kinds.entry(kind.clone()).or_insert((0.0, 0.0));
            (*sum, *threads) = (*sum + time, *threads + 1.0);
        }
        kinds.into_iter().map(move |(kind, (sum, threads))| (kind, 100.0 * sum / threads / all))
    }
}

fn report(label: &str, round: impl Fn() -> Threads) {
    let mut kinds = BTreeMap::<String, Vec<f64>>::new();
    for _ in 0..ROUNDS {
        round().shares().for_each(|(kind, share)| kinds.entry(kind).or_default().push(share));
    }
    let shares = kinds.into_iter().map(|(kind, shares)| format!("{kind} {:.1}", Spread(shares)));
    println!("  {label}, in percent: {}", shares.collect::<Vec<_>>().join(", "));
}

fn eval(folder: &Folder, job: &str) -> Threads {
    let mut command = folder.command(&format!("eval {job} --threads 16 -o out.csv"));
    let (mut child, mut threads) =
        (command.stderr(Stdio::null()).spawn().unwrap(), Threads::default());
    while child.try_wait().unwrap().is_none() {
        threads.look_at(child.id());
        std::thread::sleep(Duration::from_millis(20));
    }
    assert!(child.wait().unwrap().success());
    // Else the next job's writer would pay for freeing it.
    std::fs::remove_file(folder.path("out.csv")).unwrap();
    threads
}

pub fn busiest_threads() {
    let (positions, folder) = (inputs::positions(), Folder::new());
    write_repeated(&folder, "in.fen", &positions.join("\n"), 100);
    let mut jobs = vec!["in.fen"];
    if let Some(games) = inputs::public("files/lichess.pgn") {
        write_repeated(&folder, "in.pgn", &games, 100);
        folder.write("in.pgn.zst", lichess_frame(&games).repeat(48));
        jobs.extend(["in.pgn.zst", "in.pgn --plies"]);
    }
    for job in jobs {
        report(job, || eval(&folder, job));
    }
    report("a worker under load", || {
        let (worker, mut threads) = (Worker::start("--threads 16"), Threads::default());
        Load::new(&positions).run(&worker, "--duration 5s --streams 16 --connections 16");
        threads.look_at(worker.process.id());
        threads
    });
}

/// About 32 MiB of games. The window is too short to see that they repeat.
fn lichess_frame(games: &str) -> Vec<u8> {
    let mut compressor = zstd::bulk::Compressor::new(9).unwrap();
    compressor.set_parameter(zstd::zstd_safe::CParameter::WindowLog(19)).unwrap();
    compressor.compress(games.repeat((32 << 20) / games.len()).as_bytes()).unwrap()
}
