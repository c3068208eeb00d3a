//! The promises of docs/service.md. Those about refusals are in their own file.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::support::http::{JSON, LINES, head};
use crate::support::{CHECK, MATE_IN_2, START, Worker, eventually};

/// Minutes of work.
fn long_count() -> Value {
    json!({"queens": [22], "skip_cache": true})
}

/// Rows of over a kilobyte each.
fn explained(boards: usize) -> Value {
    json!({"boards": vec![START; boards], "explain": true})
}

/// All that comes until the worker closes the connection.
fn rest_of(mut socket: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = socket.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn p1_every_task_is_answered_once_and_in_order() {
    let (_worker, http) = Worker::with_http("");
    let mut random = fastrand::Rng::with_seed(1);
    let game = |rounds| format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(rounds));
    let games: Vec<_> = (0..60).map(|_| *random.choice(&[0, 1, 10, 1000]).unwrap()).collect();
    let boards: Vec<_> =
        (0..20_000).map(|_| *random.choice(&[START, CHECK, "?"]).unwrap()).collect();
    let each_board = || (1..=boards.len()).map(|row| (row, None)).collect::<Vec<_>>();
    let each_ply = (1..)
        .zip(&games)
        .flat_map(|(row, rounds)| (0..=4 * rounds).map(move |ply| (row, Some(ply))));
    for (mut request, expected) in [
        (json!({"boards": boards}), each_board()),
        (json!({"boards": boards, "perft": 1}), each_board()),
        (json!({"boards": boards, "mate": 1}), each_board()),
        (
            json!({"boards": games.iter().copied().map(game).collect::<Vec<_>>(), "plies": true}),
            each_ply.collect(),
        ),
    ] {
        request["queens"] = json!([12, 4, 1]);
        let (whole, lines) = (http.ask(&request).json(), http.stream(&request).lines());
        let [boards, queens] = ["boards", "queens"].map(|key| whole[key].as_array().unwrap());
        let place = |row: &Value| {
            (row["row"].as_u64().unwrap() as usize, row["ply"].as_u64().map(|ply| ply as usize))
        };
        assert!(boards.iter().map(place).eq(expected));
        assert!(queens.iter().map(|row| &row["solutions"]).eq(&[
            json!(14_200),
            json!(2),
            json!(1)
        ]));
        assert!(lines.eq(boards.iter().chain(queens).cloned()));
    }
}

#[test]
fn p2_a_bad_task_fails_alone_and_keeps_its_error_whatever_the_columns() {
    let (_worker, http) = Worker::with_http("");
    let body = b"{\"boards\": [\"\xff\xfe\", \"\\ud800\", null, \"8/8\", \"startpos\"], \"queens\": [99, 4], \"columns\": [\"verdict\", \"input\"]}";
    let found = http.post(&body[..]).json();
    for row in &found["boards"].as_array().unwrap()[..4] {
        assert!(row["error"].is_string() && row["error_code"] == "malformed", "{row}");
    }
    assert_eq!(found["boards"][4], json!({"verdict": "safe", "input": "startpos"}));
    assert_eq!(found["queens"][0]["error_code"], "over_limit");
    assert_eq!(found["queens"][1]["solutions"], 2);
}

#[test]
fn p3_a_client_that_never_reads_is_not_worked_for_and_loses_its_place() {
    let (worker, http) = Worker::with_http("--stall-timeout 1s");
    let (unread, whole) =
        (http.begin(LINES.1, &explained(100_000)), http.begin(JSON.1, &explained(20_000)));
    worker.await_metric("refusals_total{reason=\"stalled\"}", |count| count == 1);
    worker.await_metric("connections", |open| open == 0);
    worker.assert_goes_idle();
    assert!(worker.metric("tasks_total") < 60_000, "{}", worker.metric("tasks_total"));
    assert!(!rest_of(unread).ends_with("0\r\n\r\n") && !rest_of(whole).ends_with("]}\n"));
}

