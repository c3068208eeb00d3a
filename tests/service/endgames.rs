//! The columns of the endgame tables, and how a worker builds those. The Python tests compare with Syzygy's.

use serde_json::json;

use crate::support::grpc::Column;
use crate::support::grpc::{Stream, ask, boards};
use crate::support::{Worker, finish, program, run};

const ROOK: &str = "2K5/8/8/2k5/8/8/8/R7 w";
const FIVE: &str = "k7/r7/8/8/8/8/8/1BRK4 w";
/// Its tables take many minutes.
const PAWNS: &str = "7k/p7/8/8/8/8/1PP5/7K w";
const THROWN: &str = "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1 moves Qg6";
const FOUR: [&str; 4] = [
    "k7/8/8/8/8/8/8/1BNK4 w",
    "k7/r7/8/8/8/8/8/2QK4 b",
    "k7/n7/8/8/8/8/8/2RK4 w",
    "k7/b7/8/8/8/8/8/2RK4 w",
];

#[test]
fn each_position_has_its_result_and_the_others_have_none() {
    let rows = [
        (ROOK, "win,25"),
        ("startpos", ","),
        ("k7/8/1K6/8/8/8/8/2R5 b", "loss,-4"),
        ("k1R5/8/1K6/8/8/8/8/8 b", "loss,0"),
        ("k7/8/8/8/8/8/P7/K7 w", "draw,"),
        ("k7/8/8/8/8/8/8/K7 w", "draw,"),
        ("4k3/8/8/8/8/8/8/4K2R w K", ","),
        ("8/8/8/8/8/8/r7/4K3 w", ","),
        (FIVE, ","),
        ("k7/8/8/8/Pp6/8/8/7K b - a3 0 1", "win,23"),
        ("k7/8/8/8/8/8/8/1BNK4 w - - 0 1", "win,49"),
        ("1bnk4/8/8/8/8/8/8/K7 b - - 0 1", "win,49"),
        ("k7/8/8/8/8/8/8/1B1K4 w - - 0 1", "draw,"),
        ("k7/r7/8/8/8/8/8/1BRK4 w - - 0 1", ","),
    ]
    .repeat(1500);
    let (input, expected): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let worker = Worker::start("");
    for flags in ["", "--threads 1", "--mate 1", "--plies", &format!("--server {}", worker.address)]
    {
        let words = format!("eval --columns wdl,dtm --format csv {flags}");
        assert!(
            run(&words, input.join("\n")).exits(0).text().lines().skip(1).eq(expected.clone()),
            "{flags}"
        );
    }
    let sized = run("eval --size 4x4 --columns row,wdl", "k3/4/4/1R1K w").exits(0);
    assert_eq!(sized.rows(), [json!({"row": 1})]);
}

