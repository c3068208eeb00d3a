//! The answers, which are those of the commands.

use serde_json::{Value, json};

use crate::support::{CHECK, Folder, MATE_IN_2, START, Worker, finish, program, run};

const FOOLS_MATE: &str = "startpos moves f3 e5 g4 Qh4";
const BOARDS: [&str; 7] = [
    START,
    CHECK,
    MATE_IN_2,
    FOOLS_MATE,
    "startpos moves e4 e5 Ke3",
    "7k/8/8/8/8/8/8/K7 w - - 120 90",
    "...K.... ........ .B...... ......P. .......R ..N..... ........ .....Q..",
];

/// The command's errors start with their file and line.
fn rows_of_eval(flags: &[&str], input: &str) -> Vec<Value> {
    let mut rows = finish(program("eval --format jsonl").args(flags), input.as_bytes()).rows();
    for error in rows.iter_mut().filter_map(|row| row.get_mut("error")) {
        *error = error.as_str().unwrap().split_once(": ").unwrap().1.into();
    }
    assert!(!rows.is_empty(), "{flags:?}");
    rows
}

/// Also in the same order of keys.
#[track_caller]
fn assert_same(found: &[Value], expected: &[Value]) {
    let text = |rows: &[Value]| rows.iter().map(Value::to_string).collect::<Vec<_>>();
    assert_eq!(text(found), text(expected));
}

#[test]
fn the_first_example_gives_its_answer() {
    let (_worker, http) = Worker::with_http("");
    let request =
        json!({"boards": [FOOLS_MATE], "queens": [8], "columns": ["verdict", "checkers"]});
    assert_eq!(
        http.ask(&request).text(),
        "{\"boards\":[{\"verdict\":\"checkmate\",\"checkers\":[\"h4\"]}],\"queens\":[{\"n\":8,\"solutions\":92}]}\n"
    );
    assert_eq!(http.post("{}").json(), json!({"boards": [], "queens": []}));
    assert_eq!(http.stream(&json!({"boards": null, "mate": null})).lines().count(), 0);
}

#[test]
fn each_option_gives_the_rows_of_its_flag() {
    let (_worker, http) = Worker::with_http("");
    for (flags, mut request) in [
        ("", json!({})),
        ("--fen|--explain", json!({"fen": true, "explain": true})),
        (
            "--side=black|--strict|--literal-colors",
            json!({"side": "black", "strict": true, "literal_colors": true}),
        ),
        ("--chess960|--fen", json!({"chess960": true, "fen": true})),
        (
            "--mate=2|--keys=all|--task-timeout=30s",
            json!({"mate": 2, "keys": "all", "task_timeout": 30}),
        ),
        ("--mate=1|--defending", json!({"mate": 1, "defending": true})),
        ("--mate=1|--any-mate", json!({"mate": 1, "any_mate": true})),
        (
            "--perft=2|--divide|--no-perft-hash",
            json!({"perft": 2, "divide": true, "no_perft_hash": true}),
        ),
        ("--plies|--mate=1", json!({"plies": true, "mate": 1})),
        (
            "--mate=2|--columns=solution,duals,zobrist,move_ids,can_mate,input,error,error_code",
            json!({"mate": 2, "columns": ["solution", "duals", "zobrist", "move_ids", "can_mate", "input"]}),
        ),
        (
            "--mate=2|--where=Unique_Key or error|--columns=row,error,error_code",
            json!({"mate": 2, "where": "Unique_Key or error", "columns": ["row"]}),
        ),
        (
            "--plies|--first-match|--where=ply > 1|--where=not error",
            json!({"plies": true, "first_match": true, "where": ["ply > 1", "not error"]}),
        ),
    ] {
        let flags: Vec<_> = flags.split_terminator('|').collect();
        let expected = rows_of_eval(&flags, &BOARDS.join("\n"));
        request["boards"] = json!(BOARDS);
        let found = http.ask(&request).json();
        assert_same(found["boards"].as_array().unwrap(), &expected);
        assert_eq!(found.get("unmatched"), None);
        assert_same(&http.stream(&request).lines().collect::<Vec<_>>(), &expected);
    }
    let small = "k3/4/2Q1/K3 w";
    for size in [json!("4x4"), json!([4, 4])] {
        let found = http.ask(&json!({"boards": [small], "size": size})).json();
        assert_same(found["boards"].as_array().unwrap(), &rows_of_eval(&["--size=4x4"], small));
    }
}

