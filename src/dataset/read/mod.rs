//! Inputs to rows, with one module for each format.

mod chunker;
mod csv;
mod delimited;
mod folders;
mod format;
mod inputs;
mod json;
mod json_value;
mod limits;
mod line_kind;
mod lines;
mod looks;
mod names;
mod nested;
mod parquet;
mod pgn;
mod read_ahead;
mod recipe;
mod records;
mod roles;
mod rows;
mod splitter;
mod stream;
mod table;
mod tasks;
mod text;
mod variant;
mod zip;

pub(super) use chunker::Chunker;
pub(super) use inputs::Inputs;
pub(crate) use parquet::is_decoding;
pub(super) use recipe::Recipe;
#[cfg(feature = "_fuzzing")]
pub(crate) use tasks::describe_rows;
pub(crate) use tasks::{read_boards, read_numbers};
