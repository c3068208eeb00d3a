//! `--limit`

use std::io::Write;
use std::process::Stdio;

use crate::support::{Folder, program};

#[test]
fn the_rows_are_the_first_of_those_without_it() {
    let folder = Folder::new();
    let games = "1. f3 e5 2. g4 Qh4#\n1. e4 e4\n1. d4\n".repeat(9000);
    folder.write("in.txt", games);
    for flags in ["", "--only checkmate", "--plies", "--plies --where legal_moves=20", "--mate 1"] {
        let lines = |limit: &str| {
            let outcome = folder.run(&format!("eval in.txt --format csv {flags} {limit}"));
            outcome.text().lines().map(String::from).collect::<Vec<_>>()
        };
        let all = lines("");
        for limit in [0, 1, 7, 8192, 8999, 1_000_000] {
            let expected = &all[..all.len().min(1 + limit)];
            assert!(lines(&format!("--limit {limit}")) == expected, "{flags} {limit}");
        }
    }
}

#[test]
fn nothing_after_the_last_kept_row_counts() {
    let folder = Folder::new();
    folder.write("in.txt", "1. e4\n1. f3 e5 2. g4 Qh4#\n1. d4\n1. e4 e4\n");
    let job = "eval in.txt --only checkmate --limit 1 --format original --rejects rest.txt";
    folder.run(job).exits(0).says("2 rows");
    assert_eq!(folder.read("rest.txt"), b"1. e4\n");
    let games = folder.run("eval in.txt --plies --limit 2 --format original").exits(0);
    assert_eq!(games.text(), "1. e4\n1. f3 e5 2. g4 Qh4#\n");
}

#[test]
fn an_endless_input_is_read_no_further() {
    let mut command = program("eval --limit 3 --columns verdict --format csv");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    while input.write_all("startpos\n".repeat(1000).as_bytes()).is_ok() {}
    assert_eq!(child.wait_with_output().unwrap().stdout, b"verdict\nsafe\nsafe\nsafe\n");
}