#[test]
fn moves_are_graded_and_games_keep_their_comments() {
    let (_worker, http) = Worker::with_http("");
    let (claims, columns) =
        (["Final answer: Ra6", "Ke9", ""], ["played_status", "played_san", "played_mate_in"]);
    let table: String = claims.iter().map(|claim| format!("{MATE_IN_2},{claim}\n")).collect();
    let flags =
        ["--grade=claim", "--extract", "--mate=2", &format!("--columns={}", columns.join(","))];
    let request = json!({"boards": vec![MATE_IN_2; 3], "grade": claims, "extract": true, "mate": 2, "columns": columns});
    let found = http.ask(&request).json();
    assert_same(
        found["boards"].as_array().unwrap(),
        &rows_of_eval(&flags, &format!("fen,claim\n{table}")),
    );

    let game =
        "[Event \"é \\\"x\\\"\"]\n\n1. e4 { <b>\"hi\"</b> [%clk 0:02:59.9] [%eval 0.17] } e5 *\n";
    let request =
        json!({"boards": [game], "plies": true, "columns": ["ply", "comment", "clock", "eval"]});
    let expected = rows_of_eval(&["--plies", "--columns=ply,comment,clock,eval"], game);
    assert_same(http.ask(&request).json()["boards"].as_array().unwrap(), &expected);
}

#[test]
fn an_error_that_fails_the_conditions_is_no_row_and_is_not_lost() {
    let (_worker, http) = Worker::with_http("");
    let request = json!({"boards": [START, "nonsense", FOOLS_MATE], "where": "checkmate", "columns": ["row"]});
    let found = http.ask(&request).json();
    assert_eq!(
        (&found["boards"], &found["unmatched"][0]["row"]),
        (&json!([{"row": 3}]), &json!(2))
    );
    let mut unmatched = found["unmatched"][0].clone();
    assert_eq!(unmatched["error_code"], "malformed");
    unmatched["unmatched"] = true.into();
    assert_eq!(http.stream(&request).lines().collect::<Vec<_>>(), [unmatched, json!({"row": 3})]);
}

#[test]
fn a_matrix_may_be_a_list_of_rows() {
    let (_worker, http) = Worker::with_http("");
    let rows: Vec<_> = BOARDS[6].split(' ').collect();
    let cells: Vec<Vec<_>> = rows
        .iter()
        .map(|row| row.chars().map(|cell| if cell == '.' { ' ' } else { cell }).collect())
        .collect();
    let found = http.ask(&json!({"boards": [rows, cells, []], "columns": ["verdict"]})).json();
    assert_eq!(found["boards"].as_array().unwrap()[..2], vec![json!({"verdict": "check"}); 2]);
    assert_eq!(found["boards"][2]["error_code"], "malformed");
}

#[test]
fn queens_tasks_give_the_rows_of_the_command() {
    let (_worker, http) = Worker::with_http("");
    for (words, task) in [
        ("0", json!(0)),
        ("8", json!(8.0)),
        ("8 --place 0,0 --block 1,4", json!({"n": 8, "placed": [[0, 0]], "blocked": [[1, 4]]})),
        ("8 --place 0,0 --place 1,1", json!({"n": 8, "placed": [[0, 0], [1, 1]]})),
        ("9 --unique", json!({"n": 9, "unique": true})),
        ("100 --one", json!({"n": 100, "one": true})),
        ("3 --one", json!({"n": 3, "one": true})),
        ("6 --list 9", json!({"n": 6, "list": 9})),
    ] {
        let expected = run(&format!("queens {words} --format jsonl"), "").rows();
        assert_same(
            http.ask(&json!({"queens": [task]})).json()["queens"].as_array().unwrap(),
            &expected,
        );
    }
    let first = &http.ask(&json!({"queens": [{"n": 4, "list": 1}]})).json()["queens"][0];
    assert_eq!(*first, json!({"n": 4, "boards": [[1, 3, 0, 2]], "more": true}));
    let next = json!({"queens": [{"n": 4, "list": 5, "start_after": first["boards"][0]}]});
    assert_eq!(http.ask(&next).json()["queens"], json!([{"n": 4, "boards": [[2, 0, 3, 1]]}]));
}

