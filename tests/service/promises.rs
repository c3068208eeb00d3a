//! The promises of docs/service.md, by their numbers. The eighth is in `limits`, and those after the
//! ninth are in `overload` and `protocol`.

use std::collections::BTreeMap;
use std::io::Read;
use std::time::Duration;

use prost::Message;
use rustix::process::Signal;
use tokio::time::timeout;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::grpc::*;
use crate::support::{CHECK, MATE_IN_2, START, Worker};

/// For each batch: how often each board and each count was answered, and how often it was completed.
fn tally(responses: &[EvaluateResponse]) -> BTreeMap<u64, (Vec<u32>, Vec<u32>, u32)> {
    let mut batches = BTreeMap::<_, (Vec<u32>, Vec<u32>, u32)>::new();
    for response in responses {
        let (boards, queens, completions) = batches.entry(response.batch_index).or_default();
        assert_eq!(*completions, 0, "a response after the batch was complete");
        boards.extend(
            response.boards.iter().flat_map(|run| (run.first_index..).take(run.verdicts.len())),
        );
        queens.extend(response.queens.iter().map(|result| result.index));
        boards.sort();
        queens.sort();
        *completions += u32::from(response.batch_complete);
    }
    batches
}

#[tokio::test(flavor = "multi_thread")]
async fn p1_every_task_is_answered_once() {
    let (worker, mut rng) = (Worker::start(""), fastrand::Rng::with_seed(1));
    let requests: Vec<_> = (0..60)
        .map(|id| {
            let size = if id % 4 == 0 { rng.usize(..20) } else { rng.usize(..3000) };
            let texts: Vec<_> =
                (0..size).map(|_| rng.choice([CHECK, START, "junk"]).unwrap()).collect();
            let sides: Vec<_> =
                (0..rng.usize(..4)).map(|_| rng.choice([0, 8, 12, 99]).unwrap()).collect();
            let request = EvaluateRequest {
                batch_id: 7 * id,
                queens: counts(&sides).queens,
                ..boards(&texts)
            };
            if id % 4 == 0 { request.mate_in(2) } else { request }
        })
        .chain([EvaluateRequest { batch_id: 7 * 60, ..Default::default() }])
        .collect();
    let (responses, status) = exchange(&mut worker.client().await, requests.clone()).await;
    assert!(
        status.is_none()
            && responses.iter().all(|response| response.batch_id == 7 * response.batch_index)
    );
    let once = |request: &EvaluateRequest| {
        ((0..request.boards.len() as u32).collect(), (0..request.queens.len() as u32).collect(), 1)
    };
    assert_eq!(tally(&responses), (0..).zip(requests.iter().map(once)).collect());
}

#[derive(Message)]
struct LooseRequest {
    #[prost(bytes = "vec", repeated, tag = "2")]
    boards: Vec<Vec<u8>>,
    #[prost(bytes = "vec", optional, tag = "3")]
    board_options: Option<Vec<u8>>,
    #[prost(bytes = "vec", repeated, tag = "4")]
    queens: Vec<Vec<u8>>,
    #[prost(bool, tag = "99")]
    from_the_future: bool,
}

#[tokio::test(flavor = "multi_thread")]
async fn p2_a_bad_task_costs_only_itself() {
    let worker = Worker::start("");
    let boards = [
        CHECK.as_bytes(),
        b"\xff\xfe",
        b"6kk/8/8/8/8/8/8/K7 w",
        b"startpos moves e5",
        START.as_bytes(),
    ];
    let queens = vec![vec![8, 99], vec![], vec![0xff], vec![8, 8]];
    let request =
        LooseRequest { boards: boards.map(Vec::from).into(), queens, ..Default::default() };
    let response = ask_raw(worker.channel().await, request).await.unwrap();
    assert_eq!(
        response.verdicts(),
        [Verdict::Check, Verdict::Error, Verdict::Error, Verdict::Error, Verdict::Safe]
    );
    let codes: Vec<_> = response.board_errors().into_iter().map(TaskError::code).collect();
    assert_eq!(codes, [ErrorCode::Malformed, ErrorCode::IllegalPosition, ErrorCode::IllegalMove]);
    let codes: Vec<_> =
        response.queens.iter().flat_map(|result| &result.error).map(TaskError::code).collect();
    assert_eq!(codes, [ErrorCode::OverLimit, ErrorCode::Malformed, ErrorCode::Malformed]);
    assert_eq!(response.queens[3].solution_count, Some(92));
}

