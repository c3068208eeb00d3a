//! What the connections and calls of a server have in common.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::access::Access;
use crate::worker::Worker;

/// How long the last words to a client may take, once there is nothing else to wait for.
pub(super) const LINGER: Duration = Duration::from_millis(500);

pub(crate) struct Shared {
    pub worker: Worker,
    pub access: Access,
    pub grace: Duration,
    pub stall_timeout: Duration,
    pub streams: Arc<Semaphore>,
    /// For the requests that are being inflated.
    pub inflaters: Arc<Semaphore>,
    pub connections: TaskTracker,
    /// Each is cancelled in its turn as the server stops, or else along with the last.
    pub draining: CancellationToken,
    pub aborting: CancellationToken,
    pub stopped: CancellationToken,
}
