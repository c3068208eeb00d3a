//! What is asked about boards.

pub(crate) mod questions;
#[cfg(feature = "server")]
pub(crate) mod selection;
pub(crate) mod workload;
