//! Mate search, against a search that tries everything.

use std::time::Duration;

use cozy_chess::{Board, Move, util};
use queenside::Effort;
use queenside::chess::{Keys, Mate, MateQuery, MateSolver, MateStatus, Verdict};

use crate::random_games::{legal_moves, play};
use crate::{game, names};

fn after(board: &Board, next: Move) -> Board {
    let mut child = board.clone();
    child.play_unchecked(next);
    child
}

/// Whether the side to move is mated, now or within this many of the other side's moves.
fn is_lost(board: &Board, moves: u32) -> bool {
    let defences = legal_moves(board);
    let loses = |&defence: &Move| {
        let board = after(board, defence);
        legal_moves(&board).into_iter().any(|key| is_lost(&after(&board, key), moves - 1))
    };
    if defences.is_empty() {
        !board.checkers().is_empty()
    } else {
        moves > 0 && defences.iter().all(loses)
    }
}

fn keys(board: &Board, moves: u32) -> Vec<String> {
    let keys = legal_moves(board).into_iter().filter(|&key| is_lost(&after(board, key), moves - 1));
    let mut keys: Vec<_> = keys.map(|key| util::display_uci_move(board, key).to_string()).collect();
    keys.sort();
    keys
}

fn solve(solver: &MateSolver, board: &str, moves: u32, keys: Keys, defending: bool) -> Mate {
    let mut query = MateQuery::within(moves);
    (query.keys, query.defending) = (keys, defending);
    solver.solve(&game(board), query, Effort::default()).unwrap()
}

fn uci(moves: &[queenside::chess::NamedMove]) -> Vec<String> {
    moves.iter().map(|mv| mv.uci.clone()).collect()
}

#[test]
fn keys_agree_with_a_full_search_whatever_the_table_loses() {
    // A table this small overwrites its entries all the time.
    let (solver, mut rng) = (MateSolver::with_memory(4096).unwrap(), fastrand::Rng::with_seed(3));
    let mut found = [0; 4];
    for (board, _) in (0..30).flat_map(|_| play(Board::default(), &mut rng)).step_by(7) {
        let (fen, depth) = (board.to_string(), if board.occupied().len() <= 7 { 3 } else { 2 });
        let by_depth: Vec<_> = (1..=depth).map(|moves| keys(&board, moves)).collect();
        let shortest = (1..).zip(&by_depth).find(|(_, keys)| !keys.is_empty());
        let mate = solve(&solver, &fen, depth, Keys::Shortest, false);
        assert_eq!(mate.mate_in, shortest.map(|(moves, _)| moves), "{fen}");
        assert_eq!(
            uci(&solve(&solver, &fen, depth, Keys::All, false).keys),
            by_depth[depth as usize - 1],
            "{fen}"
        );
        let defence = solve(&solver, &fen, depth - 1, Keys::Shortest, true);
        assert_eq!(defence.mate_in, (0..depth).find(|&moves| is_lost(&board, moves)), "{fen}");
        let Some((moves, keys)) = shortest else {
            assert_eq!((mate.status, mate.none_within), (MateStatus::None, depth), "{fen}");
            continue;
        };
        found[moves as usize] += 1;
        assert_eq!((&uci(&mate.keys), mate.line.len() as u32), (keys, 2 * moves - 1), "{fen}");
        let end = game(&format!("{fen} moves {}", names(uci(&mate.line))));
        assert_eq!(end.report().verdict, Verdict::Checkmate);
        let one = uci(&solve(&solver, &fen, depth, Keys::One, false).keys);
        assert!(one.len() == 1 && keys.contains(&one[0]), "{fen}");
    }
    assert!(found[1] > 10 && found[2] > 10, "the games hold too few mates: {found:?}");
}

#[test]
fn unusual_mating_moves_are_found() {
    let solver = MateSolver::default();
    for (board, key) in [
        ("5K2/8/2qk4/2nPp3/3r4/6B1/B7/3R4 w - e6", "d5e6"),
        ("2rkr3/2p1p3/8/8/8/8/8/R3K3 w Q -", "a1d1 e1c1"),
        ("6nb/5Ppk/6pp/8/8/8/8/K7 w", "f7f8n"),
        ("8/8/2p5/3b1K1k/4p3/4PpR1/5P2/8 w - - 99 113", "g3h3"),
    ] {
        assert_eq!(names(uci(&solve(&solver, board, 1, Keys::All, false).keys)), key, "{board}");
    }
}

#[test]
fn a_search_out_of_time_says_what_it_proved() {
    let solve = |board, moves, time| {
        let effort = Effort::default().threads(1).time_limit(time);
        MateSolver::default().solve(&game(board), MateQuery::within(moves), effort).unwrap()
    };
    // With no time there is one step, which tries every mate in 1. The mate here is in 2.
    let hasty = solve("kbK5/pp6/1P6/8/8/8/8/R7 w", 9, Duration::ZERO);
    assert_eq!((hasty.status, hasty.mate_in, hasty.none_within), (MateStatus::Unknown, None, 1));
    assert!(hasty.keys.is_empty() && hasty.line.is_empty());

    let longer = solve("startpos", 30, Duration::from_millis(200));
    assert!(longer.status == MateStatus::Unknown && (1..8).contains(&longer.none_within));
    assert_eq!(solve("startpos", longer.none_within, Duration::MAX).status, MateStatus::None);
}
