//! The usual jobs of `eval`, and the longest searches, beside another build of the program.

use std::process::Command;

use crate::datasets::write_repeated;
use crate::measure::{cost, spreads};
use crate::support::{Folder, finish};
use crate::{deep_mates, inputs};

const ROUNDS: usize = 11;
const JOBS: [&str; 11] = [
    "few.pgn --plies --mate 3 --threads 1 -o out.csv",
    "games.pgn --plies --columns epd,played,move_ids -o out.parquet",
    "games.pgn --plies --threads 1 -o out.csv",
    "games.pgn games.pgn games.pgn games.pgn games.pgn --threads 1 -o out.csv",
    "many.fen -o out.csv",
    "many.fen -o out.parquet",
    "many.fen --fen -o out.jsonl",
    "many.fen --columns moves -o out.csv",
    "many.fen --columns moves_san -o out.csv",
    "some.fen --explain -o out.csv",
    "some.fen --mate 2 -o out.csv",
];

/// Each with its number of rounds. The shards are of a few seconds.
const SEARCHES: [(&str, usize); 7] = [
    ("eval start.fen --perft 8", 5),
    ("queens 17", 11),
    ("queens 18", 7),
    ("queens 19", 3),
    ("queens 20 --shard 3/32", 3),
    ("queens 22 --shard 3/2000", 3),
    ("queens 24 --shard 3/128000", 3),
];

/// The other build, and this one.
fn programs() -> Option<[String; 2]> {
    let other = std::env::var("QUEENSIDE_BENCH_OTHER")
        .inspect_err(|_| println!("  (QUEENSIDE_BENCH_OTHER is not set)"));
    Some([other.ok()?, env!("CARGO_BIN_EXE_queenside").into()])
}

fn command(program: &str, words: &str, folder: &Folder) -> Command {
    let mut command = Command::new(program);
    command.args(words.split(' ')).current_dir(folder.path(""));
    command
}

fn compare(programs: &[String; 2], words: &str, rounds: usize, folder: &Folder) {
    let [theirs, ours] = spreads(rounds, || {
        programs.each_ref().map(|program| cost(command(program, words, folder)).cpu_seconds)
    });
    println!("  {words}: {:.2} s, {} times as fast", ours.median(), theirs.over(&ours));
}

pub fn same_searches() {
    let (Some(programs), folder) = (programs(), Folder::new()) else { return };
    folder.write("start.fen", inputs::START_FEN);
    for (search, rounds) in SEARCHES {
        compare(&programs, &format!("{search} --threads 1"), rounds, &folder);
    }
    let Some(problems) = deep_mates::sample() else { return };
    // One at a time: in one command, two searches would share the thread and their second.
    let words = "eval --mate 30 --task-timeout 1s --threads 1 --columns mate_status --format csv";
    let mut solved = [0, 0];
    for problem in problems.concat() {
        for (program, solved) in programs.iter().zip(&mut solved) {
            let outcome = finish(&mut command(program, words, &folder), problem.as_bytes());
            *solved += outcome.text().lines().filter(|&status| status == "found").count();
        }
    }
    let [theirs, ours] = solved;
    println!("  shortest mates in a second each: {ours}, against {theirs}");
}

pub fn same_jobs() {
    let Some(programs) = programs() else { return };
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let (positions, folder) = (inputs::positions().join("\n"), Folder::new());
    write_repeated(&folder, "games.pgn", &games, 40);
    write_repeated(&folder, "few.pgn", &games, 1);
    write_repeated(&folder, "many.fen", &positions, 16);
    write_repeated(&folder, "some.fen", &positions, 2);
    for job in JOBS {
        compare(&programs, &format!("eval {job}"), ROUNDS, &folder);
    }
}
