//! What the connections and calls of a server have in common.

use std::fmt::Display;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use http::StatusCode;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::access::Access;
use super::status::exhausted;
use crate::worker::{Refusal, Reservation, Usage, Worker};

/// How long the last words to a client may take, once there is nothing else to wait for.
pub(super) const LINGER: Duration = Duration::from_millis(500);
pub(crate) const RETRY_MEMORY: Duration = Duration::from_millis(10);

/// The memory that one request holds until it is dropped.
pub(crate) struct Room {
    pub memory: Reservation,
    /// Its share of what compressed requests may hold.
    _packed: Option<Reservation>,
}

impl From<Reservation> for Room {
    fn from(memory: Reservation) -> Self {
        Self { memory, _packed: None }
    }
}

pub(crate) struct Shared {
    pub worker: Worker,
    /// That of the network threads, once it serves.
    pub runtime: OnceLock<Handle>,
    pub access: Access,
    pub grace: Duration,
    pub stall_timeout: Duration,
    pub streams: Arc<Semaphore>,
    /// For the large requests that are being inflated or parsed.
    pub side_threads: Arc<Semaphore>,
    pub connections: TaskTracker,
    /// Each is cancelled in its turn as the server stops, or else along with the last.
    pub draining: CancellationToken,
    pub aborting: CancellationToken,
    pub stopped: CancellationToken,
}

impl Shared {
    /// Runs what would hold up every call of a network thread on a thread of its own, in its turn.
    pub async fn set_aside<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Status> {
        let place = Arc::clone(&self.side_threads).acquire_owned().await.ok();
        let working = tokio::task::spawn_blocking(move || (work(), place).0);
        working.await.map_err(|cause| Status::unknown(cause.to_string()))
    }

    /// Room in place of what a request holds already. Others may be waiting for that, so it gives up
    /// after a time.
    pub async fn find_room(
        &self,
        bytes: usize,
        held: &Reservation,
        patience: Duration,
    ) -> Result<Reservation, Status> {
        let start = Instant::now();
        while start.elapsed() < patience {
            match self.worker.memory().for_grown_request(bytes, held.bytes()) {
                Some(memory) => return Ok(memory),
                None => tokio::time::sleep(RETRY_MEMORY).await,
            }
        }
        self.worker.metrics().count_refusal(Refusal::Overloaded);
        Err(exhausted("the worker is overloaded: it has no memory for the whole request".into()))
    }

    /// Room for a request that is about to be read, if there is any now.
    pub fn room_for(&self, bytes: usize, is_packed: bool) -> Option<Room> {
        let memory = self.worker.memory();
        let packed = if is_packed { Some(memory.for_packed_request(bytes)?) } else { None };
        Some(Room { memory: memory.for_request(bytes)?, _packed: packed })
    }

    /// That of HTTP/1. It is also the limit on a request's line and headers.
    pub fn connection_buffer(&self) -> usize {
        self.worker.memory().connection_buffer(self.worker.settings().limits.max_connections)
    }

    /// The longest batch that `check_batch_length` lets pass.
    pub fn longest_batch(&self) -> usize {
        let limit = self.worker.settings().limits.max_message_bytes;
        self.worker.memory().largest_request().min(limit as usize)
    }

    /// Refuses a batch of this length, which the message calls `what`, where it is over a limit.
    pub fn check_batch_length(&self, what: impl Display, length: usize) -> Result<(), Status> {
        let limit = self.worker.settings().limits.max_message_bytes;
        let fits = if length <= limit as usize {
            self.worker.memory().check_request(length).map_err(Status::from)
        } else {
            Err(Status::out_of_range(format!(
                "{what} is over the limit max_message_bytes = {limit}"
            )))
        };
        fits.inspect_err(|_| self.worker.metrics().count_refusal(Refusal::MessageSize))
    }

    pub fn metrics_text(&self) -> String {
        self.worker.metrics_text(self.runtime.get().map(Usage::of_runtime).unwrap_or_default())
    }

    /// The answer of `/healthz`.
    pub fn health(&self) -> (StatusCode, &'static str) {
        if self.draining.is_cancelled() {
            (StatusCode::SERVICE_UNAVAILABLE, "NOT_SERVING\n")
        } else {
            (StatusCode::OK, "SERVING\n")
        }
    }
}
