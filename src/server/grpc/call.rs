//! Drives one call: reads while it has room, and ends it with the right status.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::HeaderMap;
use tokio::sync::oneshot;
use tokio::time::{MissedTickBehavior, interval, sleep_until};
use tokio_stream::Stream;
use tonic::{Code, Status};

use super::requests::{Requests, went_away};
use super::responses::{self, PREFIX_BYTES};
use crate::server::deadline::Deadline;
use crate::server::inflate::Request;
use crate::server::lease::Lease;
use crate::server::link::{Link, TICK};
use crate::server::shared::{LINGER, Shared};
use crate::wire::{Batch, MAX_RESPONSE_BYTES, Response};
use crate::worker::{Call, Overflow, Overloaded, PROGRESS_INTERVAL, Refusal, Shape};

pub(crate) struct Driver {
    call: Call,
    link: Arc<Link>,
    lease: Arc<Lease>,
    opened: Instant,
    deadline: Deadline,
    /// How the call ended, for its span. One that is dropped was cancelled.
    code: Code,
}

impl Driver {
    pub fn open(
        link: &Arc<Link>,
        shape: Shape,
        deadline: Deadline,
        headers: &HeaderMap,
    ) -> Result<Self, Status> {
        let (lease, opened) = (Lease::take(&link.server)?, Instant::now());
        let header = |name| headers.get(name).and_then(|value| value.to_str().ok());

        let trace = (header("traceparent").unwrap_or_default(), header("tracestate"));
        let call = link.server.worker.open(shape, deadline.0, trace);
        Ok(Self { call, link: Arc::clone(link), lease, opened, deadline, code: Code::Cancelled })
    }

    /// Dropping the future cancels the call.
    pub async fn unary(mut self, requests: Requests) -> Result<Bytes, Status> {
        let (server, deadline) = (Arc::clone(&self.link.server), self.deadline);
        let outcome = tokio::select! {
            biased;
            outcome = self.answer_once(requests) => outcome,
            status = cut_short(&server, deadline) => Err(status),
        };
        self.code = code_of(&outcome);
        outcome
    }

    async fn answer_once(&mut self, requests: Requests) -> Result<Bytes, Status> {
        self.submit(requests.only().await?)?;
        let too_large = || {
            let advice = "use EvaluateStream, or a smaller batch";
            Status::out_of_range(format!(
                "the response is over the limit of {MAX_RESPONSE_BYTES} bytes (4 MiB); {advice}"
            ))
        };
        match self.call.responses().next().await {
            Ok(Response { error: Some(error), .. }) => Err(error.into()),
            Ok(response) => Some(encode(&self.lease, response))
                .filter(|framed| framed.len() <= PREFIX_BYTES + MAX_RESPONSE_BYTES)
                .ok_or_else(too_large),
            Err(Overflow::TooLarge) => Err(too_large()),
            Err(Overflow::NoMemory) => Err(self.overloaded(Overloaded::Memory)),
        }
    }

    /// Dropping the responses cancels the call. It runs as a task of its own, because HTTP/2 does not
    /// poll the responses of a client that has stopped reading, and deadlines hold for that one too.
    pub fn stream(mut self, requests: Requests) -> impl Stream<Item = Result<Bytes, Status>> {
        let (mut end, ending) = oneshot::channel();
        let start = (self.call.responses().clone(), Arc::clone(&self.lease), ending);
        tokio::spawn(async move {
            let (server, deadline) = (Arc::clone(&self.link.server), self.deadline);
            let outcome = tokio::select! {
                biased;
                () = end.closed() => Err(went_away()),
                status = cut_short(&server, deadline) => Err(status),
                outcome = self.feed(requests) => outcome,
            };
            self.code = code_of(&outcome);
            drop(self);
            let _ = end.send(outcome);
        });
        futures_util::stream::unfold(start, async |(responses, lease, mut ending)| {
            let message = tokio::select! {
                biased;
                Ok(response) = responses.next() => Ok(encode(&lease, response)),
                outcome = &mut ending => Err(outcome.unwrap_or_else(|_| Err(shutting_down())).err()?),
            };
            Some((message, (responses, lease, ending)))
        })
    }

    /// Submits a stream's batches, and ends once all that it accepted is answered and taken.
    async fn feed(&mut self, mut requests: Requests) -> Result<(), Status> {
        let (server, opened) = (Arc::clone(&self.link.server), self.opened);
        // A stream that crossed the worker's goodbye on the wire gets a moment to send.
        let mut draining = pin!(async {
            server.draining.cancelled().await;
            sleep_until((opened + LINGER).into()).await;
        });
        let (mut ticks, mut reported) = (interval(TICK), opened);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // Set once nothing more is read.
        let mut ending = None;
        loop {
            if let Some(ending) = ending.take_if(|_| self.call.is_settled()) {
                return ending;
            }
            let may_read =
                ending.is_none() && (requests.is_amid_message() || self.call.accepts_requests());
            tokio::select! {
                biased;
                () = &mut draining, if ending.is_none() => ending = Some(Err(shutting_down())),
                _ = ticks.tick() => self.tick(&mut reported)?,
                request = requests.next(), if may_read => ending = match request {
                    Ok(Some(request)) => self.submit(request).err().map(Err),
                    Ok(None) => Some(Ok(())),
                    Err(status) if status.code() == Code::Aborted => return Err(status),
                    Err(status) => Some(Err(status)),
                },
                () = self.call.changed(), if !may_read => {}
            }
        }
    }

    fn tick(&self, reported: &mut Instant) -> Result<(), Status> {
        if let Some((since, bytes)) = self.call.unread() {
            return self.link.check_stall(since, bytes, "read no response");
        } else if reported.elapsed() >= PROGRESS_INTERVAL {
            self.call.report_progress();
            *reported = Instant::now();
        }
        Ok(())
    }

    fn submit(&mut self, request: Request) -> Result<(), Status> {
        self.deadline.check()?;
        let batch = Batch::read(request.message, &self.link.server.worker.settings().limits);
        self.call.submit(batch, request.memory).map_err(|why| self.overloaded(why))
    }

    fn overloaded(&self, why: Overloaded) -> Status {
        self.link.server.worker.metrics().count_refusal(Refusal::Overloaded);
        let full = match why {
            Overloaded::Queue => "queue of slow calls",
            Overloaded::Memory => "memory for batches and answers",
        };
        responses::exhausted(format!("the worker is overloaded: its {full} is full"))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.link.note_end(&self.lease);
        let (span, code) = (self.call.span(), tracing::field::debug(self.code));
        span.record("batches", self.call.batches()).record("status", code);
        span.record("otel.status_code", (self.code != Code::Ok).then_some("ERROR"));
    }
}

fn encode(lease: &Arc<Lease>, response: Response) -> Bytes {
    lease.cover(responses::framed(response.size(), |bytes| response.encode(bytes)))
}

/// Ends at the call's deadline, or with the worker's grace time.
async fn cut_short(server: &Shared, deadline: Deadline) -> Status {
    tokio::select! {
        status = deadline.passed() => status,
        () = server.aborting.cancelled() => shutting_down(),
    }
}

fn code_of<T>(outcome: &Result<T, Status>) -> Code {
    outcome.as_ref().map_or_else(Status::code, |_| Code::Ok)
}

fn shutting_down() -> Status {
    Status::unavailable("the worker is shutting down; send unanswered batches again")
}
