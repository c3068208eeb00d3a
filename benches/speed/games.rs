//! Whole games: their verdicts beside pgn-reader, their moves in Parquet, and PGN beside pgn-extract.

use std::process::Command;

use crate::datasets::write_repeated;
use crate::inputs;
use crate::measure::{cost, spreads};
use crate::support::{Folder, finish};

const ROUNDS: usize = 9;

/// The peer replays each game of a file, and prints each verdict's name with its count.
pub fn replayed() {
    let Ok(peer) = std::env::var("QUEENSIDE_BENCH_PGN_READER") else {
        return println!("  skipped: QUEENSIDE_BENCH_PGN_READER is not set");
    };
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let folder = Folder::new();
    write_repeated(&folder, "many.pgn", &games, 400);
    let peer = || {
        let mut command = Command::new(&peer);
        command.arg(folder.path("many.pgn"));
        command
    };
    let [theirs, ours] = spreads(ROUNDS, || {
        let ours = folder.command("eval many.pgn --threads 1 --columns verdict -o out.csv");
        [peer(), ours].map(|command| cost(command).cpu_seconds)
    });
    let verdicts = String::from_utf8(folder.read("out.csv")).unwrap();
    for line in finish(&mut peer(), b"").exits(0).text().lines() {
        let (verdict, count) = line.split_once(' ').unwrap();
        assert_eq!(verdicts.lines().filter(|&ours| ours == verdict).count().to_string(), count);
    }
    let [peer_us, our_us] =
        [&theirs, &ours].map(|time| 1e6 * time.median() / (verdicts.lines().count() - 1) as f64);
    println!(
        "  A game to its verdict: pgn-reader {peer_us:.2} us, ours {our_us:.2} us, ratio {}",
        theirs.over(&ours)
    );
}

pub fn written() {
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let folder = Folder::new();
    write_repeated(&folder, "some.pgn", &games, 20);
    write_repeated(&folder, "many.pgn", &games, 200);
    let count = games.matches("[Event ").count() as f64;
    let ours = |words: &str| {
        let command = folder.command(&format!("eval many.pgn --threads 1 {words}"));
        1e6 * cost(command).cpu_seconds / (200.0 * count)
    };
    let [own, of_usual, of_verdict] = spreads(ROUNDS, || {
        let own = ours("--columns game_uci -o out.parquet");
        [own, own / ours("-o out.parquet"), own / ours("--columns verdict -o out.parquet")]
    });
    println!("  game_uci to Parquet: {own} us for each game");
    println!("    {of_usual} times the usual columns, and {of_verdict} times the verdict alone");

    if Command::new("pgn-extract").arg("--version").output().is_err() {
        return println!("  skipped: pgn-extract is not on the PATH");
    }
    let [theirs, own, ratio] = spreads(ROUNDS, || {
        let mut peer = Command::new("pgn-extract");
        peer.args("-C -N -V -s -o theirs.pgn some.pgn".split(' ')).current_dir(folder.path(""));
        let theirs = 1e6 * cost(peer).cpu_seconds / (20.0 * count);
        let own = ours("--format pgn -o out.pgn");
        [theirs, own, theirs / own]
    });
    println!(
        "  --format pgn: pgn-extract {theirs} us for each game, ours {own} us, {ratio} times as fast"
    );
}
