//! How a load test reaches its workers.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Grpc,
    /// JSON over HTTP/1.1, which has only unary calls.
    Http,
}
