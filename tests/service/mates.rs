//! Any mate, solutions, and what a search that runs out of time still tells.

use crate::support::{MATE_IN_2, Worker, run};

const SOLUTION: &str = "1. Ra6 Bh2 (1... Bg3 2. Rxa7#) (1... Bf4 2. Rxa7#) (1... Be5 2. Rxa7#) \
    (1... Bd6 2. Rxa7#) (1... Bc7 2. Rxa7#) (1... bxa6 2. b7#) 2. Rxa7#";
/// Edward Lasker's king hunt, a mate in 7.
const HUNT: &str = "rn3rk1/pbppq1pp/1p2pb2/4N2Q/3PN3/3B4/PPP2PPP/R3K2R w KQ - 0 1";

#[test]
fn any_mate_adds_its_column_and_no_other_search_does() {
    let header =
        |flags| run(&format!("eval --format csv --mate 30 {flags}"), MATE_IN_2).text().to_owned();
    assert!(
        header("--any-mate").contains("mate_in,mate_within,none_within")
            && !header("").contains("mate_within")
    );
    let row = run("eval --mate 30 --any-mate --only mate", HUNT).exits(0).rows().remove(0);
    assert!(
        row["mate_status"] == "proven"
            && row["mate_in"].is_null()
            && row["keys"][0] == row["line"][0]
    );
    assert!((7..=30).contains(&row["mate_within"].as_u64().unwrap()));
    assert_eq!(run("eval --mate 1 --any-mate", MATE_IN_2).column("mate_status"), "none");
    assert_eq!(run("eval --mate 3 --columns mate_within", MATE_IN_2).column("mate_within"), "2");
    run("eval --mate 3 --any-mate --only unique_key", HUNT).fails(2, "--any-mate");
    run("eval --columns solution", HUNT).fails(2, "--mate");
}

#[test]
fn a_solution_has_every_defence_or_is_over_the_limit() {
    assert_eq!(
        run("eval --mate 2 --columns solution", MATE_IN_2).exits(0).column("solution"),
        SOLUTION
    );
    let black = run("eval --mate 2 --columns solution", "startpos moves f3 e5 g4");
    assert_eq!(black.column("solution"), "1... Qh4#");
    let words = "eval --mate 40 --any-mate --threads 1 --columns mate_status,solution,error_code";
    let huge = run(words, "8/8/8/4k3/8/8/8/R3K3 w").exits(1);
    let columns = ["mate_status", "solution", "error_code"].map(|name| huge.column(name));
    assert_eq!(columns, ["proven", "-", "over_limit"]);
}

#[test]
fn show_prints_the_solution_with_like_defences_together() {
    let text = run("show --mate 2", MATE_IN_2).exits(0).text().to_owned();
    let solution =
        "Mate in 2.\n\n1. Ra6!\n  1... Bh2, Bg3, Bf4, Be5, Bd6, Bc7 2. Rxa7#\n  1... bxa6 2. b7#\n";
    assert!(text.ends_with(solution), "{text}");
    assert!(
        run("show --mate 1", MATE_IN_2)
            .exits(0)
            .text()
            .ends_with("There is no mate within 1 move.\n")
    );
}

#[test]
fn what_is_known_outlasts_the_time_limit() {
    let row = run("eval --mate 20 --keys all --task-timeout 300ms", "startpos moves f3 e5 g4")
        .rows()
        .remove(0);
    assert!(
        row["mate_status"] == "unknown" && row["mate_in"] == 1 && row["line"][0] == "d8h4",
        "{row}"
    );
    assert!(
        run(
            "eval --mate 20 --keys all --task-timeout 300ms --only unique_key",
            "startpos moves f3 e5 g4"
        )
        .rows()
        .is_empty()
    );
}

/// With perft beside it, each search is a task of its own.
#[test]
fn shallow_mates_by_the_run_are_those_of_single_searches() {
    let moves = ["f3", "e5", "g4", "Qh4"];
    let games = (0..=4).map(|plies| format!("startpos moves {}", moves[..plies].join(" ")));
    let others = [MATE_IN_2, "kbK5/pp6/RP6/8/8/8/8/8 b", "7k/5Q2/6K1/8/8/8/8/8 b", "8/8 w", HUNT];
    let boards: Vec<_> = games.chain(others.map(String::from)).cycle().take(600).collect();
    let columns = "verdict,mate_status,mate_in,mate_within,none_within,keys,line,error";
    for flags in ["--mate 1", "--mate 2 --keys all", "--mate 1 --defending", "--mate 2 --defending"]
    {
        let rows = |more| {
            run(&format!("eval {flags} --columns {columns}{more}"), boards.join("\n")).rows()
        };
        let mut singles = rows(",perft --perft 0");
        singles.iter_mut().for_each(|row| _ = row.as_object_mut().unwrap().shift_remove("perft"));
        assert!(singles.iter().any(|row| row["mate_status"] == "found"));
        assert_eq!(rows(""), singles, "{flags}");
    }
}

#[test]
fn a_problem_with_no_castling_field_may_castle() {
    const PIECES: &str = "8/Q7/8/8/8/8/8/2k1K2R";
    let boards = format!(
        "{PIECES}\n{PIECES} w\nwhite Ke1 Rh1 Qa7 black Kc1\n{PIECES} w -\n{PIECES} w - - 0 1\n"
    );
    let problems = run("eval --mate 2", &boards).exits(0);
    assert_eq!(
        [problems.column("mate_in"), problems.column("oddities")],
        ["2 2 2 - -", "- - - - -"]
    );
    assert_eq!(run("eval --fen", PIECES).column("fen"), format!("{PIECES} w - - 0 1"));
    assert_eq!(run("eval --verify", format!("{PIECES} w dm 2;")).exits(0).column("agrees"), "true");
}

#[test]
fn a_problem_is_read_alike_whichever_columns_are_asked_for() {
    let (input, worker) = ("4k3/8/8/8/8/8/8/R3K3\n8/8/8/8/8/8/8/k1N5", Worker::start(""));
    for server in ["", &format!("--server {}", worker.address)] {
        for columns in ["fen", "fen,mate_in"] {
            assert_eq!(
                run(&format!("eval --mate 1 --columns {columns} {server}"), input).column("fen"),
                "4k3/8/8/8/8/8/8/R3K3 w Q - 0 1 8/8/8/8/8/8/8/k1N5 w - - 0 1"
            );
        }
    }
}

#[test]
fn a_problem_is_cooked_by_any_other_key_within_the_depth() {
    let show =
        |flags| run(&format!("show {flags} k7/8/1K6/8/8/8/8/7R w"), "").exits(0).text().to_owned();
    assert!(show("--mate 1").contains("1. Rh8#!") && !show("--mate 1").contains("cooked"));
    let deeper = show("--mate 2");
    assert!(deeper.contains("Mate in 1.\nThe problem is cooked. The keys are Rh8#, "), "{deeper}");
    assert!(deeper.contains("Kc7") && !deeper.contains("Rh8#!"), "{deeper}");
    let hard = "show --mate 30 --task-timeout 300ms startpos moves f3 e5 g4";
    assert!(run(hard, "").text().contains("Time ran out in the search for other keys within 30"));
}
