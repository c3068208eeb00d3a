//! How the parameters of a query are written in JSON.

use std::fmt::{self, Formatter};
use std::time::Duration;

use serde::de::value::MapDeserializer;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::parameters::Query;
use super::whole::Whole;
use crate::Error;
use crate::base::error::error;
use crate::chess::{Color, Keys, Size};

const MOST_LIST_ENTRIES: usize = 1024;

impl Query {
    /// Reads the entries of a JSON object. A message starts with the key whose value is wrong.
    pub(crate) fn from_entries<'a>(
        entries: impl IntoIterator<Item = (&'a str, &'a RawValue)>,
    ) -> Result<Self, Error> {
        let mut latest = "";
        let entries = entries.into_iter().inspect(|(key, _)| latest = key);
        Self::deserialize(MapDeserializer::new(entries))
            .map_err(|cause| error!(Malformed, "{latest}: {}", without_place(&cause)))
    }

    pub(crate) fn from_json(text: &str) -> Result<Self, Error> {
        let entries: std::collections::BTreeMap<&str, &RawValue> = serde_json::from_str(text)
            .map_err(|cause| error!(Malformed, "the query is no JSON object: {cause}"))?;
        Self::from_entries(entries)
    }
}

/// The message about a value that was read on its own. Its place would count from that value's start.
pub(crate) fn without_place(cause: &serde_json::Error) -> String {
    let place = format!(" at line {} column {}", cause.line(), cause.column());
    cause.to_string().trim_end_matches(&place).into()
}

/// The type of a parameter.
pub(super) trait FromJson: Default {
    const SCHEMA: &str;
    /// What is read, unless that is null.
    type Json<'de>: Deserialize<'de>;
    fn from_json(json: Self::Json<'_>) -> Result<Self, &'static str>;
}

/// Null is the same as leaving the parameter out.
pub(super) fn read_or_default<'de, D: Deserializer<'de>, T: FromJson>(
    json: D,
) -> Result<T, D::Error> {
    Option::deserialize(json)?.map_or(Ok(T::default()), T::from_json).map_err(de::Error::custom)
}

macro_rules! from_json {
    ($($type:ty, $schema:literal, |$value:ident: $json:ty| $read:expr;)*) => {$(
        impl FromJson for $type {
            const SCHEMA: &str = $schema;
            type Json<'de> = $json;
            fn from_json($value: $json) -> Result<Self, &'static str> {
                $read
            }
        }
    )*};
}

from_json! {
    bool, r#"{"type": "boolean"}"#, |flag: bool| Ok(flag);
    Option<u32>, r#"{"type": "integer", "minimum": 0}"#, |number: Whole| Ok(Some(number.0));
    Option<Color>, r#"{"type": "string", "enum": ["white", "black"]}"#, |side: Color| Ok(Some(side));
    Option<Keys>, r#"{"type": "string", "enum": ["shortest", "all", "one"]}"#, |keys: Keys| Ok(Some(keys));
    Size, r#"{"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "integer"}, "minItems": 2, "maxItems": 2}]}"#,
        |size: SizeOrPair| Ok(size.0);
    Vec<String>, r#"{"oneOf": [{"type": "string"}, {"type": "array", "items": {"type": "string"}}]}"#,
        |texts: OneOrMany| Ok(texts.0);
    Option<Vec<String>>, r##"{"type": "array", "items": {"$ref": "#/components/schemas/ColumnName"}, "minItems": 1}"##,
        |names: OneOrMany| Ok(Some(names.0));
    // A time that is too long to hold is none, which leaves the worker's own limit.
    Option<Duration>, r#"{"type": "number", "exclusiveMinimum": 0}"#, |seconds: f64| match seconds {
        ..=0.0 => Err("it must be above zero"),
        _ => Ok(Duration::try_from_secs_f64(seconds).ok()),
    };
}

pub(super) struct SizeOrPair(Size);

impl<'de> Deserialize<'de> for SizeOrPair {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(Size::STANDARD))
    }
}

impl<'de> Visitor<'de> for SizeOrPair {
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
                Size::new(files, ranks).map(Self).map_err(de::Error::custom)
            }
            _ => Err(de::Error::invalid_value(de::Unexpected::Seq, &self)),
        }
    }
}

/// One string, or a short list of them.
pub(super) struct OneOrMany(Vec<String>);

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for OneOrMany {
    type Value = Self;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str("a list of strings")
    }

    fn visit_str<F>(self, text: &str) -> Result<Self, F> {
        Ok(Self(vec![text.into()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        while let Some(text) = list.next_element()? {
            if self.0.len() == MOST_LIST_ENTRIES {
                return Err(de::Error::custom(format_args!(
                    "it has over {MOST_LIST_ENTRIES} entries"
                )));
            }
            self.0.push(text);
        }
        Ok(self)
    }
}
