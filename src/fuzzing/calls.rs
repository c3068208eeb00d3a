//! Whole calls to a worker in this process, whose limits keep each one short.

use std::convert::Infallible;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bytes::{Buf, Bytes};
use http::{Request, StatusCode, header};
use http_body_util::{BodyExt, Collected, StreamBody};
use hyper::body::Frame;
use prost::Message;
use serde_json::{Value, json};
use tokio::runtime::{Builder, Runtime};
use tonic::body::Body;
use tower::ServiceExt;

use crate::query::Limits;
use crate::server::{Config, Front, Grpc, Server};
use crate::web::{self, Web};
use crate::wire::{self, proto};

static WORKER: LazyLock<(Runtime, Server)> = LazyLock::new(|| {
    let limits = Limits {
        max_message_bytes: 1 << 16,
        max_task_time: Some(Duration::from_millis(20)),
        max_queens: 8,
        max_mate_moves: 3,
        max_perft_depth: 2,
        max_memory_mib: Some(64),
        ..Limits::DEFAULT
    };
    let config = Config { threads: NonZeroUsize::MIN, limits, hash_mib: 1, ..Config::default() };
    let runtime = Builder::new_current_thread().enable_all().build().expect("a runtime");
    (runtime, Server::new(config).expect("one thread"))
});

/// The body comes in frames of this size.
fn post(
    front: Arc<dyn Front>,
    path: &str,
    media_types: [&str; 2],
    body: &[u8],
    frame_bytes: usize,
) -> (StatusCode, Collected<Bytes>) {
    let frames = body
        .chunks(frame_bytes)
        .map(|part| Ok::<_, Infallible>(Frame::data(Bytes::copy_from_slice(part))));
    let body = Body::new(StreamBody::new(tokio_stream::iter(Vec::from_iter(frames))));
    let request = Request::post(path).version(http::Version::HTTP_2);
    let request =
        request.header(header::CONTENT_TYPE, media_types[0]).header(header::ACCEPT, media_types[1]);
    let request = request.header("grpc-encoding", "gzip").body(body).expect("its parts are ours");
    let (runtime, server) = &*WORKER;
    runtime.block_on(async {
        let response = server.in_process(front, runtime.handle().clone()).oneshot(request).await;
        let (head, body) = response.expect("the call does not panic").into_parts();
        (head.status, body.collect().await.expect("a whole body"))
    })
}

/// How a stream ends, and how many batches it completes, do not depend on how its bytes are cut.
pub fn grpc_stream(bytes: &[u8]) {
    let outcome = |frame_bytes| {
        let (_, body) = post(
            Arc::new(Grpc),
            wire::EVALUATE_STREAM,
            ["application/grpc"; 2],
            bytes,
            frame_bytes,
        );
        let status = body.trailers().expect("a stream ends with its status")["grpc-status"].clone();
        let (mut messages, mut complete) = (body.to_bytes(), Vec::new());
        while !messages.is_empty() {
            assert_eq!(messages.get_u8(), 0);
            let length = messages.get_u32() as usize;
            let message = messages.split_to(length);
            assert!(
                memchr::memmem::find(&message, b"the solver failed: ").is_none()
                    || quotes_failure(bytes)
            );
            let response = proto::EvaluateResponse::decode(message).expect("a response");
            complete.extend(response.batch_complete.then_some(response.batch_index));
        }
        complete.sort_unstable();
        assert!(complete.iter().copied().eq(0..complete.len() as u64));
        (status, complete)
    };
    assert_eq!(outcome(usize::MAX), outcome(3));
}

/// A message may repeat a part of the request.
fn quotes_failure(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"solver failed").is_some()
}

/// The rows, or the status of the refusal. Either is valid JSON.
fn evaluate(body: &[u8], accept: &str) -> Result<Vec<Value>, StatusCode> {
    let (status, body) =
        post(Arc::new(Web::default()), web::EVALUATE, ["application/json", accept], body, 64);
    let values = serde_json::Deserializer::from_slice(&body.to_bytes())
        .into_iter()
        .collect::<Result<Vec<Value>, _>>();
    let values = values.expect("the response is JSON");
    assert!(matches!(status.as_u16(), 200 | 400 | 413), "{values:?}");
    (status == StatusCode::OK).then_some(values).ok_or(status)
}

fn lines(body: &[u8]) -> Result<Vec<Value>, StatusCode> {
    let rows = evaluate(body, "application/x-ndjson")?;
    assert!(rows.iter().all(|row| row["error_code"] != "internal"), "{rows:?}");
    Ok(rows)
}

/// One object has the same rows as the lines do.
pub fn http_body(bytes: &[u8]) {
    match (evaluate(bytes, "application/json"), lines(bytes)) {
        (Ok(whole), Ok(mut lines)) => {
            lines.retain(|row| row["unmatched"].is_null());
            let rows = ["boards", "queens"]
                .map(|key| whole[0][key].as_array().expect("a list").clone())
                .concat();
            let text = format!("{whole:?} {lines:?}");
            let may_vary = ["timed_out", "unknown", "proven", "helpmate"]
                .iter()
                .any(|word| text.contains(word));
            // Conditions can hide that time ran out.
            let has_conditions = memchr::memmem::find(bytes, b"where").is_some();
            assert!(rows == lines || may_vary || has_conditions, "{text}");
        }
        // Only lines can be of any length.
        (Err(StatusCode::PAYLOAD_TOO_LARGE), Ok(_)) => {}
        (whole, lines) => assert_eq!(whole.err(), lines.err()),
    }
}

/// A condition and its negation share no ply, and the skipping of plies loses none.
pub fn condition(text: &str) {
    const GAMES: [&str; 3] = [
        "1. e4 { [%clk 0:01:00] [%eval 0.2] } e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0",
        "7k/5P2/6K1/8/8/8/8/8 w - - 99 70 moves Kh6",
        "4k3/8/8/8/8/8/4p3/R3K3 w Q - 0 1 moves Kxe2 Kd7 Ra9",
    ];
    let rows = |condition: &str| {
        let request = json!({"boards": GAMES, "plies": true, "mate": 1, "columns": ["row", "ply"], "where": condition});
        let mut rows = lines(request.to_string().as_bytes()).ok()?;
        rows.retain(|row| row["unmatched"].is_null() && row["error"].is_null());
        Some(rows)
    };
    // These are searches that time may cut short.
    let is_timed = ["can_mate", "helpmate", "result_agrees"]
        .iter()
        .any(|name| text.to_lowercase().contains(name));
    let Some(matching) = rows(text).filter(|_| !is_timed) else { return };
    if let Some(others) = rows(&format!("not ({text}\n)")) {
        assert!(others.iter().all(|row| !matching.contains(row)));
    }
    if let Some(unskipped) = rows(&format!("({text}\n) or row < 0")) {
        assert_eq!(matching, unskipped);
    }
}
