//! The wire contract: the one place where its messages and the core's types meet.
//!
//! Stock prost would cost more than the kernel, so the two hot paths are written by hand. A request
//! is sliced, not copied, and the columns of a response are written as bytes.

#[cfg(any(feature = "client", test))]
mod batch_writer;
mod codec;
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

#[cfg(any(feature = "client", test))]
pub(crate) use batch_writer::BatchWriter;
pub(crate) use codec::RawCodec;
pub use limits::Limits;
pub(crate) use limits::MAX_RESPONSE_BYTES;
pub use questions::Questions;
#[cfg(feature = "server")]
pub(crate) use request::{Batch, Refused};
#[cfg(feature = "server")]
pub(crate) use response::{Answers, BoardRun, Response};

/// The messages and stubs of `queenside.v1`, as prost and tonic generate them. The contract may
/// grow, so start a message from `default()`.
#[allow(missing_docs, clippy::all, reason = "generated")]
pub mod proto {
    tonic::include_proto!("queenside.v1");
}

/// The contract, as an encoded `FileDescriptorSet`.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

pub(crate) const SERVICE: &str = proto::evaluator_service_server::SERVICE_NAME;
pub(crate) const EVALUATE: &str = "/queenside.v1.EvaluatorService/Evaluate";
pub(crate) const EVALUATE_STREAM: &str = "/queenside.v1.EvaluatorService/EvaluateStream";
pub(crate) const GET_INFO: &str = "/queenside.v1.EvaluatorService/GetInfo";

/// HTTP/2 frames this large cost less a byte than the default 16 KiB.
pub(crate) const FRAME_BYTES: u32 = 256 << 10;
