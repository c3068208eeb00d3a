//! One JSON value, kept as text wherever that will do.

use std::borrow::Cow;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::dataset::rows::cells::Cell;

/// An object's members, in order, with their values still as text.
pub(crate) struct Members<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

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

impl<'a> Members<'a> {
    /// The last of that name, or else the first in another letter case.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        let exact = self.0.iter().rfind(|(name, _)| name == key);
        let found =
            exact.or_else(|| self.0.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)));
        found.map(|(_, value)| value.get())
    }
}

/// A [`Cell`] that may own its text.
pub(crate) enum OwnedCell<'a> {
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
pub(crate) fn value_cell(json: &str) -> OwnedCell<'_> {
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
