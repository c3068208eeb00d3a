//! Inputs to rows, with one module for each format.

mod batching;
mod chunker;
mod csv;
mod detect;
mod extract;
mod input;
mod inputs;
mod json;
mod late_names;
mod limits;
mod lines;
mod looks;
mod parquet;
mod pgn;
mod range_index;
mod records;
mod rows;
mod splitter;
mod table;
mod tasks;
mod text;

pub(super) use batching::{Batching, Selecting};
pub(super) use chunker::Chunker;
pub(super) use inputs::Inputs;
pub(super) use late_names::find_names;
pub(crate) use parquet::is_decoding;
#[cfg(feature = "_fuzzing")]
pub(crate) use tasks::describe_rows;
pub(crate) use tasks::{BoardText, read_boards, read_numbers, read_only_board};
