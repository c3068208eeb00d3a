//! The wire contract: the one place where its messages and the core's types meet.
//!
//! Stock prost would cost more than the kernel, so the two hot paths are written by hand. A request
//! is sliced, not copied, and the columns of a response are written as bytes.

#[cfg(any(feature = "client", test))]
mod batch_writer;
#[cfg(feature = "client")]
mod codec;
mod contract;
pub(crate) mod convert;
mod fields;
mod limits;
mod questions;
#[cfg(feature = "server")]
mod request;
#[cfg(feature = "server")]
mod response;
#[cfg(feature = "server")]
mod schema;
pub(crate) mod text_column;

use tonic::body::Body;
use tower::util::BoxCloneSyncService;

#[cfg(any(feature = "client", test))]
pub(crate) use batch_writer::{BatchWriter, Expected, OlderForms};
#[cfg(feature = "client")]
pub(crate) use codec::RawCodec;
#[cfg(feature = "server")]
pub(crate) use contract::DESCRIPTORS;
pub use contract::proto;
pub(crate) use contract::{EVALUATE, EVALUATE_STREAM, GET_INFO, PUSHBACK, SERVICE, health};
pub use limits::Limits;
pub(crate) use limits::MAX_RESPONSE_BYTES;
pub use questions::Questions;
#[cfg(feature = "server")]
pub(crate) use request::{Batch, Refused};
#[cfg(feature = "server")]
pub(crate) use response::{Answers, BoardRun, GamePart, Response};

/// HTTP/2 frames this large cost less a byte than the default 16 KiB.
pub(crate) const FRAME_BYTES: u32 = 256 << 10;

/// What carries gRPC calls to a worker.
pub(crate) type Transport =
    BoxCloneSyncService<http::Request<Body>, http::Response<Body>, tonic::Status>;
