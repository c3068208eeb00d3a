//! A call's place among `max_streams`, held for as long as any of its memory is.

use std::sync::Arc;

use bytes::Bytes;
use http_body_util::BodyExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::body::Body;

use super::shared::Shared;

pub(super) struct Lease {
    server: Arc<Shared>,
    _permit: OwnedSemaphorePermit,
    _released: DropGuard,
}

impl Lease {
    /// Also returns a token that is cancelled once the lease is given back.
    pub fn take(server: &Arc<Shared>) -> Option<(Self, CancellationToken)> {
        let _permit = Arc::clone(&server.streams).try_acquire_owned().ok()?;
        let released = CancellationToken::new();
        server.worker.metrics().streams.inc();
        Some((
            Self { server: Arc::clone(server), _permit, _released: released.clone().drop_guard() },
            released,
        ))
    }

    /// Ties the lease to the body and to each of its frames, which HTTP/2 buffers until the client
    /// reads them. Otherwise a client that never reads could pile up finished calls.
    pub fn cover(self, body: Body) -> Body {
        let lease = Arc::new(self);
        Body::new(body.map_frame(move |frame| {
            frame.map_data(|bytes| Bytes::from_owner(Leased { bytes, _lease: Arc::clone(&lease) }))
        }))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.server.worker.metrics().streams.dec();
    }
}

struct Leased {
    bytes: Bytes,
    _lease: Arc<Lease>,
}

impl AsRef<[u8]> for Leased {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
