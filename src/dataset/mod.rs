//! Files to rows, and answered rows to files.
//!
//! A reader thread cuts the inputs into [`Chunk`]s and submits their batches. The calling thread
//! takes the chunks back in order, waits for their replies and writes them. The channel between the
//! two is the window, and bounds the memory.

mod answer;
mod arrow;
mod chunk;
mod escape;
mod pipeline;
mod read;
mod resume;
mod tally;
mod verify;
mod write;

use std::path::PathBuf;

pub(crate) use answer::{Class, Filter};
pub(crate) use pipeline::{Observer, Run};
#[cfg(feature = "_fuzzing")]
pub(crate) use read::describe_rows;
pub(crate) use read::{Hints, InputFormat, Play, is_decoding, read_boards, read_numbers};
pub(crate) use tally::Tally;
pub(crate) use write::{Destination, OutputFormat};

use crate::client::Questions;

/// One run of `eval`: everything that decides its output.
#[derive(Debug)]
pub(crate) struct Plan {
    /// Files and folders. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    pub hints: Hints,
    pub questions: Questions,
    pub time_limit: Option<std::time::Duration>,
    /// Check the answers that rows state, up to this depth.
    pub verify: Option<u32>,
    pub filter: Filter,
    pub output: Destination,
    pub rejects: Option<Destination>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum DatasetError {
    /// A file that cannot be read or written to its end, or a plan that does not fit the files.
    #[error("{0}")]
    File(String),
    #[error(transparent)]
    Client(#[from] crate::client::ClientError),
    /// Whoever read the output has had enough.
    #[error("the pipe is closed")]
    ClosedPipe,
}

/// Builds a [`DatasetError::File`] from a format string.
macro_rules! file_error {
    ($($message:tt)*) => {
        $crate::dataset::DatasetError::File(format!($($message)*))
    };
}
use file_error;
