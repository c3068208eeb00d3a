//! `--verify`, which says `agrees` only about what it checked.

use crate::support::{CHECK, MATE_IN_2, START, public_data, run};

const LADDER: &str = "7k/8/8/8/8/8/R7/1R4K1 b - - 0 1";
const LOST: &str = "7k/R7/8/8/8/8/8/1R4K1 b - -";

fn puzzle(line: &str, theme: &str) -> String {
    format!("PuzzleId,FEN,Moves,Themes\nx,{LADDER},{line},mate {theme}\n")
}

#[test]
fn a_puzzle_is_walked_to_its_end_and_described_as_its_solver_sees_it() {
    let sound = run("eval --verify", puzzle("h8g8 a2a7 g8f8 b1b8", "mateIn2")).exits(0);
    let shown = ["agrees", "side_to_move", "mate_in", "expected"].map(|name| sound.column(name));
    assert_eq!(shown, ["true", "white", "2", "#2"]);

    let faults = [
        ("h8g8 a2a7 zzzz yyyy", "mateIn2", "ply 3: \"zzzz\" is unreadable"),
        ("h8g8 a2a7 g8g7 b1b8", "mateIn2", "ply 3: \"g8g7\" is illegal"),
        ("h8g8 a2a7 g8f8 b1b7", "mateIn2", "\"b1b7\", does not mate"),
        ("h8g8 a2a6 g8f8 b1b8", "mateIn2", "not Ra6"),
        ("h8g8 a2a7 g8f8 b1b8", "mateIn3", "there is a mate in 2"),
        ("h8g8 a2a7", "mateIn2", "does not mate"),
    ];
    for (line, theme, truth) in faults {
        let outcome = run("eval --verify", puzzle(line, theme)).exits(4).says("line 2").says(truth);
        assert_eq!(outcome.column("agrees"), "false");
    }
}

#[test]
fn each_of_the_solvers_moves_must_keep_the_mate() {
    let table =
        |line| format!("FEN,Moves,Themes\n8/7k/8/8/8/8/R7/1R4K1 w - - 0 1,{line},mateIn3\n");
    let sound = run("eval --verify", table("b1b6 h7g7 a2a7 g7f8 b6b8"));
    assert_eq!(sound.exits(0).column("agrees"), "true");
    // The second move lets the king out, though it does not go.
    let helped = run("eval --verify", table("b1b6 h7g7 b6b7 g7h8 a2a8")).exits(4);
    assert_eq!(
        helped.column("expected"),
        "#3, but after b1b6 h7g7 the mate in 2 starts with Ra7+, not Rb7+"
    );
}

#[test]
fn claims_in_epd_and_in_columns_are_checked() {
    let en_passant = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq c6";
    let epd = [
        (format!("{START} ;D1 20 ;D2 400"), "true"),
        ("startpos; D1 20".into(), "true"),
        (format!("{START} ;D1 20 ;D2 401"), "false"),
        (format!("{START} ;D1 20 ;D2 many"), "-"),
        (format!("{START} ;D9 1"), "-"),
        (format!("{en_passant} D1 7;"), "false"),
        (format!("{en_passant} dm 1;"), "false"),
        (format!("{MATE_IN_2}; bm #2;"), "true"),
        (format!("{MATE_IN_2}; ce +M2;"), "true"),
        (format!("{MATE_IN_2}; dm 3;"), "false"),
        (format!("{MATE_IN_2}; dm 2; bm Ra6;"), "true"),
        (format!("{MATE_IN_2}; dm 2; bm Ra6 Ra5;"), "false"),
        (format!("{MATE_IN_2}; bm Qa6 #2;"), "false"),
        (format!("{MATE_IN_2}; D1 16; dm 9;"), "-"),
        ("kbK5/pp6/RP6/8/8/8/8/8 b - - bm #-1;".into(), "true"),
    ];
    for (line, agrees) in epd {
        assert_eq!(run("eval --verify --max-depth 4", &line).column("agrees"), agrees, "{line}");
    }
    let table = format!(
        "fen,mate_in,bm\n{MATE_IN_2},2.0,a1a6\n{MATE_IN_2},1,\n{MATE_IN_2},2,Ra2\n{MATE_IN_2},,\n"
    );
    let outcome = run("eval --verify", table).exits(4).says("1 agree, 2 disagree, 1 unchecked");
    assert_eq!(
        outcome.column("expected"),
        "#2 #1 #2, but the mate in 2 starts with Ra6, not Ra2 -"
    );
}

fn assert_agreement(cases: &[(String, &str)]) {
    for (text, agrees) in cases {
        let outcome = run("eval --verify", text);
        assert_eq!(outcome.column("agrees"), *agrees, "{text}: {}", outcome.stderr);
    }
}

