//! What a call knows of its connection.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::{Duration, Instant};

use http::{HeaderMap, Version};
use tonic::Status;

use super::lease::Lease;
use super::shared::Shared;
use super::status::exhausted;
use crate::base::search::lock;
use crate::worker::{Overloaded, Refusal, SMALL};

/// How often a call looks at what its client owes.
pub(super) const TICK: Duration = Duration::from_millis(100);
/// The stall timeout of a call that holds memory for which others wait.
const STALL_IN_SHORTAGE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Admission {
    Admitted,
    /// Over the limit: every call but a health check is refused.
    Surplus,
    /// In this process, which may be suspended for any time.
    Trusted,
}

pub(crate) struct Link {
    pub server: Arc<Shared>,
    pub admission: Admission,
    /// Known from its first request on.
    pub version: OnceLock<Version>,
    /// Calls that are over, oldest first. A lease lives until the client has read its call.
    ended: Mutex<VecDeque<(Instant, Weak<Lease>)>>,
}

impl Link {
    pub fn new(server: Arc<Shared>, admission: Admission) -> Self {
        Self { server, admission, version: OnceLock::new(), ended: Mutex::default() }
    }

    /// Whether its client should take its next call elsewhere.
    pub fn is_closing(&self) -> bool {
        self.admission == Admission::Surplus || self.server.draining.is_cancelled()
    }

    /// Refuses a call that is over the limit on connections, or lacks the token.
    pub fn admit(&self, headers: &HeaderMap) -> Result<(), Status> {
        let Shared { worker, access, .. } = &*self.server;
        if self.admission == Admission::Surplus {
            let limit = worker.settings().limits.max_connections;
            Err(exhausted(format!("this connection is over the limit max_connections = {limit}")))
        } else if !access.admits(headers) {
            worker.metrics().count_refusal(Refusal::Unauthenticated);
            Err(Status::unauthenticated("the bearer token is missing or wrong"))
        } else {
            Ok(())
        }
    }

    /// Ends a call that holds `bytes`, if its client has `failed` to do something for too long.
    pub fn check_stall(&self, since: Instant, bytes: usize, failed: &str) -> Result<(), Status> {
        let (waited, Shared { worker, stall_timeout, .. }) = (since.elapsed(), &*self.server);
        let when = if self.admission == Admission::Trusted {
            return Ok(());
        } else if waited >= *stall_timeout {
            format!("within the limit stall_timeout = {stall_timeout:?}")
        } else if waited >= STALL_IN_SHORTAGE && bytes > SMALL && worker.memory().is_short() {
            format!("within {STALL_IN_SHORTAGE:?}, while others waited for its memory")
        } else {
            return Ok(());
        };
        worker.metrics().count_refusal(Refusal::Stalled);
        Err(Status::aborted(format!("the client {failed} {when}")))
    }

    pub fn overloaded(&self, why: Overloaded) -> Status {
        self.server.worker.metrics().count_refusal(Refusal::Overloaded);
        let full = match why {
            Overloaded::Queue => "queue of slow calls",
            Overloaded::Memory => "memory for batches and answers",
        };
        exhausted(format!("the worker is overloaded: its {full} is full"))
    }

    pub fn note_end(&self, lease: &Arc<Lease>) {
        let mut ended = lock(&self.ended);
        ended.retain(|(_, lease)| lease.strong_count() > 0);
        ended.push_back((Instant::now(), Arc::downgrade(lease)));
    }

    /// Ends once a call that is over has stayed unread for the stall timeout. HTTP can free what a
    /// client will not read only by closing its connection.
    pub async fn neglected(&self) {
        let is_neglected = |(since, lease): &(Instant, Weak<Lease>)| {
            lease.strong_count() > 0 && since.elapsed() >= self.server.stall_timeout
        };
        while !lock(&self.ended).iter().any(is_neglected) {
            tokio::time::sleep(10 * TICK).await;
        }
    }
}
