//! `--where` and `--first-match`. The Python tests compare random expressions with DuckDB.

use crate::support::Worker;
use crate::support::grpc::*;
use crate::support::{Folder, Outcome, finish, program, public_data};

const GAMES: &str = r#"[Event "strong"]
[WhiteElo "2400"]
[WhiteTitle "GM"]

1. e4 { [%clk 0:01:00] } e5 { [%clk 0:00:59] } 2. Bc4 { [%clk 0:00:58] } Nc6 3. Qh5 Nf6 4. Qxf7# 1-0

[Event "weak"]
[WhiteElo "900"]

1. e4 e5 2. Ke3 Nc6 *

[Event "unrated"]
[WhiteElo "?"]

1. f3 e5 2. g4 Qh4# 0-1

[Event "variant"]
[WhiteElo "1500"]
[Variant "Atomic"]

1. Nf3 *
"#;

fn select(flags: &str, condition: &str, input: &str) -> Outcome {
    finish(program(&format!("eval {flags}")).args(["--where", condition]), input.as_bytes())
}

fn select_in(folder: &Folder, flags: &str, condition: &str) -> Outcome {
    finish(folder.command(&format!("eval {flags}")).args(["--where", condition]), b"")
}

#[test]
fn a_game_that_its_tags_rule_out_is_never_played() {
    let outcome =
        select("", "WhiteElo >= 2000", GAMES).exits(0).says("0 errors; 1 kept: 1 checkmate");
    assert_eq!(outcome.column("Event"), "strong");
    let outcome = select("", "WhiteTitle is null and Variant is null and checkmate", GAMES);
    assert_eq!(outcome.exits(1).says("1 error;").says("line 7").column("row"), "3");
}

#[test]
fn an_error_is_reported_though_its_row_is_not_kept() {
    for flags in ["", "--plies", "--mate 1", "--mate 3", "--plies --mate 1", "--perft 1"] {
        let outcome =
            select(flags, "material = 'KvK'", GAMES).exits(1).says("2 errors").says("Ke3");
        assert_eq!(outcome.text(), "");
    }
    assert_eq!(select("", "error", GAMES).column("row"), "2 4");
    assert_eq!(select("", "error like '%line 7%'", GAMES).column("row"), "2");
    assert_eq!(select("", "plies_played = 2", GAMES).column("row"), "2");
    // Nothing is known of the cells of a damaged record.
    select("", "n > 5", "fen,n\nstartpos,9\nstartpos,1,1\n").exits(1).says("1 error");
}

#[test]
fn the_first_match_is_the_first_that_passes_every_filter() {
    let first = |flags: &str, condition| {
        select(&format!("--plies --first-match {flags}"), condition, GAMES)
            .exits(1)
            .says("2 errors")
    };
    assert_eq!(first("", "has_pieces('Pe4')").column("ply"), "1 1");
    assert_eq!(first("--only checkmate", "ply > 1").column("ply"), "7 4");
    assert_eq!(first("", "ply > 0 and ply > row").column("ply"), "2 4");
    assert_eq!(first("", "clock < 60").column("played"), "e7e5");
    assert_eq!(first("--columns clock", "ply = 2").column("clock"), "58 - -");
    let alone = finish(&mut program("eval --plies --first-match"), GAMES.as_bytes());
    assert_eq!(alone.column("row"), "1 2 3 4");
}

#[test]
fn rejects_take_what_is_left_out() {
    let folder = Folder::new();
    folder.write("games.pgn", GAMES);
    let condition = "WhiteElo > 1000 and has_pieces('Qh5')";
    select_in(
        &folder,
        "games.pgn --plies --format original -o in.pgn --rejects out.pgn",
        condition,
    );
    assert_eq!(
        [folder.read("in.pgn"), folder.read("out.pgn")].concat().trim_ascii(),
        GAMES.trim().as_bytes()
    );
    assert!(folder.read("out.pgn").starts_with(b"[Event \"weak\"]"));

    select_in(
        &folder,
        "games.pgn --columns row,verdict -o in.csv --rejects out.csv",
        "WhiteElo > 2000",
    );
    assert_eq!(folder.read("out.csv"), b"row,verdict\n2,\n3,checkmate\n4,\n");
}

