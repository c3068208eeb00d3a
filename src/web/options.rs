//! The options of a request, under their names in Python. One table reads and describes them.

use std::borrow::Cow;
use std::fmt::{self, Formatter};
use std::time::Duration;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use super::whole::Whole;
use crate::Error;
use crate::base::error::error;
use crate::chess::{self, Color, MateQuery};
use crate::wire::Questions;

macro_rules! options {
    ($(#[doc = $meaning:literal] $key:literal $name:ident: $type:ty = $schema:expr;)*) => {
        /// Null is the same as leaving one out.
        #[derive(Default)]
        pub(super) struct Options<'a> {
            $(pub $name: Option<$type>,)*
        }

        /// Each one's key, its JSON Schema and its meaning.
        pub(super) const OPTIONS: &[(&str, &str, &str)] = &[$(($key, $schema, $meaning)),*];

        impl<'a> Options<'a> {
            /// Reads the value of one of [`OPTIONS`].
            pub fn read<D: Deserializer<'a>>(&mut self, key: &str, json: D) -> Result<(), D::Error> {
                match key {
                    $($key => self.$name = Deserialize::deserialize(json)?,)*
                    _ => return Err(de::Error::custom("it is no option")),
                }
                Ok(())
            }
        }
    };
}

const FLAG: &str = r#"{"type": "boolean"}"#;

options! {
    /// The columns of each board's row. Each is computed without its option.
    "columns" columns: Words<'a> = r##"{"type": "array", "items": {"$ref": "#/components/schemas/ColumnName"}, "minItems": 1}"##;
    /// Whose turn it is where a board does not say.
    "side" side: Side = r#"{"type": "string", "enum": ["white", "black"]}"#;
    /// Castle as in Chess960.
    "chess960" chess960: bool = FLAG;
    /// Refuse a position that no game could reach.
    "strict" strict: bool = FLAG;
    /// Read K as White's, also in a matrix with no black piece.
    "literal_colors" literal_colors: bool = FLAG;
    /// Files by ranks, such as "10x8" or [10, 8].
    "size" size: Size = r#"{"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}]}"#;
    /// Add each position as FEN, after its moves.
    "fen" fen: bool = FLAG;
    /// Add the checkers, pins, king's escapes, attacks and legal moves.
    "explain" explain: bool = FLAG;
    /// Look for a forced mate in at most this many moves.
    "mate" mate: Whole = r#"{"type": "integer", "minimum": 1}"#;
    /// Which first moves of a mate to report.
    "keys" keys: Keys = r#"{"type": "string", "enum": ["shortest", "all", "one"]}"#;
    /// Ask whether the side to move gets mated.
    "defending" defending: bool = FLAG;
    /// Stop at the first proof of a mate, which need not be the shortest.
    "any_mate" any_mate: bool = FLAG;
    /// Count the move sequences of this length.
    "perft" perft: Whole = r#"{"type": "integer", "minimum": 0}"#;
    /// Add each legal move with its part of that count.
    "divide" divide: bool = FLAG;
    /// Count without the hash table, as a benchmark needs.
    "no_perft_hash" no_perft_hash: bool = FLAG;
    /// The longest that one search or count may take, in seconds.
    "task_timeout" task_timeout: f64 = r#"{"type": "number", "exclusiveMinimum": 0}"#;
    /// Give a row for every position of each game.
    "plies" plies: bool = FLAG;
    /// Keep only the rows where each of these conditions holds, such as "material = 'KRPvKR'".
    "where" conditions: Words<'a> = r#"{"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}"#;
    /// Keep only the first such position of each game.
    "first_match" first_match: bool = FLAG;
    /// Find each move of `grade` in a longer text, by the built-in rule.
    "extract" extract: bool = FLAG;
    /// Count afresh even where a count is remembered, as a load test needs.
    "skip_cache" skip_cache: bool = FLAG;
}