#[test]
fn p3_silent_and_slow_clients_are_timed_out() {
    let (worker, http) = Worker::with_http("--stall-timeout 300ms");
    let silent = [http.open(""), http.open("POST /v1/eval"), http.begin(JSON.1, &json!({}))];
    let stopped = http.open(&format!("{}\r\n{{", head(100)));
    let mut dripping = http.open(&format!("{}\r\n", head(100_000)));
    eventually(|| dripping.write_all(b" ").is_err());
    assert!(rest_of(stopped).starts_with("HTTP/1.1 408"));
    assert_eq!(silent.map(|socket| rest_of(socket).is_empty()), [true, true, false]);
    assert_eq!(worker.metric("refusals_total{reason=\"stalled\"}"), 2);
    worker.await_metric("connections", |open| open == 0);
    // To wait for an answer is no stall.
    let slow = json!({"queens": [22], "task_timeout": 0.8});
    assert_eq!(http.ask(&slow).json()["queens"][0]["error_code"], "timed_out");
    assert_eq!(http.stream(&slow).lines().last().unwrap()["error_code"], "timed_out");
}

#[test]
fn p4_p5_slow_tasks_hold_up_no_verdict_and_stop_when_their_connection_closes() {
    let (worker, http) = Worker::with_http("");
    let slow = [JSON.1, LINES.1].map(|accept| http.begin(accept, &long_count()));
    worker.await_metric("queue_depth", |depth| depth == 2);
    let quick = http.ask(&json!({"boards": vec![MATE_IN_2; 100], "mate": 2})).json();
    assert_eq!(quick["boards"][99]["mate_in"], 2);
    drop(slow);
    worker.assert_goes_idle();
    let limited = http.ask(&json!({"queens": [22], "task_timeout": 0.05})).json();
    assert_eq!(limited["queens"][0]["error_code"], "timed_out");
    worker.assert_goes_idle();
}

#[test]
fn p6_sigterm_finishes_accepted_work_and_says_goodbye() {
    let (mut worker, http) = Worker::with_http("");
    let request = json!({"boards": [CHECK], "queens": [22], "task_timeout": 1});
    let (whole, mut lines) = (http.begin(JSON.1, &request), http.stream(&request).lines());
    assert_eq!(lines.next().unwrap()["verdict"], "check");
    // This one is still on its way when the signal comes.
    let mut late = http.open(&head(2));
    worker.await_metric("connections", |open| open == 3);
    worker.await_metric("streams", |open| open == 2);
    worker.process.signal(Signal::TERM);
    eventually(|| TcpStream::connect(&http.address).is_err());
    late.write_all(b"\r\n{}").unwrap();
    for response in [late, whole].map(rest_of) {
        assert!(
            response.starts_with("HTTP/1.1 200") && response.contains("connection: close"),
            "{response}"
        );
    }
    assert_eq!(lines.map(|row| row["error_code"].clone()).collect::<Vec<_>>(), ["timed_out"]);
    assert_eq!(worker.process.exit_code(), Some(0));
}

#[test]
fn p6_work_that_outlasts_the_grace_time_gets_503_or_a_last_line() {
    let (mut worker, http) = Worker::with_http("--grace 100ms");
    let lines = http.stream(&json!({"queens": [4, 22]})).lines();
    std::thread::scope(|scope| {
        scope.spawn(|| http.ask(&long_count()).refuses(503, "shutting down"));
        worker.await_metric("streams", |open| open == 2);
        worker.process.signal(Signal::TERM);
    });
    let [first, last]: [Value; 2] = lines.collect::<Vec<_>>().try_into().unwrap();
    assert_eq!((&first["solutions"], &last["status"]), (&json!(2), &json!(503)));
    assert!(last["error"].as_str().unwrap().contains("the rows end early"));
    assert_eq!(worker.process.exit_code(), Some(0));
}

