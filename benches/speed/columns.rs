//! Plies, legal moves, grades and explanations, each beside python-chess, in CPU time.

use queenside::chess::Position;

use crate::datasets::{cpu_for_each, has_python, python, report, write_repeated};
use crate::inputs;
use crate::measure::{cost, spreads};
use crate::support::Folder;

pub fn beside_python_chess() {
    if !has_python() {
        return;
    }
    let (positions, folder) = (inputs::positions(), Folder::new());
    let write = |name: &str, header: &str, line: &dyn Fn(&String) -> String| {
        let lines: Vec<_> = positions.iter().map(line).collect();
        folder.write(
            &format!("some.{name}"),
            header.to_owned() + &lines.iter().step_by(40).cloned().collect::<String>(),
        );
        folder.write(&format!("many.{name}"), header.to_owned() + &lines.concat().repeat(4));
    };
    write("fen", "", &|fen| format!("{fen}\n"));
    write("csv", "fen,answer\n", &|fen| format!("{fen},{}\n", claim(fen)));
    write_repeated(&folder, "all.fen", &positions.join("\n"), 1);
    let eval = |words: &str| {
        cpu_for_each(4 * positions.len(), &folder, &format!("eval {words} -o out.csv"))
    };
    let job = |name, file| python(name, &folder, file);
    let (moves, explain) = (|| job("chess-moves", "some.fen"), || job("chess-explain", "some.fen"));
    report("FENs to --columns moves", moves, || eval("many.fen --columns moves"));
    let grade = || job("chess-grade", "some.csv");
    report("a CSV through --grade", grade, || eval("many.csv --grade answer"));
    report("FENs through --explain", explain, || eval("many.fen --explain"));
    report("the client's columns=[\"moves\"]", moves, || job("client-moves", "all.fen"));
    report("the client's explain=True", explain, || job("client-explain", "all.fen"));
    let [stub, client] =
        spreads(3, || ["stub-one", "client-one"].map(|name| 1e6 * job(name, "some.fen")));
    println!("  one board, in wall time: the stub {stub:.0} us, the client {client:.0} us");

    folder.write("long.txt", format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(2500)));
    let peak =
        |words: &str| cost(folder.command(&format!("eval {words} --plies --format csv"))).peak_mib;
    println!("  one game of 10,000 plies with --explain: {} MiB", peak("long.txt --explain"));
    let Some(games) = inputs::public("files/lichess.pgn") else { return };
    let some: String = games.split_inclusive("\n\n").take(2 * 60).collect();
    folder.write("some.pgn", some);
    write_repeated(&folder, "many.pgn", &games, 20);
    let plies =
        folder.run("eval many.pgn --plies --columns ply --format csv").text().lines().count() - 1;
    let ours = || cpu_for_each(plies, &folder, "eval many.pgn --plies -o out.csv");
    report("PGN to --plies, for each ply", || job("chess-plies", "some.pgn"), ours);
    write_repeated(&folder, "more.pgn", &games, 200);
    println!(
        "  its memory: {} MiB, and {} MiB at ten times the size",
        peak("many.pgn"),
        peak("more.pgn")
    );
}

/// Mostly a legal move in SAN, as a good model would answer.
fn claim(fen: &str) -> String {
    let position: Position = fen.parse().unwrap();
    let legal = position.legal_moves().nth(fen.len() % 16).map(|mv| position.san(mv));
    legal.filter(|_| !fen.len().is_multiple_of(5)).unwrap_or("Nf3".into())
}
