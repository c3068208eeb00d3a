//! JSON Lines, and a JSON array. Each value is a row: an object, or a bare board, game or N.
//!
//! `serde_json` parses every row. These modules only find where rows end, so that a bad one costs only itself.

pub(super) mod layout;
pub(super) mod rows;
mod skipper;
pub(super) mod text;
pub(super) mod wrapper;
