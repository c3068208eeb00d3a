//! The wire contract: the one place where its messages and the core's types meet.

mod contract;
pub(crate) mod convert;
mod limits;
mod protobuf;
mod questions;

use tonic::body::Body;
use tower::util::BoxCloneSyncService;

#[cfg(feature = "server")]
pub(crate) use contract::DESCRIPTORS;
pub use contract::proto;
pub(crate) use contract::{EVALUATE, EVALUATE_STREAM, GET_INFO, PUSHBACK, SERVICE, health};
pub use limits::Limits;
pub(crate) use limits::MAX_RESPONSE_BYTES;
#[cfg(any(feature = "client", test))]
pub(crate) use protobuf::batch_writer::{BatchWriter, Expected, OlderForms};
#[cfg(feature = "client")]
pub(crate) use protobuf::codec::RawCodec;
#[cfg(feature = "server")]
pub(crate) use protobuf::request::{Batch, Refused};
#[cfg(feature = "server")]
pub(crate) use protobuf::response::{Answers, BoardRun, GamePart, Response};
pub(crate) use protobuf::text_column;
pub use questions::Questions;

/// HTTP/2 frames this large cost less a byte than the default 16 KiB.
pub(crate) const FRAME_BYTES: u32 = 256 << 10;

/// What carries gRPC calls to a worker.
pub(crate) type Transport =
    BoxCloneSyncService<http::Request<Body>, http::Response<Body>, tonic::Status>;