#[test]
fn a_stated_line_is_a_claim() {
    let white = LADDER.replace(" b ", " w ");
    for (line, agrees) in [
        ("a2a7 h8g8 b1b8", "true"),
        ("1. Ra7 Kg8 2. Rb8#", "true"),
        ("Ra7 Kg8", "true"),
        ("a2a3 h8g8 b1b8", "false"),
        ("a2a7 h8g8 b1b7", "false"),
        ("a2a7 h8h7 b1b8", "false"),
        ("Ra3", "false"),
        ("Ra7 Kg8 etc", "-"),
    ] {
        assert_agreement(&[
            (format!("{white} bm #2; PV: {line};"), agrees),
            (format!("{white} ce 32764; pv {line};"), agrees),
            (format!("fen,mate_in,moves\n{white},2,{line}\n"), agrees),
            (format!("fen,dm,solution\n{white},2,{line}\n"), agrees),
        ]);
    }
    let history = "rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq - 0 2,1,f3 e5 g4";
    assert_agreement(&[
        (format!("{LOST} dm -1; pv Kg8 Rb8#;"), "true"),
        (format!("{LOST} dm -1; pv Kg8 Rb7;"), "false"),
        (format!("fen,mate_in,moves\n{LADDER},2,h8g8 a2a7 g8f8 b1b8\n"), "true"),
        // These moves are no line: they led to the board, or they are all of its keys.
        (format!("fen,mate_in,moves\n{history}\n"), "true"),
        (format!("fen,mate_in,keys\n{white},2,a2a7 b1b7\n"), "true"),
    ]);
    let played = |line| format!("fen,mate_in,moves\n{LADDER},2,h8g8 a2a7 g8f8 {line}\n");
    let outcomes =
        ["b1b8", "b1b7"].map(|last| run("eval --verify --play first", played(last)).code);
    assert_eq!(outcomes, [0, 4]);
    let ours = run("eval --mate 2 --explain --format csv", MATE_IN_2).bytes;
    assert_eq!(run("eval --verify --board-column input", ours).column("agrees"), "true");
}

#[test]
fn scores_of_mates_and_records_of_perft_are_claims() {
    let mated = "R6k/8/6K1/8/8/8/8/8 b - -";
    assert_agreement(&[
        (format!("{MATE_IN_2} ce +32764; bm Ra6;"), "true"),
        (format!("{MATE_IN_2} ce 32766;"), "false"),
        (format!("{MATE_IN_2} ce 32765;"), "-"),
        (format!("{MATE_IN_2} ce 900; D1 16;"), "true"),
        (format!("{LOST} ce -32765;"), "true"),
        (format!("{mated} ce -32767;"), "true"),
        (format!("{LOST} ce -32767;"), "false"),
        (
            format!("id a\nepd {START}\nperft 1 20\nperft 2 400\n\nepd {START}\nperft 2 401\n"),
            "true false",
        ),
    ]);
}

#[test]
fn a_puzzle_with_no_board_starts_where_its_game_ends() {
    let puzzle = |solution| {
        let puzzle = serde_json::json!({"solution": [solution], "themes": ["mateIn1"]});
        serde_json::json!({"game": {"pgn": "f3 e5 g4"}, "puzzle": puzzle}).to_string()
    };
    assert_agreement(&[(puzzle("d8h4"), "true"), (puzzle("d8g5"), "false")]);
    run("eval --verify --ignore-column puzzle.themes", puzzle("d8h4")).exits(2);
}

#[test]
fn an_unreadable_key_is_unchecked_and_hides_no_false_length() {
    assert_agreement(&[
        (format!("{MATE_IN_2} bm bm Ra1-a6; ce +M2;"), "-"),
        (format!("{MATE_IN_2} bm Ra6 id \"a1\"; dm 2;"), "-"),
        (format!("{MATE_IN_2} bm Ra6 id \"x\"; dm 1;"), "false"),
    ]);
}

#[test]
fn nothing_to_verify_is_a_fault() {
    run("eval --verify", CHECK).exits(2).says("no row states a claim").says("mate_in");
}

#[test]
#[ignore = "needs public data"]
fn the_public_puzzles_and_suites_verify() {
    for file in [
        "files/puzzles.csv.zst",
        "files/puzzles.parquet",
        "files/puzzles_no_header.csv",
        "perft/standard.epd",
        "matetrack.epd",
    ] {
        let outcome =
            run(&format!("eval --verify --max-depth 3 {}/{file}", public_data()), "").exits(0);
        assert!(outcome.says(" 0 disagree").column("agrees").contains("true"), "{file}");
    }
}
