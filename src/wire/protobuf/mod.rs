//! Batches and answers as the bytes of protobuf messages.
//!
//! Stock prost would cost more than the kernel, so the two hot paths are written by hand. A request
//! is sliced, not copied, and the columns of a response are written as bytes.

#[cfg(feature = "client")]
pub(super) mod codec;
pub(super) mod fields;
pub(super) mod read_run;
#[cfg(feature = "server")]
mod request;
mod response;
pub(super) mod results;
#[cfg(feature = "server")]
mod schema;
