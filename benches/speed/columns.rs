//! Plies, legal moves, grades and explanations, each beside python-chess, in CPU time.

use queenside::chess::Position;

use crate::datasets::{has_python, least_cpu, python, report, write_repeated};
use crate::inputs;
use crate::measure::cost;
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
    let ours = |words: &str| {
        least_cpu(&folder, &format!("eval {words} -o out.csv")) / (4 * positions.len()) as f64
    };
    let (moves, explain) =
        (python("chess-moves", &folder, "some.fen"), python("chess-explain", &folder, "some.fen"));
    report("FENs to --columns moves", moves, ours("many.fen --columns moves"));
    report(
        "a CSV through --grade",
        python("chess-grade", &folder, "some.csv"),
        ours("many.csv --grade answer"),
    );
    report("FENs through --explain", explain, ours("many.fen --explain"));
    write_repeated(&folder, "all.fen", &positions.join("\n"), 1);
    report("the client's columns=[\"moves\"]", moves, python("client-moves", &folder, "all.fen"));
    report("the client's explain=True", explain, python("client-explain", &folder, "all.fen"));
    let [stub, client] =
        ["stub-one", "client-one"].map(|job| 1e6 * python(job, &folder, "some.fen"));
    println!(
        "  one board, in wall time: the stub {stub:.0} us, the client {client:.0} us ({:.2}x)",
        client / stub
    );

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
    let ours = least_cpu(&folder, "eval many.pgn --plies -o out.csv") / plies as f64;
    report("PGN to --plies, for each ply", python("chess-plies", &folder, "some.pgn"), ours);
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
