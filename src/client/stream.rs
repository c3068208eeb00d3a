//! One stream to one worker. When it breaks, its batches go back to the queue for any stream to take.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;

use async_channel::{Receiver, Sender};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

use super::error::ClientError;
use super::fleet::{Backoff, Fleet, Health, Member};
use super::order::Order;
use super::remote::{Exchange, describe};
use crate::wire::proto;

/// How many batches a stream holds at once, given its worker's threads.
pub(super) type Window = fn(usize) -> usize;

pub(super) struct BatchStream {
    fleet: Arc<Fleet>,
    member: usize,
    queue: (Sender<Order>, Receiver<Order>),
    window: Window,
    backoff: Backoff,
    exchange: Option<Exchange>,
    /// By their position in the stream.
    sent: BTreeMap<u64, Order>,
}

impl BatchStream {
    pub fn new(
        fleet: Arc<Fleet>,
        member: usize,
        queue: (Sender<Order>, Receiver<Order>),
        window: Window,
    ) -> Self {
        let (backoff, sent) = (Backoff::new(), BTreeMap::new());
        Self { fleet, member, queue, window, backoff, exchange: None, sent }
    }

    /// Dropping a stream with open batches resets it, which is what stops the worker's work.
    pub async fn run(mut self, cancelled: CancellationToken) {
        cancelled.run_until_cancelled(self.keep_sending()).await;
        if let Some(exchange) = self.exchange.filter(|_| self.sent.is_empty()) {
            exchange.close().await;
        }
    }

    fn member(&self) -> &Member {
        &self.fleet.members[self.member]
    }

    async fn keep_sending(&mut self) {
        loop {
            let threads = self.await_worker().await;
            let Err(status) = self.send((self.window)(threads)).await;
            self.exchange = None;
            self.hand_back(&status);
            self.backoff.wait().await;
        }
    }

    /// Waits until the worker is up, and returns its threads. Meanwhile, if the whole fleet is gone,
    /// each failed attempt to reach it fails the batches that wait.
    async fn await_worker(&self) -> usize {
        let (mut changes, mut is_news) = (self.member().health.subscribe(), false);
        loop {
            let health = changes.borrow_and_update().clone();
            match health {
                Health::Up { threads } => return threads,
                Health::Down { cause: Some(status), .. } if is_news && self.fleet.is_gone() => {
                    while let Ok(order) = self.queue.1.try_recv() {
                        order.finish(Err(self.complaint(&status)));
                    }
                }
                Health::Down { .. } => {}
            }
            is_news = changes.changed().await.is_ok();
        }
    }

    /// Runs until the stream breaks.
    async fn send(&mut self, window: usize) -> Result<Infallible, Status> {
        let queue = self.queue.1.clone();
        let next_order = async || queue.recv().await.expect("the stream holds a sender");
        let first = next_order().await;
        let message = self.sent.entry(0).or_insert(first).attempt();
        let exchange = self.member().remote.exchange(message, window).await?;
        let (exchange, mut count) = (self.exchange.insert(exchange), 1);
        loop {
            tokio::select! {
                biased;
                response = exchange.response() => if absorb(&mut self.sent, &self.queue.0, response?)? {
                    self.backoff = Backoff::new();
                },
                order = next_order(), if self.sent.len() < window => {
                    // The queue is as long as the window, so this fails only on a stream that is
                    // closed, and the responses then say why.
                    let _ = exchange.requests.try_send(order.attempt());
                    self.sent.insert(count, order);
                    count += 1;
                }
            }
        }
    }

    fn hand_back(&mut self, status: &Status) {
        let (member, policy) = (self.member(), &self.fleet.policy);
        let is_first_loss = member.mark_down() && self.backoff == Backoff::new();
        if is_first_loss && !self.sent.is_empty() && may_pass(status) {
            let (name, cause) = (&member.remote.name, describe(status));
            (policy.warn)(format!("lost {name}: {cause}; sending its batches again"));
        }
        for mut order in std::mem::take(&mut self.sent).into_values() {
            if may_pass(status) && order.may_retry(policy.retry_for) {
                let _ = self.queue.0.try_send(order);
            } else {
                order.finish(Err(self.complaint(status)));
            }
        }
    }

    fn complaint(&self, status: &Status) -> ClientError {
        let (name, cause) = (&self.member().remote.name, describe(status));
        ClientError::Unavailable(format!("gave up on the worker at {name}: {cause}"))
    }
}

/// True if the response completes its batch.
fn absorb(
    sent: &mut BTreeMap<u64, Order>,
    queue: &Sender<Order>,
    response: proto::EvaluateResponse,
) -> Result<bool, Status> {
    let index = response.batch_index;
    let order = sent.get(&index).ok_or_else(|| Status::data_loss("a response to no open batch"))?;
    let Some(outcome) = order.absorb(response)? else { return Ok(false) };
    if let Some(mut order) = sent.remove(&index) {
        match outcome {
            Err(refusal) if order.fall_back(&refusal) => _ = queue.try_send(order),
            outcome => order.finish(outcome),
        }
    }
    Ok(true)
}

/// Whether sending again could help. A broken connection shows as any of the last three.
fn may_pass(status: &Status) -> bool {
    use Code::*;
    matches!(
        status.code(),
        Unavailable
            | ResourceExhausted
            | Aborted
            | DeadlineExceeded
            | Cancelled
            | Internal
            | Unknown
    )
}
