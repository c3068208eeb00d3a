//! Mates beyond the reach of a naive search, against a retrograde table and a checker of solutions.

use std::time::Duration;

use cozy_chess::Board;
use queenside::Effort;
use queenside::chess::{Keys, Mate, MateQuery, MateSolver, MateStatus, Verdict};

use crate::retrograde::Table;
use crate::{game, names, solutions};

fn query(max_moves: u32, change: impl FnOnce(&mut MateQuery)) -> MateQuery {
    let mut query = MateQuery::within(max_moves);
    change(&mut query);
    query.variations = true;
    query
}

/// Its line ends in mate, and any solution proves all that it says.
#[track_caller]
fn assert_proven(fen: &str, mate: &Mate, defending: bool) {
    let (length, line) = (mate.mate_within.expect(fen), names(mate.line.iter().map(|mv| &mv.uci)));
    assert_eq!(game(&format!("{fen} moves {line}")).report().verdict, Verdict::Checkmate, "{fen}");
    assert!(mate.line.len() as u32 <= 2 * length && mate.keys.contains(&mate.line[0]), "{fen}");
    assert_eq!(mate.solution.is_none(), mate.solution_is_over_limit, "{fen}");
    if let Some(solution) = &mate.solution {
        assert_variations_are_the_solution(fen, mate, defending);
        let board: Board = game(fen).fen().parse().unwrap();
        let longest = solutions::check(&board, solution, defending);
        assert!(
            longest <= length && mate.mate_in.is_none_or(|shortest| shortest == longest),
            "{fen}"
        );
    }
}

/// They have the same moves as the text, and each that has none after it ends in mate.
fn assert_variations_are_the_solution(fen: &str, mate: &Mate, defending: bool) {
    let words = mate.solution.as_ref().unwrap().split([' ', '(', ')']);
    let mut of_text: Vec<_> =
        words.filter(|word| !word.is_empty() && !word.ends_with('.')).collect();
    let mut line: Vec<_> =
        mate.line[..usize::from(!defending)].iter().map(|key| &*key.san).collect();
    let mut listed = line.clone();
    for (index, variation) in mate.variations.iter().enumerate() {
        line.truncate(usize::from(!defending) + 2 * variation.depth as usize);
        line.extend([&*variation.defence.san, &variation.answer.san]);
        listed.extend(&line[line.len() - 2..]);
        let is_leaf =
            mate.variations.get(index + 1).is_none_or(|next| next.depth <= variation.depth);
        let verdict = game(&format!("{fen} moves {}", line.join(" "))).report().verdict;
        assert_eq!(verdict == Verdict::Checkmate, is_leaf, "{fen}");
    }
    of_text.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, of_text, "{fen}");
}

