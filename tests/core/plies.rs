//! Every position of a game, and graded moves.

use cozy_chess::{Board, util};
use queenside::chess::{Draw, Game, MateSolver, MoveStatus, Options, Verdict};
use queenside::{Effort, ErrorKind};

use crate::random_games::{legal_moves, play};
use crate::{game, options};

#[test]
fn each_ply_of_a_random_game_is_what_cozy_chess_and_a_replay_say() {
    let mut rng = fastrand::Rng::with_seed(12);
    for chess960 in [false, true].repeat(10) {
        let options = options(|o| o.chess960 = chess960);
        let start =
            if chess960 { Board::chess960_startpos(rng.u32(..960)) } else { Board::default() };
        let uci = |board: &Board, mv| {
            if chess960 {
                mv
            } else {
                util::display_uci_move(board, mv).to_string().parse().unwrap()
            }
        };
        let (theirs, mut text) = (play(start.clone(), &mut rng), format!("{start:#} moves"));
        if !chess960 {
            text = "startpos moves".into();
        }
        let sans: Vec<_> = theirs
            .iter()
            .filter_map(|(board, mv)| Some(util::display_san_move(board, (*mv)?).to_string()))
            .collect();
        let whole = format!("{text} {}", sans.join(" "));
        let ours: Vec<_> = Game::plies(&whole, &options).unwrap().collect();
        assert_eq!(ours.len(), sans.len() + 1);
        let mut played_on = ours[0].game.clone();
        for (ply, (board, next)) in ours.iter().zip(&theirs) {
            let replayed = Game::read(&text, &options).unwrap();
            assert_eq!(
                (ply.game.report(), ply.game.fen()),
                (replayed.report(), replayed.fen()),
                "{text}"
            );
            assert_eq!((played_on.report(), played_on.fen()), (replayed.report(), replayed.fen()));
            assert!(ply.game.fen().starts_with(&(ply.game.epd() + " ")));
            let id = |mv: cozy_chess::Move| {
                mv.from as u16
                    + 64 * mv.to as u16
                    + 4096 * mv.promotion.map_or(0, |role| role as u16)
            };
            let mut ids: Vec<_> =
                legal_moves(board).into_iter().map(|mv| id(uci(board, mv))).collect();
            ids.sort_unstable();
            assert_eq!(ply.game.move_ids().unwrap(), ids, "{text}");

            let Some(next) = *next else { continue };
            let (played, san) = (ply.played.clone().unwrap().unwrap(), &sans[ply.number as usize]);
            assert_eq!((played.uci(), &played.san()), (uci(board, next).to_string(), san));
            assert_eq!(played.verdict(), ours[ply.number as usize + 1].game.report().verdict);
            assert_eq!(ply.game.grade(san).played.unwrap().uci(), played.uci());
            played_on.play(played_on.position().unwrap().parse_move(san).unwrap()).unwrap();
            text += &format!(" {san}");
        }
    }
}

#[test]
fn plies_know_repetitions_and_end_at_a_move_that_cannot_be_played() {
    let text = format!("startpos moves {} -- Ke3 e4", "Nf3 Nf6 Ng1 Ng8 ".repeat(4));
    let plies: Vec<_> = Game::plies(&text, &Options::default()).unwrap().collect();
    let first = |draw| plies.iter().position(|ply| ply.game.report().draws.contains(draw));
    assert_eq!(
        [first(Draw::ThreefoldRepetition), first(Draw::FivefoldRepetition)],
        [Some(8), Some(16)]
    );
    assert_eq!(plies[16].played.clone().unwrap().unwrap().uci(), "0000");
    let last = plies.last().unwrap();
    assert_eq!(
        (last.number, last.played.clone().unwrap().unwrap_err().kind()),
        (17, ErrorKind::IllegalMove)
    );
}

#[test]
fn a_claim_is_one_move_whatever_surrounds_it() {
    let game = game("4k3/P7/8/8/8/8/8/1N2KN2 w - - 0 1");
    let claims = [
        (MoveStatus::Legal, "Nc3|b1c3| \"Nc3\". |**1. Nc3!?**|`Nc3#`|1...Nc3|12 Nc3|a8=Q+|“Nbd2”"),
        (MoveStatus::Illegal, "Nc4|e4|O-O|e1e3|Qd1"),
        (MoveStatus::Ambiguous, "Nd2|a8"),
        (MoveStatus::Unreadable, "|???|1.|1-0|--|0000|Nc3 Kd8|Nc3, Ne3|I play Nc3|N c3|Nc9"),
    ];
    for (status, claims) in claims {
        for claim in claims.split('|') {
            let grade = game.grade(claim);
            assert_eq!(
                (grade.status, grade.played.is_some()),
                (status, status == MoveStatus::Legal),
                "{claim}"
            );
        }
    }
}

#[test]
fn the_mate_that_starts_with_a_move_is_found_within_the_depth() {
    let (game, solver) = (game("7k/8/6K1/8/8/8/8/R7 w"), MateSolver::with_memory(1 << 20).unwrap());
    let mate = |claim, depth| {
        solver.mate_after(&game.grade(claim).played.unwrap(), depth, Effort::default()).unwrap()
    };
    assert_eq!(
        [mate("Ra8", 1), mate("Ra8", 3), mate("Kf7", 1), mate("Kf7", 3), mate("Kf5", 2)],
        [Some(1), Some(1), None, Some(2), None]
    );
    assert_eq!(game.grade("Ra8").played.unwrap().verdict(), Verdict::Checkmate);
}

#[test]
fn a_game_that_is_played_on_keeps_its_history_wherever_it_came_from() {
    let sized = options(|o| o.size = "5x5".parse().unwrap());
    for (start, moves, options) in [
        ("startpos", "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 -- e5 -- -- -- -- -- --", Options::default()),
        ("k3r/5/5/5/1K1R1 w", "d1d2 e5e4 d2d1 e4e5 d1d2 e5e4 d2d1 e4e5", sized),
    ] {
        let (whole, moves) = (format!("{start} moves {moves}"), Vec::from_iter(moves.split(' ')));
        let plies: Vec<_> = Game::plies(&whole, &options).unwrap().map(|ply| ply.game).collect();
        assert!(plies[8].report().draws.contains(Draw::ThreefoldRepetition));
        for done in 0..moves.len() {
            let read = Game::read(format!("{start} moves {}", moves[..done].join(" ")), &options);
            for mut game in [read.unwrap(), plies[done].clone()] {
                assert_eq!(game.play("a1h8").unwrap_err().kind(), ErrorKind::IllegalMove);
                assert!(game.play("e4 e5").is_err());
                for (mv, right) in moves[done..].iter().zip(&plies[done + 1..]) {
                    game.play(mv).unwrap();
                    assert_eq!((game.report(), game.fen()), (right.report(), right.fen()));
                }
            }
        }
    }
}

#[test]
fn a_long_history_is_dropped_without_recursion() {
    let text = format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(50_000));
    let last = Game::plies(&text, &Options::default()).unwrap().last().unwrap();
    assert_eq!(last.number, 200_000);
}
