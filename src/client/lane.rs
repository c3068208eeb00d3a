//! One stream to one worker. When it breaks, its batches go back to the queue for any lane to take.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use bytes::Bytes;
use tonic::{Code, Status};

use super::{ClientError, Remote, Reply, describe};
use crate::wire::{BatchWriter, proto};

const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const LONGEST_BACKOFF: Duration = Duration::from_secs(2);
/// A batch may be lost this often however long that takes, as when workers restart under it.
const FREE_LOSSES: u32 = 8;

/// How many batches a stream holds at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Enough to keep every thread busy while replies travel, and no more, so that a slow worker
    /// holds few.
    Rows,
    /// One, since a shard fills every thread by itself.
    Shards,
}

/// A batch that waits for its reply.
pub(super) struct Order {
    message: Bytes,
    boards: usize,
    queens: usize,
    done: mpsc::SyncSender<Result<Reply, ClientError>>,
    /// The bits of an `f64`.
    progress: Arc<AtomicU64>,
    losses: u32,
    first_lost: Option<Instant>,
}

impl Order {
    pub fn new(
        batch: BatchWriter,
        done: mpsc::SyncSender<Result<Reply, ClientError>>,
        progress: Arc<AtomicU64>,
    ) -> Self {
        let (boards, queens) = (batch.boards, batch.queens);
        Self {
            message: batch.into_message(),
            boards,
            queens,
            done,
            progress,
            losses: 0,
            first_lost: None,
        }
    }
}

/// What the lanes of a fleet have in common.
pub(super) struct Shared {
    queue: (async_channel::Sender<Order>, async_channel::Receiver<Order>),
    lanes_up: AtomicUsize,
    pace: Pace,
    patience: Duration,
    warn: Box<dyn Fn(String) + Send + Sync>,
    /// Set when the fleet gives up.
    pub failure: Arc<OnceLock<ClientError>>,
}

impl Shared {
    pub fn new(pace: Pace, patience: Duration, warn: Box<dyn Fn(String) + Send + Sync>) -> Self {
        Self {
            queue: async_channel::unbounded(),
            lanes_up: AtomicUsize::new(0),
            pace,
            patience,
            warn,
            failure: Arc::default(),
        }
    }

    pub fn enqueue(&self, order: Order) {
        let _ = self.queue.0.try_send(order);
    }
}

pub(super) struct Lane {
    shared: Arc<Shared>,
    remote: Remote,
    /// The worker's CPU threads, while it is up.
    threads: Option<u32>,
    /// Only one lane of each worker says that it is lost.
    speaks: bool,
    backoff: Duration,
    /// By their position in the stream.
    sent: BTreeMap<u64, (Order, Reply)>,
}

impl Lane {
    pub fn new(shared: Arc<Shared>, remote: Remote, threads: Option<u32>, speaks: bool) -> Self {
        shared.lanes_up.fetch_add(threads.is_some().into(), Ordering::Relaxed);
        Self { shared, remote, threads, speaks, backoff: FIRST_BACKOFF, sent: BTreeMap::new() }
    }

    pub async fn run(mut self) {
        loop {
            let threads = match self.threads.take() {
                Some(threads) => threads,
                None => self.await_worker().await,
            };
            let window = if self.shared.pace == Pace::Rows { 2 + threads as usize / 2 } else { 1 };
            let status = self.stream(window).await;
            self.shared.lanes_up.fetch_sub(1, Ordering::Relaxed);
            self.hand_back(&status);
        }
    }

    /// Runs until the stream breaks.
    async fn stream(&mut self, window: usize) -> Status {
        let shared = Arc::clone(&self.shared);
        let next_order =
            async || shared.queue.1.recv().await.expect("the queue holds its own sender");
        let first = self.note_sent(0, next_order().await);
        let mut exchange = match self.remote.exchange(first, window).await {
            Ok(exchange) => exchange,
            Err(status) => return status,
        };
        let mut count = 1;
        loop {
            tokio::select! {
                biased;
                response = exchange.response() => if let Err(status) = response.and_then(|response| self.absorb(response)) {
                    return status;
                },
                order = next_order(), if self.sent.len() < window => {
                    // The queue is as long as the window, so this fails only on a stream that is
                    // closed, and the responses then say why.
                    let _ = exchange.requests.try_send(self.note_sent(count, order));
                    count += 1;
                }
            }
        }
    }

    fn note_sent(&mut self, index: u64, order: Order) -> Bytes {
        let (message, reply) =
            (order.message.clone(), Reply::expecting(order.boards, order.queens));
        self.sent.insert(index, (order, reply));
        message
    }

    fn absorb(&mut self, response: proto::EvaluateResponse) -> Result<(), Status> {
        let index = response.batch_index;
        let (order, reply) = self
            .sent
            .get_mut(&index)
            .ok_or_else(|| Status::data_loss("a response to no open batch"))?;
        let refusal = response.error.as_ref().map(|error| ClientError::Refused(error.into()));
        let reported = response.progress.map(|progress| progress.fraction);
        if refusal.is_none() && !reply.absorb(response)? {
            // The bits of positive floats are in the order of their values.
            order.progress.fetch_max(
                reported.unwrap_or(0.0).clamp(0.0, 1.0).abs().to_bits(),
                Ordering::Relaxed,
            );
        } else if let Some((order, reply)) = self.sent.remove(&index) {
            self.backoff = FIRST_BACKOFF;
            let _ = order.done.try_send(refusal.map_or(Ok(reply), Err));
        }
        Ok(())
    }

    fn hand_back(&mut self, status: &Status) {
        if self.speaks && self.backoff == FIRST_BACKOFF && !self.sent.is_empty() && may_pass(status)
        {
            (self.shared.warn)(format!(
                "lost {}: {}; sending its batches again",
                self.remote.name,
                describe(status)
            ));
        }
        for (mut order, _) in std::mem::take(&mut self.sent).into_values() {
            order.losses += 1;
            let lost_for = order.first_lost.get_or_insert_with(Instant::now).elapsed();
            if may_pass(status) && (order.losses <= FREE_LOSSES || lost_for < self.shared.patience)
            {
                self.shared.enqueue(order);
            } else {
                let _ = order.done.try_send(Err(self.complaint(status)));
            }
        }
    }

    /// Waits until the worker answers again, and returns its threads.
    async fn await_worker(&mut self) -> u32 {
        let mut last_seen_any = Instant::now();
        loop {
            // Jitter keeps many clients from coming back at once.
            tokio::time::sleep(self.backoff.mul_f64(0.5 + fastrand::f64())).await;
            self.backoff = (2 * self.backoff).min(LONGEST_BACKOFF);
            match self.remote.info().await {
                Ok(info) => {
                    self.shared.lanes_up.fetch_add(1, Ordering::Relaxed);
                    return info.threads;
                }
                Err(_) if self.shared.lanes_up.load(Ordering::Relaxed) > 0 => {
                    last_seen_any = Instant::now()
                }
                Err(status)
                    if last_seen_any.elapsed() >= self.shared.patience
                        && !self.shared.queue.1.is_empty() =>
                {
                    let _ = self.shared.failure.set(self.complaint(&status));
                }
                Err(_) => {}
            }
        }
    }

    fn complaint(&self, status: &Status) -> ClientError {
        ClientError::Unavailable(format!(
            "gave up on the worker at {}: {}",
            self.remote.name,
            describe(status)
        ))
    }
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
