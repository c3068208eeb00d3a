//! Boards that no game reaches, other sizes, and text that is no board at all.

use proptest::prelude::*;
use queenside::chess::{Game, MateQuery, MateSolver, Size, Verdict};
use queenside::{Effort, ErrorKind, Kernel};

use crate::position::perft;
use crate::random_games::assert_batches_agree;
use crate::{judge, naive, names, options, seeded};

const MIXES: [&str; 5] = ["PNBRQpnbrq", "PPPPppppNn", "Q", "QQQQQnp", "BRbr"];

fn compare(board: &naive::Board) -> Option<Game> {
    let size = Size::new(board.files as u32, board.ranks as u32).unwrap();
    let (fen, options) = (board.fen(), options(|o| o.size = size));
    let outcome = judge(&fen, &options);
    if !board.has_answer() {
        assert_eq!(outcome.map_err(|error| error.kind()), Err(ErrorKind::IllegalPosition), "{fen}");
        return None;
    }
    let (report, moves) = (outcome.unwrap_or_else(|error| panic!("{fen}: {error}")), board.moves());
    let in_check = matches!(report.verdict, Verdict::Check | Verdict::Checkmate);
    assert_eq!(in_check, board.is_in_check(board.white_moves), "{fen}");
    assert_eq!(report.legal_moves as usize, moves.len(), "{fen}");
    let game = Game::read(&fen, &options).unwrap();
    assert_eq!(game.fen(), fen);
    let explanation = game.explain();
    assert_eq!(
        explanation.legal_moves.into_iter().map(|mv| mv.uci).collect::<Vec<_>>(),
        moves,
        "{fen}"
    );
    assert_eq!(names(explanation.checkers), names(board.checkers()), "{fen}");
    assert_eq!(names(explanation.pinned), names(board.pinned()), "{fen}");
    assert_eq!(names(explanation.king_escapes), names(board.king_escapes()), "{fen}");
    for placed in explanation.pieces {
        let from = (placed.square.file() as i32, placed.square.rank() as i32);
        assert_eq!(names(placed.attacks), names(board.attacked_from(from)), "{fen}");
    }
    Some(game)
}

#[test]
fn odd_boards_agree_with_a_naive_oracle() {
    let (mut rng, solver) =
        (fastrand::Rng::with_seed(1), MateSolver::with_memory(1 << 16).unwrap());
    let boards: Vec<_> =
        (0..3000).map(|at| naive::Board::random(8, 8, MIXES[at % 5], &mut rng)).collect();
    for game in boards.iter().filter_map(compare).step_by(4) {
        let after = |uci: &str| Game::read(format!("{} moves {uci}", game.fen()), &options(|_| ()));
        // A move may take the other side's last piece, which leaves no position to judge.
        let replies: Vec<_> = game
            .legal_moves()
            .iter()
            .filter_map(|mv| after(&mv.uci).ok())
            .map(|game| game.report())
            .collect();
        let nodes = replies.iter().map(|report| u64::from(report.legal_moves)).sum();
        assert_eq!(game.perft(2, Effort::default()), Ok(nodes), "{}", game.fen());
        // From depth 3 the last ply is counted in lanes, which a walk over positions never uses.
        let walked = perft(&game.position().unwrap(), 3);
        for kernel in Kernel::available() {
            assert_eq!(
                game.perft(3, Effort::default().kernel(kernel)),
                Ok(walked),
                "{}",
                game.fen()
            );
        }
        let mates = replies.iter().filter(|report| report.verdict == Verdict::Checkmate).count();
        let found = solver.solve(&game, MateQuery::within(1), Effort::default()).unwrap();
        assert_eq!(found.keys.len(), mates, "{}", game.fen());
    }
    assert_batches_agree(
        &boards.iter().map(naive::Board::fen).collect::<Vec<_>>(),
        options(|_| ()),
    );
}

#[test]
fn other_sizes_agree_with_a_naive_oracle() {
    let mut rng = fastrand::Rng::with_seed(2);
    let answered = (0..1500).filter(|at| {
        let most = if at % 10 == 0 { 26 } else { 11 };
        let (files, ranks) = (rng.i32(1..=most), rng.i32(1..=most));
        compare(&naive::Board::random(files, ranks, MIXES[at % 5], &mut rng)).is_some()
    });
    assert!(answered.count() > 500);
}