#[test]
fn p7_a_whole_response_has_a_limit_and_lines_have_none() {
    let (_worker, http) = Worker::with_http("--max-memory-mib 32");
    http.ask(&explained(5000)).refuses(413, "application/x-ndjson");
    assert_eq!(
        http.stream(&explained(5000)).lines().filter(|row| row["row"].is_u64()).count(),
        5000
    );
}

#[test]
fn p10_clients_that_never_read_or_never_finish_stay_within_the_budget() {
    let (worker, http) = Worker::with_http("--max-memory-mib 128");
    let game = format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(1000));
    let plies = json!({"boards": vec![game; 4], "plies": true, "explain": true});
    let requests = [(LINES.1, explained(1500)), (JSON.1, explained(1500)), (LINES.1, plies)];
    let mut stalled: Vec<_> =
        requests.iter().cycle().take(90).map(|(accept, body)| http.begin(accept, body)).collect();
    stalled.extend((0..30).map(|_| http.open(&format!("{}\r\n{{", head(8 << 20)))));
    worker.await_metric("refusals_total{reason=\"stalled\"}", |count| count > 0);
    assert_eq!(
        http.ask(&json!({"boards": vec![CHECK; 500]})).json()["boards"][499]["verdict"],
        "check"
    );
    assert!(worker.process.peak_mib() < 160, "{} MiB", worker.process.peak_mib());
    drop(stalled);
    worker.assert_goes_idle();
    assert_eq!(worker.metric("memory_reserved_bytes"), 48 << 20, "the table and the windows");
}

#[test]
fn p10_rows_that_wait_for_a_slower_one_are_bounded() {
    let (worker, http) = Worker::with_http("--max-memory-mib 32");
    let stalemate = "k7/P7/K7/8/8/8/8/8 b - - 0 1";
    let boards: Vec<_> = [START].into_iter().chain(vec![stalemate; 40_000]).collect();
    let lines: Vec<_> =
        http.stream(&json!({"boards": boards, "perft": 20, "explain": true})).lines().collect();
    assert!(
        lines.len() == 1 && lines[0]["detail"].as_str().unwrap().contains("max_memory_mib = 32"),
        "{lines:?}"
    );
    worker.assert_goes_idle();
}

#[test]
fn p11_a_full_queue_refuses_at_once_and_other_kinds_go_on() {
    let (worker, http) = Worker::with_http("--max-streams 32");
    let endless = json!({"boards": [START], "perft": 12});
    // Two are admitted, and eight wait.
    let _calls = [(); 10].map(|()| http.begin(JSON.1, &endless));
    worker.await_metric("queue_depth", |depth| depth == 10);
    http.ask(&endless).refuses(429, "queue");
    http.stream(&endless).refuses(429, "queue");
    assert_eq!(http.ask(&json!({"queens": [8]})).json()["queens"][0]["solutions"], 92);
}

#[test]
fn p12_a_stream_is_not_silent_while_a_row_is_to_come() {
    let (_worker, http) = Worker::with_http("");
    let mut body = http.stream(&json!({"queens": [4, 22]})).0.into_body().into_reader();
    let expected = b"{\"n\":4,\"solutions\":2}\n ";
    let mut found = vec![0; expected.len()];
    body.read_exact(&mut found).unwrap();
    assert_eq!(found, expected);
}

#[test]
fn a_call_has_its_span_in_the_callers_trace() {
    let (worker, http) = Worker::with_http("--log-format json");
    let trace = "4bf92f3577b34da6a3ce929d0e0e4736";
    let parent = format!("00-{trace}-00f067aa0ba902b7-01");
    http.send(
        "POST /v1/evaluate",
        &[JSON, ("traceparent", &parent)],
        json!({"boards": [CHECK]}).to_string(),
    )
    .json();
    let is_span = |line: &str| {
        [trace, "POST /v1/evaluate", r#""status":"Ok""#].iter().all(|words| line.contains(words))
    };
    eventually(|| worker.process.log().lines().any(is_span));
    assert!(!worker.process.log().contains("1B6"));
}

#[test]
fn p10_the_longest_answers_are_searched_within_the_budget() {
    let (worker, http) = Worker::with_http("--max-memory-mib 256");
    let request =
        json!({"boards": [START], "grade": ["e4 ".repeat(2_700_000)], "extract": true}).to_string();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(http.post(&request).json()["boards"][0]["played"], "e2e4"));
        }
    });
    assert!(worker.process.peak_mib() < 160, "{} MiB", worker.process.peak_mib());
}

