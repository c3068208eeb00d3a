//! JSON Lines, and a JSON array. Each value is a row: an object, or a bare board or N.

mod layout;
mod value;

use std::borrow::Cow;

use arrow_schema::DataType;
use serde_json::Value;
use serde_json::value::RawValue;

use super::columns::{Candidate, Pick, Roles, is_board, looks_like_board};
use super::lines::{decode, first_line, trim};
use super::records::{Splitter, Step, Window};
use super::sniff::{Found, SAMPLE_RECORDS, Sample};
use super::{Hints, MAX_COLUMNS, Recognised, Rows, Subject, check_width};
use crate::chess::Size;
use crate::dataset::chunk::{Cell, Column, ColumnKind, Framing, Source};
use crate::error::error;
use crate::{Error, ErrorKind};
use layout::{Layout, Next, after_comments};
use value::{Members, check_nesting, describe, member, nulling_non_finite};
pub(super) use value::{follow, value_cell};

/// Whether the text is rows of JSON, and not a matrix written as a JSON array, or a PGN tag.
pub(super) fn is_json(data: &[u8], size: Size) -> bool {
    let data = after_comments(data);
    let inside = data.get(1..).unwrap_or_default().trim_ascii_start();
    match (data.first(), inside.first()) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']' | b'0'..=b'9')) => true,
        (Some(b'['), Some(b'"')) => {
            let first = serde_json::Deserializer::from_slice(inside).into_iter::<String>().next();
            matches!(first, Some(Ok(text)) if looks_like_board(&text, size))
        }
        _ => false,
    }
}

pub(super) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let start = sample.data.len() - after_comments(sample.data).len();
    let first = first_line(&sample.data[start..], sample.is_all)
        .map(|(line, _)| trim(&decode(line)).to_owned());
    let (layout, preamble) = match (sample.data.get(start), first) {
        (Some(b'['), _) if hints.format != Some(super::InputFormat::Jsonl) => {
            (Layout::Array { closed: false }, start + 1)
        }
        (Some(_), None) => return Ok(None),
        (_, Some(first)) if first == "{" || first.ends_with(',') => (Layout::Loose, 0),
        _ => (Layout::Lines, 0),
    };
    let (mut values, mut cursor, mut at) = (Vec::new(), layout, preamble);
    for _ in 0..4 * SAMPLE_RECORDS {
        match cursor.next(&sample.data[at..], sample.at_end) {
            Next::Value(text) => {
                values.extend(nulling_non_finite(trim(&decode(text))).parse::<Value>().ok());
                at += text.len();
            }
            Next::Gap(length) => at += length,
            Next::NeedsMore if !sample.is_all => return Ok(None),
            Next::NeedsMore | Next::Damaged(_) => break,
        }
        if values.len() == SAMPLE_RECORDS {
            break;
        }
    }

    let mut warnings = Vec::new();
    let mut objects: Vec<_> = values.iter().filter_map(Value::as_object).collect();
    check_width(objects.first().map_or(0, |first| first.len()))?;
    objects.retain(|object| object.len() <= MAX_COLUMNS);
    let mut columns: Vec<Column> = Vec::new();
    let mut keys: Vec<String> =
        objects.first().into_iter().flat_map(|object| object.keys().cloned()).collect();
    let roles = if objects.is_empty() {
        columns.push(Column::text("input"));
        None
    } else {
        let kind = |key: &str| column_kind(objects.iter().filter_map(|object| object.get(key)));
        columns.extend(keys.iter().map(|key| Column { name: key.clone(), kind: kind(key) }));
        let name = if keys.iter().any(|key| key == "extra") { "queenside_extra" } else { "extra" };
        columns.push(Column { name: name.into(), kind: ColumnKind::Extra });
        let mut candidates = Vec::new();
        for (key, value) in objects.iter().copied().flatten().take(4 * MAX_COLUMNS) {
            let column = keys.iter().position(|known| known == key).unwrap_or_else(|| {
                keys.push(key.clone());
                keys.len() - 1
            });
            add_candidates(&mut candidates, column, vec![key.clone()], value, hints.size);
        }
        Some(Roles::find(&candidates, hints, &mut warnings)?)
    };
    let framing = if preamble > 0 { Framing::JsonArray } else { Framing::Lines };
    let source = Source {
        columns: columns.clone(),
        framing,
        preamble: sample.data[..preamble].to_vec(),
        ..Source::default()
    };
    let reader = Box::new(Json { layout, columns, keys, roles, needs_types: hints.needs_types });
    Ok(Some(Recognised { source, reader, warnings }))
}

fn column_kind<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> ColumnKind {
    let values = values.filter(|value| !value.is_null());
    let all = |test: fn(&Value) -> bool| values.clone().all(test);
    match values.clone().next() {
        None => ColumnKind::Text,
        _ if all(Value::is_i64) => ColumnKind::Scalar(DataType::Int64),
        _ if all(|value| value.is_i64() || value.is_f64()) => ColumnKind::Scalar(DataType::Float64),
        _ if all(Value::is_boolean) => ColumnKind::Scalar(DataType::Boolean),
        _ => ColumnKind::Text,
    }
}

