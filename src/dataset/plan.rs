//! One run of `eval`: everything that decides its output.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::destination::Destination;
use crate::base::spelling::named_enum;
use crate::chess::Size;
use crate::query::{Given, Questions, Spelling};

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
    /// The output's columns, where the user names them.
    pub columns: Option<Vec<String>>,
    pub output: Destination,
    pub rejects: Option<Destination>,
    /// How many threads parse, encode and compress.
    pub threads: NonZeroUsize,
    /// How messages name a parameter.
    pub spelling: Spelling,
}

impl Plan {
    pub fn given(&self) -> Given<'_> {
        let (grades, verifies) = (self.hints.grade_column.is_some(), self.verify.is_some());
        Given { questions: &self.questions, grades, verifies, spelling: self.spelling }
    }

    /// The kept rows' output, and then any for the rejects.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        std::iter::once(&self.output).chain(&self.rejects)
    }
}

/// What the user says about the inputs.
#[derive(Clone, Debug, Default)]
pub(crate) struct Hints {
    pub format: Option<InputFormat>,
    /// Of text that has no byte order mark. Without it, that is UTF-8.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    pub no_header: bool,
    /// Counted from 1.
    pub header_line: Option<NonZeroUsize>,
    pub delimiter: Option<u8>,
    /// They are copied, and have no role.
    pub ignored_columns: Vec<String>,
    pub board_column: Option<String>,
    pub n_column: Option<String>,
    pub moves_column: Option<String>,
    /// The column of claimed moves.
    pub grade_column: Option<String>,
    /// How such a move is found in a longer text.
    pub extract: Option<Extract>,
    /// The column of each row's depth for a mate search.
    pub mate_column: Option<String>,
    pub play: Option<Play>,
    /// Every position of a game is wanted, so any moves are played.
    pub plies: bool,
    pub keeps_comments: bool,
    /// A tag of a game may be named as a column.
    pub names_tags: bool,
    /// Tags and keys that only later records have.
    pub late_names: Vec<String>,
    /// The rows' own answers are checked, so a puzzle's moves are of use even if they are not played.
    pub verifies: bool,
    /// An output holds one type in each column.
    pub needs_types: bool,
    /// A Parquet output gets only some of the rows, so each must carry its label in pandas' index.
    pub labels_rows: bool,
    pub size: Size,
}

#[derive(Clone, Debug)]
pub(crate) enum Extract {
    BuiltIn,
    /// The first group of its last match.
    Pattern(regex::Regex),
}

impl Hints {
    pub fn names_columns(&self) -> bool {
        self.board_column.is_some() || self.n_column.is_some() || self.moves_column.is_some()
    }

    pub fn describes_csv(&self) -> bool {
        self.header_line.is_some() || self.delimiter.is_some()
    }

    pub fn wants_table(&self) -> bool {
        self.names_columns()
            || self.play.is_some_and(Play::has_moves)
            || self.grade_column.is_some()
            || self.mate_column.is_some()
    }
}

named_enum! {
    pub(crate) InputFormat, "a format" {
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
    pub(crate) Play, "a choice of moves" { None = "none", First = "first", All = "all" }
}

impl Play {
    pub fn has_moves(self) -> bool {
        self != Self::None
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Filter {
    /// Where it is not empty, a row must pass one of these filters.
    pub only: Vec<String>,
    pub drop: Vec<String>,
    /// Those of `--where`, and the names in them.
    pub conditions: Vec<String>,
    pub names: Vec<String>,
    /// Of each game, only the first position that passes.
    pub first_match: bool,
}

impl Filter {
    pub fn keeps_every_row(&self) -> bool {
        !self.names_kinds() && self.conditions.is_empty() && !self.first_match
    }

    /// Whether `--only` or `--drop` is given.
    pub fn names_kinds(&self) -> bool {
        !self.only.is_empty() || !self.drop.is_empty()
    }
}
