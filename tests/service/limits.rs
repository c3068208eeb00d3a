//! Each limit, at its value and far over it.

use prost::Message;
use tonic::{Code, Status};

use crate::support::grpc::*;
use crate::support::{CHECK, MATE_IN_2, Worker, run};

const FLAGS: &str = "--max-message-bytes 5000 --max-batch-tasks 10 --max-board-bytes 100 --max-queens 9 \
    --max-mate-moves 3 --max-perft-depth 4 --max-task-time 7s --max-streams 2 --max-connections 2 \
    --max-memory-mib 100";

#[track_caller]
fn assert_refused(status: Status, code: Code, words: &str) {
    assert!(status.code() == code && status.message().contains(words), "{status:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn get_info_reports_every_limit() {
    let worker =
        Worker::start_with(FLAGS, |command| _ = command.env("QUEENSIDE_KERNEL", "portable"));
    let info = worker.client().await.get_info(GetInfoRequest {}).await.unwrap().into_inner();
    let limits = Limits {
        max_message_bytes: 5000,
        max_batch_tasks: 10,
        max_task_time: millis(7000),
        max_queens: 9,
        max_board_bytes: 100,
        max_mate_moves: 3,
        max_perft_depth: 4,
        table_pieces: 4,
        max_streams: 2,
        max_connections: 2,
        max_memory_mib: 100,
    };
    let version = env!("CARGO_PKG_VERSION").into();
    assert_eq!(
        info,
        GetInfoResponse {
            version,
            kernel: "portable".into(),
            threads: 2,
            limits: Some(limits),
            progress_interval: millis(1000),
            columns: info.columns.clone()
        }
    );
    assert_eq!(worker.metric("memory_limit_bytes"), 100 << 20);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_at_each_limit_passes_and_one_over_it_is_refused() {
    let worker = Worker::start(FLAGS);
    let mut client = worker.client().await;
    let of_bytes = |bytes: usize| boards(&[&" ".repeat(bytes - 3)]);
    let perft = |depth| boards(&[CHECK]).asking(|options| options.perft_depth = Some(depth));
    assert_eq!(of_bytes(5000).encoded_len(), 5000);
    for (within, over, far_over, words) in [
        (of_bytes(5000), of_bytes(5001), of_bytes(50 << 20), "max_message_bytes = 5000"),
        (counts(&[1; 10]), counts(&[1; 11]), counts(&[1; 1000]), "max_batch_tasks = 10"),
        (
            boards(&[MATE_IN_2]).mate_in(3),
            boards(&[CHECK]).mate_in(4),
            boards(&[CHECK]).mate_in(u32::MAX),
            "max_mate_moves = 3",
        ),
        (perft(4), perft(5), perft(u32::MAX), "max_perft_depth = 4"),
    ] {
        assert!(ask(&mut client, within).await.batch_complete);
        for request in [over, far_over] {
            assert_refused(client.evaluate(request).await.unwrap_err(), Code::OutOfRange, words);
        }
    }

    let request = EvaluateRequest {
        queens: counts(&[9, 10, u32::MAX]).queens,
        ..boards(&[&format!("{CHECK:100}"), &format!("{CHECK:101}")])
    };
    let response = ask(&mut client, request).await;
    assert_eq!(response.verdicts(), [Verdict::Check, Verdict::Error]);
    assert!(response.board_errors()[0].message.contains("max_board_bytes = 100"));
    assert_eq!(response.queens[0].solution_count, Some(352));
    assert!(
        response.queens[1..].iter().all(|result| result
            .error
            .as_ref()
            .unwrap()
            .message
            .contains("max_queens = 9"))
    );
    let mut repeated = counts(&[11]);
    repeated.queens[0].placed = vec![Cell { row: 0, column: 1 }; 2];
    let error = ask(&mut client, repeated).await.queens.remove(0).error.unwrap();
    assert!(error.message.contains("is 10, over the limit max_queens = 9"), "{error:?}");
    assert!(worker.process.peak_mib() < 50);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_stream_or_connection_too_many_is_told_to_try_again() {
    let worker = Worker::start(FLAGS);
    let (mut first, mut second) = (worker.client().await, worker.client().await);
    let streams =
        (Stream::open(&mut first).await.unwrap(), Stream::open(&mut second).await.unwrap());
    assert_refused(
        first.evaluate(counts(&[4])).await.unwrap_err(),
        Code::ResourceExhausted,
        "max_streams = 2",
    );
    let surplus = worker.client().await.evaluate(counts(&[4])).await.unwrap_err();
    assert_refused(surplus, Code::ResourceExhausted, "max_connections = 2");

    let silent: Vec<_> = (0..100).map(|_| std::net::TcpStream::connect(&worker.address)).collect();
    run(&format!("health --server {}", worker.address), "").exits(0);

    drop((streams, second, silent));
    worker.await_metric("connections", |open| open == 1);
    worker.await_metric("streams", |open| open == 0);
    assert_eq!(
        ask(&mut worker.client().await, counts(&[4])).await.queens[0].solution_count,
        Some(2)
    );
}

#[test]
fn the_connections_fit_the_limit_on_open_files() {
    for (limit, connections) in [("-Sn 200", 1024), ("-n 200", 72)] {
        let script = format!("ulimit {limit} && exec \"$0\" serve");
        let worker = Worker::start_with("", |command| {
            let program = command.get_program().to_owned();
            let settings: Vec<_> = command
                .get_envs()
                .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
                .collect();
            *command = std::process::Command::new("sh");
            command.args(["-c", &script]).arg(program).envs(settings);
        });
        let _open: Vec<_> =
            (0..250).map(|_| std::net::TcpStream::connect(&worker.address)).collect();
        run(&format!("health --server {}", worker.address), "").exits(0);
        let log = worker.process.log();
        assert_eq!(log.contains("max_connections is cut to 72"), connections == 72, "{log}");
        assert!(!log.contains("cannot accept"), "{log}");
    }
}

#[test]
fn a_bad_start_gets_one_line() {
    let worker = Worker::start("");
    run(&format!("serve --listen {}", worker.address), "").fails(2, "cannot listen on");
    run("serve --max-queens 29", "").fails(2, "--max-queens");
    run("serve --max-task-time soon", "").fails(2, "--max-task-time");
    run("serve --threads 0", "").fails(2, "--threads");
}
