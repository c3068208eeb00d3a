//! The worker over HTTP and JSON, and a page to try it.
//!
//! It is an adapter over the worker's typed way in. `request` reads a body as a batch, `rows` spells
//! its answers on the CPU threads, and `evaluate` puts those in order. Connections, access, limits and
//! shutdown are the server's, as for gRPC.

mod body;
mod describe;
mod evaluate;
mod guard;
mod in_order;
mod lists;
mod picture;
mod problem;
mod queens;
mod request;
mod response;
mod routes;
mod rows;

pub(crate) use guard::{Guard, parse_host, parse_origin};
pub(crate) use routes::{EVALUATE, INFO, Web};