/// Kings go to and fro in these endings, so they are full of cycles.
#[test]
fn lone_king_endings_agree_with_a_retrograde_table() {
    let mut rng = fastrand::Rng::with_seed(5);
    let solvers = [1 << 16, 16 << 20].map(|bytes| MateSolver::with_memory(bytes).unwrap());
    for (piece, longest) in [('Q', 10), ('R', 16)] {
        let table = Table::new(piece == 'Q');
        assert_eq!(table.longest(), longest);
        let mut placements: Vec<_> =
            Table::placements().filter(|&squares| table.is_legal(squares)).collect();
        rng.shuffle(&mut placements);
        for length in (1..=7).flat_map(|length| vec![length; if length < 6 { 4 } else { 1 }]) {
            let at = placements.iter().rposition(|&squares| table.mate_in(squares) == Some(length));
            let [king, other, black] = placements.swap_remove(at.unwrap());
            let fen = game(&format!("white K{king} {piece}{other} black K{black}"))
                .fen()
                .replace(" b ", " w ");
            let solve = |small: bool, threads, query| {
                let solver = &solvers[usize::from(!small || length > 5)];
                solver.solve(&game(&fen), query, Effort::default().threads(threads)).unwrap()
            };
            let exact = solve(false, 1, query(30, |query| query.solution = true));
            assert_eq!((exact.status, exact.mate_in), (MateStatus::Found, Some(length)), "{fen}");
            assert_proven(&fen, &exact, false);
            assert_eq!(solve(true, 5, query(30, |query| query.solution = true)), exact, "{fen}");
            for (moves, small, threads) in
                [(length, true, 3), (length + 2, false, 1), (length - 1, false, 2)]
            {
                let any = query(moves.max(1), |query| {
                    (query.any_mate, query.solution) = (true, length < 6)
                });
                let mate = solve(small, threads, any);
                if any.max_moves < length {
                    assert_eq!((mate.status, mate.none_within), (MateStatus::None, moves), "{fen}");
                    continue;
                }
                assert!(mate.status == MateStatus::Found && mate.mate_in.is_none(), "{fen}");
                assert!((length..=any.max_moves).contains(&mate.mate_within.unwrap()), "{fen}");
                if any.solution {
                    assert_proven(&fen, &mate, false);
                }
            }
            let after = game(&format!("{fen} moves {}", exact.keys[0].uci)).fen();
            for any_mate in [false, true].into_iter().filter(|_| (2..6).contains(&length)) {
                let lost = query(length, |query| {
                    (query.defending, query.solution, query.any_mate) = (true, true, any_mate)
                });
                let mate = solvers[1].solve(&game(&after), lost, Effort::default()).unwrap();
                assert_eq!(mate.mate_in, (!any_mate).then_some(length - 1), "{after}");
                assert_proven(&after, &mate, true);
            }
        }
    }
}

#[test]
fn a_search_out_of_time_keeps_what_it_knows() {
    let solve = |board, query| {
        let effort = Effort::default().threads(1).time_limit(Duration::from_millis(300));
        MateSolver::default().solve(&game(board), query, effort).unwrap()
    };
    let mate = solve("startpos moves f3 e5 g4", query(20, |query| query.keys = Keys::All));
    assert_eq!(
        (mate.status, mate.mate_in, mate.mate_within),
        (MateStatus::Unknown, Some(1), Some(1))
    );
    assert!(mate.line[0].san == "Qh4#" && mate.keys.contains(&mate.line[0]));
}

#[test]
#[ignore = "needs public data"]
fn composed_mates_of_every_length_have_solutions_that_hold() {
    let problems = crate::public_data::read("matetrack.epd");
    let (solver, mut rng) = (MateSolver::default(), fastrand::Rng::with_seed(9));
    for length in 5..=14 {
        let mut boards: Vec<_> =
            problems.lines().filter(|line| line.contains(&format!("bm #{length};"))).collect();
        rng.shuffle(&mut boards);
        // Some take long, and cozy-chess refuses some boards that no game reaches.
        let fens = boards
            .into_iter()
            .map(|line| game(line).fen())
            .filter(|fen| fen.parse::<Board>().is_ok());
        let solve = |fen: &String, any_mate| {
            let query = query(30, |query| (query.any_mate, query.solution) = (any_mate, true));
            let effort = Effort::default().time_limit(Duration::from_millis(if any_mate {
                100
            } else {
                200
            }));
            let mate = solver.solve(&game(fen), query, effort).unwrap();
            assert!(mate.status != MateStatus::None && mate.none_within < length, "{fen}");
            let has_solution = mate.status == MateStatus::Found && mate.solution.is_some();
            has_solution.then(|| assert_proven(fen, &mate, false)).map(|()| mate)
        };
        assert_eq!(fens.clone().filter_map(|fen| solve(&fen, true)).take(6).count(), 6);
        for mate in fens.filter(|_| length <= 7).filter_map(|fen| solve(&fen, false)).take(2) {
            assert_eq!(mate.mate_in, Some(length));
        }
    }
}
