//! `--plies`, `--grade`, `--columns` and the filters on their answers.

use queenside::chess::{Column, Game, Options};
use queenside::client::{Claimed, Questions, blocking};
use serde_json::json;

use crate::support::{CHECK, Folder, MATE_IN_2, START, Worker, public_data, run};

const GAMES: &str = "[Event \"a\"]\n[WhiteElo \"1500\"]\n\n\
    { before } 1. f3 { [%eval -0.3] [%clk 0:03:00] } 1... e5 (1... d5 { aside }) \
    2. g4 { [%eval #-1,20] } { [%clk 1:00:01.50] } d6 3. Nc3 Qh4# 0-1\n\n\
    [Event \"b\"]\n\n1. e4 { one } e4 { two } 2. d4 *\n";

#[test]
fn a_game_gives_a_row_for_each_position() {
    let csv = run("eval --plies --format csv", GAMES).exits(1).says("9 positions of 2 games");
    let lines: Vec<_> = csv.text().lines().collect();
    assert_eq!(
        lines[0],
        "row,ply,fen,played,played_san,verdict,side_to_move,legal_moves,draws,error,error_code"
    );
    assert_eq!(lines[1], format!("1,0,{START},f2f3,f3,safe,white,20,,,"));
    assert!(lines[7].ends_with(",,,checkmate,white,0,,,"), "{}", lines[7]);
    assert!(lines[9].starts_with("2,1,") && lines[9].ends_with("illegal_move"), "{}", lines[9]);

    let named =
        run("eval --plies --columns WhiteElo,clock,eval,comment,played_verdict,Event", GAMES);
    assert_eq!(named.column("clock"), "180 - 3601.5 - - - - - -");
    assert_eq!(named.column("eval"), "-0.3 - #-1 - - - - - -");
    assert_eq!(named.rows()[7], json!({"comment": "one", "played_verdict": "safe", "Event": "b"}));
    assert_eq!(named.rows()[8], json!({"Event": "b"}));
    assert_eq!(named.rows()[6], json!({"WhiteElo": "1500", "Event": "a"}));
}

#[test]
fn a_clock_of_two_parts_is_hours_and_minutes_where_the_time_control_allows() {
    for (time_control, clocks, seconds) in [
        ("60", ["0:00:59,5", "0:58.25"], "59.5 58.25 -"),
        ("?", ["1:30", "0:59"], "5400 3540 -"),
        ("40/5400+30:1800", ["1:30", "0:59"], "5400 3540 -"),
        ("180+2", ["2:59", "0:09"], "179 9 -"),
    ] {
        let [first, second] = clocks.map(|clock| format!("{{[%clk {clock}]}}"));
        let game = format!("[TimeControl \"{time_control}\"]\n1. e4 {first} e5 {second} *");
        assert_eq!(run("eval --plies --columns ply,clock", game).column("clock"), seconds);
    }
}

#[test]
fn a_score_is_in_centipawns_whichever_unit_its_comment_has() {
    for (evals, scores) in [
        (["0.35", "-1", "2.5,11"], "35 -100 250 -"),
        (["35,20", "-1,0", "-32753,15"], "35 -1 - -"),
        (["0.35", "35,20", "#3"], "35 35 - -"),
        (["35", "#-2", "-120"], "35 - -120 -"),
        (["10", "10", "#1"], "1000 1000 - -"),
    ] {
        let [first, second, third] = evals.map(|eval| format!("{{[%eval {eval}]}}"));
        let game = format!("[Event \"?\"]\n1. e4 {first} e5 {second} 2. d4 {third} *");
        let rows = run("eval --plies --columns ply,score,played_score", game);
        assert_eq!(rows.column("played_score"), scores);
        assert_eq!(rows.column("score"), format!("- {}", scores.strip_suffix(" -").unwrap()));
    }
}

#[test]
fn a_game_keeps_its_unit_of_evaluation_where_only_its_first_move_is_played() {
    let moves = "1. e4 {[%eval 35]} e5 {[%eval -12]} *";
    for input in [format!("[Event \"?\"]\n{moves}"), format!("id,pgn\n1,{moves}\n")] {
        let rows = run("eval --plies --play first --columns ply,played_score", input);
        assert_eq!(rows.column("played_score"), "35 -");
    }
}