#[test]
fn a_name_is_the_inputs_before_it_is_ours() {
    let table = "fen,material,mate,keys,my note\nstartpos,wood,,x,a\nstartpos,glass,1,y,\n";
    for (condition, rows) in [
        ("material = 'wood'", "1"),
        ("queenside_material like 'KQ%' and mate", "2"),
        ("\"my note\" is null and SAFE", "2"),
        ("keys = 'x' or file = 'x'", "1"),
    ] {
        assert_eq!(select("", condition, table).exits(0).column("row"), rows, "{condition}");
    }
    assert_eq!(select("", "solutions > 3 or safe", "4\n8\nstartpos\njunk").column("row"), "2 3");
}

#[test]
fn json_keeps_its_types_and_has_keys_inside() {
    let rows = r#"{"fen": "startpos", "p": {"n": 10, "themes": ["fork"]}, "a": 9, "b": 10, "ok": true}
{"fen": "startpos", "p": {"n": 2, "themes": []}, "a": 9, "b": 8, "ok": false}"#;
    for condition in ["p.n > 9", "contains(p.themes, 'fork')", "a < b", "ok", "len(p.themes) > 0"] {
        assert_eq!(select("", condition, rows).exits(0).column("row"), "1", "{condition}");
    }
}

#[test]
fn a_tag_that_comes_late_is_found_and_a_mistyped_one_is_not() {
    let folder = Folder::new();
    let games =
        "[Event \"a\"]\n\n1. e4 *\n\n".repeat(40_000) + "[Event \"b\"]\n[Board \"7\"]\n\n1. d4 *\n";
    folder.write("games.pgn", &games);
    assert_eq!(select_in(&folder, "games.pgn", "board = 7").column("row"), "40001");
    assert_eq!(select("", "tags.Board = 7", &games).column("row"), "40001");
    select_in(&folder, "games.pgn -o out.csv", "WhiteEIo > 7")
        .fails(2, "the nearest is \"WhiteElo\"");
    assert!(!folder.has("out.csv"));
}

#[test]
fn what_a_name_needs_is_said() {
    select("", "mate_in = 2", GAMES).fails(2, "(\"mate_in\"): the column mate_in needs --mate");
    select("--mate 2", "missed_mate", GAMES).fails(2, "needs --plies or --grade");
    select("--size 9x9", "has_pieces('Ka1')", "").fails(2, "needs an 8x8 board");
    select("--first-match", "safe", GAMES).exits(2).says("--plies");
}

#[test]
fn a_rows_own_depth_may_be_no_search() {
    let table = "fen,d\nstartpos moves f3 e5 g4,1\nstartpos moves f3 e5 g4,\n";
    assert_eq!(select("--mate-column d", "mate_in = 1", table).exits(0).column("row"), "1");
    assert_eq!(select("--mate-column d", "not mate", table).exits(0).column("row"), "2");
}

#[test]
#[ignore = "needs the public data"]
fn each_filter_keeps_what_only_keeps_wherever_it_runs() {
    let (folder, worker) = (Folder::new(), Worker::start(""));
    let games = std::fs::read_to_string(format!("{}/files/lichess.pgn", public_data())).unwrap();
    folder.write("games.pgn", &games[..games.match_indices("[Event ").nth(60).unwrap().0]);
    let flags = "games.pgn --plies --mate 2 --columns row,ply,keys,clock";
    for filter in ["safe", "check", "checkmate", "mate", "unique_key", "missed_mate"] {
        let expected = folder.run(&format!("eval {flags} --only {filter}")).bytes;
        assert!(!expected.is_empty(), "{filter}");
        for place in ["", "--rejects out.csv", &format!("--server {}", worker.address)] {
            let outcome = select_in(&folder, &format!("{flags} {place}"), filter);
            assert!(outcome.exits(0).bytes == expected, "{filter} {place}");
        }
    }
}

fn meeting(condition: &str, texts: &[&str]) -> EvaluateRequest {
    boards(texts).asking(|options| options.conditions = vec![condition.into()])
}

