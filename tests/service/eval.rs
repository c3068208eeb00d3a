//! `queenside eval` on text, and `queenside show`

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{CHECK, Folder, MATE_IN_2, START, program, public_data, run};

const MATRIX: &str = "...K.... ........ .B...... ......P. .......R ..N..... ........ .....Q..";

#[test]
fn the_example_file_is_answered() {
    let outcome =
        run(concat!("eval ", env!("CARGO_MANIFEST_DIR"), "/examples/boards.txt"), "").exits(0);
    assert!(
        outcome.column("verdict").contains("checkmate")
            && outcome.column("solutions").contains("92")
    );
}

#[test]
fn a_text_file_holds_boards_matrices_and_numbers() {
    let (block, short) = (MATRIX.replace(' ', "\n"), MATRIX[9..].replace(' ', "\n"));
    let mut text = format!(
        "# a comment\n{MATRIX}\n\n{block}\n8\n{short}\n\n{block}\n{block}\nstartpos moves e5\n29\n"
    )
    .into_bytes();
    text.extend(b"\xff\xfe\xfd\nstartpos");
    let outcome = run("eval", text).exits(1).says("9 rows");
    assert_eq!(outcome.column("row"), "1 2 3 4 5 6 7 8 9");
    assert_eq!(outcome.column("verdict"), "check check - - - - - - safe");
    assert_eq!(outcome.column("lone_king"), "true true - - - - - - -");
    assert_eq!(outcome.column("solutions"), "- - 92 - - - - - -");
    assert_eq!(
        outcome.column("error_code"),
        "- - - malformed malformed illegal_move over_limit malformed -"
    );
    assert!(outcome.rows()[3]["error"].as_str().unwrap().contains("line 13"));
}

