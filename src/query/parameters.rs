//! The parameters of a query, each declared once. Flags, HTTP, OpenAPI and Python read this table.

use std::time::Duration;

#[cfg(feature = "server")]
use super::json::{FromJson, read_or_default};
use crate::chess::{Color, Keys, Size};

macro_rules! query {
    ($(#[doc = $meaning:literal] $key:literal $name:ident: $type:ty $(= $takes:ident($value:literal) $(of $choices:expr)?)?,)*) => {
        super::table::parameters! {
            /// The columns to return, the conditions on the rows, and the parameters of the analyses.
            ///
            /// Each field means what the flag of `queenside eval` with that name does. Start from
            /// `Query::default()`, which asks for each board's verdict.
            #[derive(Clone, Debug, Default, PartialEq, Eq)]
            #[cfg_attr(feature = "server", derive(serde::Deserialize), serde(default, deny_unknown_fields))]
            #[non_exhaustive]
            pub struct Query {$(
                #[doc = $meaning]
                #[cfg_attr(feature = "server", serde(rename = $key, deserialize_with = "read_or_default"))]
                $key $name: $type $(= $takes($value) $(of $choices)?)?,
            )*}
        }

        /// Each parameter's key in JSON, its JSON Schema and its meaning.
        #[cfg(feature = "server")]
        pub(crate) const PARAMETERS: &[(&str, &str, &str)] = &[$(($key, <$type>::SCHEMA, $meaning)),*];
    };
}

impl Query {
    /// The keys of the parameters that say how a board is read.
    pub(crate) const OF_BOARDS: [&str; 5] =
        ["side", "size", "chess960", "strict", "literal_colors"];
}

query! {
    /// The columns of each row, in order. Without it, the other parameters choose the usual ones.
    "columns" columns: Option<Vec<String>> = List("NAMES"),
    /// Keep only the rows where each of these conditions holds, such as "material = 'KRPvKR'".
    "where" conditions: Vec<String> = Many("EXPRESSION"),
    /// Keep only the first position of each game that passes.
    "first_match" first_match: bool,
    /// Give a row for every position of each game.
    "plies" plies: bool,
    /// Each board comes with a claimed move, which is graded.
    "grade" grade: bool,
    /// Each claimed move comes with the right move or line, which it is scored against.
    "answer_key" answer_key: bool,
    /// Find each claimed move in a longer text.
    "extract" extract: bool,
    /// Whose turn it is where a board does not say.
    "side" side: Option<Color> = One("SIDE") of Color::ALL,
    /// Castle as in Chess960.
    "chess960" chess960: bool,
    /// Refuse a position that no game could reach.
    "strict" strict: bool,
    /// Read K as White's, also in a matrix with no black piece.
    "literal_colors" literal_colors: bool,
    /// Files by ranks, from 1x1 to 26x26. The default is 8x8.
    "size" size: Size = One("SIZE"),
    /// Add the column fen to the usual ones.
    "fen" fen: bool,
    /// Add the checkers, pins, king's escapes, attacks and legal moves to the usual columns.
    "explain" explain: bool,
    /// Look for a forced mate in at most this many moves.
    "mate" mate: Option<u32> = One("N"),
    /// Which first moves of a mate to report.
    "keys" keys: Option<Keys> = One("KEYS") of Keys::ALL,
    /// Ask whether the side to move gets mated.
    "defending" defending: bool,
    /// Stop at the first proof of a mate, which need not be the shortest.
    "any_mate" any_mate: bool,
    /// Count the move sequences of this length.
    "perft" perft: Option<u32> = One("D"),
    /// Add each legal move with its part of that count.
    "divide" divide: bool,
    /// Count without the hash table, as a benchmark needs.
    "no_perft_hash" no_perft_hash: bool,
    /// The longest that one search or count may take. A bare number is seconds.
    "task_timeout" task_timeout: Option<Duration> = One("TIME"),
    /// Count N-Queens afresh even where a count is remembered, as a load test needs.
    "skip_cache" skip_cache: bool,
}
