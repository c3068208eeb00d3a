//! Verdicts, draws and oddities. Most positions are traps that other chess libraries fell into.

use queenside::chess::{Flag, Verdict};
use queenside::{Effort, ErrorKind, Kernel};

use crate::{game, judge, names, options};

/// Each case is a board, ` => `, and the verdict, the number of moves, the draws and the oddities.
fn check(chess960: bool, cases: &str) {
    for (board, expected) in
        cases.trim().lines().map(|case| case.trim().split_once(" => ").unwrap())
    {
        let report = judge(board, &options(|o| o.chess960 = chess960)).unwrap();
        let flags =
            report.draws.iter().map(Flag::name).chain(report.oddities.iter().map(Flag::name));
        let found = format!("{} {} {}", report.verdict.name(), report.legal_moves, names(flags));
        assert_eq!(found.trim(), expected, "{board}");

        let strict = judge(board, &options(|o| (o.chess960, o.strict) = (chess960, true)));
        let refusal = (!report.oddities.is_empty()).then_some(ErrorKind::IllegalPosition);
        assert_eq!(strict.err().map(|error| error.kind()), refusal, "{board}");
    }
}

#[test]
fn en_passant() {
    check(
        false,
        "
        8/8/8/r2Pp2K/8/8/4k3/8 w - e6 0 1 => safe 6
        8/2R2p2/4k1p1/6Pp/5PKP/r7/8/8 w - h6 0 36 => check 1
        8/8/8/1k6/3Pp3/8/8/4KQ2 b - d3 0 1 => check 6 impossible_check
        q6k/8/8/3pP3/8/8/8/7K w - d6 0 1 => safe 4
        rnbqk1nr/bb3p1p/1q2r3/2pPp3/3P4/7P/1PP1NpPP/R1BQKBNR w KQkq c6 => check 2 impossible_check
        rnbqkbnr/pppp2pp/5p2/3Pp3/8/8/PPP1PPPP/RNBQKBNR w KQkq e5 0 1 => safe 29 en_passant_dropped
        rnbqkbnr/pppppppp/8/8/P7/8/1PPPPPPP/RNBQKBNR w KQkq a3 0 1 => safe 21 en_passant_dropped
        rnbqkbnr/pppppppp/8/8/P7/8/1PPPPPPP/RNBQKBNR b KQkq a3 0 1 => safe 20
    ",
    );
}

