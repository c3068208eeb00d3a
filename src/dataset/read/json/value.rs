//! One JSON value, kept as text wherever that will do.

use std::borrow::Cow;

use memchr::memmem;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::Error;
use crate::dataset::chunk::Cell;
use crate::dataset::read::MAX_NESTING;
use crate::dataset::read::lines::trim;
use crate::error::error;

/// An object's members, in order, with their values still as text.
pub(super) struct Members<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((Key(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// A [`Cell`] that may own its text.
pub(in crate::dataset::read) enum OwnedCell<'a> {
    Null,
    Text(Cow<'a, str>),
    Json(Cow<'a, str>),
}

impl OwnedCell<'_> {
    pub fn as_cell(&self) -> Cell<'_> {
        match self {
            Self::Null => Cell::Null,
            Self::Text(text) => Cell::Text(text),
            Self::Json(text) => Cell::Json(text),
        }
    }
}

/// The cell for a valid JSON value.
pub(in crate::dataset::read) fn value_cell(json: &str) -> OwnedCell<'_> {
    match json.as_bytes().first() {
        None | Some(b'n') => OwnedCell::Null,
        Some(b'"') if !json.contains('\\') => OwnedCell::Text(json[1..json.len() - 1].into()),
        Some(b'"') => serde_json::from_str::<String>(json)
            .map_or(OwnedCell::Json(json.into()), |text| OwnedCell::Text(text.into())),
        // A line end in JSON is never inside a string, and nor is the space around it.
        _ if json.contains(['\n', '\r']) => {
            OwnedCell::Json(json.split(['\n', '\r']).map(str::trim).collect())
        }
        _ => OwnedCell::Json(json.into()),
    }
}

/// The text under the keys of a cell. With `as_words`, a list of strings becomes those words.
pub(in crate::dataset::read) fn follow<'a>(
    cell: Cell<'a>,
    keys: &[String],
    as_words: bool,
) -> Cow<'a, str> {
    match (cell, keys) {
        (Cell::Json(json), [key, rest @ ..]) => {
            let members =
                serde_json::from_str::<Members>(json).map_or(Vec::new(), |members| members.0);
            member(&members, key).map_or("".into(), |value| {
                follow(value_cell(value.get()).as_cell(), rest, as_words).into_owned().into()
            })
        }
        (Cell::Json(json), []) if as_words => serde_json::from_str::<Vec<String>>(json)
            .map_or(json.into(), |words| words.join(" ").into()),
        (_, []) => trim(cell.as_str()).into(),
        _ => "".into(),
    }
}

pub(super) fn member<'a>(members: &[(Cow<str>, &'a RawValue)], key: &str) -> Option<&'a RawValue> {
    let exact = members.iter().rfind(|(name, _)| name == key);
    exact
        .or_else(|| members.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)))
        .map(|&(_, value)| value)
}

/// Each byte outside the strings, with its place.
pub(super) fn unquoted(json: &[u8]) -> impl Iterator<Item = (usize, u8)> {
    let (mut quoted, mut escaped) = (false, false);
    json.iter().copied().enumerate().filter(move |&(_, byte)| {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            _ => return !quoted,
        }
        false
    })
}

pub(super) fn check_nesting(json: &str) -> Result<(), Error> {
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(MAX_NESTING).is_none() {
        return Ok(());
    }
    let mut depth = 0_usize;
    for (_, byte) in unquoted(json.as_bytes()) {
        match byte {
            b'[' | b'{' if depth == MAX_NESTING => {
                return Err(error!(
                    OverLimit,
                    "the JSON is nested over the limit of {MAX_NESTING} levels"
                ));
            }
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which JSON does not have. They become `null`.
pub(super) fn nulling_non_finite(json: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if WORDS[..2].iter().all(|word| memmem::find(json.as_bytes(), word.as_bytes()).is_none()) {
        return json.into();
    }
    let (mut clean, mut copied) = (String::new(), 0);
    for (at, _) in unquoted(json.as_bytes()) {
        let word = WORDS.iter().find(|word| json.as_bytes()[at..].starts_with(word.as_bytes()));
        if let Some(word) = word.filter(|_| at >= copied) {
            clean.extend([&json[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    (clean + &json[copied..]).into()
}

/// The parser counts lines from the start of the value, so its own words would mislead.
pub(super) fn describe(cause: &serde_json::Error) -> String {
    let (text, column) = (cause.to_string(), cause.column());
    let what = text.rsplit_once(" at line ").map_or(&*text, |(what, _)| what);
    match cause.line() {
        ..=1 => format!("{what} at its byte {column}"),
        line => format!("{what} on its line {line}, at byte {column}"),
    }
}