#[test]
fn the_picture_is_that_of_show() {
    let ((_worker, http), folder) = (Worker::with_http(""), Folder::new());
    for (words, query) in [
        (FOOLS_MATE, "board=startpos+moves%20f3+e5+g4+Qh4%23"),
        (
            "k3/4/2Q1/K3 --size 4x4 --side black",
            "size=4x4&side=black&board=k3/4/2Q1/K3&chess960=false",
        ),
    ] {
        folder.run(&format!("show {words} --svg board.svg")).exits(0);
        let reply = http.get(&format!("/v1/board.svg?{query}"));
        assert_eq!(reply.header("content-type"), Some("image/svg+xml"));
        assert_eq!(reply.text().as_bytes(), folder.read("board.svg"));
    }
    let bare = http.get("/v1/board.svg?board=startpos+moves+f3+e5+g4+Qh4&bare=true").text();
    assert!(bare.contains('♚') && !bare.contains("check"), "{bare}");
    for (query, words) in [
        ("board=startpos&bare=yes", "true or false"),
        ("", "needs a board"),
        ("board=8/8/7", "rank"),
        ("board=%ff%3Cscript%3E", ""),
        ("bord=startpos", "the nearest is \"board\""),
        ("board=startpos&board=startpos", "twice"),
        ("board=startpos&strict=yes", "neither true nor false"),
    ] {
        http.get(&format!("/v1/board.svg?{query}")).refuses(400, words);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn info_has_what_get_info_has_and_the_description_has_every_column() {
    let (worker, http) = Worker::with_http("--max-queens 17 --max-task-time 1500ms");
    let info = http.get("/v1/info").json();
    let grpc = worker
        .client()
        .await
        .get_info(crate::support::grpc::GetInfoRequest {})
        .await
        .unwrap()
        .into_inner();
    assert_eq!(
        (&info["version"], &info["kernel"], &info["threads"]),
        (&json!(grpc.version), &json!(grpc.kernel), &json!(2))
    );
    assert_eq!(
        (&info["limits"]["max_queens"], &info["limits"]["max_task_time"]),
        (&json!(17), &json!(1.5))
    );
    assert_eq!(info["limits"]["max_memory_mib"], grpc.limits.unwrap().max_memory_mib);
    let columns = info["columns"].as_array().unwrap();
    for own in grpc.columns {
        assert!(
            columns
                .contains(&json!({"name": own.name, "type": own.r#type, "meaning": own.meaning}))
        );
    }
    let api = http.get("/openapi.json").json();
    let described = api["components"]["schemas"]["BoardRow"]["properties"].as_object().unwrap();
    assert!(described.keys().eq(columns.iter().map(|column| column["name"].as_str().unwrap())));
}

#[test]
fn load_checks_every_question_over_http() {
    let (worker, http) = Worker::with_http("");
    let load = |flags: &str| {
        let words = format!("load --format json --warmup 0s --batch 50 --duration 300ms {flags}");
        serde_json::from_str::<Value>(run(&words, "").exits(0).text()).unwrap()
    };
    let server = format!("--http --server {} --rate 500", http.address);
    for flags in [
        format!("{server} --mate 1 --grade --task-timeout 30s"),
        format!("{server} --explain --queens 8"),
        format!("{server} --plies"),
        format!("--http http://{} --perft 2 --deadline 30s", http.address),
        "--http".into(),
    ] {
        let report = load(&flags);
        assert!(report["batches"].as_u64() > Some(0) && report["wrong"] == 0, "{flags}: {report}");
        assert_eq!(report["counts"].as_u64() > Some(0), flags.contains("--queens"));
    }
    for kind in ["mate", "board", "game", "perft", "queens"] {
        assert!(worker.metric(&format!("tasks_total{{kind=\"{kind}\"")) > 0, "{kind}");
    }
    assert_eq!(worker.metric("cache_hits"), 0);
    run(&format!("load --http --server {}", worker.address), "").fails(3, "--http-listen");
    run(&format!("load --server {}", http.address), "").fails(3, "gRPC is on that of --listen");
}

#[test]
fn load_finds_a_worker_that_lies_over_http() {
    let folder = Folder::new();
    folder.write("in.fen", START);
    let row = |moves| {
        format!(r#"{{"verdict": "safe", "side_to_move": "white", "legal_moves": {moves}}}"#)
    };
    for (rows, is_right) in
        [(vec![row(20), row(20)], true), (vec![row(20), row(21)], false), (vec![row(20)], false)]
    {
        let (address, _runtime) = crate::support::mock::fixed_json(format!(
            r#"{{"version": "9.0.0", "boards": [{}]}}"#,
            rows.join(", ")
        ));
        let outcome = folder.run(&format!(
            "load --http {address} --input in.fen --batch 2 --warmup 0s --duration 200ms"
        ));
        outcome.exits(if is_right { 0 } else { 4 });
    }
}
