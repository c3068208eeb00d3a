//! Files to rows, and answered rows to files.
//!
//! `read` cuts the inputs into chunks of rows, each with the batches that will answer it. `write`
//! encodes answered chunks, driven by one table of columns. `pipeline` joins the two.

mod advice;
mod destination;
mod encoding;
mod error;
mod observer;
mod options;
mod pipeline;
mod plan;
mod pool;
mod read;
mod resume;
mod rows;
mod tally;
mod verify;
mod write;

pub(crate) use destination::{Destination, OutputFormat};
pub(crate) use error::DatasetError;
pub(crate) use observer::Observer;
pub(crate) use options::{Filter, Hints};
pub(crate) use pipeline::Pipeline;
pub(crate) use plan::Plan;
#[cfg(feature = "_fuzzing")]
pub(crate) use read::describe_rows;
pub(crate) use read::{BoardText, is_decoding, read_boards, read_numbers, read_only_board};
pub(crate) use tally::Tally;
pub(crate) use write::describe_columns;
#[cfg(feature = "python")]
pub(crate) use {
    options::Shard,
    pipeline::Scanned,
    write::{data_type, to_arrow},
};
