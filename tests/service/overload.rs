//! Promises 10 to 12 of docs/service.md: the budget of memory, overload, and silence.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tonic::Code;

use crate::support::grpc::*;
use crate::support::{CHECK, Folder, MATE_IN_2, START, Worker, eventually, mock, run};

const BUDGET: &str = "--max-memory-mib 256";

/// Another client's batch is answered, and the worker stayed within a quarter over its budget.
async fn assert_holds(worker: &Worker) {
    let verdicts = ask(&mut worker.client().await, boards(&[CHECK; 8000])).await.verdicts();
    assert_eq!(verdicts, [Verdict::Check; 8000]);
    assert!(worker.process.peak_mib() < 320, "{} MiB", worker.process.peak_mib());
}

#[tokio::test(flavor = "multi_thread")]
async fn p10_large_counts_wait_for_their_memory() {
    let worker = Worker::start(BUDGET);
    let (mut client, mut streams) = (worker.client().await, Vec::new());
    for call in 0..64 {
        streams.push(Stream::with(&mut client, shards_of_24(4 * call)).await);
    }
    worker.await_metric("queue_depth", |depth| depth == 256);
    // Those that wait are not left in silence.
    assert!(streams[63].responses.message().await.unwrap().unwrap().progress.is_some());
    assert!(worker.metric("memory_reserved_bytes") <= 256 << 20);
    let mate = ask(&mut client, boards(&[MATE_IN_2]).mate_in(2)).await;
    assert_eq!(mate.details()[0].mate.as_ref().unwrap().mate_in, 2);
    assert_eq!(ask(&mut client, counts(&[12])).await.queens[0].solution_count, Some(14_200));
    assert_holds(&worker).await;
    drop(streams);
    worker.assert_goes_idle();
    assert_eq!(worker.metric("memory_reserved_bytes"), 96 << 20, "the table and the windows");
}

