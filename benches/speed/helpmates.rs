//! Who can still mate, beside chasolver.

use crate::inputs;
use crate::measure::{cost, peer};
use crate::support::Folder;

pub fn beside_chasolver() {
    for (name, rounds) in [("games", 7), ("hard", 3)] {
        let Some(table) = inputs::public(&format!("winnable/{name}.csv")) else { return };
        let rows = table.lines().skip(1).filter_map(|line| line.split_once(','));
        let (fens, labels): (Vec<_>, Vec<_>) =
            rows.map(|(fen, label)| (fen.to_owned(), label)).unzip();
        let folder = Folder::new();
        folder.write("boards.fen", fens.join("\n"));
        let words = "eval boards.fen --threads 1 --task-timeout 5s -o out.csv \
            --columns can_mate,white_helpmate,black_helpmate";
        let round = |_| {
            let (own, theirs) =
                (cost(folder.command(words)).cpu_seconds, peer("helpmates", &fens).1);
            [theirs / own, own, theirs]
        };
        let mut rounds: Vec<_> = (0..rounds).map(round).collect();
        rounds.sort_by(|a, b| a[0].total_cmp(&b[0]));

        let output = String::from_utf8(folder.read("out.csv")).unwrap();
        let found = output.lines().skip(1).filter_map(|line| line.split(',').next());
        let decided = found.zip(labels).filter(|(own, _)| *own != "unknown");
        let decided = decided.inspect(|(own, label)| assert_eq!(own, label)).count();
        let [ratio, own, theirs] = rounds[rounds.len() / 2];
        let [own, theirs] = [own, theirs].map(|seconds| 1e6 * seconds / fens.len() as f64);
        println!(
            "  {name}: {decided} of {} decided, {own:.1} µs each against {theirs:.1}: {ratio:.2} ({:.2} to {:.2})",
            fens.len(),
            rounds[0][0],
            rounds[rounds.len() - 1][0]
        );
    }
}
