//! `POST /v1/evaluate`

use std::convert::Infallible;
use std::sync::Arc;

use futures_util::{StreamExt, future::ready};
use headers_accept::Accept;
use http::{HeaderMap, header};
use http_body_util::StreamBody;
use hyper::body::Frame;
use mediatype::MediaType;
use tonic::Status;
use tonic::body::Body;
use tracing::Span;

use super::body::{self, Encoding};
use super::in_order::InOrder;
use super::problem::Problem;
use super::request;
use super::response::{self, JSON, JSON_LINES, Response};
use super::rows::Framing;
use crate::server::{Deadline, Driver, Inflow, Lease, Link, Request};
use crate::wire::{self, TextRows};
use crate::worker::{Method, Overloaded, Reservation};

/// A longer body would hold up the other calls of its network thread while it is read.
const MAX_INLINE_BYTES: usize = 256 << 10;

pub(super) async fn respond(
    headers: &HeaderMap,
    inflow: &mut Inflow,
    span: &mut Span,
) -> Result<Response, Problem> {
    let (encoding, framing) = (body::check_type(headers)?, framing(headers));
    let method = if framing == Framing::Whole { Method::Json } else { Method::JsonLines };
    let mut driver = Driver::open(&inflow.link, method, Deadline(None), headers)?;
    *span = driver.call.span().clone();
    if framing == Framing::Lines {
        let accept = async |driver: &mut Driver| submit(driver, inflow, encoding, framing).await;
        let tasks = Box::pin(driver.in_time(accept)).await?;
        return Ok(lines(driver, tasks));
    }
    let answer = async |driver: &mut Driver| {
        let tasks = submit(driver, inflow, encoding, framing).await?;
        let rows = driver.response(|| too_large(driver)).await?.rows;
        Ok(driver.lease.cover(whole(rows, tasks.boards)))
    };
    Ok(response::whole(JSON, driver.in_time(answer).await?))
}

/// Lines, where the caller prefers those to JSON.
fn framing(headers: &HeaderMap) -> Framing {
    let lists = || headers.get_all(header::ACCEPT).iter().flat_map(|value| value.to_str());
    // Most calls have no such header or a short one, which is not worth parsing.
    if lists().all(|list| list.len() < JSON_LINES.len()) {
        return Framing::Whole;
    }
    let offered =
        [JSON, JSON_LINES].map(|name| MediaType::parse(name).expect("it is a media type"));
    let accept = lists().collect::<Vec<_>>().join(",").parse::<Accept>();
    if accept.is_ok_and(|accept| accept.negotiate(&offered) == Some(&offered[1])) {
        Framing::Lines
    } else {
        Framing::Whole
    }
}

/// What is known of a batch's rows before they come.
#[derive(Clone, Copy)]
struct Tasks {
    boards: usize,
    queens: usize,
    weight: usize,
    /// Each board has at least one row.
    keeps_every_row: bool,
}

async fn submit(
    driver: &mut Driver,
    inflow: &mut Inflow,
    encoding: Encoding,
    framing: Framing,
) -> Result<Tasks, Status> {
    let Request { message, room } = body::read(inflow, encoding).await?;
    let server = &inflow.link.server;
    let (limits, is_short) = (server.worker.settings().limits, message.len() <= MAX_INLINE_BYTES);
    let read = move || request::read(&message, framing, &limits);
    let batch = if is_short { read() } else { Box::pin(server.set_aside(read)).await? };
    let batch = driver.check(batch)?;
    let (boards, queens) = (batch.board_count(), batch.queens_count());
    let tasks = Tasks {
        boards,
        queens,
        weight: batch.weight(),
        keeps_every_row: batch.work.selection.is_none(),
    };
    driver.submit(Ok(batch), room.memory).map(|_| tasks)
}

fn too_large(driver: &Driver) -> Status {
    let mib = driver.link.server.worker.memory().largest_json() >> 20;
    let advice = "send the header accept: application/x-ndjson, or a smaller batch";
    Status::out_of_range(format!("the response is over the limit of {mib} MiB; {advice}"))
}

