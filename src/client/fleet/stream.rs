//! One stream to one worker. When it breaks, its batches go back to the queue for any stream to take.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use async_channel::{Receiver, Sender};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

use super::remote::{Exchange, describe};
use super::{Backoff, Fleet, Health, Member};
use crate::base::search::lock;
use crate::client::error::ClientError;
use crate::client::order::Order;
use crate::wire::{PUSHBACK, proto};

/// After a silence, this many new streams must prove themselves before one gets a batch anyway.
const PROBES: u32 = 3;
const LONGEST_PUSHBACK: Duration = Duration::from_secs(60);

/// How many batches a stream holds at once, given its worker's threads.
pub(crate) type Window = fn(usize) -> usize;

pub(crate) struct BatchStream {
    fleet: Arc<Fleet>,
    member: usize,
    queue: (Sender<Order>, Receiver<Order>),
    window: Window,
    backoff: Backoff,
    exchange: Option<Exchange>,
    /// By their position in the stream.
    sent: BTreeMap<u64, Order>,
    /// A proxy may lead the next stream to the same frozen worker.
    probes_left: u32,
}

/// Why a stream ended.
enum Loss {
    Status(Status),
    Silence(Duration),
}

impl From<Status> for Loss {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

impl BatchStream {
    pub fn new(
        fleet: Arc<Fleet>,
        member: usize,
        queue: (Sender<Order>, Receiver<Order>),
        window: Window,
    ) -> Self {
        let (backoff, sent) = (Backoff::new(), BTreeMap::new());
        Self { fleet, member, queue, window, backoff, exchange: None, sent, probes_left: 0 }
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
            let Err(loss) = self.send(threads).await;
            self.exchange = None;
            let status = match loss {
                Loss::Status(status) => status,
                Loss::Silence(time) => {
                    self.probes_left = PROBES;
                    self.sent.values_mut().for_each(|order| order.silences += 1);
                    Status::unavailable(format!("it said nothing for {time:?}"))
                }
            };
            if let Some(Some(pause)) = pushback(&status) {
                self.member().rest_for(pause.min(LONGEST_PUSHBACK));
            } else {
                self.note_loss(&status);
            }
            self.hand_back(&status);
            self.backoff.wait().await;
        }
    }

    /// Waits until the worker is up, and returns its number of threads. Meanwhile, if the whole fleet is gone,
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
    async fn send(&mut self, threads: usize) -> Result<Infallible, Loss> {
        let (fleet, queue) = (Arc::clone(&self.fleet), self.queue.clone());
        let (member, window) = (&fleet.members[self.member], (self.window)(threads));
        // The time doubles for a batch that met silence before, so that a slow one gets through.
        let allowed_silence = |sent: &BTreeMap<u64, Order>| {
            let silences = sent.values().map(|order| order.silences.min(8)).max();
            silences.map_or(Duration::MAX, |silences| {
                fleet.policy.silence.saturating_mul(1 << silences)
            })
        };
        let exchange = if self.probes_left > 0 {
            self.probes_left -= 1;
            member.remote.proven_exchange(window).await?
        } else {
            let message = self.sent.entry(0).or_insert(next_order(member, &queue).await).attempt();
            let (limit, opening) =
                (allowed_silence(&self.sent), member.remote.exchange(message, window));
            timeout(limit, opening).await.map_err(|_| Loss::Silence(limit))??
        };
        self.probes_left = 0;
        let (exchange, mut count, mut heard) = (self.exchange.insert(exchange), 1, Instant::now());
        loop {
            let limit = allowed_silence(&self.sent);
            tokio::select! {
                biased;
                response = exchange.response() => {
                    heard = Instant::now();
                    *lock(&member.heard) = Some(heard.into_std());
                    if absorb(&mut self.sent, response?)? {
                        self.backoff = Backoff::new();
                    }
                }
                order = next_order(member, &queue), if self.sent.len() < window => {
                    heard = if self.sent.is_empty() { Instant::now() } else { heard };
                    // The queue is as long as the window, so this fails only on a stream that is
                    // closed, and the responses then say why.
                    let _ = exchange.requests.try_send(order.attempt());
                    self.sent.insert(count, order);
                    count += 1;
                }
                () = sleep(limit.saturating_sub(heard.elapsed())) => return Err(Loss::Silence(limit)),
            }
        }
    }

    fn note_loss(&self, status: &Status) {
        let is_first_loss = self.member().mark_down() && self.backoff == Backoff::new();
        if is_first_loss && !self.sent.is_empty() && may_pass(status) {
            let (name, cause) = (&self.member().remote.name, describe(status));
            (self.fleet.policy.warn)(format!("lost {name}: {cause}; sending its batches again"));
        }
    }

    fn hand_back(&mut self, status: &Status) {
        let retry_for = self.fleet.policy.retry_for;
        // A worker that is full of our own work has lost nothing.
        let is_busy_with_us = pushback(status).is_some()
            && lock(&self.member().heard).is_some_and(|heard| heard.elapsed() < retry_for);
        for mut order in std::mem::take(&mut self.sent).into_values() {
            if may_pass(status) && (is_busy_with_us || order.may_retry(retry_for)) {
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

/// A worker that asked for a pause gets no batch, on any stream.
async fn next_order(member: &Member, queue: &(Sender<Order>, Receiver<Order>)) -> Order {
    loop {
        while let Some(left) = member.rest_left() {
            sleep(left).await;
        }
        let order = queue.1.recv().await.expect("the stream holds a sender");
        if member.rest_left().is_none() {
            return order;
        }
        let _ = queue.0.try_send(order);
    }
}

/// How long the worker asks us to wait, if it does. Anything but a time means never to come back.
fn pushback(status: &Status) -> Option<Option<Duration>> {
    let millis = status.metadata().get(PUSHBACK)?.to_str().ok();
    Some(millis.and_then(|millis| millis.parse().ok()).map(Duration::from_millis))
}

/// True if the response completes its batch.
fn absorb(
    sent: &mut BTreeMap<u64, Order>,
    response: proto::EvaluateResponse,
) -> Result<bool, Status> {
    let index = response.batch_index;
    let order = sent.get(&index).ok_or_else(|| Status::data_loss("a response to no open batch"))?;
    let Some(outcome) = order.absorb(response)? else { return Ok(false) };
    sent.remove(&index).expect("it is open").finish(outcome);
    Ok(true)
}

/// Whether sending again could help. A broken connection shows as any of the last three.
fn may_pass(status: &Status) -> bool {
    use Code::*;
    pushback(status) != Some(None)
        && matches!(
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