#[tokio::test(flavor = "multi_thread")]
async fn p2_a_claimed_move_that_is_not_utf_8_is_unreadable() {
    #[derive(prost::Message)]
    struct Request {
        #[prost(string, repeated, tag = "2")]
        boards: Vec<String>,
        #[prost(message, tag = "3")]
        options: Option<BoardOptions>,
        #[prost(bytes = "vec", repeated, tag = "8")]
        played: Vec<Vec<u8>>,
    }
    let options =
        Some(BoardOptions { columns: vec![Column::PlayedStatus.into()], ..Default::default() });
    let request = Request {
        boards: vec!["startpos".into(); 2],
        options,
        played: vec![b"e\xff".into(), b"e4".into()],
    };
    let worker = Worker::start("");
    let response = ask_raw(worker.channel().await, request).await.unwrap();
    assert_eq!(response.boards[0].columns[0].lines, "unreadable\nlegal\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn p3_clients_that_never_read_are_not_read_and_hold_nobody_up() {
    let worker = Worker::start("");
    let request = boards(&[START; 2000]).asking(|options| options.explain = true);
    let mut client = worker.client().await;
    let mut floods = tokio::task::JoinSet::new();
    for _ in 0..8 {
        let (stream, request) =
            (Stream::open(&mut worker.client().await).await.unwrap(), request.clone());
        floods.spawn(async move {
            let mut sent = 0;
            while timeout(Duration::from_secs(1), stream.requests.send(request.clone()))
                .await
                .is_ok()
            {
                sent += 1;
                assert!(sent < 400, "the worker reads without bound");
            }
            stream
        });
    }
    let _stalled = floods.join_all().await;
    assert_eq!(ask(&mut client, boards(&[CHECK])).await.verdicts(), [Verdict::Check]);
    assert!(worker.process.peak_mib() < 512);
}

#[tokio::test(flavor = "multi_thread")]
async fn p3_a_flood_of_tiny_tasks_takes_little_memory() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let too_many = client.evaluate(boards(&vec![""; 4_000_000])).await.unwrap_err();
    assert!(too_many.code() == Code::OutOfRange && too_many.message().contains("max_batch_tasks"));
    let flood = [counts(&vec![1; 100_000]), boards(&vec![""; 200_000])];
    let (responses, status) = exchange(&mut client, [flood.clone(), flood].concat()).await;
    let answers: usize =
        responses.iter().map(|response| response.queens.len() + response.verdicts().len()).sum();
    assert!(status.is_none() && answers == 600_000 && worker.process.peak_mib() < 150);
}

#[tokio::test(flavor = "multi_thread")]
async fn p3_silent_and_stalled_clients_lose_their_place() {
    let worker = Worker::start("--stall-timeout 1s");
    let mut silent = std::net::TcpStream::connect(&worker.address).unwrap();
    let request = boards(&[START; 30_000]).asking(|options| options.explain = true);
    let _stalled = Stream::with(&mut worker.client().await, request).await;
    worker.await_metric("refusals_total{reason=\"stalled\"}", |count| count == 1);
    worker.await_metric("streams", |open| open == 0);
    silent.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    silent.read_to_end(&mut Vec::new()).unwrap();
}

#[tokio::test(flavor = "multi_thread")]
async fn p4_slow_tasks_hold_up_no_verdict_and_no_other_stream() {
    let worker = Worker::start("");
    let mut client = worker.client().await;
    let mut busy =
        Stream::with(&mut client, EvaluateRequest { skip_cache: true, ..counts(&[22; 10]) }).await;
    let _also_busy = Stream::with(&mut client, boards(&[START; 10]).mate_in(20)).await;
    worker.await_metric("queue_depth", |depth| depth == 20);

    busy.requests.send(boards(&[CHECK])).await.unwrap();
    assert_eq!(busy.completion().await.verdicts(), [Verdict::Check]);
    let response = ask(&mut client, boards(&[MATE_IN_2]).mate_in(2)).await;
    assert_eq!(response.details()[0].mate.as_ref().unwrap().mate_in, 2);
    assert_eq!(worker.metric("queue_depth"), 20, "a slow task ended first");
}

#[tokio::test(flavor = "multi_thread")]
async fn p5_work_stops_when_its_client_cancels_or_vanishes() {
    let worker = Worker::start("");
    let perft = boards(&[START]).asking(|options| options.perft_depth = Some(12));
    let mut client = worker.client().await;
    for request in [long_count(), perft, boards(&[START]).mate_in(20)] {
        let stream = Stream::with(&mut client, request).await;
        worker.await_metric("queue_depth", |depth| depth == 1);
        drop(stream);
        worker.assert_goes_idle();
    }
    let vanishing =
        crate::support::Folder::new().start(&format!("queens 22 --server {}", worker.address));
    worker.await_metric("queue_depth", |depth| depth > 0);
    drop(vanishing);
    worker.assert_goes_idle();
}

