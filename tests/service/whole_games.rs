//! A board on the wire that is movetext, or PGN with its tags.

use crate::support::grpc::*;
use crate::support::{START, Worker, run};

#[tokio::test(flavor = "multi_thread")]
async fn a_game_is_answered_at_its_end_whatever_is_asked() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let games = boards(&[
        START,
        "1. f3 {weak} e5 (1... d5) 2. g4 Qh4# 0-1",
        "[Variant \"Chess960\"]\n[FEN \"5k2/8/8/8/8/8/8/1K5R w H - 0 1\"]\n\n1. O-O *",
        "e2e4 f7f5 d1h5",
        "[Variant \"Atomic\"]\n1. e4",
        "1. e4 * 1. d4 *",
        "1. e4 e4",
        "8/8/8 w",
    ]);
    let fens = games.clone().asking(|options| options.columns = vec![Column::Fen.into()]);
    let explained = games.clone().asking(|options| options.explain = true);
    for request in [fens, explained, games.clone().mate_in(1), games.clone().perft(1), games] {
        let response = ask(&mut client, request).await;
        let verdicts = [Verdict::Safe, Verdict::Checkmate, Verdict::Check, Verdict::Check];
        assert_eq!(response.verdicts(), [verdicts, [Verdict::Error; 4]].concat());
        let errors = response.board_errors();
        let codes = [ErrorCode::Unsupported, ErrorCode::Malformed, ErrorCode::IllegalMove];
        assert!(errors[..3].iter().map(|error| error.code()).eq(codes));
        assert!(errors[3].message.contains("8x3"), "{errors:?}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_comment_comes_with_its_ply() {
    let worker = Worker::start("");
    let request = boards(&["1. e4 ± {[%clk 0:03:00.5]} e5 2. Nf3 {[%eval 0.2,18]}"])
        .asking(|options| (options.plies, options.annotations) = (true, true));
    let plies = ask(&mut worker.client().await, request).await.games.remove(0).plies.unwrap();
    let seen = plies.details.iter().map(|detail| {
        let Annotation { clock_seconds, eval, .. } = detail.annotation.as_ref().unwrap();
        (detail.index, *clock_seconds, eval.as_str())
    });
    assert!(seen.eq([(0, Some(180.5), ""), (2, None, "0.2")]));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scrap_of_a_board_is_no_game() {
    let worker = Worker::start("");
    let scraps = ["e4", "e2e4", "1.", "1.5", "b4 0 1", "* *", "Ke1 Qd9", "{}"];
    let response = ask(&mut worker.client().await, boards(&scraps)).await;
    assert_eq!(response.verdicts(), [Verdict::Error; 8]);
    assert!(response.board_errors().iter().all(|error| !error.message.contains("ply")));
}

#[test]
fn text_that_looks_like_a_tag_stays_in_its_value_or_its_comment() {
    let value = r#"x"] [Variant "Atomic"#;
    let table = format!("Event,moves\n\"{}\",e4", value.replace('"', "\"\""));
    let written = run("eval --input-format csv --format pgn", table).exits(0);
    let again =
        run("eval --input-format pgn --columns Event,plies_played", written.text()).exits(0);
    assert_eq!([again.column("Event"), again.column("plies_played")], [value, "1"]);

    for comment in ["[Date\0\"x\"]\nsaid he", "a\"]\n[W\u{1} \"x\"] b", "a\n\n\u{1}[W \"x\"]"] {
        let game = format!("[Event \"?\"]\n\n{{ {comment} }} 1. e4 {{ {comment} }} e5 *");
        let written = run("eval --input-format pgn --format pgn --comments", game).exits(0);
        let written = written.text();
        assert!(!written.lines().any(|line| line.trim_start().starts_with("[W ")), "{written}");
        let again = run("eval --input-format pgn --columns Date,plies_played", written).exits(0);
        assert_eq!([again.column("Date"), again.column("plies_played")], ["????.??.??", "2"]);
    }
}