/// The object that holds all the rows.
fn whole(mut all: Vec<TextRows>, boards: usize) -> Vec<u8> {
    fn end_list(text: &mut Vec<u8>, then: &[u8]) {
        text.pop_if(|last| *last == b',');
        text.extend_from_slice(then);
    }
    // The sort is stable, so a game's parts stay in order.
    all.sort_by_key(|rows| rows.tasks.start);
    let mut text = Vec::with_capacity(64 + all.iter().map(TextRows::size).sum::<usize>());
    let (mut all, mut unmatched) = (all.into_iter().peekable(), Vec::new());
    text.extend_from_slice(br#"{"boards":["#);
    while let Some(rows) = all.next_if(|rows| rows.tasks.start < boards) {
        text.extend_from_slice(&rows.text);
        unmatched.extend_from_slice(&rows.unmatched);
    }
    end_list(&mut text, br#"],"queens":["#);
    all.for_each(|rows| text.extend_from_slice(&rows.text));
    if !unmatched.is_empty() {
        end_list(&mut text, br#"],"unmatched":["#);
        text.append(&mut unmatched);
    }
    end_list(&mut text, b"]}\n");
    text
}

fn lines(driver: Driver, tasks: Tasks) -> Response {
    let (link, lease) = (Arc::clone(&driver.link), Arc::clone(&driver.lease));
    let held = link.server.worker.memory().traffic.overdraw(0);
    let lines = Lines { link, lease, tasks, order: InOrder::default(), held };
    let responses = Box::pin(driver.stream(|driver| Box::pin(driver.settle())));
    // After a failure the responses are dropped, which cancels the rest.
    let texts = futures_util::stream::unfold(Some((responses, lines)), async |state| {
        let (mut responses, mut lines) = state?;
        Some(match responses.next().await?.and_then(|response| lines.take(response)) {
            Ok(text) => (lines.lease.cover(text), Some((responses, lines))),
            Err(status) => (lines.lease.cover(Problem::from(status).into_last_line()), None),
        })
    });
    let frames = texts.filter(|text| ready(!text.is_empty())).map(Frame::data);
    let body = Body::new(StreamBody::new(frames.map(Ok::<_, Infallible>)));
    let mut response = response::with_type(JSON_LINES, body);
    // Else nginx would hold the lines back.
    response::set(
        response.headers_mut(),
        header::HeaderName::from_static("x-accel-buffering"),
        "no",
    );
    response
}

struct Lines {
    link: Arc<Link>,
    lease: Arc<Lease>,
    tasks: Tasks,
    order: InOrder,
    /// For the rows that wait for a slower one before them.
    held: Reservation,
}

impl Lines {
    /// The text that can leave now.
    fn take(&mut self, response: wire::Response) -> Result<Vec<u8>, Status> {
        let mut text = Vec::new();
        response.rows.into_iter().for_each(|rows| self.order.add(rows, &mut text));
        let (memory, early) = (self.link.server.worker.memory(), self.order.early_bytes);
        self.held.resize(early);
        // Rows that are ready are never lost to this: the next response meets the same test.
        if text.is_empty() && early > memory.largest_request() {
            let (mib, limit) = (early >> 20, memory.mib);
            return Err(Status::out_of_range(format!(
                "{mib} MiB of rows wait for a slower one, which is too much of the limit max_memory_mib = {limit}; send smaller batches"
            )));
        } else if text.is_empty() && memory.is_in_the_way(early, self.tasks.weight) {
            return Err(self.link.overloaded(Overloaded::Memory));
        }
        // A space before the next row shows that the worker is alive. None may be left over at the end.
        let Tasks { boards, queens, keeps_every_row, .. } = self.tasks;
        let has_row_to_come =
            self.order.next_task < boards + queens && (keeps_every_row || queens > 0);
        if text.is_empty() && response.progress.is_some() && has_row_to_come {
            text.push(b' ');
        }
        Ok(text)
    }
}
