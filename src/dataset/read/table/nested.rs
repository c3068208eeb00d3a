//! Paths into cells that hold objects, be they JSON or Arrow.

use std::borrow::Cow;

use super::json_value::{Members, value_cell};
use crate::dataset::read::limits::{MAX_COLUMNS, MAX_NESTING};
use crate::dataset::read::lines::trim;
use crate::dataset::rows::cells::Cell;

/// A column, or a path inside one, with its values in the first few rows.
#[derive(Debug)]
pub(crate) struct SampledColumn {
    /// The column's number, from 0.
    pub column: usize,
    /// The column's name, and then any keys inside its values.
    pub path: Vec<String>,
    /// By row. One that lacks the path has an empty value, or none.
    pub samples: Vec<String>,
}

/// A column's number, and the keys to follow inside its value.
#[derive(Clone, Debug)]
pub(crate) struct Pick {
    pub column: usize,
    pub keys: Vec<String>,
}

/// Visits each member of an object, a struct or a map. False for any other cell.
pub(crate) fn for_each_member(cell: Cell, mut visit: impl FnMut(&str, Cell)) -> bool {
    match cell {
        Cell::Json(json) if json.starts_with('{') => {
            let members = serde_json::from_str(json).map_or(Vec::new(), |Members(members)| members);
            members.iter().for_each(|(key, value)| visit(key, value_cell(value.get()).as_cell()));
            true
        }
        Cell::Arrow(value) => (value.members())
            .map(|members| members.into_iter().for_each(|(key, value)| visit(&key, value.into())))
            .is_some(),
        _ => false,
    }
}

/// The text under the keys of a cell. With `as_words`, a list of strings becomes those words.
pub(crate) fn text_at<'a>(cell: Cell<'a>, keys: &[String], as_words: bool) -> Cow<'a, str> {
    match (cell, keys) {
        (_, [key, rest @ ..]) => {
            let mut found = None;
            for_each_member(cell, |name, member| {
                if name == key || found.is_none() && name.eq_ignore_ascii_case(key) {
                    found = Some(text_at(member, rest, as_words).into_owned());
                }
            });
            found.unwrap_or_default().into()
        }
        (Cell::Text(text), []) => trim(text).into(),
        (Cell::Json(json), []) if as_words => serde_json::from_str::<Vec<String>>(json)
            .map_or(json.into(), |words| words.join(" ").into()),
        (Cell::Arrow(list), []) if as_words && list.items().is_some() => {
            let words = list.items().into_iter().flatten().flatten().map(|item| item.to_text());
            words.collect::<Vec<_>>().join(" ").into()
        }
        _ => cell.text(&mut Vec::new()).to_owned().into(),
    }
}

/// Adds the cell as a sample of its path, or else the values inside it.
pub(crate) fn add_candidates(
    candidates: &mut Vec<SampledColumn>,
    (row, column): (usize, usize),
    path: Vec<String>,
    cell: Cell,
) {
    let add_member = |key: &str, member: Cell| {
        add_candidates(candidates, (row, column), [&path[..], &[key.into()]].concat(), member);
    };
    if path.len() > MAX_NESTING || for_each_member(cell, add_member) {
        return;
    }
    // A matrix is a list too, and its brackets are part of its notation.
    let is_matrix = |text: &str| crate::dataset::read::looks::is_board(text, Default::default());
    let sample = Some(text_at(cell, &[], false)).filter(|text| is_matrix(text));
    let sample = sample.unwrap_or_else(|| text_at(cell, &[], true)).into_owned();
    let has_room = candidates.len() <= MAX_COLUMNS;
    let index = candidates.iter().position(|candidate| candidate.path == path);
    if index.is_none() && has_room {
        candidates.push(SampledColumn { column, path, samples: Vec::new() });
    } else if index.is_none() {
        return;
    }
    let last = candidates.len() - 1;
    let samples = &mut candidates[index.unwrap_or(last)].samples;
    samples.resize(row, String::new());
    samples.push(sample);
}