#[test]
fn a_built_table_answers_among_the_quick_boards() {
    let (worker, http) = Worker::with_http("");
    let request = json!({"boards": ["k7/2P5/1K6/8/8/8/8/8 w"], "columns": ["best_moves"]});
    for _ in 0..3 {
        assert!(http.ask(&request).text().contains(r#""best_moves":["c7c8q","c7c8r"]"#));
    }
    assert_eq!(worker.metric(r#"tasks_total{kind="endgame""#), 1);
    assert_eq!(worker.metric(r#"tasks_total{kind="board""#), 2);
}

#[test]
fn a_win_that_was_thrown_away_is_found_at_any_ply() {
    // The capture that leaves three pieces comes in the middle of a run of ordinary plies.
    let late = "7k/8/5K2/8/8/1r6/n7/1Q6 w - - 0 1 moves Qxb3 Nc1 Qe3 Nd3 Qxd3 Kg8 Qg3 Kh8 Qg6";
    let games = format!("startpos moves e4\n{THROWN}\n{late}\n");
    let mut eval = program("eval --plies --columns row,ply,played_san,best_moves --format csv");
    let thrown =
        finish(eval.args(["--where", "wdl = 'win' and played_wdl <> 'win'"]), games.as_bytes());
    assert_eq!(
        thrown.exits(0).text(),
        "row,ply,played_san,best_moves\n2,0,Qg6,g1g7\n3,8,Qg6,g3g7\n"
    );
    let all = run("eval --plies --columns wdl,played_wdl --format csv", late).exits(0);
    let won = ["win,win", "loss,loss"].repeat(4);
    let expected = [&["wdl,played_wdl", ","], &won[1..], &["win,draw", "draw,"]].concat();
    assert_eq!(all.text().lines().collect::<Vec<_>>(), expected);
    run("eval --columns played_wdl", ROOK).fails(2, "--plies or --grade");
}

#[test]
fn a_graded_move_has_its_result_if_it_is_legal() {
    let table = ["Qg7", "Qg6", "Qa8"].map(|claim| format!("7k/8/5K2/8/8/8/8/6Q1 w,{claim}\n"));
    let words = "eval --grade claim --columns wdl,played_wdl --format csv";
    let outcome = run(words, format!("fen,claim\n{}", table.concat()));
    assert_eq!(outcome.text(), "wdl,played_wdl\nwin,win\nwin,draw\nwin,\n");
}

#[test]
fn every_kernel_gives_the_same_answers() {
    let input =
        [&FOUR[..], &["8/8/8/8/1p6/8/P7/K6k w", "k7/8/8/8/8/8/8/1BBK4 b"]].concat().join("\n");
    let answers = |kernel: queenside::Kernel| {
        let mut eval = program("eval --columns dtm,best_moves");
        finish(eval.env("QUEENSIDE_KERNEL", kernel.name()), input.as_bytes()).exits(0).rows()
    };
    let all: Vec<_> = queenside::Kernel::available().map(answers).collect();
    assert!(all[0][0]["dtm"] == 49 && all.iter().all(|rows| *rows == all[0]), "{all:?}");
}

#[test]
fn mates_and_their_duals_are_those_of_the_search() {
    let input = "k7/8/2K5/8/8/8/8/7R w\n8/8/8/8/8/2k5/5K2/6Q1 w\n8/1k6/8/2KP4/8/8/8/8 w";
    let words = "eval --mate 6 --keys all --columns mate_status,mate_in,keys,line,duals";
    let searched = run(&format!("{words} --table-pieces 2"), input).exits(0).rows();
    assert_eq!(run(words, input).exits(0).rows(), searched);
    assert_eq!(run("eval --mate 30 --columns mate_in", ROOK).column("mate_in"), "13");
}

#[test]
fn a_short_search_builds_no_table() {
    let worker = Worker::start("--table-pieces 5 --max-memory-mib 4096");
    let idle = worker.metric("memory_reserved_bytes");
    let words = format!("eval --mate 30 --server {}", worker.address);
    let mates = run(&words, "k7/8/1K6/8/8/8/PP6/7R w\nk7/2K5/8/8/8/7p/8/1R4N1 w");
    assert_eq!(mates.column("mate_in"), "1 1");
    worker.await_metric("memory_reserved_bytes", |bytes| bytes < idle + (1 << 20));
}

#[test]
fn show_says_who_wins() {
    let show = |words: &str| run(&format!("show {words}"), "").exits(0).text().to_owned();
    let mate = show(&format!("{ROOK} --mate 30"));
    assert!(
        mate.contains("White wins, and mates in 13 moves") && mate.contains("Mate in 13."),
        "{mate}"
    );
    assert!(show("K7/8/1k6/8/8/8/8/2r5 w").contains("Black wins, and mates in 2 moves"));
    assert!(show("k7/8/8/8/8/8/P7/K7 w").contains("With best play it is a draw."));
    assert!(!show(FIVE).contains("best play"));
}

#[test]
fn a_table_that_can_never_fit_fails_its_rows_alone() {
    let words = "eval --table-pieces 5 --max-memory-mib 256 --columns wdl,error,error_code";
    let rows = run(words, format!("{FIVE}\n{ROOK}")).exits(1).rows();
    assert!(rows[0]["error"].as_str().unwrap().contains("the table of KRBvKR needs 5"), "{rows:?}");
    assert!(rows[0]["error_code"] == "over_limit" && rows[1]["wdl"] == "win", "{rows:?}");
    run("eval --table-pieces 6", ROOK).fails(2, "--table-pieces must be from 2 to 5");
    let worker = Worker::start("");
    let words = format!("eval --table-pieces 5 --server {}", worker.address);
    run(&words, ROOK).fails(2, "start each worker with --table-pieces 5");
}

#[test]
fn a_run_that_keeps_rebuilding_tables_says_so() {
    let (input, words) = (FOUR.repeat(8).join("\n"), "eval --columns dtm");
    let roomy = run(words, &input).exits(0);
    assert!(!roomy.stderr.contains("rebuilt"), "{}", roomy.stderr);
    let worker = Worker::start("--threads 1 --max-memory-mib 40");
    for flags in ["--threads 1 --max-memory-mib 40", &format!("--server {}", worker.address)] {
        let tight = run(&format!("{words} {flags}"), &input).exits(0);
        assert_eq!(
            tight.stderr.matches("tables keep being rebuilt").count(),
            1,
            "{}",
            tight.stderr
        );
        assert_eq!(tight.rows(), roomy.rows());
    }
    assert!(worker.process.log().contains("tables keep being rebuilt"));
    assert!(worker.metric("memory_reserved_bytes") <= 40 << 20);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_long_build_reports_progress_lets_others_pass_and_is_cancelled() {
    let worker = Worker::start("--threads 2 --table-pieces 5 --max-memory-mib 6000");
    let mut client = worker.client().await;
    let wdl = |board| boards(&[board]).asking(|options| options.columns = vec![Column::Wdl.into()]);
    let mut stream = Stream::with(&mut client, wdl(PAWNS)).await;
    let first = stream.responses.message().await.unwrap().unwrap();
    assert!(first.progress.is_some() && !first.batch_complete, "{first:?}");
    assert!(ask(&mut client, wdl(ROOK)).await.board_errors().is_empty());
    assert!(
        ["solver-0", "solver-1"].iter().all(|name| worker.process.first_thread_ticks(name) > 0)
    );
    drop(stream);
    worker.assert_goes_idle();
}

#[test]
fn a_build_that_outlasts_the_time_limit_is_an_error() {
    let words =
        "eval --table-pieces 5 --max-memory-mib 6000 --task-timeout 50ms --columns wdl,error_code";
    for flags in ["", "--mate 1", "--plies"] {
        assert_eq!(run(&format!("{words} {flags}"), PAWNS).column("error_code"), "timed_out");
    }
}
