//! Whole commands, with their embedded worker, in CPU time.

use std::io::Write;
use std::process::Command;

use queenside::Kernel;

use crate::inputs;
use crate::measure::{cost, peer_verdict, race, read_timing, spreads};
use crate::support::Folder;

pub fn write_repeated(folder: &Folder, name: &str, text: &str, times: usize) {
    let mut file = std::fs::File::create(folder.path(name)).unwrap();
    (0..times).for_each(|_| writeln!(file, "{text}").unwrap());
}

/// A command's CPU seconds for each of its rows.
pub fn cpu_for_each(rows: usize, folder: &Folder, words: &str) -> f64 {
    cost(folder.command(words)).cpu_seconds / rows as f64
}

/// `QUEENSIDE_BENCH_OTHER` may name another build of the program, to measure beside this one.
pub fn files() {
    let (positions, folder) = (inputs::positions(), Folder::new());
    let own =
        Kernel::available().map(|kernel| (env!("CARGO_BIN_EXE_queenside").into(), kernel.name()));
    let builds: Vec<(String, _)> =
        own.chain(std::env::var("QUEENSIDE_BENCH_OTHER").map(|other| (other, ""))).collect();
    for (flags, copies) in [("", 20), ("--fen", 20), ("--mate 1", 4), ("--mate 2", 2)] {
        write_repeated(&folder, "boards.fen", &positions.join("\n"), copies);
        let times = race(7, 1 + builds.len(), |at| {
            let Some((program, kernel)) = builds.get(at) else {
                return (0, peer_verdict(&positions));
            };
            let mut command = Command::new(program);
            command
                .args(format!("eval boards.fen -o out.csv --threads 1 {flags}").split_whitespace());
            command.current_dir(folder.path("")).env("QUEENSIDE_KERNEL", kernel);
            (0, cost(command).cpu_seconds / (copies * positions.len()) as f64)
        });
        let peer = &times[builds.len()];
        print!("  FENs to CSV {flags:<8}: the peer's verdict {:.0} ns", 1e9 * peer.median());
        for ((_, kernel), time) in builds.iter().zip(&times) {
            let name = if kernel.is_empty() { "the other" } else { kernel };
            print!(", {name} {:.0}, ratio {}", 1e9 * time.median(), peer.over(time));
        }
        println!();
    }
}

/// The seconds for each row of one job of `python_jobs.py`.
pub fn python(job: &str, folder: &Folder, name: &str) -> f64 {
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_queenside"));
    let path =
        format!("{}:{}", program.parent().unwrap().display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("python3");
    command
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python_jobs.py"))
        .arg(job)
        .arg(folder.path(name))
        .env("PATH", path);
    let (rows, seconds) = read_timing(&mut command, "");
    seconds / rows as f64
}

pub fn has_python() -> bool {
    let import = Command::new("python3").args(["-c", "import chess, queenside"]).output();
    let is_there = import.is_ok_and(|output| output.status.success());
    if !is_there {
        println!("  (python3 lacks python-chess or clients/python)");
    }
    is_there
}

/// Each side gives its seconds for a row.
pub fn report(label: &str, peer: impl Fn() -> f64, ours: impl Fn() -> f64) {
    let [peer, ours, ratio] = spreads(5, || {
        let (peer, ours) = (peer(), ours());
        [1e6 * peer, 1e6 * ours, peer / ours]
    });
    println!(
        "  {label}: python-chess {:.0} us, ours {:.2} us, ratio {ratio:.0}",
        peer.median(),
        ours.median()
    );
}

pub fn beside_python_chess() {
    if !has_python() {
        return;
    }
    let (positions, folder) = (inputs::positions(), Folder::new());
    folder.write(
        "some.fen",
        positions.iter().step_by(6).fold(String::new(), |text, fen| text + fen + "\n"),
    );
    folder.write(
        "million.fen",
        positions.iter().cycle().take(1_000_000).fold(String::new(), |text, fen| text + fen + "\n"),
    );
    report(
        "a million FENs to a table",
        || python("chess-fens", &folder, "some.fen"),
        || python("client", &folder, "million.fen"),
    );

    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    write_repeated(&folder, "some.pgn", &games, 1);
    write_repeated(&folder, "many.pgn", &games, 200);
    let rows = 200 * games.matches("[Event ").count();
    let ours = || cpu_for_each(rows, &folder, "eval many.pgn -o out.csv");
    report("a Lichess game to its verdict", || python("chess-games", &folder, "some.pgn"), ours);
}

pub fn scaling() {
    let (positions, folder) = (inputs::positions().join("\n"), Folder::new());
    let compare = |label: &str, prepare: &dyn Fn(usize), words: &str| {
        let [small, large] = [1, 10].map(|times| {
            prepare(times);
            cost(folder.command(words))
        });
        let ratio = large.cpu_seconds / small.cpu_seconds;
        println!(
            "  {label}: {:.2} s and {} MiB; ten times as much: {ratio:.1}x and {} MiB",
            small.cpu_seconds, small.peak_mib, large.peak_mib
        );
    };
    compare(
        "1.2M FENs",
        &|times| write_repeated(&folder, "in.fen", &positions, 10 * times),
        "eval in.fen --format csv",
    );
    for (name, output) in
        [("in.csv.zst", "out.jsonl.gz"), ("in.jsonl", "out.csv"), ("in.parquet", "out.parquet")]
    {
        let prepare = |times: usize| {
            write_repeated(&folder, "in.fen", &positions, 5 * times);
            cost(folder.command(&format!("eval in.fen -o {name}")));
        };
        compare(
            &format!("0.6M rows, {name} to {output}"),
            &prepare,
            &format!("eval {name} -o {output}"),
        );
    }
    if let Some(games) = inputs::public("files/lichess.pgn") {
        compare(
            "50 MB of PGN",
            &|times| write_repeated(&folder, "in.pgn", &games, 50 * times),
            "eval in.pgn --format csv",
        );
    }
}
