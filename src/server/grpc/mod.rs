//! gRPC over HTTP/2: its methods, its framing and its deadlines.

pub(super) mod call;
pub(super) mod health;
pub(super) mod reflection;
pub(super) mod requests;
pub(super) mod responses;
pub(super) mod routes;
