//! What travels between a caller and a worker: a [`Batch`] one way, and [`Response`]s back.
//!
//! Those are typed, and a caller in the worker's process uses them as they are. `protobuf` is the
//! adapter for all other callers.

mod batch;
mod builder;
mod contract;
pub(crate) mod convert;
mod details;
mod protobuf;
mod response;
mod texts;

use tonic::body::Body;
use tower::util::BoxCloneSyncService;

pub(crate) use batch::{Batch, Refused};
pub(crate) use builder::BatchBuilder;
#[cfg(feature = "server")]
pub(crate) use contract::DESCRIPTORS;
pub use contract::proto;
pub(crate) use contract::{
    EVALUATE, EVALUATE_STREAM, GET_INFO, PUSHBACK, SERVICE, code_name, health,
};
#[cfg(feature = "client")]
pub(crate) use protobuf::codec::RawCodec;
pub(crate) use protobuf::read_run::{broken, read_run};
pub(crate) use response::{Answers, Form, Response, RowWriter, TextRows};
pub(crate) use texts::Texts;

/// Most clients refuse a larger message by default.
pub(crate) const MAX_RESPONSE_BYTES: usize = 4 << 20;

/// HTTP/2 frames this large cost less a byte than the default 16 KiB.
pub(crate) const FRAME_BYTES: u32 = 256 << 10;

/// What carries gRPC calls to a worker.
pub(crate) type Transport =
    BoxCloneSyncService<http::Request<Body>, http::Response<Body>, tonic::Status>;
