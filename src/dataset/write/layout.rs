//! The output's columns, fixed before the first row, and each one's value in a row.

use std::collections::HashMap;
use std::sync::Arc;

use super::columns::{self, ANSWERS, LEADING, Shown};
use super::value::Value;
use crate::dataset::answer::Answer;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::Plan;
use crate::dataset::source::{ColumnKind, Source};

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Ours(&'static columns::Column),
    /// One of the inputs' own columns.
    Theirs(ColumnKind),
}

pub(in crate::dataset) struct Layout {
    pub(super) columns: Vec<(String, Origin)>,
    sources: Vec<Arc<Source>>,
}

impl Layout {
    pub fn new(plan: &Plan, sources: &[Arc<Source>]) -> Self {
        let (mut theirs, mut places) = (Vec::new(), HashMap::new());
        for column in sources.iter().flat_map(|source| &source.columns) {
            let place = *places.entry(column.name.as_str()).or_insert_with(|| {
                theirs.push(column.clone());
                theirs.len() - 1
            });
            if !is_same_type(&theirs[place].kind, &column.kind) {
                theirs[place].kind = ColumnKind::Text;
            }
        }
        let ours = |table: &'static [columns::Column]| {
            table.iter().filter(|column| column.needs.is_met(plan, sources.len())).map(|column| {
                let mut name = column.name.to_owned();
                while places.contains_key(name.as_str()) {
                    name.insert_str(0, "queenside_");
                }
                (name, Origin::Ours(column))
            })
        };
        let theirs = theirs.into_iter().map(|column| (column.name, Origin::Theirs(column.kind)));
        let columns = ours(LEADING).chain(theirs).chain(ours(ANSWERS)).collect();
        Self { columns, sources: sources.to_vec() }
    }

    /// The first source, if the records of all the others can follow its own.
    pub(super) fn common_source(&self) -> Result<Arc<Source>, DatasetError> {
        let first = self.sources.first().cloned().unwrap_or_default();
        let names = |source: &Source| {
            source.columns.iter().map(|column| column.name.clone()).collect::<Vec<_>>()
        };
        let last_line = |source: &Source| {
            source.preamble.trim_ascii().rsplit(|&byte| byte == b'\n').next().map(<[u8]>::to_vec)
        };
        let is_json =
            |source: &Source| source.columns.iter().any(|column| column.kind == ColumnKind::Extra);
        let matches = |other: &Source| {
            other.framing == first.framing
                && (is_json(other) && is_json(&first)
                    || names(other) == names(&first) && last_line(other) == last_line(&first))
        };
        match self.sources.iter().find(|other| !matches(other)) {
            Some(other) => Err(file_error!(
                "the original records of {} and {} cannot share a file: their formats or columns differ",
                first.name,
                other.name
            )),
            None => Ok(first),
        }
    }
}

fn is_same_type(a: &ColumnKind, b: &ColumnKind) -> bool {
    match (a, b) {
        (ColumnKind::Arrow(a), ColumnKind::Arrow(b)) => a.data_type() == b.data_type(),
        _ => a == b,
    }
}

/// Where a source's rows have a column's value.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Ours(&'static columns::Column),
    Cell(usize),
    Missing,
}

/// Looks up the values of one source's rows.
pub(super) struct Values {
    pub slots: Vec<Slot>,
    /// The slots after these are all empty in a row that has only a verdict.
    plain_slots: usize,
    scratch: String,
}

impl Values {
    pub fn new(layout: &Layout, source: &Source) -> Self {
        let names = source.columns.iter().map(|column| column.name.as_str());
        let places: HashMap<_, _> = names.zip(0..).collect();
        let slot = |(name, origin): &(String, Origin)| match origin {
            Origin::Ours(column) => Slot::Ours(column),
            Origin::Theirs(_) => {
                places.get(name.as_str()).map_or(Slot::Missing, |&at| Slot::Cell(at))
            }
        };
        let slots: Vec<_> = layout.columns.iter().map(slot).collect();
        let is_rare =
            |slot: &&Slot| matches!(slot, Slot::Ours(ours) if ours.shown != Shown::InColumn);
        let plain_slots = slots.len() - slots.iter().rev().take_while(is_rare).count();
        Self { slots, plain_slots, scratch: String::new() }
    }

    #[inline(always)]
    pub fn get<'a>(&'a mut self, column: usize, answer: &'a Answer) -> Value<'a> {
        match self.slots[column] {
            Slot::Cell(cell) => Value::Cell(answer.chunk.cell(answer.index, cell)),
            Slot::Ours(column) => {
                self.scratch.clear();
                (column.get)(answer, &mut self.scratch).unwrap_or(Value::NULL)
            }
            Slot::Missing => Value::NULL,
        }
    }

    /// The number of columns after which all of a row's are sure to be empty.
    #[inline(always)]
    pub fn filled(&self, answer: &Answer) -> usize {
        if answer.is_plain() { self.plain_slots } else { self.slots.len() }
    }
}
