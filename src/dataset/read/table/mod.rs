//! What every format with columns shares: from a row's cells to what the row asks.

pub(super) mod fit;
pub(super) mod json_value;
pub(super) mod names;
pub(super) mod nested;
mod result;
pub(super) mod roles;
pub(super) mod row;
mod squares;
mod tags;
