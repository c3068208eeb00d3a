//! What every other module builds on: errors, computations that can pause, and the names of values.

pub(crate) mod crew;
pub(crate) mod error;
pub(crate) mod lines;
pub(crate) mod search;
pub(crate) mod spelling;
