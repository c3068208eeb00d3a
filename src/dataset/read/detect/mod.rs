//! Guesses what an input is.

pub(super) mod format;
pub(super) mod json;
pub(super) mod roles;