#[test]
fn p10_a_request_that_is_alone_is_never_told_to_come_back() {
    let (_worker, http) = Worker::with_http("--max-memory-mib 128");
    let request =
        json!({"boards": vec!["r1bqk2r/ppp2ppp/2n5/8/8/2N5/PPP2PPP/R1B1K2R w - - 0 1"; 145_000]});
    http.ask(&request).refuses(413, "application/x-ndjson");
    assert_eq!(http.stream(&request).lines().count(), 145_000);
}

#[test]
fn p13_many_large_gzip_bodies_wait_their_turn_as_plain_ones_do() {
    let (worker, http) = Worker::with_http("--max-memory-mib 128");
    let mut random = fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(3 << 20).collect();
    let body = json!({"boards": [START], "grade": [noise], "columns": ["verdict"]}).to_string();
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(body.as_bytes()).unwrap();
    let (packed, headers) = (packed.finish().unwrap(), [JSON, ("content-encoding", "gzip")]);
    std::thread::scope(|scope| {
        for _ in 0..30 {
            scope.spawn(|| http.send("POST /v1/evaluate", &headers, &packed[..]).has_status(200));
        }
    });
    assert!(worker.process.peak_mib() < 160, "{} MiB", worker.process.peak_mib());
}

#[test]
fn p10_idle_connections_and_unfinished_headers_stay_within_the_budget() {
    rlimit::increase_nofile_limit(4096).unwrap();
    let body = "{}".to_owned() + &" ".repeat(300_000);
    let finished = format!("{}\r\n{body}", head(body.len()));
    let unfinished = format!("{}x: {}", head(2), "a".repeat(15_000));
    let too_long = format!("{}x: {}", head(2), "a".repeat(63_000));
    for (request, is_answered) in [(finished, true), (unfinished, false), (too_long, true)] {
        let (worker, http) = Worker::with_http("--max-memory-mib 64");
        let open = |_| {
            let mut socket = TcpStream::connect(&http.address).unwrap();
            if socket.write_all(request.as_bytes()).is_ok() && is_answered {
                let _ = socket.read(&mut [0; 1024]);
            }
            socket
        };
        let _sockets: Vec<_> = (0..1000).map(open).collect();
        assert_eq!(http.ask(&json!({"queens": [8]})).json()["queens"][0]["solutions"], 92);
        assert!(worker.process.peak_mib() < 80, "{} MiB", worker.process.peak_mib());
    }
}

#[test]
fn a_client_that_has_only_finished_sending_gets_its_answer() {
    let (_worker, http) = Worker::with_http("");
    // This search lasts for a few probes.
    let slow =
        json!({"boards": [START], "mate": 30, "task_timeout": 0.2, "columns": ["mate_status"]});
    for (accept, request) in
        [(JSON.1, &json!({"boards": [START]})), (JSON.1, &slow), (LINES.1, &slow)]
    {
        let socket = http.begin(accept, request);
        socket.shutdown(std::net::Shutdown::Write).unwrap();
        let response = rest_of(socket);
        let (head, body) = response.split_once("\r\n\r\n").expect(&response);
        assert!(head.starts_with("HTTP/1.1 200 OK\r\n"), "{response}");
        if accept == JSON.1 {
            assert!(serde_json::from_str::<Value>(body).unwrap()["boards"][0].is_object());
        } else {
            let [length, line, "0", "", ""] = body.split("\r\n").collect::<Vec<_>>()[..] else {
                panic!("{body:?}")
            };
            assert_eq!(usize::from_str_radix(length, 16), Ok(line.len()));
        }
    }
}
