//! The usual jobs of `eval`, beside another build of the program.

use std::process::Command;

use crate::datasets::write_repeated;
use crate::inputs;
use crate::measure::{cost, spreads};
use crate::support::Folder;

const ROUNDS: usize = 11;
const JOBS: [&str; 11] = [
    "few.pgn --plies --mate 3 --threads 1 -o out.csv",
    "games.pgn --plies --columns epd,played,move_ids -o out.parquet",
    "games.pgn --plies -o out.csv",
    "games.pgn games.pgn games.pgn -o out.csv",
    "many.fen -o out.csv",
    "many.fen -o out.parquet",
    "many.fen --fen -o out.jsonl",
    "many.fen --columns moves -o out.csv",
    "many.fen --columns moves_san -o out.csv",
    "some.fen --explain -o out.csv",
    "some.fen --mate 2 -o out.csv",
];

pub fn same_jobs() {
    let Ok(other) = std::env::var("QUEENSIDE_BENCH_OTHER") else {
        return println!("  (QUEENSIDE_BENCH_OTHER is not set)");
    };
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let (positions, folder) = (inputs::positions().join("\n"), Folder::new());
    write_repeated(&folder, "games.pgn", &games, 40);
    write_repeated(&folder, "few.pgn", &games, 1);
    write_repeated(&folder, "many.fen", &positions, 16);
    write_repeated(&folder, "some.fen", &positions, 2);
    for job in JOBS {
        let seconds = |program: &str| {
            let mut command = Command::new(program);
            command.arg("eval").args(job.split(' ')).current_dir(folder.path(""));
            cost(command).cpu_seconds
        };
        let ours = env!("CARGO_BIN_EXE_queenside");
        let [ratio] = spreads(ROUNDS, || [seconds(&other) / seconds(ours)]);
        println!("  {job}: {ratio} times as fast");
    }
}
