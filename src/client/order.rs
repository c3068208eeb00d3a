//! A batch that waits for its reply: the [`Order`] that travels, and the caller's [`Ticket`].

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tokio::sync::oneshot;
use tonic::Status;

use super::error::ClientError;
use super::reply::{Expected, Reply};
use crate::Error;
use crate::base::search::lock;
use crate::wire::{Batch, proto};

/// A batch may be lost this often however long that takes, as when workers restart under it.
const FREE_LOSSES: u32 = 8;
/// Each silence takes twice as long as the one before, so fewer of them are free.
const FREE_SILENCES: u32 = 3;

type Outcome = Result<(), ClientError>;

/// Passes a worker's warnings on, but none twice in a row, since each of many batches may bring the same.
pub(super) struct Warnings {
    warn: Warn,
    last: Mutex<String>,
}

pub(super) type Warn = Arc<dyn Fn(String) + Send + Sync>;

impl Warnings {
    pub fn new(warn: Warn) -> Arc<Self> {
        Arc::new(Self { warn, last: Mutex::default() })
    }

    fn pass_on(&self, warning: &str) {
        if !warning.is_empty()
            && std::mem::replace(&mut *lock(&self.last), warning.into()) != warning
        {
            (self.warn)(warning.replace(char::is_control, " "));
        }
    }
}

pub(super) struct Order {
    batch: Batch,
    expected: Expected,
    so_far: Arc<Mutex<SoFar>>,
    done: oneshot::Sender<Outcome>,
    warnings: Arc<Warnings>,
    losses: u32,
    first_lost: Option<Instant>,
    /// How often a stream fell silent with it.
    pub silences: u32,
}

/// The future of one batch's reply.
pub(crate) struct Ticket {
    so_far: Arc<Mutex<SoFar>>,
    done: oneshot::Receiver<Outcome>,
}

#[derive(Default)]
struct SoFar {
    reply: Reply,
    progress: f64,
}

impl Order {
    pub fn new(batch: Batch, warnings: Arc<Warnings>) -> (Self, Ticket) {
        let ((done, receiver), so_far) = (oneshot::channel(), Arc::default());
        let (ticket, expected) =
            (Ticket { so_far: Arc::clone(&so_far), done: receiver }, Expected::of(&batch));
        (
            Self {
                batch,
                expected,
                so_far,
                done,
                warnings,
                losses: 0,
                first_lost: None,
                silences: 0,
            },
            ticket,
        )
    }

    /// The message to send. What an earlier attempt brought is forgotten.
    pub fn attempt(&self) -> Bytes {
        lock(&self.so_far).reply = Reply::new(self.expected);
        self.batch.encode()
    }

    /// The batch itself, for a worker in this process, which cannot lose it.
    #[cfg(feature = "server")]
    pub fn hand_over(&mut self) -> Batch {
        lock(&self.so_far).reply = Reply::new(self.expected);
        std::mem::take(&mut self.batch)
    }

    /// Takes in a response. Returns the outcome, once there is one.
    pub fn absorb(&self, response: proto::EvaluateResponse) -> Result<Option<Outcome>, Status> {
        self.warnings.pass_on(&response.warning);
        let (refusal, progress) = (response.error.as_ref().map(Into::into), response.progress);
        self.update(refusal, progress.map(|progress| progress.fraction), |reply| {
            reply.absorb(response)
        })
    }

    /// The same for a worker in this process.
    #[cfg(feature = "server")]
    pub fn absorb_typed(
        &self,
        mut response: crate::wire::Response,
    ) -> Result<Option<Outcome>, Status> {
        self.warnings.pass_on(response.warning.as_deref().unwrap_or_default());
        self.update(response.error.take(), response.progress, |reply| {
            reply.add(response.typed, response.complete)
        })
    }

    fn update(
        &self,
        refusal: Option<Error>,
        progress: Option<f64>,
        absorb: impl FnOnce(&mut Reply) -> Result<bool, Status>,
    ) -> Result<Option<Outcome>, Status> {
        if let Some(error) = refusal {
            return Ok(Some(Err(ClientError::Refused(error))));
        }
        let mut so_far = lock(&self.so_far);
        so_far.progress = so_far.progress.max(progress.unwrap_or(0.0)).min(1.0);
        // Nothing of a reply that breaks the contract is believed.
        let mut reply = std::mem::take(&mut so_far.reply);
        let is_complete = absorb(&mut reply)?;
        so_far.reply = reply;
        Ok(is_complete.then_some(Ok(())))
    }

    /// Notes a loss. False once the batch was lost too often for too long.
    pub fn may_retry(&mut self, retry_for: Duration) -> bool {
        self.losses += 1;
        let lost_for = self.first_lost.get_or_insert_with(Instant::now).elapsed();
        self.losses <= FREE_LOSSES && self.silences <= FREE_SILENCES || lost_for < retry_for
    }

    pub fn finish(self, outcome: Outcome) {
        let _ = self.done.send(outcome);
    }
}

impl Ticket {
    /// The answers that have come.
    pub fn so_far(&self) -> Reply {
        lock(&self.so_far).reply.clone()
    }

    /// The share of the batch that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        lock(&self.so_far).progress
    }
}

impl Future for Ticket {
    type Output = Result<Reply, ClientError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        let stopped = |_| Err(ClientError::Unavailable("the client's runtime stopped".into()));
        let outcome = ready!(Pin::new(&mut self.done).poll(context)).unwrap_or_else(stopped);
        Poll::Ready(outcome.map(|()| std::mem::take(&mut lock(&self.so_far).reply)))
    }
}
