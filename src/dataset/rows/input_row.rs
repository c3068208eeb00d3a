//! The input's own values in one row, as a condition sees them.

use std::sync::Arc;

use arrow_array::RecordBatch;
use serde_json::Value as Json;

use super::arrow::ArrowValue;
use super::cells::{Cell, Cells, Tags};
use super::source::Source;
use crate::condition::{Known, Number, Scalar};
use crate::dataset::options::InputFormat;

/// A test on a row's own cells.
pub(crate) type InputTest = Arc<dyn Fn(InputRow) -> Known<bool> + Send + Sync>;

#[derive(Clone, Copy)]
pub(crate) struct InputRow<'a> {
    pub source: &'a Source,
    pub cells: &'a Cells,
    /// Where it is there, it holds the cells.
    pub arrow: Option<&'a RecordBatch>,
    pub row: usize,
}

impl<'a> InputRow<'a> {
    #[inline(always)]
    pub fn cell(self, column: usize) -> Cell<'a> {
        match self.arrow {
            Some(batch) => Cell::of_arrow(batch, column, self.row),
            None => self.cells.get(self.row * self.source.columns.len() + column),
        }
    }

    /// `path` is the name of a column, a tag or a key, and then any keys inside that.
    pub fn value(self, path: &'a [String]) -> Scalar<'a> {
        match self.find(path) {
            Scalar::Text(text) => Scalar::Cell(text, &path[path.len() - 1]),
            typed => typed,
        }
    }

    fn find(self, path: &[String]) -> Scalar<'a> {
        let Some(column) = self.source.columns.iter().position(|column| column.name == path[0])
        else {
            if let Some(at) = self.source.partition(&path[0]) {
                return of_cell(self.source.partitions[at].cell(), &path[1..]);
            }
            let others = self.source.has_others().then(|| self.cell(self.source.columns.len() - 1));
            return others.map_or(Scalar::Null, |others| of_cell(others, path));
        };
        match (self.cell(column), self.source.format) {
            // Such a file has no other way to say that a value is missing.
            (Cell::Text(""), Some(InputFormat::Csv | InputFormat::Tsv)) => Scalar::Null,
            // A game may have no tag beside the usual seven.
            (Cell::Null, _) if path.len() == 1 && self.holds_others(column) => {
                Scalar::words([""; 0])
            }
            (cell, _) => of_cell(cell, &path[1..]),
        }
    }

    fn holds_others(self, column: usize) -> bool {
        self.source.has_others() && column + 1 == self.source.columns.len()
    }
}

fn of_cell<'a>(cell: Cell<'a>, keys: &[String]) -> Scalar<'a> {
    match (cell, keys) {
        (Cell::Null, _) => Scalar::Null,
        (Cell::Text(text), []) => Scalar::text(text),
        (Cell::Text(json) | Cell::Json(json), _) => {
            let number = Number::read(json).filter(|_| keys.is_empty()).map(Scalar::Number);
            number.unwrap_or_else(|| of_json(serde_json::from_str(json).unwrap_or_default(), keys))
        }
        (Cell::Tags(tags), _) => of_tags(tags, keys),
        (Cell::Arrow(value), _) => of_arrow(value, keys),
    }
}

fn of_tags<'a>(tags: Tags<'a>, keys: &[String]) -> Scalar<'a> {
    match keys {
        [] => Scalar::List(tags.iter().map(|(name, _)| Scalar::text(name)).collect()),
        [key] => tags.get(key).map_or(Scalar::Null, Scalar::text),
        _ => Scalar::Null,
    }
}

fn of_json(json: Json, keys: &[String]) -> Scalar<'static> {
    match (json, keys) {
        (Json::Object(mut members), [key, rest @ ..]) => {
            of_json(members.remove(key).unwrap_or_default(), rest)
        }
        (Json::Null, _) | (_, [_, ..]) => Scalar::Null,
        (Json::Bool(truth), _) => Scalar::Truth(truth),
        (Json::Number(number), _) => {
            Number::read(&number.to_string()).map_or(Scalar::Null, Scalar::Number)
        }
        (Json::String(text), _) => Scalar::text(text),
        (Json::Array(items), _) => {
            Scalar::List(items.into_iter().map(|item| of_json(item, &[])).collect())
        }
        (Json::Object(members), _) => {
            Scalar::List(members.into_iter().map(|(key, _)| Scalar::text(key)).collect())
        }
    }
}

fn of_arrow<'a>(value: ArrowValue<'a>, keys: &[String]) -> Scalar<'a> {
    let inner = |value: Option<ArrowValue<'a>>, keys| {
        value.map_or(Scalar::Null, |value| of_cell(value.into(), keys))
    };
    match (value.members(), value.items(), keys) {
        (Some(members), _, [key, rest @ ..]) => {
            inner(members.into_iter().find(|(name, _)| name == key).map(|(_, value)| value), rest)
        }
        (_, _, [_, ..]) => Scalar::Null,
        (Some(members), ..) => {
            Scalar::List(members.into_iter().map(|(key, _)| Scalar::text(key)).collect())
        }
        (_, Some(items), _) => Scalar::List(items.map(|item| inner(item, &[])).collect()),
        _ => {
            let mut json = Vec::new();
            value.write_json(&mut json);
            let json = str::from_utf8(&json).unwrap_or_default();
            match value.as_float() {
                // By way of its text, a 32-bit 0.1 equals the 0.1 of a condition.
                Some(float) => Scalar::Number(Number::Float(json.parse().unwrap_or(float))),
                None => of_cell(Cell::Json(json), &[]).into_owned(),
            }
        }
    }
}
