//! What is asked about a board, and the forms that the answers take.

pub(crate) mod column;
pub(crate) mod evaluate;
pub(crate) mod explain;
pub(crate) mod fill;
pub(crate) mod lists;