const SAMPLES: [&str; 8] = [
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/Pp2P3/2N2Q1p/1PPBBPPP/R3K2R b KQkq a3 0 1",
    "8/2R2p2/4k1p1/6Pp/5PKP/r7/8/8 w - h6 99 36",
    "bqnb1rkr/pp3ppp/3ppn2/2p5/5P2/P2P4/NPP1P1PP/BQ1BNRKR w HFhf - ;D1 21; hmvc 3; id \"a;b\";",
    "...K.... ........ .B...... ......P. .......R ..N..... ........ .....Q.. b",
    r#"[["♔","",""],[null,"q","."],[" ","k","-"]]"#,
    "white Pg2 R(5,3) Sf6 Ka1 black Ke8",
    "startpos moves 1. e4 e5 2. Nf3 Nb8-c6 3. Bb5 -- 4. 0-0!? a7a6 5. Bxc6 dxc6",
    "10/4k5/10/P9/10/4K5 w moves a3a4",
];

#[test]
fn the_kernels_find_the_impossible_double_checks() {
    let near = (0..25).map(|place| format!("{}{}", char::from(b'b' + place % 5), 2 + place / 5));
    let near = near.filter(|square| square != "d4");
    let pieces: Vec<_> = near
        .flat_map(|square| "PNBRQ".chars().map(move |role| format!("{role}{square}")))
        .collect();
    let pairs = pieces
        .iter()
        .flat_map(|a| pieces.iter().map(move |b| format!("white Kh1 Ph3 {a} {b} black Kd4")));
    let options = options(|o| o.side_to_move = Some(queenside::chess::Color::Black));
    let fens: Vec<_> =
        pairs.filter_map(|list| Some(Game::read(list, &options).ok()?.fen())).collect();
    assert!(fens.len() > 10_000);
    assert_batches_agree(&fens, options);
}

/// Each byte of these is changed to every other, has every other put before it, and is left out.
#[test]
fn the_kernels_read_a_fen_with_one_slip_as_the_careful_code_does() {
    for fen in ["r3k2r/8/8/1pP5/8/8/PPPPPPPP/R3K2R w KQkq b6 0 12", "k7/8/8/8/8/8/7R/7K b - -"] {
        let (fen, mut texts) = (fen.as_bytes(), Vec::new());
        for (at, cut) in (0..fen.len()).flat_map(|at| [(at, 0), (at, 1)]) {
            texts.push([&fen[..at], &fen[at + cut..]].concat());
            texts.extend((0..=255).map(|byte| [&fen[..at], &[byte], &fen[at + cut..]].concat()));
        }
        assert_batches_agree(&texts, options(|_| ()));
    }
}

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn no_edit_of_a_board_panics_or_splits_the_kernels(
        sample in 0..SAMPLES.len(),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3, any::<u8>(), any::<bool>()), 0..4),
        chess960: bool,
    ) {
        let mut text = SAMPLES[sample].as_bytes().to_vec();
        for (at, kind, byte, is_likely) in edits {
            let (at, likely) = (at.index(text.len()), b"012389/ /-wbKQkqPpRrnaeh.,;\"(x=");
            let byte = if is_likely { likely[usize::from(byte) % likely.len()] } else { byte };
            match kind {
                0 => text[at] = byte,
                1 => text.insert(at, byte),
                _ => _ = text.remove(at),
            }
        }
        let size = match sample { 4 => "3x3", 7 => "10x6", _ => "8x8" }.parse().unwrap();
        let options = options(|o| (o.size, o.chess960) = (size, chess960));
        if let Ok(report) = judge(&text, &options) {
            let game = Game::read(&text, &options).unwrap();
            prop_assert_eq!(game.explain().legal_moves.len(), report.legal_moves as usize);
            prop_assert_eq!(judge(game.fen(), &options).unwrap().legal_moves, report.legal_moves);
        }
    }

    #[test]
    fn no_text_panics(text in "(startpos moves |white |\\[)?(\\PC|[KQNk1-8a-h/. ]){0,40}") {
        if let Err(error) = judge(&text, &options(|_| ())) {
            prop_assert!(error.kind() != ErrorKind::Internal && error.message().len() < 500);
        }
    }
}
