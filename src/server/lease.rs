//! A call's place among `max_streams`, held for as long as any of its memory is.

use std::sync::Arc;

use bytes::Bytes;
use tokio::sync::OwnedSemaphorePermit;
use tonic::Status;

use super::shared::Shared;
use super::status::exhausted;
use crate::worker::{Refusal, Reservation};

pub(crate) struct Lease {
    server: Arc<Shared>,
    _permit: OwnedSemaphorePermit,
}

impl Lease {
    pub fn take(server: &Arc<Shared>) -> Result<Arc<Self>, Status> {
        let (limit, metrics) =
            (server.worker.settings().limits.max_streams, server.worker.metrics());
        let _permit = Arc::clone(&server.streams).try_acquire_owned().map_err(|_| {
            metrics.count_refusal(Refusal::Streams);
            exhausted(format!("this call is over the limit max_streams = {limit}"))
        })?;
        metrics.streams.inc();
        Ok(Arc::new(Self { server: Arc::clone(server), _permit }))
    }

    /// Ties the lease and the memory to a response, which HTTP buffers until the client reads it.
    /// Otherwise a client that never reads could pile up finished calls.
    pub fn cover(self: &Arc<Self>, bytes: Vec<u8>) -> Bytes {
        let _memory = self.server.worker.memory().traffic.overdraw(bytes.len());
        Bytes::from_owner(Leased { bytes, _memory, _lease: Arc::clone(self) })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.server.worker.metrics().streams.dec();
    }
}

struct Leased {
    bytes: Vec<u8>,
    _memory: Reservation,
    _lease: Arc<Lease>,
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
