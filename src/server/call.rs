//! Drives one call: reads while it has room, sends what is answered, and ends it with the right status.
//!
//! This is a task of its own, because HTTP/2 does not poll the response of a client that has stopped
//! reading, and deadlines must hold for that client too.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::mpsc;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep_until, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status, Streaming};
use tracing::Span;

use super::link::{Link, Standing};
use super::shared::Shared;
use crate::wire::{MAX_RESPONSE_BYTES, Response};
use crate::worker::{Call, Refusal};

const TICK: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Unary,
    Stream,
}

impl Shape {
    pub fn method(self) -> &'static str {
        if self == Self::Unary { "Evaluate" } else { "EvaluateStream" }
    }
}

pub(super) struct Terms {
    pub server: Arc<Shared>,
    pub link: Arc<Link>,
    pub shape: Shape,
    pub deadline: Option<Instant>,
    /// Cancelled once the client has taken the whole response.
    pub released: CancellationToken,
    pub span: Span,
}

type Outgoing = mpsc::Sender<Result<Bytes, Status>>;

pub(super) fn shutting_down() -> Status {
    Status::unavailable("the worker is shutting down; send unanswered batches again")
}

fn went_away() -> Status {
    Status::cancelled("the client went away")
}

/// Dropping the responses cancels the call.
pub(super) fn start(
    terms: Terms,
    requests: Streaming<Bytes>,
) -> ReceiverStream<Result<Bytes, Status>> {
    // One slot for a response, and one kept for the status.
    let (outgoing, responses) = mpsc::channel(2);
    tokio::spawn(async move {
        let Ok(last_word) = outgoing.clone().try_reserve_owned() else { return };
        let mut driver = Driver::new(&terms, requests);
        let outcome = driver.run(&outgoing).await;
        let code = outcome.as_ref().map_or_else(Status::code, |()| Code::Ok);
        terms
            .span
            .record("batches", driver.call.batches())
            .record("status", tracing::field::debug(code));
        drop(driver);
        drop((outgoing, terms.span));
        match outcome {
            Ok(()) => drop(last_word),
            Err(status) => drop(last_word.send(Err(status))),
        }
        // HTTP/2 can free what a client will not read only by closing its connection.
        if timeout(terms.server.stall_timeout, terms.released.cancelled()).await.is_err()
            && terms.link.standing != Standing::Trusted
        {
            terms.link.cut.cancel();
        }
    });
    ReceiverStream::new(responses)
}

struct Driver<'a> {
    terms: &'a Terms,
    call: Call,
    requests: Streaming<Bytes>,
    /// Set once nothing more is read: how the call ends when all that it accepted is answered.
    ending: Option<Result<(), Status>>,
    /// A unary call's response so far.
    gathered: Option<Response>,
    /// When the client last took a response, or had none to take.
    heard: Instant,
}

impl<'a> Driver<'a> {
    fn new(terms: &'a Terms, requests: Streaming<Bytes>) -> Self {
        let call = terms.server.worker.open(terms.span.clone());
        Self { terms, call, requests, ending: None, gathered: None, heard: Instant::now() }
    }

    async fn run(&mut self, outgoing: &Outgoing) -> Result<(), Status> {
        let Terms { server, deadline, .. } = self.terms;
        let mut deadline = pin!(async {
            match deadline {
                Some(deadline) => sleep_until(*deadline).await,
                None => std::future::pending().await,
            }
        });
        let (mut draining, mut aborting) =
            (pin!(server.draining.cancelled()), pin!(server.aborting.cancelled()));
        let mut cancelled = pin!(outgoing.closed());
        let mut ticks = interval_at(Instant::now() + TICK, TICK);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            if let Some(ending) = self.ending.take_if(|_| self.call.is_settled()) {
                return ending;
            }
            let (reading, has_response) = (self.ending.is_none(), self.call.has_response());
            tokio::select! {
                biased;
                () = &mut cancelled => return Err(went_away()),
                () = &mut deadline => return Err(Status::deadline_exceeded("the call's deadline passed")),
                () = &mut aborting => return Err(shutting_down()),
                () = &mut draining, if reading => self.ending = Some(Err(shutting_down())),
                _ = ticks.tick() => self.tick()?,
                Ok(slot) = outgoing.reserve(), if has_response => {
                    self.heard = Instant::now();
                    if let Some(response) = self.next_response()? {
                        slot.send(Ok(response));
                    }
                }
                request = self.requests.message(), if reading && self.call.accepts_requests() => self.accept(request),
                () = self.call.changed(), if !has_response => self.heard = Instant::now(),
            }
        }
    }

    fn accept(&mut self, request: Result<Option<Bytes>, Status>) {
        let (worker, is_unary) = (&self.terms.server.worker, self.terms.shape == Shape::Unary);
        self.ending = match request {
            Ok(Some(request)) => {
                self.call.submit(request);
                is_unary.then_some(Ok(()))
            }
            Ok(None) if is_unary => {
                Some(Err(Status::invalid_argument("the call holds no request")))
            }
            Ok(None) => Some(Ok(())),
            // This is how tonic refuses a message by its length prefix, before it takes memory.
            Err(status) if status.code() == Code::OutOfRange => {
                worker.metrics().count_refusal(Refusal::MessageSize);
                let (index, limit) =
                    (self.call.batches(), worker.settings().limits.max_message_bytes);
                Some(Err(Status::out_of_range(format!(
                    "batch {index} is over the limit max_message_bytes = {limit}"
                ))))
            }
            Err(status) if status.code() == Code::Unknown => Some(Err(went_away())),
            Err(status) => Some(Err(status)),
        };
    }

    /// `None` while a unary call is still gathering.
    fn next_response(&mut self) -> Result<Option<Bytes>, Status> {
        let Some(mut response) = self.call.take_response() else { return Ok(None) };
        if self.terms.shape == Shape::Stream {
            return Ok(Some(response.encode()));
        } else if let Some(error) = response.error {
            return Err(error.into());
        } else if let Some(mut gathered) = self.gathered.take() {
            gathered.absorb(response);
            response = gathered;
        }
        let too_large = || {
            let advice = "use EvaluateStream, or a smaller batch";
            Status::out_of_range(format!(
                "the response is over the limit of {MAX_RESPONSE_BYTES} bytes (4 MiB); {advice}"
            ))
        };
        // The size is an upper bound, so only the encoded response can settle a near case.
        if response.size() > 4 * MAX_RESPONSE_BYTES {
            Err(too_large())
        } else if response.complete {
            Some(response.encode())
                .filter(|encoded| encoded.len() <= MAX_RESPONSE_BYTES)
                .map(Some)
                .ok_or_else(too_large)
        } else {
            self.gathered = Some(response);
            Ok(None)
        }
    }

    fn tick(&mut self) -> Result<(), Status> {
        let Terms { server, shape, link, .. } = self.terms;
        let owed = match shape {
            Shape::Stream if self.call.has_response() => "read no response",
            Shape::Unary if self.call.batches() == 0 => "sent no whole request",
            _ => {
                self.heard = Instant::now();
                if *shape == Shape::Stream {
                    self.call.report_progress();
                }
                return Ok(());
            }
        };
        let limit = server.stall_timeout;
        if self.heard.elapsed() < limit || link.standing == Standing::Trusted {
            return Ok(());
        }
        server.worker.metrics().count_refusal(Refusal::Stalled);
        Err(Status::aborted(format!(
            "the client {owed} within the limit stall_timeout = {limit:?}"
        )))
    }
}