#[tokio::test]
async fn a_worker_sends_only_the_matches_and_the_errors() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let (mate, bad) = ("startpos moves f3 e5 g4 Qh4", "startpos moves e4 e5 Nf3 Ke6");
    let request = meeting("checkmate", &["startpos", mate, "junk", "startpos"]);
    let run = ask(&mut client, request).await.boards.remove(0);
    assert_eq!((run.left_out, &run.indexes[..]), (2, &[1, 2][..]));
    assert!(run.verdicts().eq([Verdict::Checkmate, Verdict::Error]));
    assert!(run.details[0].index == 2 && run.details[0].unmatched);

    let request = meeting("has_pieces('Pe4')", &[bad, mate]);
    let request = request.asking(|options| (options.plies, options.first_match) = (true, true));
    let games = ask(&mut client, request).await.games;
    let plies: Vec<_> = games.into_iter().map(|game| game.plies.unwrap()).collect();
    assert_eq!((plies[0].left_out, &plies[0].indexes[..]), (2, &[1, 3][..]));
    assert!(plies[0].details[0].unmatched);
    assert_eq!((plies[1].left_out, plies[1].verdicts.len()), (5, 0));

    let request = EvaluateRequest { rows_before: 10, ..meeting("row = 12", &[mate, mate]) };
    assert_eq!(ask(&mut client, request).await.boards[0].indexes, [1]);
}

#[tokio::test]
async fn a_worker_refuses_a_batch_with_a_bad_condition() {
    let worker = Worker::start("");
    let mut stream = Stream::open(&mut worker.client().await).await.unwrap();
    for (condition, words) in
        [("mate_in > 1", "needs mate"), ("bad_move", "needs grade"), ("1 +", "character 4")]
    {
        stream.requests.send(meeting(condition, &["startpos"])).await.unwrap();
        let error = stream.completion().await.error.unwrap();
        assert!(error.code() == ErrorCode::Malformed && error.message.contains(words), "{error:?}");
    }
}

#[test]
fn a_cell_that_a_condition_cannot_read_is_an_error_wherever_the_test_runs() {
    let folder = Folder::new();
    folder
        .write("in.csv", "fen,rating\nstartpos,\"1,500\"\nstartpos,1600\nstartpos,?\nstartpos,\n");
    let message = r#"in.csv, line 2: the cell "1,500" of the column "rating""#;
    for (flags, condition) in [
        ("", "rating > 1000"),
        ("", "rating > legal_moves"),
        ("--rejects out.csv", "rating > 1000"),
    ] {
        let outcome = select_in(&folder, &format!("in.csv {flags}"), condition);
        assert_eq!(outcome.exits(1).says("1 error").says(message).column("row"), "2");
    }
}

#[test]
fn an_empty_list_has_length_0_and_is_null_wherever_the_test_runs() {
    let folder = Folder::new();
    folder.write("in.pgn", "1. e4 *\n\n1. e4 f5 2. Qh5+ *\n\n1. e5 *\n");
    for place in ["", "--rejects out.csv"] {
        for (condition, rows) in [
            ("len(checkers) = 0", "1"),
            ("checkers is null and safe", "1"),
            ("not contains(draws, 'fifty_moves')", "1 2"),
            ("len(keys) + len(divide) > len(mate_patterns)", "1 2"),
            ("not contains(tags, 'FEN') and tags is null", "1 2 3"),
        ] {
            let outcome =
                select_in(&folder, &format!("in.pgn --mate 1 --perft 1 {place}"), condition);
            assert_eq!(outcome.column("row"), rows, "{condition} {place}");
        }
    }
}

#[tokio::test]
async fn a_worker_refuses_patterns_that_would_hold_up_its_other_boards() {
    let worker = Worker::start("");
    let mut stream = Stream::open(&mut worker.client().await).await.unwrap();
    let long = format!("input like '%{}b%'", "_".repeat(8000));
    let many = ["input like '%a_b%'"; 33].join(" or ");
    for (condition, words) in [(long, "limit of 128 characters"), (many, "limit of 32 times")] {
        stream.requests.send(meeting(&condition, &["startpos"])).await.unwrap();
        let error = stream.completion().await.error.unwrap();
        assert!(error.message.contains(words), "{error:?}");
    }
}

#[test]
fn a_split_by_buckets_has_no_position_on_both_sides_and_no_error() {
    // After c5 only a pinned pawn could take, which `zobrist` counts and `epd` does not.
    let pinned = "4k3/2p5/8/KP5r/8/8/8/8 b - - 0 1 moves c5\n4k3/8/8/KPp4r/8/8/8/8 w - - 0 2\n";
    for buckets in 2..8 {
        let side = |test: &str| {
            let condition = format!("bucket(epd, {buckets}) {test} and not error");
            let boards = format!("{pinned}junk\nstartpos moves e4 e5 Ke3\n");
            select("--plies --columns epd", &condition, &boards).rows()
        };
        let (train, test) = (side("<> 0"), side("= 0"));
        assert!(train.len() + test.len() == 5 && train.iter().all(|row| !test.contains(row)));
    }
}
