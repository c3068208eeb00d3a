//! Reads a request's body, once the budget has room for it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use http::{HeaderMap, StatusCode, header};
use http_body_util::BodyExt;
use hyper::body::Body as _;
use tonic::Status;
use tonic::body::Body;

use super::problem::Problem;
use super::response::JSON;
use crate::server::{Inflow, RETRY_MEMORY, Request, Room, Shared, inflate, went_away};
use crate::worker::SMALL;

/// How long a body of no stated length waits for more room, while it holds some.
const PATIENCE: Duration = Duration::from_secs(1);
/// How long a refused client may go on sending.
const DISCARD_FOR: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Plain,
    Gzip,
}

/// A browser asks before it sends JSON to another origin. It does not for a form or for plain text.
pub(super) fn check_type(headers: &HeaderMap) -> Result<Encoding, Problem> {
    let header = |name| headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let unsupported = |detail| Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, detail));
    let is_json = |text: &str| {
        text == JSON
            || text.split(';').next().is_some_and(|name| name.trim().eq_ignore_ascii_case(JSON))
    };
    if !header(header::CONTENT_TYPE).is_some_and(is_json) {
        return unsupported(
            "the body must be JSON, with the header content-type: application/json",
        );
    }
    match header(header::CONTENT_ENCODING) {
        None => Ok(Encoding::Plain),
        Some(name) if name.eq_ignore_ascii_case("identity") => Ok(Encoding::Plain),
        Some(name) if name.eq_ignore_ascii_case("gzip") => Ok(Encoding::Gzip),
        Some(_) => unsupported("this worker knows no content-encoding but gzip"),
    }
}

pub(super) async fn read(inflow: &mut Inflow, encoding: Encoding) -> Result<Request, Status> {
    let request = match inflow.body.size_hint().exact() {
        Some(length) => {
            of_length(inflow, length.try_into().unwrap_or(usize::MAX), encoding).await?
        }
        None => Box::pin(in_chunks(inflow)).await?,
    };
    if encoding == Encoding::Plain {
        return Ok(request);
    }
    let server = &inflow.link.server;
    let check = |length| check_length(server, length);
    Box::pin(inflate(Arc::clone(server), request, server.longest_batch(), check)).await
}

async fn of_length(
    inflow: &mut Inflow,
    length: usize,
    encoding: Encoding,
) -> Result<Request, Status> {
    check_length(&inflow.link.server, length)?;
    let room = loop {
        match inflow.link.server.room_for(length, encoding == Encoding::Gzip) {
            Some(room) => break room,
            None => Box::pin(tokio::time::sleep(RETRY_MEMORY)).await,
        }
    };
    // A short body has nearly always come with its headers, and then needs no clock and no copy.
    if let Some(Some(frame)) = inflow.body.frame().now_or_never() {
        inflow.chunk = frame.map_err(|_| went_away())?.into_data().unwrap_or_default();
        if inflow.chunk.len() == length {
            return Ok(Request { message: std::mem::take(&mut inflow.chunk), room });
        }
    }
    Box::pin(piece_by_piece(inflow, length, room)).await
}

async fn piece_by_piece(inflow: &mut Inflow, length: usize, room: Room) -> Result<Request, Status> {
    inflow.owed = Some(Instant::now());
    let mut message = Vec::with_capacity(length);
    // hyper fails a body that is not of its stated length.
    while message.len() < length && inflow.fill(length).await? {
        inflow.append_to(&mut message, length);
    }
    Ok(Request { message: message.into(), room })
}

/// With no stated length, its room is doubled whenever it is full.
async fn in_chunks(inflow: &mut Inflow) -> Result<Request, Status> {
    let server = Arc::clone(&inflow.link.server);
    let (mut message, mut memory) = (Vec::new(), server.worker.memory().traffic.overdraw(0));
    inflow.owed = Some(Instant::now());
    while inflow.fill(memory.bytes()).await? {
        let length = message.len() + inflow.chunk.len();
        check_length(&server, length)?;
        if length > memory.bytes() {
            let room = (2 * length).min(server.longest_batch());
            if room > SMALL {
                memory = server.find_room(room, &memory, PATIENCE).await?;
            }
            memory.resize(room);
            message.reserve_exact(room - message.len());
        }
        inflow.append_to(&mut message, length);
    }
    Ok(Request { message: message.into(), room: memory.into() })
}

fn check_length(server: &Shared, length: usize) -> Result<(), Status> {
    server.check_batch_length("the body", length)
}

/// Takes the rest of a refused request. Many clients send it all before they read, and would else see
/// a reset connection in place of the reason.
pub(super) fn discard(mut body: Body) {
    if !body.is_end_stream() {
        let to_the_end = async move { while let Some(Ok(_)) = body.frame().await {} };
        tokio::spawn(tokio::time::timeout(DISCARD_FOR, to_the_end));
    }
}
