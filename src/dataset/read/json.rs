//! JSON Lines, and a JSON array. Each value is a row: an object, or a bare board or N.

use std::borrow::Cow;

use arrow_schema::DataType;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::columns::{Candidate, Pick, Roles, is_board, looks_like_board};
use super::lines::{decode, first_line, trim};
use super::records::{Splitter, Step, Window};
use super::sniff::{Found, SAMPLE_RECORDS, Sample};
use super::{Hints, MAX_NESTING, MAX_RECORD_BYTES, Recognised, Rows, Subject};
use crate::Error;
use crate::chess::Size;
use crate::dataset::chunk::{Cell, Column, ColumnKind, Framing, Source};
use crate::error::error;

/// Whether the text is rows of JSON, and not a matrix written as a JSON array, or a PGN tag.
pub(super) fn is_json(data: &[u8], size: Size) -> bool {
    let data = data.trim_ascii_start();
    let inside = data.get(1..).unwrap_or_default().trim_ascii_start();
    match (data.first(), inside.first()) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']' | b'0'..=b'9')) => true,
        (Some(b'['), Some(b'"')) => {
            first_value::<String>(inside).is_some_and(|text| looks_like_board(&text, size))
        }
        _ => false,
    }
}

fn first_value<'a, T: Deserialize<'a>>(data: &'a [u8]) -> Option<T> {
    serde_json::Deserializer::from_slice(data).into_iter().next()?.ok()
}

/// How values follow each other.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    /// One on each line, so a bad line costs only itself.
    Lines,
    /// Over any lines, with no array around them.
    Loose,
    Array {
        closed: bool,
    },
}

enum Next<'a> {
    Value(&'a [u8]),
    /// This many bytes of punctuation or space.
    Gap(usize),
    NeedsMore,
    Damaged(String),
}

impl Layout {
    fn next<'a>(&mut self, data: &'a [u8], at_end: bool) -> Next<'a> {
        if *self == Self::Lines {
            return first_line(data, at_end).map_or(Next::NeedsMore, |(line, length)| {
                if trim(&decode(line)).is_empty() {
                    Next::Gap(length)
                } else {
                    Next::Value(&data[..length])
                }
            });
        }
        let gap =
            data.iter().take_while(|&&byte| byte.is_ascii_whitespace() || byte == b',').count();
        match (data.first(), *self) {
            _ if gap > 0 => return Next::Gap(gap),
            (Some(b']'), Self::Array { closed: false })
            | (Some(b'['), Self::Array { closed: true }) => {
                *self = Self::Array { closed: data[0] == b']' };
                return Next::Gap(1);
            }
            (Some(_), Self::Array { closed: true }) => {
                return Next::Damaged("text follows the JSON array".into());
            }
            _ => {}
        }
        let mut values =
            serde_json::Deserializer::from_slice(data).into_iter::<serde::de::IgnoredAny>();
        match values.next() {
            Some(Err(cause)) if !cause.is_eof() => {
                Next::Damaged(format!("the value is not JSON: {cause}"))
            }
            // A number that touches the end of the data may go on.
            Some(Ok(_)) if at_end || values.byte_offset() < data.len() => {
                Next::Value(&data[..values.byte_offset()])
            }
            _ if data.len() > MAX_RECORD_BYTES => Next::Damaged(format!(
                "the value is over the limit of {MAX_RECORD_BYTES} bytes (4 MiB)"
            )),
            _ => Next::NeedsMore,
        }
    }
}

pub(super) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let start = sample.data.len() - sample.data.trim_ascii_start().len();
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
                values.extend(serde_json::from_str::<Value>(trim(&decode(text))).ok());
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
    let objects: Vec<_> = values.iter().filter_map(Value::as_object).collect();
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
        for (key, value) in objects.iter().copied().flatten() {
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
    let room = candidates.len() < 4096;
    match candidates.iter_mut().find(|candidate| candidate.path == path) {
        Some(candidate) => candidate.samples.push(sample),
        None if room => candidates.push(Candidate { column, path, samples: vec![sample] }),
        None => {}
    }
}

/// An object's members, in order, with their values still as text.
struct Members<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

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
pub(super) enum OwnedCell<'a> {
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
pub(super) fn value_cell(json: &str) -> OwnedCell<'_> {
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
pub(super) fn follow<'a>(cell: Cell<'a>, keys: &[String], as_words: bool) -> Cow<'a, str> {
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

fn member<'a>(members: &[(Cow<str>, &'a RawValue)], key: &str) -> Option<&'a RawValue> {
    let exact = members.iter().rfind(|(name, _)| name == key);
    exact
        .or_else(|| members.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)))
        .map(|&(_, value)| value)
}

fn check_nesting(json: &str) -> Result<(), Error> {
    let (mut depth, mut quoted, mut escaped) = (0_usize, false, false);
    if memchr::memchr2_iter(b'[', b'{', json.as_bytes()).nth(MAX_NESTING).is_none() {
        return Ok(());
    }
    for byte in json.bytes() {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b'[' | b'{' if !quoted && depth == MAX_NESTING => {
                return Err(error!(
                    OverLimit,
                    "the JSON is nested over the limit of {MAX_NESTING} levels"
                ));
            }
            b'[' | b'{' if !quoted => depth += 1,
            b']' | b'}' if !quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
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
            |cause: serde_json::Error| error!(Malformed, "the row cannot be read as JSON: {cause}");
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
        if let Err(error) = self.add_row(trim(&decode(value)), line, &record, rows) {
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
