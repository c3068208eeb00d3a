//! The wire contract: the one place where its messages and the core's types meet.
//!
//! Stock prost would cost more than the kernel, so the two hot paths are written by hand. A request
//! is sliced, not copied, and the columns of a response are written as bytes.

mod codec;
pub(crate) mod convert;
mod fields;
mod limits;
mod request;
mod response;
mod schema;

pub(crate) use codec::RawCodec;
pub(crate) use limits::{Limits, MAX_RESPONSE_BYTES};
pub(crate) use request::{Batch, BatchWriter, Questions, Refused};
pub(crate) use response::{Answers, BoardRun, Response};

/// The generated messages.
#[allow(dead_code, clippy::all, reason = "generated")]
pub(crate) mod proto {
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
