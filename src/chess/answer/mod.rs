//! What is asked about a board, and the forms that the answers take.

pub(crate) mod array;
pub(super) mod batch;
pub(crate) mod column;
pub(super) mod evaluate;
pub(super) mod explain;
pub(crate) mod facts;
pub(crate) mod findings;
pub(crate) mod layers;
pub(super) mod lists;
pub(crate) mod outcomes;
pub(crate) mod patterns;
pub(crate) mod run;
mod squares;
pub(crate) mod value;
mod whole_game;
