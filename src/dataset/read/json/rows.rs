//! Splits JSON into rows.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::layout::{JsonLayout, Next, is_comment};
use super::skipper::JsonSkipper;
use super::text::{check_nesting, describe, fits, nulling_non_finite};
use crate::base::error::{Quoted, error};
use crate::dataset::encoding::not_utf8;
use crate::dataset::observer::Note;
use crate::dataset::options::Hints;
use crate::dataset::read::limits::check_width;
use crate::dataset::read::lines::{first_line, trim};
use crate::dataset::read::rows::{RowSubject, Rows};
use crate::dataset::read::splitter::{LineSkipper, Skipper, Splitter, Step, Window};
use crate::dataset::read::table::json_value::{Members, OwnedCell, value_cell};
use crate::dataset::read::table::nested::{Pick, text_at};
use crate::dataset::read::table::roles::Roles;
use crate::dataset::read::table::row::{Record, RowReader};
use crate::dataset::read::text::rows::finish_board_or_game;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::source::InputColumn;
use crate::query::Spelling;
use crate::text::escape::json_string;
use crate::{Error, ErrorKind};

#[derive(Clone)]
pub(crate) struct Json {
    layout: JsonLayout,
    /// The last is for the extra keys, unless the rows are bare values.
    columns: Vec<InputColumn>,
    /// By the column numbers that `table` uses.
    keys: Vec<String>,
    /// `None` where the rows are bare values.
    table: Option<RowReader>,
    needs_types: bool,
    spelling: Spelling,
}

impl Json {
    pub fn new(
        layout: JsonLayout,
        columns: Vec<InputColumn>,
        keys: Vec<String>,
        roles: Option<Roles>,
        hints: &Hints,
    ) -> Self {
        Self {
            layout,
            columns,
            keys,
            table: roles.map(RowReader::new),
            needs_types: hints.needs_types,
            spelling: hints.spelling,
        }
    }

    fn add_row(
        &mut self,
        json: &str,
        line: u64,
        record: &[u8],
        rows: &mut dyn Rows,
    ) -> Result<(), Error> {
        let not_json =
            |cause| error!(Malformed, "the row cannot be read as JSON: {}", describe(&cause));
        check_nesting(json)?;
        let Some(table) = &mut self.table else {
            let value =
                value_cell(serde_json::from_str::<&RawValue>(json).map_err(not_json)?.get());
            let text = &*text_at(value.as_cell(), &[], false);
            rows.cell(Cell::Text(text));
            if text.parse::<f64>().is_ok() {
                rows.finish(RowSubject::N(text), line, record);
            } else {
                finish_board_or_game(text, line, record, rows);
            }
            return Ok(());
        };
        let object: Members = serde_json::from_str(json).map_err(not_json)?;
        let members = &object.0;
        check_width(members.len()).map_err(|why| Error::new(ErrorKind::OverLimit, why))?;
        let named = &self.columns[..self.columns.len() - 1];
        let (mut values, mut extra) = (vec!["null"; named.len()], Vec::new());
        for (index, (key, value)) in members.iter().enumerate() {
            // Keys nearly always come in the order of the columns.
            let column = named.get(index).filter(|column| column.name == *key).map(|_| index);
            match column.or_else(|| named.iter().position(|column| column.name == *key)) {
                Some(column) if !self.needs_types || fits(&named[column].kind, value.get()) => {
                    values[column] = value.get()
                }
                _ => {
                    extra.push(if extra.is_empty() { b'{' } else { b',' });
                    json_string(&mut extra, key);
                    extra.push(b':');
                    extra.extend_from_slice(value.get().as_bytes());
                }
            }
        }
        extra.extend((!extra.is_empty()).then_some(b'}'));
        let extra = String::from_utf8(extra).expect("it is made of strings");
        values
            .into_iter()
            .chain([&*extra])
            .for_each(|value| rows.cell(value_cell(value).as_cell()));

        let object = Object { members: &object, keys: &self.keys, has_extra: !extra.is_empty() };
        table.finish(&object, line, record, rows);
        Ok(())
    }
}

impl Splitter for Json {
    fn split(&mut self, Window { data, at_end, line, .. }: Window, rows: &mut dyn Rows) -> Step {
        let value = match self.layout.next(data, at_end) {
            Next::Value(value) => value,
            Next::Gap(length) => return Step::took(&data[..length]),
            Next::OtherList(key, length) => {
                let key = String::from_utf8_lossy(&key[1..key.len() - 1]);
                rows.note(
                    line,
                    Note::OnRow(format!("only one list is read, and {} is left out", Quoted(&key))),
                );
                return Step::took(&data[..length]);
            }
            Next::NeedsMore => return Step::NeedsMore,
            Next::Damaged(why) => return Step::Damaged(why),
        };
        let record: Cow<[u8]> = if self.layout == JsonLayout::Loose {
            [value, b"\n"].concat().into()
        } else {
            value.into()
        };
        let Ok(text) = str::from_utf8(value) else {
            rows.finish(RowSubject::Failed(not_utf8(self.spelling)), line, &record);
            return Step::took(value);
        };
        let mut added = self.add_row(trim(text), line, &record, rows);
        if added.is_err() {
            let json = nulling_non_finite(trim(text));
            if let Cow::Owned(json) = &json {
                added = self.add_row(json, line, &record, rows);
            }
            // Outside lines, only its own punctuation says where a value ends.
            if let (Err(cause), false) =
                (serde_json::from_str::<IgnoredAny>(&json), self.layout == JsonLayout::Lines)
            {
                return Step::Damaged(format!("the value is not JSON: {}", describe(&cause)));
            }
        }
        if let Err(error) = added {
            rows.finish(RowSubject::Failed(error), line, &record);
        }
        Step::took(value)
    }

    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(self.clone())
    }

    fn guess_record(&self, data: &[u8], from: usize) -> Option<usize> {
        let line = first_line(&data[from..], false).filter(|_| self.layout == JsonLayout::Lines);
        line.map(|(_, length)| from + length)
    }

    fn skipper(&self, data: &[u8]) -> Box<dyn Skipper> {
        if self.layout == JsonLayout::Lines || is_comment(data) {
            Box::new(LineSkipper)
        } else {
            Box::<JsonSkipper>::default()
        }
    }

    fn check_end(&self) -> Result<(), String> {
        self.layout.check_end()
    }
}

struct Object<'a> {
    members: &'a Members<'a>,
    /// By the column numbers that a `Pick` uses.
    keys: &'a [String],
    has_extra: bool,
}

impl Record for Object<'_> {
    fn text(&self, pick: &Pick, as_words: bool) -> Cow<'_, str> {
        match self.members.get(&self.keys[pick.column]).map_or(OwnedCell::Null, value_cell) {
            OwnedCell::Text(Cow::Borrowed(text)) if pick.keys.is_empty() => trim(text).into(),
            value => text_at(value.as_cell(), &pick.keys, as_words).into_owned().into(),
        }
    }

    fn for_each_cell(&self, _names: &[String], mut visit: impl FnMut(&str, Cell)) {
        self.members
            .0
            .iter()
            .for_each(|(key, value)| visit(key, value_cell(value.get()).as_cell()));
    }

    fn for_each_extra(&self, mut visit: impl FnMut(&str, Cell)) {
        let members = self.members.0.iter().filter(|_| self.has_extra);
        for (key, value) in members.filter(|(key, _)| !self.keys.iter().any(|known| known == key)) {
            visit(key, value_cell(value.get()).as_cell());
        }
    }
}
