//! Seeded random games, move by move beside cozy-chess.

use cozy_chess::{Board, Move, util};
use queenside::chess::{self, Game, Options, Verdict};
use queenside::{Effort, Kernel};

use crate::{judge, options};

pub fn legal_moves(board: &Board) -> Vec<Move> {
    let mut moves = Vec::new();
    board.generate_moves(|piece| {
        moves.extend(piece);
        false
    });
    moves
}

/// Each position of a game, and the move that is played in it.
pub fn play(mut board: Board, rng: &mut fastrand::Rng) -> Vec<(Board, Option<Move>)> {
    let mut game = Vec::new();
    while game.len() < 300 && board.halfmove_clock() < 100 {
        let next = rng.choice(legal_moves(&board));
        game.push((board.clone(), next));
        let Some(next) = next else { break };
        board.play(next);
    }
    game
}

fn perft(board: &Board, depth: u32) -> u64 {
    let child = |next| {
        let mut child = board.clone();
        child.play_unchecked(next);
        perft(&child, depth - 1)
    };
    if depth == 0 { 1 } else { legal_moves(board).into_iter().map(child).sum() }
}

fn compare(chess960: bool) {
    let (mut rng, options) = (fastrand::Rng::with_seed(960), options(|o| o.chess960 = chess960));
    let write = |board: &Board| if chess960 { format!("{board:#}") } else { board.to_string() };
    let uci = |board: &Board, next: Move| {
        if chess960 { next.to_string() } else { util::display_uci_move(board, next).to_string() }
    };
    let mut verdicts = std::collections::HashSet::new();
    for _ in 0..60 {
        let start =
            if chess960 { Board::chess960_startpos(rng.u32(..960)) } else { Board::default() };
        let game = play(start.clone(), &mut rng);
        let (mut in_uci, mut in_san) = (write(&start) + " moves", write(&start) + " moves");
        for (ply, (board, next)) in game.iter().enumerate() {
            let (fen, moves) = (write(board), legal_moves(board));
            let verdict = match (board.checkers().is_empty(), moves.is_empty()) {
                (true, false) => Verdict::Safe,
                (false, false) => Verdict::Check,
                (false, true) => Verdict::Checkmate,
                (true, true) => Verdict::Stalemate,
            };
            verdicts.insert(verdict);
            let report = judge(&fen, &options).unwrap();
            assert_eq!(
                (report.verdict, report.legal_moves as usize),
                (verdict, moves.len()),
                "{fen}"
            );
            assert!(report.oddities.is_empty(), "{fen}: {:?}", report.oddities);

            let ours = Game::read(&fen, &options).unwrap();
            let san = |next| util::display_san_move(board, next).to_string();
            let mut named: Vec<_> =
                moves.iter().map(|&next| (uci(board, next), san(next))).collect();
            named.sort();
            let explanation = ours.explain();
            assert!(
                explanation.legal_moves.into_iter().map(|mv| (mv.uci, mv.san)).eq(named),
                "{fen}"
            );
            assert_eq!(explanation.checkers.len(), board.checkers().len() as usize, "{fen}");
            let pinned = board.pinned() & board.colors(board.side_to_move());
            assert_eq!(explanation.pinned.len(), pinned.len() as usize, "{fen}");

            if ply % 25 == 9 || next.is_none() {
                for line in [&in_uci, &in_san] {
                    assert_eq!(Game::read(line, &options).unwrap().fen(), ours.fen(), "{line}");
                    assert!(judge(line, &options).unwrap().oddities.is_empty(), "{line}");
                }
                let nodes = perft(board, 3);
                for kernel in Kernel::available() {
                    assert_eq!(ours.perft(3, Effort::default().kernel(kernel)), Ok(nodes), "{fen}");
                }
            }
            if let Some(next) = *next {
                in_uci += &format!(" {}", uci(board, next));
                in_san += &format!(" {}", san(next));
            }
        }
        assert_batches_agree(
            &game.iter().map(|(board, _)| write(board)).collect::<Vec<_>>(),
            options,
        );
    }
    assert!(verdicts.len() >= 3, "the games are too tame: {verdicts:?}");
}

/// Boards that share a vector must not affect each other.
pub fn assert_batches_agree(boards: &[impl AsRef<[u8]>], mut options: Options) {
    for kernel in Kernel::available() {
        options.kernel = kernel;
        for (text, outcome) in boards.iter().zip(chess::evaluate_all(boards, &options)) {
            assert_eq!(
                outcome,
                Game::read(text, &options).map(|game| game.report()),
                "{kernel}: {}",
                text.as_ref().escape_ascii()
            );
        }
    }
}

#[test]
fn standard_games_agree_with_cozy_chess() {
    compare(false);
}

#[test]
fn chess960_games_agree_with_cozy_chess() {
    compare(true);
}

/// A `!` keeps a move from the kernel, and means nothing.
#[test]
fn the_kernel_plays_and_refuses_the_moves_that_the_careful_code_does() {
    let (mut rng, options) = (fastrand::Rng::with_seed(3), Options::default());
    let after = |text: String| Game::read(text, &options).map(|game| game.fen()).ok();
    let mut played = 0;
    for (board, _) in
        (0..8).flat_map(|seed| play(Board::default(), &mut fastrand::Rng::with_seed(seed)))
    {
        for next in legal_moves(&board) {
            let (from, to) = (next.from.to_string(), next.to.to_string());
            let letter = rng.choice(["", "", "", "P", "N", "B", "R", "Q", "K", "b"]).unwrap();
            let origin = rng.choice(["", &from[..1], &from[1..], &from]).unwrap();
            let mark = rng.choice(["", "x"]).unwrap();
            let text = format!("{board} moves {letter}{origin}{mark}{to}");
            let outcome = after(text.clone());
            assert_eq!(outcome, after(format!("{text}!")), "{text}");
            played += usize::from(outcome.is_some());
        }
    }
    assert!(played > 5000, "only {played} moves were legal");
}

/// The kernel plays on past a bad move before it looks at the kings.
#[test]
fn the_kernel_stops_at_the_bad_move_that_the_careful_code_does() {
    let (mut rng, mut exposed) = (fastrand::Rng::with_seed(4), 0);
    let outcome = |moves: String| {
        let game = Game::read(format!("startpos moves {moves}"), &Options::default());
        game.map(|game| (game.fen(), game.report())).map_err(|why| why.to_string().replace('!', ""))
    };
    for _ in 0..100 {
        let game = play(Board::default(), &mut rng);
        let san = |board: &Board, next| util::display_san_move(board, next).to_string();
        let words: Vec<_> =
            game.iter().filter_map(|(board, next)| Some(san(board, (*next)?))).collect();
        for _ in 0..60 {
            let (mut words, ply) = (words.clone(), rng.usize(..words.len().min(120)));
            // A move that is legal one move earlier, or else castling.
            let earlier = &game[ply.saturating_sub(2)].0;
            words[ply] = match rng.u8(..8) {
                0 => "O-O".into(),
                1 => "O-O-O".into(),
                _ => san(earlier, rng.choice(legal_moves(earlier)).unwrap()),
            };
            words.truncate(ply + rng.usize(1..40));
            let careful = outcome(words.join("! ") + "!");
            assert_eq!(outcome(words.join(" ")), careful, "{words:?}");
            exposed += usize::from(careful.is_err_and(|why| why.contains("in check")));
        }
    }
    assert!(exposed > 200, "only {exposed} moves left their king in check");
}
