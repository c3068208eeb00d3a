//! Batches and answers as the bytes of protobuf messages.
//!
//! Stock prost would cost more than the kernel, so the two hot paths are written by hand. A request
//! is sliced, not copied, and the columns of a response are written as bytes.

#[cfg(any(feature = "client", test))]
pub(super) mod batch_writer;
#[cfg(feature = "client")]
pub(super) mod codec;
mod fields;
#[cfg(feature = "server")]
mod request;
#[cfg(feature = "server")]
mod response;
#[cfg(feature = "server")]
pub(super) mod results;
#[cfg(feature = "server")]
mod schema;
pub(crate) mod text_column;
