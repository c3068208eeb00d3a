//! `result_agrees`: where a game's result is found, and what it is held against.

use serde_json::json;

use crate::support::run;

const SHUFFLE: &str = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8";
const LONE_KING: &str = "[FEN \"4k3/8/8/8/8/8/8/R3K3 w - - 0 1\"]";
const FOOL: &str = "f3 e5 g4 Qh4#";

fn agreement(input: &str) -> String {
    run("eval --columns result_agrees", input).exits(0).column("result_agrees")
}

#[test]
fn fivefold_repetition_and_75_moves_end_a_game_as_a_draw() {
    let late = "[FEN \"4k3/8/4K3/8/8/8/8/R7 w - - 149 120\"]";
    for (game, expected) in [
        (format!("1. {SHUFFLE} 1-0"), "false"),
        (format!("1. {SHUFFLE} {FOOL} 0-1"), "false"),
        (format!("1. {SHUFFLE} {FOOL} 1/2-1/2"), "true"),
        (format!("startpos moves {SHUFFLE} e4 1-0"), "false"),
        (format!("1. {} 1-0", &SHUFFLE[16..]), "true"),
        (format!("{late} 120. Ra2 1-0"), "false"),
        (format!("{late} 120. Ra8# 1-0"), "true"),
    ] {
        assert_eq!(agreement(&game), expected, "{game}");
        let plies = run("eval --plies --columns result_agrees", &game).column("result_agrees");
        assert!(plies.ends_with(&format!("- {expected}")), "{game}");
    }
}

#[test]
fn a_forfeit_is_won_whatever_is_on_the_board_but_a_game_on_time_is_not() {
    for (tags, expected) in [
        ("[Result \"0-1\"] [Termination \"Rules infraction\"]", "true"),
        ("[Result \"0-1\"] [Termination \"Tim won - game abandoned\"]", "true"),
        ("[Result \"-/+\"]", "true"),
        ("[Result \"0-1 ff\"]", "true"),
        ("[Result \"0-1\"] [Termination \"Time forfeit\"]", "false"),
        ("[Result \"0-1\"] [Termination \"cheater won by resignation\"]", "false"),
    ] {
        assert_eq!(agreement(&format!("{LONE_KING} {tags} 1. Ra2 *")), expected, "{tags}");
    }
    assert_eq!(agreement(&format!("startpos moves {FOOL} +:-")), "true");
}

#[test]
fn two_results_that_differ_are_a_disagreement() {
    assert_eq!(
        agreement("[Result \"1-0\"]\n\n1. e4 0-1\n\n[Result \"*\"]\n\n1. e4 0-1\n"),
        "false true"
    );
    assert_eq!(agreement("Result,moves\n1-0,e4 e5 1/2-1/2\n1-0,e4 e5 1-0\n"), "false true");
}

#[test]
fn a_result_is_found_in_a_winner_column_and_in_a_game_that_is_not_played() {
    let winners = format!(
        "status,winner,moves\nmate,black,{FOOL}\nmate,White,{FOOL}\ndraw,,{FOOL}\ncheat,white,{FOOL}\n"
    );
    assert_eq!(agreement(&winners), "true false false true");
    let fen = "rnb1kbnr/pppp1ppp/8/4p3/6Pq/5P2/PPPPP2P/RNBQKBNR w KQkq - 1 3";
    let row = |result| json!({"fen": fen, "pgn": format!("[Result \"{result}\"]\n\n1. {FOOL}")});
    assert_eq!(agreement(&json!([row("0-1"), row("1-0")]).to_string()), "true false");
}

#[test]
fn an_audit_of_games_with_no_result_is_refused() {
    for input in ["id,moves\na,e4 e5\n", "[Result \"*\"]\n\n1. e4 *\n", "startpos\n"] {
        run("eval --where result_agrees=false", input).exits(2).says("no row states a result");
    }
    assert_eq!(agreement("1. e4 *\n\n1. d4 1-0\n"), "- true");
}