#[test]
fn moves_in_a_text_or_a_column_are_games_too() {
    let inputs =
        ["startpos moves e4 e5".into(), "e4 e5".into(), format!("fen,moves\n{START},e2e4 e7e5\n")];
    for input in inputs {
        assert_eq!(run("eval --plies", &input).exits(0).column("played_san"), "e4 e5 -", "{input}");
    }
    let sized = run("eval --plies --size 3x3 --columns fen,played,moves", "k2/3/2K w moves c1c2");
    assert_eq!(sized.exits(0).rows()[1], json!({"fen": "k2/2K/3 b - - 1 1", "moves": ["a3a2"]}));
    assert_eq!(
        run("eval --plies", "junk\n8\n").exits(1).column("error_code"),
        "malformed unsupported"
    );
}

#[test]
fn filters_pick_plies_or_the_games_that_have_them() {
    let missed =
        run("eval --plies --mate 2 --only missed_mate --columns ply,played_san,keys", GAMES);
    assert_eq!(missed.rows(), [json!({"ply": 3, "played_san": "d6", "keys": ["d8h4"]})]);
    assert_eq!(
        run("eval --plies --mate 1 --only unique_key --columns ply,played_mate_in", GAMES)
            .column("played_mate_in"),
        "- 1"
    );

    let folder = Folder::new();
    folder.write("in.pgn", GAMES);
    folder.run("eval in.pgn --plies --mate 1 --only mate -o kept.pgn --rejects rest.pgn").exits(1);
    assert_eq!([folder.read("kept.pgn"), folder.read("rest.pgn")].concat(), GAMES.as_bytes());
    for (flags, lacking) in [
        ("--only mate", "--mate"),
        ("--mate 1 --drop missed_mate", "--plies or --grade"),
        ("--only bad_move", "--grade"),
        ("--only disagrees", "--verify"),
        ("--columns clock", "--plies"),
        ("--columns mate_in", "--mate"),
    ] {
        run(&format!("eval {flags}"), CHECK).fails(2, &format!("needs {lacking}"));
    }
}

#[test]
fn a_long_game_spans_responses_from_a_worker() {
    let (worker, game) =
        (Worker::start(""), format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(2500)));
    let outcome =
        run(&format!("eval --plies --explain --server {}", worker.address), game).exits(0);
    let rows = outcome.rows();
    assert!(rows.len() == 10_001 && rows.iter().enumerate().all(|(ply, row)| row["ply"] == ply));
    assert_eq!(rows[10_000]["attacks"], rows[0]["attacks"]);
}

#[test]
fn a_claimed_move_is_graded_and_a_bad_one_is_no_error() {
    let claims = ["**1. Ra6!**", "Ra7+", "Ra9", "Rh8", "", "Ra6 bxa6 b7#"];
    let table = claims
        .iter()
        .fold("fen,answer\n".to_owned(), |csv, claim| format!("{csv}{MATE_IN_2},{claim}\n"));
    let graded = run("eval --grade answer --mate 2", &table)
        .exits(0)
        .says("of 6 moves, 33.3% legal, 16.7% illegal");
    assert_eq!(
        graded.column("played_status"),
        "legal legal unreadable illegal unreadable unreadable"
    );
    assert_eq!(graded.column("played_san"), "Ra6 Rxa7+ - - - -");
    assert_eq!(graded.column("played_verdict"), "safe check - - - -");
    assert_eq!(graded.column("played_mate_in"), "2 - - - - -");
    assert_eq!(run("eval --grade 2 --only bad_move", &table).column("row"), "3 4 5 6");

    let game = json!({"input": "1. f3 e5 2. g4", "target": "d8h4"}).to_string();
    run("eval --grade target", game).exits(0).says("100.0% mate");
    let puzzle = format!("FEN,Moves,answer\n{START},e2e4 e7e5,e5\n");
    assert_eq!(run("eval --play first --grade answer", puzzle).column("played"), "e7e5");
}

#[test]
fn each_row_may_have_its_own_depth() {
    let table = ["1", "2.0", "", "mate mateIn2", "deep", "999"]
        .iter()
        .fold("fen,depth\n".to_owned(), |csv, depth| format!("{csv}{MATE_IN_2},{depth}\n"));
    let outcome = run("eval --mate-column depth --keys all", &table).exits(1);
    assert_eq!(outcome.column("mate_status"), "none found - found - -");
    assert_eq!(outcome.column("error_code"), "- - - - malformed over_limit");
    assert_eq!(run("eval --mate-column depth --mate 2 --only mate", &table).column("row"), "2 3 4");
}

