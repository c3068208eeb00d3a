//! One run of `eval`: everything that decides its output.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::destination::Destination;
use crate::chess::Size;
use crate::client::Questions;
use crate::spelling::named_enum;

#[derive(Debug)]
pub(crate) struct Plan {
    /// Files and folders. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    pub hints: Hints,
    pub questions: Questions,
    pub time_limit: Option<Duration>,
    /// Check the answers that rows state, up to this depth.
    pub verify: Option<u32>,
    pub filter: Filter,
    pub output: Destination,
    pub rejects: Option<Destination>,
    /// How many threads parse, encode and compress.
    pub threads: NonZeroUsize,
}

impl Plan {
    /// The kept rows' output, and then any for the rejects.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        std::iter::once(&self.output).chain(&self.rejects)
    }
}

/// What the user says about the inputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub format: Option<InputFormat>,
    pub no_header: bool,
    pub board_column: Option<String>,
    pub n_column: Option<String>,
    pub moves_column: Option<String>,
    pub play: Option<Play>,
    /// The rows' own answers are checked, so a puzzle's moves are of use even if they are not played.
    pub verifies: bool,
    /// An output holds one type in each column.
    pub needs_types: bool,
    pub size: Size,
}

impl Hints {
    pub fn names_columns(&self) -> bool {
        self.board_column.is_some() || self.n_column.is_some() || self.moves_column.is_some()
    }

    pub fn wants_table(&self) -> bool {
        self.names_columns() || self.play.is_some()
    }
}

named_enum! {
    InputFormat {
        Text = "text",
        Epd = "epd",
        Csv = "csv",
        Tsv = "tsv",
        Jsonl = "jsonl",
        Json = "json",
        Parquet = "parquet",
        Pgn = "pgn",
    }
}

named_enum! {
    /// Which of a row's moves are played before it is judged.
    Play { First = "first", All = "all" }
}

named_enum! {
    /// A kind of row that a filter can name.
    Class {
        Safe = "safe",
        Check = "check",
        Checkmate = "checkmate",
        Stalemate = "stalemate",
        Draw = "draw",
        Odd = "odd",
        Error = "error",
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// Where it is not empty, a row must be one of these.
    pub only: Vec<Class>,
    pub drop: Vec<Class>,
}
