//! What a user says about the inputs, and about the rows to keep.

use std::num::{NonZeroU64, NonZeroUsize};

use encoding_rs::Encoding;

use crate::base::error::find_by_name;
use crate::base::spelling::named_enum;
use crate::chess::Size;
use crate::chess::pgn::annotation::Comments;
use crate::condition::FILTERS;
use crate::query::{Spelling, from_one_text, parameters};

/// They say whose column is meant, where the input has a column or a tag with a name of ours.
pub(super) const OURS: &str = "queenside_";
pub(super) const THEIRS: &str = "input_";

parameters! {
    /// How the inputs are read.
    #[derive(Clone, Debug, Default)]
    pub(crate) struct Hints {
        /// The inputs' format [default: from their content]
        "input_format" format: Option<InputFormat> = One("FORMAT") of InputFormat::ALL,
        /// The encoding of text with no byte order mark, such as windows-1251 or shift_jis [default: UTF-8]
        "encoding" encoding: Option<&'static Encoding> = One("LABEL"),
        /// A table's first line is a row
        "no_header" no_header: bool,
        /// A table's header is on this line, and the lines above it are left out
        "header_line" header_line: Option<NonZeroUsize> = One("N"),
        /// What splits a table's cells: one character, or `tab`
        "delimiter" delimiter: Option<Delimiter> = One("CHAR"),
        /// The column of boards: a name, a number from 1, or a path such as puzzle.FEN
        "board_column" board_column: Option<String> = One("COLUMN"),
        /// The column of N values
        "n_column" n_column: Option<String> = One("COLUMN"),
        /// The column of moves
        "moves_column" moves_column: Option<String> = One("COLUMN"),
        /// Copy this column or tag, but take no board, N, moves, variant or claim from it
        "ignore_column" ignored_columns: Vec<String> = List("COLUMN"),
        /// Play moves from the moves column, or of a PGN game, before judging
        "play" play: Option<Play> = One("WHICH") of Play::ALL,
        /// Judge the one move that this column claims, such as a model's answer
        "grade" grade_column: Option<String> = One("COLUMN"),
        /// Score that move, or a claimed line, against the right move or line in this column
        "answer_key" key_column: Option<String> = One("COLUMN"),
        /// Find that move in a longer text: by its markers, or as the first group of this pattern's last match
        "extract" extract: Option<Extract> = Optional("REGEX"),
        /// Take the depth of each row's mate search from this column; an empty cell gets the usual depth, or no search
        "mate_column" mate_column: Option<String> = One("COLUMN"),
        /// Check each row against the perft count or the mate that it states
        "verify" verifies: bool,
        /// Leave deeper claims unchecked
        "max_depth" max_depth: Option<u32> = One("D"),
    } and {
        /// How messages name a parameter.
        pub spelling: Spelling,
        /// A game's positions or its moves are wanted, so any moves are played.
        pub plays_moves: bool,
        pub keeps_comments: bool,
        /// A tag of a game may be named as a column.
        pub names_tags: bool,
        /// Tags and keys that only later records have.
        pub late_names: Vec<String>,
        /// An output holds one type in each column.
        pub needs_types: bool,
        /// A Parquet output gets only some of the rows, so each must carry its label in pandas' index.
        pub labels_rows: bool,
        /// The run that is resumed took no columns from the names of folders.
        pub ignores_partitions: bool,
        /// Each game's moves are kept, for the samples of a training loop.
        pub keeps_lines: bool,
        /// Only these rows are read. The others are left out.
        pub shard: Option<Shard>,
        pub size: Size,
    }
}

/// Every row whose place among all the inputs' rows leaves this remainder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    pub index: u64,
    pub count: NonZeroU64,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct Delimiter(pub u8);

/// The name of one of the [`FILTERS`].
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(crate) struct FilterName(pub &'static str);

from_one_text! {
    InputFormat = |text| match text { "fen" | "txt" => "text", "ndjson" => "jsonl", name => name }.parse::<Self>();
    Play = |text| text.parse::<Self>();
    Extract = |text| if text.is_empty() { Ok(Self::BuiltIn) } else { text.parse().map(Self::Pattern) };
    FilterName = |text| find_by_name(text, "a kind of row", &FILTERS, |(name, _)| name).map(|(name, _)| Self(name));
    &'static Encoding = |label| Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as windows-1252, windows-1251, shift_jis or utf-16le");
    Delimiter = |text| match text.as_bytes() {
        b"tab" | b"\\t" => Ok(Self(b'\t')),
        &[byte] if byte == b'\t' || byte.is_ascii_punctuation() && byte != b'"' => Ok(Self(byte)),
        _ => Err("expected `tab`, or one punctuation mark other than a quote"),
    };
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

    /// Those of a game's comments that are about the played moves.
    pub fn comments(self, all: Comments) -> Comments {
        match self {
            Self::None => all.cut(0),
            Self::First => all.cut(1),
            Self::All => all,
        }
    }
}

parameters! {
    #[derive(Clone, Debug, Default)]
    pub(crate) struct Filter {
        /// Keep only these rows
        "only" only: Vec<FilterName> = List("KINDS") of FILTERS.map(|(name, _)| name),
        /// Leave out these rows
        "drop" drop: Vec<FilterName> = List("KINDS") of FILTERS.map(|(name, _)| name),
        /// Stop after this many kept rows, and read no further
        "limit" limit: Option<u64> = One("N"),
    } and {
        /// The query's conditions, and the names in them.
        pub conditions: Vec<String>,
        pub names: Vec<String>,
        /// Of each game, only the first position that passes.
        pub first_match: bool,
    }
}

impl Filter {
    pub fn keeps_every_row(&self) -> bool {
        self.kinds().next().is_none() && self.conditions.is_empty() && !self.first_match
    }

    /// Whether each row of the inputs gets into the output.
    pub fn is_row_for_row(&self) -> bool {
        self.keeps_every_row() && self.limit.is_none()
    }

    /// The names that `only` and `drop` give.
    pub fn kinds(&self) -> impl Iterator<Item = &'static str> {
        self.only.iter().chain(&self.drop).map(|name| name.0)
    }
}
