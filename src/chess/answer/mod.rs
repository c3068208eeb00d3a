//! What is asked about a board, and the forms that the answers take.

pub(super) mod column;
pub(super) mod evaluate;
pub(super) mod explain;
pub(super) mod fill;
pub(super) mod lists;
