//! Rows on their way from a reader to a writer.

pub(super) mod answer;
pub(super) mod arrow;
pub(super) mod cells;
pub(super) mod chunk;
pub(super) mod input_row;
pub(super) mod ordinary;
pub(super) mod parquet_type;
pub(super) mod source;
