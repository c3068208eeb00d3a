//! What answers the requests of a listener.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use http::{Request, Response};
use tonic::body::Body;

use super::link::Link;

/// A protocol over HTTP. Connections, TLS and shutdown are the same for all.
pub(crate) trait Front: Send + Sync {
    fn respond(
        self: Arc<Self>,
        link: Arc<Link>,
        request: Request<Body>,
    ) -> BoxFuture<'static, Response<Body>>;

    /// Whether its callers may speak HTTP/1, which has no GOAWAY.
    fn expects_http1(&self) -> bool;
}