#[test]
fn castling() {
    check(false, "
        1nbqkbnr/1ppppppp/8/8/2PP4/B4N2/P3PPPP/RN1QKB1R b KQkq - => safe 18 castling_right_dropped
        r5k1/1pp1qb1p/1p1r1p2/2n1pPp1/4P3/P2P1NP1/1PR1Q1BP/1R4K1 b q - 0 1 => safe 45 castling_right_dropped
        r3k2r/8/8/8/8/8/8/R3K2R => safe 24
        r3k2r/8/8/8/8/8/8/R3K2R w KQkq => safe 26
        r3k2r/8/8/8/8/8/8/R3K2R w HAha - 0 1 => safe 26
    ");
    check(
        true,
        "
        rkrnnbbq/pppppppp/8/8/8/8/PPPPPPPP/RKRNNBBQ w HEhe - 0 1 => safe 20 castling_right_dropped
        4k3/pppppppp/8/8/8/8/PPPPPPPP/rR2K3 w Q - 0 1 => safe 21
        4k3/8/8/8/8/8/8/rR2K1N1 w Q - 0 1 => safe 11
    ",
    );
}

#[test]
fn boards_that_no_game_reaches() {
    check(false, "
        8/8/8/8/8/8/P7/8 w - - 0 1 => safe 2 missing_king
        5R2/2P5/8/4k3/8/3rK2r/8/8 w - - 0 1 => check 2 impossible_check
        B6b/8/8/8/2K5/5k2/8/b6B b - - 0 1 => check 6 impossible_check
        rnbqkbnr/nnnnnnnn/8/8/8/8/nnnnnnnn/RNBQKBNR w KQkq - 0 1 => check 3 too_much_material impossible_check
        knQQQQQQ/pn5Q/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/QQQQQQQQ w - - 0 1 => safe 264 missing_king too_much_material
        k7/8/8/8/8/8/8/K6P w - - 0 1 => safe 4 pawn_on_back_rank
        startpos moves e4 -- => safe 30 null_move
    ");
}

#[test]
fn draws() {
    check(
        false,
        "
        7k/8/8/8/8/8/8/K7 w - - 0 1 => safe 3 insufficient_material
        5K2/8/8/1B6/8/k7/6b1/8 w - - 0 39 => safe 14 insufficient_material
        8/8/4K3/8/1n6/8/5k1N/8 w - - 0 50 => safe 10
        7k/8/8/8/8/8/8/KR6 w - - 99 80 => safe 15
        7k/8/8/8/8/8/8/KR6 w - - 100 80 => safe 15 fifty_moves
        7k/8/8/8/8/8/8/KR6 w - - hmvc 150; => safe 15 fifty_moves seventy_five_moves
        8/8/2p5/3b1K1k/4p3/4PpR1/5P2/8 w - - 99 113 moves Rh3 => checkmate 0
        startpos moves Nf3 Nf6 Ng1 Ng8 => safe 20
        startpos moves Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 => safe 20 threefold_repetition
        startpos moves e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8 Ng1 => safe 20 threefold_repetition
        startpos moves e4 a6 e5 d5 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 => safe 30
    ",
    );
    let fivefold = game(&format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(4))).report();
    assert_eq!(
        names(fivefold.draws.iter().map(Flag::name)),
        "threefold_repetition fivefold_repetition"
    );
}

#[test]
fn the_lone_king_puzzle() {
    check(
        false,
        "
        ...K.... ........ .B...... ......P. .......R ..N..... ........ .....Q.. => check 4
        ....K... ........ ........ ....P... ........ ........ ........ ....R... => safe 5
        R...K... .R...... ........ ........ ........ ........ ........ ........ => checkmate 0
        ....K... ....Q... ........ ........ ........ ........ ........ ....R... => checkmate 0
        ....K... ....Q... ........ ........ ........ ........ ........ ........ => check 1
        K....... ........ .Q...... ........ ........ ........ ........ ........ => stalemate 0
        ........ ........ ...P.... ....K... ........ ........ ........ ........ => safe 8
    ",
    );
    let board = "K....... ........ .Q...... ........ ........ ........ ........ ........";
    let literal = judge(board, &options(|o| o.literal_colors = true)).unwrap();
    assert!(
        game(board).report().lone_king && !literal.lone_king && literal.verdict == Verdict::Safe
    );
}

#[test]
fn the_worked_example() {
    let game = game("white Pg2 Re3 Bb7 Qc2 Nf6 black Ke8");
    let explanation = game.explain();
    let attacks = |square: &str| {
        &explanation.pieces.iter().find(|piece| piece.square.to_string() == square).unwrap().attacks
    };
    assert_eq!(game.report().verdict, Verdict::Check);
    assert_eq!(names(&explanation.checkers), "e3 f6");
    assert_eq!(names(&explanation.king_escapes), "d8 f7 f8");
    assert_eq!(names(attacks("g2")), "f3 h3");
    assert_eq!(attacks("e3").len(), 14);
    assert_eq!(names(attacks("b7")), "a6 a8 c6 c8 d5 e4 f3 g2");
}

#[test]
fn perft_gives_the_published_counts() {
    let kiwipete = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -";
    let endgame = "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -";
    for (board, depth, nodes) in [
        ("startpos", 0, 1),
        ("startpos", 5, 4_865_609),
        (kiwipete, 4, 4_085_603),
        (endgame, 6, 11_030_083),
    ] {
        for (kernel, threads) in Kernel::available().zip([1, 3, 2, 1]) {
            assert_eq!(
                game(board).perft(depth, Effort::default().kernel(kernel).threads(threads)),
                Ok(nodes)
            );
        }
    }
    let hurried = Effort::default().time_limit(std::time::Duration::from_millis(5));
    assert_eq!(game("startpos").perft(12, hurried).unwrap_err().kind(), ErrorKind::TimedOut);
}

/// Castling rights and en passant squares set apart positions whose pieces are the same.
#[test]
fn perft_is_the_same_with_a_table_of_any_size() {
    for (board, depth, nodes) in [
        ("startpos", 6, 119_060_324),
        ("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -", 6, 179_862_938),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 7, 178_633_661),
    ] {
        for mib in [0, 1, 32] {
            let effort = Effort::default().perft_hash_mib(mib);
            assert_eq!(game(board).perft(depth, effort), Ok(nodes), "{board}, {mib} MiB");
        }
    }
}

#[test]
fn a_perft_over_64_bits_is_an_error() {
    let kings = game("k7/8/8/8/8/8/8/K7 w");
    assert!(kings.perft(20, Effort::default()).unwrap() > 1 << 48);
    assert_eq!(kings.perft(40, Effort::default()).unwrap_err().kind(), ErrorKind::OverLimit);
}

#[test]
fn divide_gives_each_move_the_perft_after_it() {
    let (board, effort) = ("r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 1", Effort::default());
    let after = |uci: &str| game(&format!("{board} moves {uci}")).perft(2, effort).unwrap();
    let parts = game(board).legal_moves().into_iter().map(|mv| (mv.clone(), after(&mv.uci)));
    assert_eq!(game(board).divide(3, effort), Ok(parts.collect()));
    assert_eq!(game(board).divide(0, effort), Ok(Vec::new()));
}
