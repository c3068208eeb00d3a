//! Searches with `--where`, beside a replay to final verdicts and beside scoutfish.

use std::process::Command;

use crate::datasets::write_repeated;
use crate::inputs;
use crate::measure::{cost, spreads};
use crate::support::Folder;

const ROUNDS: usize = 11;

/// Its flags, its condition, and the same search as scoutfish takes it.
const SEARCHES: [(&str, &str, Option<&str>); 6] = [
    (
        "--plies",
        "has_pieces('white Bb3 Nf3 black Pa6')",
        Some(r#"{"sub-fen": "8/8/p7/8/8/1B3N2/8/8"}"#),
    ),
    (
        "--plies",
        "is_position('startpos moves e4 e5 Nf3 Nc6 Bb5')",
        Some(r#"{"sub-fen": "r1bqkbnr/pppp1ppp/2n5/1B2p3/4P3/5N2/PPPP1PPP/RNBQK2R"}"#),
    ),
    ("--plies", "material = 'KRPvKR'", Some(r#"{"material": "KRPKR"}"#)),
    ("--plies", "stalemate", None),
    ("", "WhiteElo > 2400", None),
    ("--plies", "WhiteElo > 2400", None),
];

pub fn beside_replay() {
    let ours = env!("CARGO_BIN_EXE_queenside");
    let other = std::env::var("QUEENSIDE_BENCH_OTHER").unwrap_or_else(|_| ours.into());
    let scoutfish = std::env::var("QUEENSIDE_BENCH_SCOUTFISH").ok();
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let folder = Folder::new();
    write_repeated(&folder, "games.pgn", &games, 59);
    let seconds = |program: &str, words: &str, last: &[&str]| {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).args(last).current_dir(folder.path(""));
        cost(command).cpu_seconds
    };
    let eval = "eval games.pgn --threads 1";
    for (flags, condition, query) in SEARCHES {
        let [own, replays, lead] = spreads(ROUNDS, || {
            let own = seconds(ours, &format!("{eval} {flags} --where"), &[condition]);
            let theirs = scoutfish.as_ref().zip(query).map(|(peer, query)| {
                seconds(peer, "make games.pgn", &[]) + seconds(peer, "scout games.scout", &[query])
            });
            [own, own / seconds(&other, eval, &[]), theirs.unwrap_or(f64::NAN) / own]
        });
        println!("  {flags} {condition}: {own} s, {replays} replays");
        if !lead.median().is_nan() {
            println!("    {lead} times as fast as scoutfish with its indexing");
        }
    }
}
