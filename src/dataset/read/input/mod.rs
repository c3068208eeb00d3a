//! From a path to bytes: folders, archives and compression.

pub(super) mod buffer;
pub(super) mod folders;
pub(super) mod partitions;
mod read_ahead;
#[cfg(unix)]
mod shared_read;
pub(super) mod stream;
pub(super) mod zip;
mod zstd;
