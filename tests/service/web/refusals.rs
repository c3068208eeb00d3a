//! A request that is refused as a whole gets a problem that names the cause.

use std::io::Write;

use serde_json::json;
use ureq::SendBody;

use crate::support::http::{JSON, LINES, head};
use crate::support::{CHECK, Worker};

const EVALUATE: &str = "POST /v1/evaluate";

#[test]
fn p9_what_is_malformed_or_unknown_is_refused_with_its_place() {
    let (worker, http) = Worker::with_http("");
    let deep = format!(r#"{{"boards": {}"#, "[".repeat(1 << 20));
    let long = format!(r#"{{"fen": "{}"}}"#, "x".repeat(1 << 20));
    let many = format!(r#"{{"where": [{}""]}}"#, r#""","#.repeat(1 << 20));
    let cases = [
        ("", "not JSON"),
        ("{\n\"boards\": [\"startpos\",]}", "line 2 column"),
        ("{} {}", "trailing"),
        ("[]", "expected an object"),
        (r#"{"board": []}"#, r#"the key "board" is unknown; the nearest is "boards""#),
        (r#"{"mate": 1, "mate": 2}"#, "twice"),
        (r#"{"boards": "startpos"}"#, "boards: invalid type"),
        (r#"{"boards": ["startpos", 7]}"#, "boards[1]: "),
        (r#"{"queens": [8, -1]}"#, "queens[1]: "),
        (r#"{"queens": [4294967304]}"#, "queens[0]: "),
        (r#"{"queens": [{"n": 8, "place": []}]}"#, "unknown field `place`"),
        (r#"{"queens": [{"n": 8, "placed": [[0]]}]}"#, "queens[0]: "),
        (r#"{"queens": [{"n": 8, "one": true, "list": 2}]}"#, "do not go together"),
        (r#"{"queens": [{}]}"#, "missing field `n`"),
        (r#"{"mate": 4294967297}"#, "mate: "),
        (r#"{"mate": 0}"#, "at least 1"),
        (r#"{"mate": 1, "keys": "some"}"#, "is not a choice of keys"),
        (r#"{"any_mate": true}"#, "need mate"),
        (r#"{"size": "27x1"}"#, "size: "),
        (r#"{"size": [8, 8, 8]}"#, "size: "),
        (r#"{"side": 1}"#, "side: invalid type"),
        (r#"{"queens": [8.5]}"#, "a whole number"),
        (r#"{"task_timeout": 0}"#, "above zero"),
        (r#"{"columns": []}"#, "empty"),
        (r#"{"columns": ["verdct"]}"#, r#"the nearest is "verdict""#),
        (r#"{"columns": ["mate_in"]}"#, "the column mate_in needs mate"),
        (r#"{"columns": ["fen", "fen"]}"#, "twice"),
        (r#"{"columns": ["input"], "plies": true}"#, "use row"),
        (r#"{"where": "legal_moves >"}"#, "the condition"),
        (r#"{"where": "legal_move > 1"}"#, r#"the nearest is "legal_moves""#),
        (r#"{"first_match": true}"#, "needs plies"),
        (r#"{"boards": ["startpos"], "grade": []}"#, "has 0 for 1"),
        (&deep, "nested deeper"),
        (&long, "fen: "),
        (&many, "over 1024 entries"),
    ];
    for (body, words) in cases {
        http.post(body).refuses(400, words);
        http.send(EVALUATE, &[JSON, LINES], body).refuses(400, words);
    }
    assert!(http.post(&long).text().len() < 1000);
    assert_eq!(worker.metric("refusals_total") as usize, 2 * cases.len() + 1);
    assert_eq!(worker.metric("tasks_total"), 0);
}

#[test]
fn a_wrong_route_method_or_type_refuses() {
    let (_worker, http) = Worker::with_http("");
    http.get("/v2/evaluate").refuses(404, "/openapi.json");
    assert_eq!(http.get("/v1/evaluate").header("allow"), Some("POST"));
    http.send("POST /v1/info", &[], "").refuses(405, "GET");
    http.send("POST /v1/evaluate?mate=2", &[JSON], "{}").refuses(400, "in the body");
    http.send(EVALUATE, &[], "{}").refuses(415, "application/json");
    for foreign in
        ["text/plain", "text/plain; application/json", "application/x-www-form-urlencoded"]
    {
        http.send(EVALUATE, &[("content-type", foreign)], "{}").refuses(415, "application/json");
    }
    http.send(EVALUATE, &[JSON, ("content-encoding", "br")], "{}").refuses(415, "gzip");
    http.send(EVALUATE, &[("content-type", "Application/JSON; charset=utf-8")], "{}").json();
    let head = http.send("HEAD /", &[], ()).has_status(200);
    assert_eq!(head.header("content-length"), Some(&*http.get("/").text().len().to_string()));
}

#[test]
fn the_accept_header_chooses_lines() {
    let (_worker, http) = Worker::with_http("");
    for (accept, expected) in [
        ("*/*", JSON.1),
        ("application/json, application/x-ndjson;q=0.5", JSON.1),
        ("application/x-ndjson; q=0", JSON.1),
        ("application/json;q=0.9, Application/X-NDJSON", LINES.1),
    ] {
        let reply = http.send(EVALUATE, &[JSON, ("accept", accept)], "{}");
        assert_eq!(reply.header("content-type"), Some(expected), "{accept}");
    }
}

#[test]
fn a_body_is_utf8_with_or_without_a_byte_order_mark() {
    let (_worker, http) = Worker::with_http("");
    let text = format!("\u{feff}{}\r\n", json!({"boards": [CHECK]}));
    let expected = http.post(&text[3..]).json();
    assert_eq!(http.post(&text).json(), expected);
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    http.post(wide).refuses(400, "not JSON");
}

#[test]
fn p8_what_is_over_a_limit_is_refused_at_once_with_the_limit() {
    let flags = "--max-message-bytes 1000 --max-batch-tasks 3 --max-mate-moves 2 --max-perft-depth 2 --max-queens 6 --max-board-bytes 40";
    let (_worker, http) = Worker::with_http(flags);
    let padded = |length| format!("{:length$}", "{}");
    let in_chunks = |length| SendBody::from_owned_reader(std::io::Cursor::new(padded(length)));
    http.post(padded(1000)).json();
    http.post(in_chunks(1000)).json();
    http.post(padded(1001)).refuses(413, "max_message_bytes = 1000");
    http.post(in_chunks(1001)).refuses(413, "max_message_bytes = 1000");
    // A client that sends it all before it reads still gets the reason.
    http.post(vec![b' '; 30 << 20]).refuses(413, "max_message_bytes = 1000");
    let unsent = http.open(&format!("{}expect: 100-continue\r\n\r\n", head(1 << 40)));
    assert!(std::io::read_to_string(unsent).unwrap().starts_with("HTTP/1.1 413"));

    for (request, words) in [
        (
            json!({"boards": [CHECK, CHECK], "queens": [1, 2, 3]}),
            "is 5, over the limit max_batch_tasks = 3",
        ),
        (json!({"boards": [CHECK], "mate": 3}), "max_mate_moves = 2"),
        (json!({"boards": [CHECK], "perft": 3}), "max_perft_depth = 2"),
    ] {
        http.ask(&request).refuses(413, words);
        http.stream(&request).refuses(413, words);
    }
    let request =
        json!({"boards": [format!("{CHECK:41}")], "queens": [7, 6], "mate": 2, "perft": 2});
    let rows: Vec<_> = http.stream(&request).lines().collect();
    assert!(rows[0]["error"].as_str().unwrap().contains("max_board_bytes = 40"));
    assert!(rows[1]["error"].as_str().unwrap().contains("max_queens = 6"));
    assert_eq!(rows[2]["solutions"], 4);
}

#[test]
fn p8_one_call_or_connection_too_many_is_told_to_try_again() {
    let (worker, http) = Worker::with_http("--max-streams 1 --max-connections 2");
    let _running = http.begin(JSON.1, &json!({"queens": [22]}));
    worker.await_metric("streams", |open| open == 1);
    http.post("{}").refuses(429, "max_streams = 1");
    // The first client's connection is still open, and the two ports share the limit.
    worker.http().post("{}").refuses(429, "max_connections = 2");
    assert_eq!(worker.http().get("/healthz").has_status(200).text(), "SERVING\n");
    crate::support::run(&format!("queens 8 --retry-for 0s --server {}", worker.address), "")
        .exits(3);
}

#[test]
fn p13_gzip_is_held_to_the_limit_after_inflating() {
    let (_worker, http) = Worker::with_http("--max-message-bytes 1000000");
    let send = |body: &[u8]| http.send(EVALUATE, &[JSON, ("content-encoding", "gzip")], body);
    let packed = |boards| {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        gzip.write_all(json!({"boards": vec![CHECK; boards]}).to_string().as_bytes()).unwrap();
        gzip.finish().unwrap()
    };
    for boards in [1, 20_000] {
        assert_eq!(send(&packed(boards)).json()["boards"].as_array().unwrap().len(), boards);
    }
    send(&packed(40_000)).refuses(413, "max_message_bytes = 1000000");
    send(b"{}").refuses(400, "not gzip");
}

#[test]
fn a_long_string_in_the_wrong_place_is_refused_within_the_budget() {
    let (worker, http) = Worker::with_http("--max-memory-mib 64");
    let long = "\u{7f}".repeat(6_500_000);
    for (request, words) in [
        (json!({"mate": long}), "mate: a string is over the limit"),
        (json!({"queens": [{"n": 8, "unique": long}]}), "queens: a string is over the limit"),
        (json!({"boards": long}), "expected a list"),
        (json!(long), "expected an object"),
    ] {
        http.ask(&request).refuses(400, words);
    }
    assert!(worker.process.peak_mib() < 80, "{} MiB", worker.process.peak_mib());
}

#[test]
fn a_head_that_http_does_not_allow_is_refused() {
    let (_worker, http) = Worker::with_http("");
    let long = |bytes| format!("HTTP/1.1\r\nhost: localhost\r\nx: {}", "a".repeat(bytes));
    for (rest, status) in [
        ("HTTP/1.1".into(), "400"),
        ("HTTP/1.1\r\nhost: localhost\r\nhost: example.org".into(), "400"),
        ("HTTP/1.0".into(), "200"),
        (long(60_000), "200"),
        (long(110_000), "431"),
    ] {
        let mut line = [0; 12];
        std::io::Read::read_exact(
            &mut http.open(&format!("GET /healthz {rest}\r\n\r\n")),
            &mut line,
        )
        .unwrap();
        assert!(line.ends_with(status.as_bytes()), "{rest:.60}: {}", line.escape_ascii());
    }
}

#[test]
fn the_most_specific_range_of_accept_gives_a_type_its_quality() {
    let (_worker, http) = Worker::with_http("");
    for (accept, expected) in [
        ("*/*, application/x-ndjson;q=0.1", "application/json"),
        ("application/*;q=0.5, application/x-ndjson;Q=0.4", "application/json"),
        ("*/*, application/x-ndjson", "application/x-ndjson"),
        ("*/*, application/json;q=0", "application/x-ndjson"),
    ] {
        let reply = http.send("POST /v1/evaluate", &[JSON, ("accept", accept)], "{}");
        assert_eq!(reply.header("content-type"), Some(expected), "{accept}");
    }
}
