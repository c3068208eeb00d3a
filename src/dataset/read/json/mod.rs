//! JSON Lines, and a JSON array. Each value is a row: an object, or a bare board, game or N.

mod layout;
mod recognise;
mod rows;
mod text;
mod wrapper;

pub(super) use recognise::{is_json, recognise};