#[tokio::test(flavor = "multi_thread")]
async fn p10_large_answers_that_nobody_reads_stop_their_tasks() {
    let (worker, mut streams) = (Worker::start(BUDGET), Vec::new());
    for _ in 0..60 {
        streams.push(Stream::with(&mut worker.client().await, solutions(1_000_000, 4)).await);
    }
    worker.await_metric("tasks_total", |tasks| tasks >= 10);
    eventually(|| !worker.process.is_running());
    assert_holds(&worker).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn p10_streams_that_never_read_give_way() {
    let worker = Worker::start(BUDGET);
    let request = boards(&[START; 8000]).asking(|options| options.explain = true);
    let mut floods = JoinSet::new();
    for _ in 0..200 {
        // So small a window makes them stall soon.
        let endpoint = tonic::transport::Channel::from_shared(format!("http://{}", worker.address));
        let channel = endpoint.unwrap().initial_stream_window_size(1000).connect().await.unwrap();
        let (stream, request) =
            (Stream::open(&mut Client::new(channel)).await.unwrap(), request.clone());
        floods.spawn(async move {
            let _ = stream.requests.send(request).await;
            stream
        });
    }
    let _stalled = floods.join_all().await;
    worker.await_metric("refusals_total{reason=\"stalled\"}", |count| count > 0);
    assert_holds(&worker).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn p10_small_requests_with_large_answers_stay_within_the_budget() {
    use Column::*;
    let crowded = "R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1";
    let columns = [Fen, Epd, Moves, MovesSan, MoveIds, Attacks].map(i32::from);
    let lists = boards(&[crowded; 280]).asking(|options| options.columns = columns.into());
    let game = format!("startpos moves {}", "Nf3 Nf6 Ng1 Ng8 ".repeat(1000));
    let plies = EvaluateRequest { boards: vec![game], ..lists.clone() }
        .asking(|options| options.plies = true);
    let worker = Worker::start("--max-memory-mib 96");
    assert!(worker.process.log().contains("max_streams is cut to 96"));
    let mut streams = Vec::new();
    for call in 0..256 {
        let endpoint = tonic::transport::Channel::from_shared(format!("http://{}", worker.address));
        let channel = endpoint.unwrap().initial_stream_window_size(1000).connect().await.unwrap();
        let requests = std::iter::repeat_n(if call % 6 == 0 { &plies } else { &lists }.clone(), 40);
        streams.extend(Client::new(channel).evaluate_stream(tokio_stream::iter(requests)).await);
    }
    worker.await_metric("tasks_total", |tasks| tasks > 2000);
    eventually(|| !worker.process.is_running());
    let peak = worker.process.peak_mib();
    assert!(streams.len() >= 96 && peak <= 120, "{} streams, {peak} MiB", streams.len());
}

#[tokio::test(flavor = "multi_thread")]
async fn p10_what_could_never_fit_is_over_the_limit() {
    let worker = Worker::start("--max-memory-mib 32");
    let mut client = worker.client().await;
    let results = ask(&mut client, counts(&[22, 8])).await.queens;
    let error = results[0].error.as_ref().unwrap();
    assert!(error.code() == ErrorCode::OverLimit && error.message.contains("max_memory_mib = 32"));
    assert_eq!(results[1].solution_count, Some(92));
    let refusal = client.evaluate(boards(&vec![START; 100_000])).await.unwrap_err();
    assert!(refusal.code() == Code::OutOfRange && refusal.message().contains("max_memory_mib"));
}

#[tokio::test(flavor = "multi_thread")]
async fn p11_a_full_queue_refuses_at_once_and_other_kinds_go_on() {
    let worker = Worker::start("--max-streams 32");
    let (mut client, mut streams) = (worker.client().await, Vec::new());
    // Two are admitted, and eight wait.
    for _ in 0..10 {
        streams.push(Stream::with(&mut client, boards(&[START]).perft(12)).await);
    }
    worker.await_metric("queue_depth", |depth| depth == 10);
    let unary = client.evaluate(boards(&[START]).perft(12)).await.unwrap_err();
    let streamed = exchange(&mut client, vec![boards(&[START]).perft(12)]).await.1.unwrap();
    for refusal in [unary, streamed] {
        let pushback = refusal.metadata().get("grpc-retry-pushback-ms").unwrap().to_str().unwrap();
        assert!(refusal.code() == Code::ResourceExhausted && pushback.parse::<u32>().is_ok());
    }
    assert_eq!(ask(&mut client, boards(&[MATE_IN_2]).mate_in(2)).await.verdicts(), [Verdict::Safe]);

    let folder = Folder::new();
    folder.write("in.txt", START);
    let mut waiting = folder.start(&format!("eval in.txt --perft 2 --server {}", worker.address));
    worker.await_metric("refusals_total{reason=\"overloaded\"}", |count| count >= 4);
    drop(streams);
    assert_eq!(waiting.exit_code(), Some(0));
    assert!(waiting.output().contains(r#""perft":400"#));
}

/// Ten endless tasks on two threads use up their limits two at a time.
#[tokio::test(flavor = "multi_thread")]
async fn p11_a_time_limit_counts_from_admission() {
    let worker = Worker::start("");
    let (mut client, request) = (worker.client().await, boards(&[START]).perft(9));
    let request = EvaluateRequest { task_timeout: millis(200), ..request };
    let (start, mut calls) = (Instant::now(), JoinSet::new());
    for _ in 0..10 {
        let (mut client, request) = (client.clone(), request.clone());
        calls.spawn(async move { ask(&mut client, request).await.board_errors()[0].code() });
    }
    assert_eq!(calls.join_all().await, [ErrorCode::TimedOut; 10]);
    assert!(start.elapsed() >= Duration::from_millis(800), "they ran at once");
    let one_batch = ask(&mut client, boards(&vec![CHECK; 30_000]).perft(1)).await;
    assert!(one_batch.verdicts().len() == 30_000 && one_batch.board_errors().is_empty());
}

#[test]
fn p11_our_client_obeys_pushback() {
    for (pushback, code) in [("700", 0), ("-1", 3)] {
        let times = std::sync::Arc::new(Mutex::new(Vec::new()));
        let own = std::sync::Arc::clone(&times);
        let (address, _runtime) = mock::refusing_worker(move |_| {
            let mut times = own.lock().unwrap();
            times.push(Instant::now());
            let mut status = tonic::Status::resource_exhausted("busy");
            status.metadata_mut().insert("grpc-retry-pushback-ms", pushback.parse().unwrap());
            if times.len() == 1 { Err(status) } else { Ok(()) }
        });
        run(&format!("eval --server {address}"), CHECK).exits(code);
        let times = times.lock().unwrap();
        let pauses: Vec<_> = times.windows(2).map(|pair| pair[1] - pair[0]).collect();
        assert!(
            pauses.len() == usize::from(code == 0)
                && pauses.iter().all(|pause| pause.as_millis() >= 700)
        );
    }
}

/// The mock sends no progress.
#[test]
fn p12_a_worker_that_is_slow_and_silent_is_still_usable() {
    let (address, _runtime) = mock::worker(|response| {
        let has_boards = !response.verdicts().is_empty();
        std::thread::sleep(Duration::from_millis(if has_boards { 900 } else { 0 }));
    });
    let outcome = run(&format!("eval --silence-timeout 100ms --server {address}"), CHECK);
    assert_eq!(outcome.exits(0).says("said nothing for 200ms").column("verdict"), "check");
}