impl Options<'_> {
    /// What the options ask, before the columns narrow that down.
    pub fn questions(&self, grades: bool) -> Result<Questions, Error> {
        let is = |flag: Option<bool>| flag.unwrap_or_default();
        let (defending, any_mate, has_keys) =
            (is(self.defending), is(self.any_mate), self.keys.is_some());
        let mistakes = [
            (
                self.mate.is_none() && (has_keys || defending || any_mate),
                "any_mate, keys and defending need mate",
            ),
            (has_keys && any_mate, "keys and any_mate do not go together"),
            (matches!(self.mate, Some(Whole(0))), "mate is 0, expected at least 1"),
            (self.perft.is_none() && is(self.divide), "divide needs perft"),
            (grades && is(self.plies), "plies and grade do not go together"),
            (!grades && is(self.extract), "extract needs grade"),
            (self.columns.as_ref().is_some_and(|names| names.0.is_empty()), "columns is empty"),
        ];
        if let Some((_, mistake)) = mistakes.iter().find(|(is_made, _)| *is_made) {
            return Err(error!(Malformed, "{mistake}"));
        }
        let keys = match self.keys {
            None | Some(Keys::Shortest) => chess::Keys::Shortest,
            Some(Keys::All) => chess::Keys::All,
            Some(Keys::One) => chess::Keys::One,
        };
        let options = chess::Options {
            side_to_move: self
                .side
                .map(|side| if side == Side::White { Color::White } else { Color::Black }),
            chess960: is(self.chess960),
            strict: is(self.strict),
            literal_colors: is(self.literal_colors),
            size: self.size.map_or(chess::Size::STANDARD, |size| size.0),
            ..chess::Options::default()
        };
        Ok(Questions {
            options,
            fen: is(self.fen),
            explain: is(self.explain),
            mate: self.mate.map(|Whole(moves)| MateQuery {
                keys,
                defending,
                any_mate,
                ..MateQuery::within(moves)
            }),
            perft_depth: self.perft.map(u32::from),
            perft_divide: is(self.divide),
            no_perft_hash: is(self.no_perft_hash),
            plies: is(self.plies),
            ..Questions::default()
        })
    }

    /// A time too long to hold is none, which leaves the worker's own limit.
    pub fn time_limit(&self) -> Result<Option<Duration>, Error> {
        match self.task_timeout {
            Some(..=0.0) => Err(error!(Malformed, "task_timeout must be above zero")),
            seconds => Ok(seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())),
        }
    }
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub(super) enum Side {
    White,
    Black,
}

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(variant_identifier, rename_all = "lowercase")]
pub(super) enum Keys {
    Shortest,
    All,
    One,
}

#[derive(Clone, Copy)]
pub(super) struct Size(pub chess::Size);

impl<'de> Deserialize<'de> for Size {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(chess::Size::STANDARD))
    }
}

impl<'de> Visitor<'de> for Size {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(r#"a size such as "10x8" or [10, 8]"#)
    }

    fn visit_str<F: de::Error>(self, text: &str) -> Result<Self, F> {
        text.parse().map(Self).map_err(F::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut sides: A) -> Result<Self, A::Error> {
        match [sides.next_element()?, sides.next_element()?, sides.next_element()?] {
            [Some(Whole(files)), Some(Whole(ranks)), None] => {
                chess::Size::new(files, ranks).map(Self).map_err(de::Error::custom)
            }
            _ => Err(de::Error::invalid_value(de::Unexpected::Seq, &self)),
        }
    }
}

/// One string, or a short list of them.
pub(super) struct Words<'a>(pub Vec<Cow<'a, str>>);

impl Words<'_> {
    const MOST: usize = 1024;
}

impl<'de> Deserialize<'de> for Words<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(Vec::new()))
    }
}

/// serde borrows a `Cow` only where it is a field.
#[derive(serde::Deserialize)]
pub(super) struct Word<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'de> Visitor<'de> for Words<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a list of strings")
    }

    fn visit_str<F>(self, text: &str) -> Result<Self, F> {
        Ok(Self(vec![text.to_owned().into()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(Word(word)) = list.next_element()? {
            if self.0.len() == Self::MOST {
                return Err(de::Error::custom(format_args!("it has over {} entries", Self::MOST)));
            }
            self.0.push(word);
        }
        Ok(self)
    }
}