#[tokio::test(flavor = "multi_thread")]
async fn p5_work_stops_at_its_deadline_or_time_limit() {
    let worker = Worker::start("--max-task-time 1s");
    let mut client = worker.client().await;
    let mut request = tonic::Request::new(tokio_stream::iter([long_count()]));
    request.set_timeout(Duration::from_millis(500));
    let (_, status) = drain(client.evaluate_stream(request).await.unwrap().into_inner()).await;
    assert_eq!(status.unwrap().code(), Code::DeadlineExceeded);
    worker.assert_goes_idle();

    for (task_timeout, limit) in [(millis(50), "50ms"), (millis(99_000), "1s")] {
        let both = boards(&[START]).mate_in(20).asking(|options| options.perft_depth = Some(12));
        let response =
            ask(&mut client, EvaluateRequest { task_timeout, queens: long_count().queens, ..both })
                .await;
        let error = response.queens[0].error.as_ref().unwrap();
        assert!(error.code() == ErrorCode::TimedOut && error.message.contains(limit), "{error:?}");
        assert_eq!(response.verdicts(), [Verdict::Safe]);
        assert_eq!(response.details()[0].mate.as_ref().unwrap().status(), MateStatus::Unknown);
    }
    worker.assert_goes_idle();
}

#[tokio::test(flavor = "multi_thread")]
async fn p6_sigterm_finishes_accepted_work_and_exits_0() {
    let mut worker = Worker::start("");
    let (mut client, mut health) =
        (worker.client().await, HealthClient::new(worker.channel().await));
    let _silent = std::net::TcpStream::connect(&worker.address).unwrap();
    let mut watched = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(watched.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    assert!(worker.page("/healthz").starts_with("HTTP/1.0 200"));
    let idle = Stream::open(&mut client).await.unwrap();
    let slow =
        Stream::with(&mut client, EvaluateRequest { task_timeout: millis(2000), ..long_count() })
            .await;
    let endless = tokio_stream::iter(std::iter::repeat(boards(&[CHECK; 1000])));
    let loaded = tokio::spawn(drain(client.evaluate_stream(endless).await.unwrap().into_inner()));
    worker.await_metric("tasks_total", |tasks| tasks > 10_000);

    worker.process.signal(Signal::TERM);
    assert_eq!(drain(idle.responses).await.1.unwrap().code(), Code::Unavailable);
    assert_eq!(watched.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert!(worker.page("/healthz").starts_with("HTTP/1.0 503"));
    // After GOAWAY a call needs a new connection, and there is none.
    assert!(std::net::TcpStream::connect(&worker.address).is_err());
    assert!(client.evaluate(boards(&[CHECK])).await.is_err());

    let (responses, status) = loaded.await.unwrap();
    assert_eq!(status.unwrap().code(), Code::Unavailable);
    let batches = tally(&responses);
    assert_eq!(
        batches,
        (0..batches.len() as u64).map(|index| (index, ((0..1000).collect(), vec![], 1))).collect()
    );
    assert!(drain(slow.responses).await.0.last().unwrap().batch_complete);
    assert_eq!(worker.process.exit_code(), Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn p6_work_that_outlasts_the_grace_time_is_ended() {
    let mut worker = Worker::start("--grace 200ms");
    let stream = Stream::with(&mut worker.client().await, long_count()).await;
    worker.await_metric("queue_depth", |depth| depth == 1);
    worker.process.signal(Signal::TERM);
    assert_eq!(drain(stream.responses).await.1.unwrap().code(), Code::Unavailable);
    assert_eq!(worker.process.exit_code(), Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn p7_no_response_is_over_4_mib() {
    let worker = Worker::start("");
    let mut client = worker.client().await.max_decoding_message_size(4 << 20);
    let explained = boards(&[START; 10_000]).asking(|options| options.explain = true);
    let refusal = client.evaluate(explained.clone()).await.unwrap_err();
    assert!(refusal.code() == Code::OutOfRange && refusal.message().contains("EvaluateStream"));

    let queens = solutions(1_000_000, 3).queens;
    let (responses, status) =
        exchange(&mut client, vec![EvaluateRequest { queens, ..explained }]).await;
    assert!(status.is_none(), "{status:?}");
    assert_eq!(tally(&responses)[&0], ((0..10_000).collect(), vec![0, 1, 2], 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn p9_what_the_worker_does_not_know_is_refused() {
    let worker = Worker::start("");
    let (channel, unknown_field) = (worker.channel().await, vec![0xf8, 0x06, 1]);
    for request in [
        LooseRequest { from_the_future: true, ..Default::default() },
        LooseRequest { board_options: Some(unknown_field.clone()), ..Default::default() },
    ] {
        assert_eq!(
            ask_raw(channel.clone(), request).await.unwrap_err().code(),
            Code::Unimplemented
        );
    }
    let request =
        LooseRequest { queens: vec![[vec![8, 8], unknown_field].concat()], ..Default::default() };
    let response = ask_raw(channel, request).await.unwrap();
    assert_eq!(response.queens[0].error.as_ref().unwrap().code(), ErrorCode::Unsupported);

    // On a stream it costs one batch.
    let mut stream = Stream::with(
        &mut worker.client().await,
        boards(&[CHECK]).asking(|options| options.side_to_move = 9),
    )
    .await;
    assert_eq!(stream.completion().await.error.unwrap().code(), ErrorCode::Unsupported);
    stream.requests.send(boards(&[CHECK])).await.unwrap();
    assert_eq!(stream.completion().await.verdicts(), [Verdict::Check]);
}
