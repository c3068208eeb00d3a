//! Drives one call of any protocol: it holds the call's place, keeps its time, and says how it ended.

use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;
use http::{HeaderMap, HeaderName};
use tokio::sync::oneshot;
use tokio::time::sleep_until;
use tokio_stream::Stream;
use tonic::{Code, Status};

use super::deadline::Deadline;
use super::lease::Lease;
use super::link::{Link, TICK};
use super::status::{shutting_down, went_away};
use crate::Error;
use crate::wire::{Batch, Refused, Response, code_name};
use crate::worker::{
    Call, Method, Overflow, Overloaded, PROGRESS_INTERVAL, Placement, Refusal, Reservation,
};

/// Dropping it cancels the call.
pub(crate) struct Driver {
    pub call: Call,
    pub link: Arc<Link>,
    pub lease: Arc<Lease>,
    deadline: Deadline,
    /// When a stream next looks at what its client owes, and when it last reported progress.
    next_tick: Instant,
    reported: Instant,
    /// How the call ended, for its span. One that is dropped was cancelled.
    code: Code,
    is_grpc: bool,
}

impl Driver {
    pub fn open(
        link: &Arc<Link>,
        method: Method,
        deadline: Deadline,
        headers: &HeaderMap,
    ) -> Result<Self, Status> {
        static TRACEPARENT: HeaderName = HeaderName::from_static("traceparent");
        let lease = Lease::take(&link.server)?;
        let trace = match headers.get(&TRACEPARENT).and_then(|value| value.to_str().ok()) {
            Some(parent) => {
                (parent, headers.get("tracestate").and_then(|state| state.to_str().ok()))
            }
            None => ("", None),
        };
        let call = link.server.worker.open(method, deadline.0, trace);
        let opened = call.arrived();
        Ok(Self {
            call,
            link: Arc::clone(link),
            lease,
            deadline,
            next_tick: opened + TICK,
            reported: opened,
            code: Code::Cancelled,
            is_grpc: method.rpc_name().is_some(),
        })
    }

    /// Does some of the call's work, unless its deadline or the worker's grace time ends first.
    pub async fn in_time<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut Self) -> Result<T, Status>,
    ) -> Result<T, Status> {
        let (link, deadline) = (Arc::clone(&self.link), self.deadline);
        self.code = Code::Cancelled;
        let outcome = tokio::select! {
            biased;
            outcome = work(self) => outcome,
            status = deadline.passed() => Err(status),
            () = link.server.aborting.cancelled() => Err(shutting_down()),
        };
        self.code = outcome.as_ref().map_or_else(Status::code, |_| Code::Ok);
        outcome
    }

    /// For a call of one batch, whose refusal is the call's.
    pub fn check(&self, batch: Result<Batch, Error>) -> Result<Batch, Status> {
        let checked =
            batch.and_then(|batch| self.call.check(batch).map_err(|refused| refused.error));
        checked.map_err(|error| {
            self.link.server.worker.metrics().count_refusal(Refusal::Batch(error.kind()));
            error.into()
        })
    }

    /// `held` is the room that was found in order to read the batch.
    pub fn submit(
        &mut self,
        batch: Result<Batch, Refused>,
        held: Reservation,
    ) -> Result<Placement, Status> {
        self.deadline.check()?;
        self.call.submit(batch, held).map_err(|why| self.link.overloaded(why))
    }

    /// The one response of a unary call.
    pub async fn response(&self, too_large: impl FnOnce() -> Status) -> Result<Response, Status> {
        match self.call.responses().next().await {
            Ok(Response { error: Some(error), .. }) => Err(error.into()),
            Ok(response) => Ok(response),
            Err(Overflow::TooLarge) => Err(too_large()),
            Err(Overflow::NoMemory) => Err(self.link.overloaded(Overloaded::Memory)),
        }
    }

    /// The responses to what `feed` submits, and last any error that ends them. Dropping them cancels
    /// the call. It runs as a task of its own, because HTTP does not poll the responses of a client
    /// that has stopped reading, and deadlines hold for that one too.
    pub fn stream(
        mut self,
        feed: impl FnOnce(&mut Self) -> BoxFuture<Result<(), Status>> + Send + 'static,
    ) -> impl Stream<Item = Result<Response, Status>> {
        let (mut end, ending) = oneshot::channel();
        let start = Some((self.call.responses().clone(), ending));
        tokio::spawn(async move {
            let work = async |driver: &mut Self| {
                tokio::select! {
                    biased;
                    () = end.closed() => Err(went_away()),
                    outcome = feed(driver) => outcome,
                }
            };
            let outcome = self.in_time(work).await;
            drop(self);
            let _ = end.send(outcome);
        });
        futures_util::stream::unfold(start, async |state| {
            let (responses, mut ending) = state?;
            tokio::select! {
                biased;
                Ok(response) = responses.next() => Some((Ok(response), Some((responses, ending)))),
                outcome = &mut ending => {
                    Some((Err(outcome.unwrap_or_else(|_| Err(shutting_down())).err()?), None))
                }
            }
        })
    }

    /// Ends once all that a stream has accepted is answered and taken.
    pub async fn settle(&mut self) -> Result<(), Status> {
        while !self.call.is_settled() {
            tokio::select! {
                biased;
                () = self.tick_is_due() => self.tick()?,
                () = self.call.changed() => {}
            }
        }
        Ok(())
    }

    pub async fn tick_is_due(&self) {
        sleep_until(self.next_tick.into()).await;
    }

    /// Ends a stream whose client has stalled, and else keeps it from falling silent.
    pub fn tick(&mut self) -> Result<(), Status> {
        let now = Instant::now();
        self.next_tick = now + TICK;
        if let Some((since, bytes)) = self.call.unread() {
            return self.link.check_stall(since, bytes, "read no response");
        } else if now - self.reported >= PROGRESS_INTERVAL {
            self.call.report_progress();
            self.reported = now;
        }
        Ok(())
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.link.note_end(&self.lease);
        let (span, code) = (self.call.span(), tracing::field::debug(self.code));
        span.record("batches", self.call.batches() as i64).record("status", code);
        if self.is_grpc && !span.is_disabled() {
            span.record("rpc.response.status_code", code_name(self.code).to_ascii_uppercase());
        }
        span.record("otel.status_code", (self.code != Code::Ok).then_some("ERROR"));
    }
}
