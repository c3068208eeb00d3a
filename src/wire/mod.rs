//! What travels between a caller and a worker: a [`Batch`] one way, and [`Response`]s back.
//!
//! Those are typed, and a caller in the worker's process uses them as they are. `protobuf` is the
//! adapter for all other callers.

#[cfg(feature = "server")]
mod batch;
mod contract;
pub(crate) mod convert;
mod limits;
mod protobuf;
#[cfg(feature = "server")]
mod response;
#[cfg(feature = "server")]
mod run;
#[cfg(feature = "server")]
mod texts;

use tonic::body::Body;
use tower::util::BoxCloneSyncService;

pub use crate::query::questions::Questions;
#[cfg(feature = "server")]
pub(crate) use batch::{Batch, Refused};
#[cfg(feature = "server")]
pub(crate) use contract::DESCRIPTORS;
pub use contract::proto;
pub(crate) use contract::{EVALUATE, EVALUATE_STREAM, GET_INFO, PUSHBACK, SERVICE, health};
pub use limits::Limits;
pub(crate) use limits::MAX_RESPONSE_BYTES;
#[cfg(any(feature = "client", test))]
pub(crate) use protobuf::batch_writer::{BatchWriter, Expected};
#[cfg(feature = "client")]
pub(crate) use protobuf::codec::RawCodec;
pub(crate) use protobuf::text_column;
#[cfg(feature = "server")]
pub(crate) use response::{Answers, Form, GamePart, Response, RowWriter, Rows};
#[cfg(feature = "server")]
pub(crate) use run::BoardRun;
#[cfg(feature = "server")]
pub(crate) use texts::Texts;

/// HTTP/2 frames this large cost less a byte than the default 16 KiB.
pub(crate) const FRAME_BYTES: u32 = 256 << 10;

/// What carries gRPC calls to a worker.
pub(crate) type Transport =
    BoxCloneSyncService<http::Request<Body>, http::Response<Body>, tonic::Status>;