#[test]
fn columns_are_named_in_any_order_and_in_every_format() {
    let (table, promotes) = (format!("id,fen\nx,{CHECK}\n"), "8/P7/8/8/8/8/8/k1K5 w - - 0 1");
    assert_eq!(
        run("eval --columns epd,id,checkers --format csv", &table).text(),
        "epd,id,checkers\n3k4/8/1B6/8/8/8/8/4K3 b - -,x,b6\n"
    );
    run("eval --columns fen", &table).says("queenside_fen");
    run("eval --columns verdcit", &table).fails(2, "the nearest is \"verdict\"");
    run("eval --columns WhiteELO", GAMES).fails(2, "\"WhiteElo\"");
    assert_eq!(
        run("eval --columns draws --format csv", CHECK).text(),
        "draws\ninsufficient_material\n"
    );
    assert_eq!(run("eval --columns draws --format csv", START).text(), "draws\n\"\"\n");
    assert_eq!(run("eval --columns draws", START).text(), "{}\n");

    let ids = json!([194, 642, 706, 7728, 11824, 15920, 20016]);
    assert_eq!(run("eval --columns move_ids", promotes).rows()[0]["move_ids"], ids);
    let parquet = run("eval --columns fen,move_ids --format parquet", promotes).bytes;
    assert_eq!(run("eval", parquet).rows()[0]["move_ids"], ids);
}

#[test]
fn the_client_gives_plies_and_grades() {
    let (worker, mut questions) = (Worker::start(""), Questions::default());
    let client = blocking::Client::connect([&worker.address]).unwrap();
    questions.columns = [Column::PlayedSan, Column::PlayedStatus].into_iter().collect();
    let graded = client.evaluate([Claimed(START, "g1f3"), Claimed(START, "e5")], &questions);
    let statuses: Vec<_> = graded
        .map(|answer| answer.unwrap().column(Column::PlayedStatus).unwrap().to_owned())
        .collect();
    assert_eq!(statuses, ["legal", "illegal"]);

    questions.plies = true;
    let plies: Vec<_> = client
        .evaluate(["startpos moves g1f3 Ke6", "junk"], &questions)
        .map(Result::unwrap)
        .collect();
    let seen: Vec<_> = plies
        .iter()
        .map(|ply| {
            (ply.ply, ply.column(Column::PlayedSan), ply.report.is_ok(), ply.error.is_some())
        })
        .collect();
    assert_eq!(
        seen,
        [
            (Some(0), Some("Nf3"), true, false),
            (Some(1), None, true, true),
            (Some(0), None, false, false)
        ]
    );
}

/// The columns take short cuts that `Game::explain` does not, and that is tested against cozy-chess.
fn assert_columns_explain(boards: &str) {
    let rows = run("eval --fen --explain", boards).rows();
    assert_eq!(rows.len(), boards.lines().count());
    for (board, row) in boards.lines().zip(rows) {
        let Ok(game) = Game::read(board, &Options::default()) else { continue };
        let (explanation, list) =
            (game.explain(), |name| row.get(name).cloned().unwrap_or(json!([])));
        let (uci, san): (Vec<_>, Vec<_>) =
            explanation.legal_moves.iter().map(|mv| (&mv.uci, &mv.san)).unzip();
        let attacks = explanation
            .pieces
            .iter()
            .map(|placed| (placed.square.to_string(), json!(placed.attacks)));
        let expected = [
            json!(game.fen()),
            json!(uci),
            json!(san),
            json!(explanation.checkers),
            json!(explanation.pinned),
            json!(explanation.king_escapes),
            attacks.collect(),
        ];
        assert_eq!(
            ["fen", "moves", "moves_san", "checkers", "pinned", "king_escapes", "attacks"]
                .map(list),
            expected,
            "{board}"
        );
    }
}

#[test]
fn columns_of_text_agree_with_the_library_on_random_boards() {
    let mut rng = fastrand::Rng::with_seed(5);
    let board = |_| {
        let mut cells: Vec<_> = (0..62)
            .map(|_| {
                rng.choice("PPNBRQppnbrq".chars().chain(['.'; 50]).collect::<Vec<_>>()).unwrap()
            })
            .collect();
        cells.extend(['K', 'k']);
        rng.shuffle(&mut cells);
        String::from_iter(cells) + "\n"
    };
    let castlings = "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 3 9\n5k2/8/8/8/8/8/8/1R4KR w HB -\n3k4/8/8/8/8/8/8/R3K3 w Q -\n";
    assert_columns_explain(&(castlings.to_owned() + &(0..4000).map(board).collect::<String>()));
}

#[test]
#[ignore = "needs public data"]
fn columns_of_text_agree_with_the_library_on_the_public_positions() {
    let positions = std::fs::read_to_string(format!("{}/positions.fen", public_data())).unwrap();
    assert_columns_explain(&positions.lines().step_by(16).collect::<Vec<_>>().join("\n"));
}