/// A filter, even one that drops nothing, has each row encoded by itself.
#[test]
fn stretches_of_ordinary_rows_are_written_as_single_rows_are() {
    let (mut rng, rare) = (fastrand::Rng::with_seed(1), ["8", "nonsense", "white Ka1 black Kc3"]);
    let lines = (0..12_000).map(|_| match rng.usize(..300) {
        pick @ ..3 => rare[pick],
        pick => [START, CHECK, MATE_IN_2][pick % 3],
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    for flags in ["csv", "tsv --fen", "jsonl", "json", "fen", "csv --columns verdict,input,row"] {
        let write = |filter| run(&format!("eval --format {flags} {filter}"), &text).exits(1);
        assert!(write("").text() == write("--drop stalemate").text(), "{flags}");
    }
    let numbers = run("eval --format csv --columns row", &text);
    assert!(numbers.text().lines().skip(1).eq((1..=12_000).map(|row| row.to_string())));
}

#[test]
fn every_question_has_its_columns() {
    let row = |flags: &str, board| run(&format!("eval {flags}"), board).rows().remove(0);
    let explained = row("--fen --explain --perft 1", "white Ka1 Nb1 black Kc2 Rh1");
    assert_eq!(
        explained,
        json!({
            "row": 1, "input": "white Ka1 Nb1 black Kc2 Rh1", "verdict": "safe", "side_to_move": "white", "legal_moves": 1,
            "fen": "8/8/8/8/8/8/2k5/KN5r w - - 0 1", "king_escapes": ["a2"], "pinned": ["b1"], "moves": ["a1a2"], "moves_san": ["Ka2"],
            "attacks": explained["attacks"], "perft": 1,
        })
    );
    assert_eq!(explained["attacks"]["b1"], json!(["a3", "c3", "d2"]));

    let mate = row("--mate 3", MATE_IN_2);
    assert_eq!(
        [&mate["mate_status"], &mate["mate_in"], &mate["keys"]],
        [&json!("found"), &json!(2), &json!(["a1a6"])]
    );
    let keys = |which| {
        row(&format!("--mate 2 --keys {which}"), "k7/8/1K6/8/8/8/8/7R w")["keys"]
            .as_array()
            .unwrap()
            .len()
    };
    assert!(keys("all") > 1 && keys("shortest") == 1 && keys("one") == 1);
    assert_eq!(row("--mate 1 --defending", "kbK5/pp6/RP6/8/8/8/8/8 b")["mate_in"], 1);
    assert_eq!(row("--mate 2", START)["none_within"], 2);
    assert_eq!(row("--mate 30 --task-timeout 50ms", START)["mate_status"], "unknown");
    assert_eq!(row("--side black", "7k/8/8/8/8/8/8/K7")["side_to_move"], "black");
    assert_eq!(row("--strict", "8/8/8/8/8/8/P7/8 w")["error_code"], "illegal_position");
    assert_eq!(row("--literal-colors", MATRIX)["verdict"], "safe");
    assert_eq!(row("--size 3x3", "k..\n...\n.RK")["legal_moves"], 4);
    assert_eq!(row("--chess960 --perft 1", "4k3/8/8/8/8/8/8/1R4K1 w Q")["perft"], 18);
}

#[test]
fn a_fen_is_written_in_one_way_however_it_was_typed() {
    let pieces = "4k2r/8/8/3pP3/8/8/8/R3K3";
    for (typed, written) in [
        ("w Qk d6 0 12", "w Qk d6 0 12"),
        ("b - - 10 100", "b - - 10 100"),
        ("w Qk -", "w Qk - 0 1"),
        ("w Qk d6", "w Qk d6 0 1"),
        ("w k - 05 9", "w k - 5 9"),
        ("w k - 5 09", "w k - 5 9"),
        ("w k - 15 0", "w k - 15 1"),
    ] {
        let boards =
            format!("{pieces} {typed}\n{} {typed}\n", pieces.replace("/8/8/8/", "/8/44/8/"));
        let fens = run("eval --fen", boards).exits(0).column("fen");
        assert_eq!(fens, format!("{pieces} {written} {pieces} {written}"));
    }
    let idle = "4k3/8/8/3p4/8/8/8/R3K3 w - d6 0 2";
    assert_eq!(run("eval --fen", idle).column("fen"), idle.replace("d6", "-"));
}

#[test]
fn divide_lists_each_move_with_its_count() {
    let kings = "k7/8/8/8/8/8/8/K7 w";
    let text = |flags| run(&format!("eval --perft 2 {flags}"), kings).exits(0).text().to_owned();
    assert_eq!(text("--columns divide --format csv"), "divide\na1a2:3 a1b1:3 a1b2:3\n");
    assert!(
        text("--divide").ends_with("\"perft\":9,\"divide\":[\"a1a2:3\",\"a1b1:3\",\"a1b2:3\"]}\n")
    );
    assert!(!text("--format csv").contains("divide"));
    let table = text("--divide --format table");
    let lines: Vec<_> = table.lines().skip(2).map(str::trim).collect();
    assert_eq!(lines, ["a1a2: 3", "a1b1: 3", "a1b2: 3"]);
    for flag in ["", "--no-perft-hash"] {
        let row = run(&format!("eval --perft 5 --divide {flag}"), START).exits(0).rows().remove(0);
        assert!(row["perft"] == 4_865_609 && row["divide"][11] == "e2e4:405385", "{row}");
    }
    run("eval --columns divide", kings).fails(2, "--perft");
    run("eval --divide", kings).exits(2).says("--perft");
}

#[test]
fn a_command_that_cannot_start_says_why_in_one_line() {
    let folder = Folder::new();
    folder.run("eval missing.fen").fails(2, "missing.fen");
    folder.run("eval --mate 999").fails(2, "max_mate_moves = 64");
    folder.run("eval --keys all").fails(2, "--mate");
    folder.run("eval --size 27x1").fails(2, "26");
    // The port is ours, and nobody listens on it.
    let unused = tokio::net::TcpSocket::new_v4().unwrap();
    unused.bind(([127, 0, 0, 1], 0).into()).unwrap();
    folder
        .run(&format!("eval --server {}", unused.local_addr().unwrap()))
        .fails(3, "cannot use the worker");
}

#[test]
fn a_slow_pipe_is_answered_as_it_comes_and_a_closed_one_ends_quietly() {
    let mut child = program("eval")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
    writeln!(input, "{CHECK}").unwrap();
    assert!(output.lines().next().unwrap().unwrap().contains("\"check\""));
    while writeln!(input, "{CHECK}").is_ok() {}
    let ended = child.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), ended.stderr.len()), (Some(0), 0));
}

#[test]
fn show_marks_the_board_without_colour() {
    let folder = Folder::new();
    let shown = folder.run("show --svg board.svg white Pg2 Re3 Bb7 Qc2 Nf6 black Ke8").exits(0);
    assert!(shown.text().starts_with(" 8  x  .  x  o !k! o  x  . "), "{}", shown.text());
    assert!(
        shown.text().contains("[N]") && shown.text().contains("The king can go to d8, f7 or f8.")
    );
    assert!(String::from_utf8(folder.read("board.svg")).unwrap().contains("gives check"));
    folder.run("show 8/8").fails(1, "8x2");
}

#[test]
#[ignore = "needs public data"]
fn every_public_trap_gives_its_expected_columns() {
    let cases = std::fs::read_to_string(public_data() + "/cases.jsonl").unwrap();
    assert!(cases.lines().count() > 40);
    for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let chess960 = if case["chess960"] == true { "--chess960" } else { "" };
        let mate = case["mate"].as_u64().map_or(String::new(), |moves| format!("--mate {moves}"));
        let row = run(&format!("eval {chess960} {mate}"), case["board"].as_str().unwrap())
            .rows()
            .remove(0);
        for (column, expected) in case["expect"].as_object().unwrap() {
            let found = row.get(column).cloned().unwrap_or(json!([]));
            let has_oddities = || {
                expected
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|odd| found.as_array().unwrap().contains(odd))
            };
            assert!(found == *expected || column == "oddities" && has_oddities(), "{case}: {row}");
        }
    }
}
