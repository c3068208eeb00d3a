//! Public test suites, from the folder that `QUEENSIDE_TEST_DATA` names.

use queenside::chess::{self, Game, MateQuery, MateSolver, NamedMove};
use queenside::{Effort, Kernel};

use crate::{game, names, options};

pub fn read(name: &str) -> String {
    let folder = std::env::var("QUEENSIDE_TEST_DATA").expect("QUEENSIDE_TEST_DATA names the data");
    std::fs::read_to_string(format!("{folder}/{name}"))
        .unwrap_or_else(|error| panic!("{name}: {error}"))
}

#[test]
#[ignore = "needs public data"]
fn positions_get_their_expected_answers_on_every_kernel() {
    let (boards, expected) = (read("positions.fen"), read("positions.expected"));
    let boards: Vec<_> = boards.lines().collect();
    assert_eq!((boards.len(), expected.lines().count()), (120_000, 120_000));
    for kernel in Kernel::available() {
        let options = options(|o| (o.kernel, o.strict) = (kernel, true));
        for ((board, report), expected) in
            boards.iter().zip(chess::evaluate_all(&boards, &options)).zip(expected.lines())
        {
            let report = report.unwrap_or_else(|error| panic!("{board}: {error}"));
            assert_eq!(
                format!("{} {}", report.verdict.name(), report.legal_moves),
                expected,
                "{board}"
            );
        }
    }
}

#[test]
#[ignore = "needs public data"]
fn perft_suites_agree() {
    let kernels: Vec<_> = Kernel::available().collect();
    let mut checked = 0;
    for name in ["standard", "double_checks", "en_passant", "chess960"] {
        let options = options(|o| o.chess960 = name == "chess960");
        for line in read(&format!("perft/{name}.epd"))
            .lines()
            .map(|line| line.trim_matches(['\0', ' ']))
            .filter(|line| !line.is_empty())
        {
            let game = Game::read(line, &options).unwrap_or_else(|error| panic!("{line}: {error}"));
            let claims =
                line.split(';').filter_map(|claim| claim.trim().strip_prefix('D')?.split_once(' '));
            for (index, (depth, nodes)) in claims.enumerate() {
                let (depth, nodes): (u32, u64) =
                    (depth.parse().unwrap(), nodes.trim().parse().unwrap());
                if index == 0 || nodes <= 10_000_000 {
                    let effort = Effort::default().kernel(kernels[checked % kernels.len()]);
                    assert_eq!(game.perft(depth, effort), Ok(nodes), "{line}");
                    checked += 1;
                }
            }
        }
    }
    assert_eq!(checked, 8776);
}

#[test]
#[ignore = "needs public data"]
fn san_moves_and_the_positions_after_them_agree() {
    let mut idle_squares = 0;
    for name in [
        "castling",
        "checkmates",
        "famous",
        "pawns",
        "promotions",
        "stalemates",
        "standard",
        "taxing",
    ] {
        let suite: serde_json::Value =
            serde_json::from_str(&read(&format!("moves/{name}.json"))).unwrap();
        for case in suite["testCases"].as_array().unwrap() {
            let start = case["start"]["fen"].as_str().unwrap();
            let mut moves = Vec::new();
            for next in case["expected"].as_array().unwrap() {
                let (san, fen) = (next["move"].as_str().unwrap(), next["fen"].as_str().unwrap());
                let ours = game(&format!("{start} moves {san}")).fen();
                // The suite names four en passant squares where no capture is legal.
                idle_squares += usize::from(ours != fen);
                assert_eq!(ours, game(fen).fen(), "{start} {san}");
                moves.push(san);
            }
            let mut ours: Vec<_> = game(start).legal_moves().into_iter().map(|mv| mv.san).collect();
            ours.sort();
            moves.sort();
            assert_eq!(ours, moves, "{start}");
        }
    }
    assert_eq!(idle_squares, 4);
}

#[test]
#[ignore = "needs public data"]
fn mates_have_their_length_and_every_key() {
    let solver = MateSolver::default();
    let solve =
        |board: &str| solver.solve(&game(board), MateQuery::within(4), Effort::default()).unwrap();
    let mut checked = 0;
    for line in read("mates.tsv").lines().skip(1) {
        let [_, fen, moves, keys] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let (mate, mut keys) = (solve(fen), keys.split(' ').collect::<Vec<_>>());
        keys.sort();
        let ours = names(mate.keys.iter().map(|NamedMove { uci, .. }| uci));
        assert_eq!((mate.mate_in, ours), (moves.parse().ok(), keys.join(" ")), "{line}");
        checked += 1;
    }
    for line in read("matetrack.epd").lines() {
        let moves =
            line.split_once("bm #").and_then(|(_, rest)| rest.split(';').next()?.parse().ok());
        if let Some(moves @ 1..=4) = moves {
            assert_eq!(solve(line).mate_in, Some(moves), "{line}");
            checked += 1;
        }
    }
    assert_eq!(checked, 1100 + 111);
}