/// Adds the value at a path as a sample of that path, or else the values inside it.
pub(super) fn add_candidates(
    candidates: &mut Vec<Candidate>,
    column: usize,
    path: Vec<String>,
    value: &Value,
    size: Size,
) {
    if candidates.len() > MAX_COLUMNS {
        return;
    }
    let sample = match value {
        Value::Object(object) => {
            return object.iter().for_each(|(key, value)| {
                add_candidates(
                    candidates,
                    column,
                    [&path[..], std::slice::from_ref(key)].concat(),
                    value,
                    size,
                );
            });
        }
        Value::Array(_) if is_board(&value.to_string(), size) => value.to_string(),
        _ => follow(value_cell(&value.to_string()).as_cell(), &[], true).into_owned(),
    };

    match candidates.iter_mut().find(|candidate| candidate.path == path) {
        Some(candidate) => candidate.samples.push(sample),
        None => candidates.push(Candidate { column, path, samples: vec![sample] }),
    }
}

struct Json {
    layout: Layout,
    /// The last is for the extra keys, unless the rows are bare values.
    columns: Vec<Column>,
    /// By the column numbers that `roles` uses.
    keys: Vec<String>,
    /// `None` where the rows are bare values.
    roles: Option<Roles>,
    needs_types: bool,
}

impl Json {
    fn add_row(
        &self,
        json: &str,
        line: u64,
        record: &[u8],
        rows: &mut dyn Rows,
    ) -> Result<(), Error> {
        let not_json =
            |cause| error!(Malformed, "the row cannot be read as JSON: {}", describe(&cause));
        check_nesting(json)?;
        let Some(roles) = &self.roles else {
            let value =
                value_cell(serde_json::from_str::<&RawValue>(json).map_err(not_json)?.get());
            let text = trim(value.as_cell().as_str());
            rows.cell(Cell::Text(text));
            rows.finish(
                if text.parse::<f64>().is_ok() {
                    Subject::N(text)
                } else {
                    Subject::board(text.as_bytes())
                },
                line,
                record,
            );
            return Ok(());
        };
        let Members(members) = serde_json::from_str(json).map_err(not_json)?;
        check_width(members.len()).map_err(|why| Error::new(ErrorKind::OverLimit, why))?;
        let own = &self.columns[..self.columns.len() - 1];
        let (mut values, mut extra) = (vec!["null"; own.len()], String::new());
        for (index, (key, value)) in members.iter().enumerate() {
            // Keys nearly always come in the order of the columns.
            let column = own.get(index).filter(|column| column.name == *key).map(|_| index);
            match column.or_else(|| own.iter().position(|column| column.name == *key)) {
                Some(column) if !self.needs_types || fits(&own[column].kind, value.get()) => {
                    values[column] = value.get()
                }
                _ => extra.extend([
                    if extra.is_empty() { "{" } else { "," },
                    &Value::from(&**key).to_string(),
                    ":",
                    value.get(),
                ]),
            }
        }
        extra.extend((!extra.is_empty()).then_some('}'));
        values
            .into_iter()
            .chain([extra.as_str()])
            .for_each(|value| rows.cell(value_cell(value).as_cell()));

        let text = |pick: &Option<Pick>, as_words: bool| {
            let found = pick
                .as_ref()
                .and_then(|pick| Some((member(&members, &self.keys[pick.column])?, &pick.keys)));
            found.map_or(String::new(), |(value, keys)| {
                follow(value_cell(value.get()).as_cell(), keys, as_words).into_owned()
            })
        };
        rows.finish(
            roles.subject(
                &text(&roles.board, false),
                &text(&roles.n, false),
                &text(&roles.moves, true),
            ),
            line,
            record,
        );
        Ok(())
    }
}

fn fits(kind: &ColumnKind, json: &str) -> bool {
    match kind {
        _ if json == "null" => true,
        ColumnKind::Scalar(DataType::Int64) => json.parse::<i64>().is_ok(),
        ColumnKind::Scalar(DataType::Float64) => json.parse::<f64>().is_ok(),
        ColumnKind::Scalar(_) => json.parse::<bool>().is_ok(),
        _ => true,
    }
}

impl Splitter for Json {
    fn split(&mut self, Window { data, at_end, line }: Window, rows: &mut dyn Rows) -> Step {
        let value = match self.layout.next(data, at_end) {
            Next::Value(value) => value,
            Next::Gap(length) => return Step::took(&data[..length]),
            Next::NeedsMore => return Step::NeedsMore,
            Next::Damaged(why) => return Step::Damaged(why),
        };
        let record: Cow<[u8]> = if self.layout == Layout::Loose {
            [value, b"\n"].concat().into()
        } else {
            value.into()
        };
        let text = decode(value);
        let mut add = |json: &str| self.add_row(json, line, &record, rows);
        if let Err(error) = add(trim(&text)).or_else(|_| add(&nulling_non_finite(trim(&text)))) {
            rows.finish(Subject::Failed(error), line, &record);
        }
        Step::took(value)
    }

    fn check_end(&self) -> Result<(), String> {
        if self.layout == (Layout::Array { closed: false }) {
            Err("the JSON array is never closed".into())
        } else {
            Ok(())
        }
    }
}
