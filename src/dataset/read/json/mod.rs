//! JSON Lines, and a JSON array. Each value is a row: an object, or a bare board or N.

mod layout;
mod text;

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::json_value::{Members, value_cell};
use super::limits::{MAX_COLUMNS, check_width};
use super::lines::{first_line, trim};
use super::looks::looks_like_board;
use super::nested::{Pick, add_candidates, text_at};
use super::roles::Roles;
use super::rows::{Rows, Subject};
use super::splitter::{Found, Recognised, SAMPLE_RECORDS, Sample, Splitter, Step, Window};
use crate::chess::Size;
use crate::dataset::cells::Cell;
use crate::dataset::decode::decode;
use crate::dataset::escape::json_string;
use crate::dataset::plan::{Hints, InputFormat};
use crate::dataset::source::{Column, ColumnKind, Framing, Source};
use crate::error::error;
use crate::{Error, ErrorKind};
use layout::{Layout, Next, after_comments};
use text::{check_nesting, describe, nulling_non_finite};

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
        (Some(b'['), _) if hints.format != Some(InputFormat::Jsonl) => {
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
                values.push(nulling_non_finite(trim(&decode(text))).into_owned());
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

    let objects = values.iter().filter_map(|json| serde_json::from_str::<Members>(json).ok());
    let objects: Vec<_> = objects.collect();
    let first = objects.first().map_or(&[][..], |Members(first)| first);
    check_width(first.len())?;
    let (mut keys, mut candidates) = (Vec::<String>::new(), Vec::new());
    let mut own_keys = None;
    for Members(members) in &objects {
        // This bounds the keys, the candidates and the time.
        for (key, value) in
            members.iter().take(MAX_COLUMNS.saturating_sub(keys.len()).max(first.len()))
        {
            let column = keys.iter().position(|known| known == key).unwrap_or_else(|| {
                keys.push(key.to_string());
                keys.len() - 1
            });
            add_candidates(
                &mut candidates,
                column,
                vec![key.to_string()],
                value_cell(value.get()).as_cell(),
            );
        }
        own_keys.get_or_insert(keys.len());
    }

    let mut warnings = Vec::new();
    let (columns, roles) = match own_keys {
        None => (vec![Column::text("input")], None),
        Some(count) => {
            let column =
                |key: &String| Column { name: key.clone(), kind: column_kind(&objects, key) };
            let is_taken = keys[..count].iter().any(|key| key == "extra");
            let name = if is_taken { "queenside_extra" } else { "extra" }.into();
            let columns =
                keys[..count].iter().map(column).chain([Column { name, kind: ColumnKind::Extra }]);
            (columns.collect(), Some(Roles::find(&candidates, hints, &mut warnings)?))
        }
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

fn column_kind(objects: &[Members], key: &str) -> ColumnKind {
    let values =
        || objects.iter().filter_map(|object| object.get(key)).filter(|&json| json != "null");
    let scalars = [ColumnKind::Integer, ColumnKind::Float, ColumnKind::Flag];
    let fits_all =
        |kind: &ColumnKind| values().next().is_some() && values().all(|json| fits(kind, json));
    scalars.into_iter().find(fits_all).unwrap_or(ColumnKind::Text)
}

#[derive(Clone)]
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
            let text = &*text_at(value.as_cell(), &[], false);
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
        let object: Members = serde_json::from_str(json).map_err(not_json)?;
        let members = &object.0;
        check_width(members.len()).map_err(|why| Error::new(ErrorKind::OverLimit, why))?;
        let own = &self.columns[..self.columns.len() - 1];
        let (mut values, mut extra) = (vec!["null"; own.len()], Vec::new());
        for (index, (key, value)) in members.iter().enumerate() {
            // Keys nearly always come in the order of the columns.
            let column = own.get(index).filter(|column| column.name == *key).map(|_| index);
            match column.or_else(|| own.iter().position(|column| column.name == *key)) {
                Some(column) if !self.needs_types || fits(&own[column].kind, value.get()) => {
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
        let extra = decode(&extra);
        values
            .into_iter()
            .chain([&*extra])
            .for_each(|value| rows.cell(value_cell(value).as_cell()));

        let text = |pick: &Option<Pick>, as_words: bool| {
            let found = pick
                .as_ref()
                .and_then(|pick| Some((object.get(&self.keys[pick.column])?, &pick.keys)));
            found.map_or(String::new(), |(value, keys)| {
                text_at(value_cell(value).as_cell(), keys, as_words).into_owned()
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
        ColumnKind::Integer => json.parse::<i64>().is_ok(),
        // A whole number that is too large for an integer would lose digits as a float.
        ColumnKind::Float => {
            json.parse::<i64>().is_ok()
                || json.contains(['.', 'e', 'E']) && json.parse::<f64>().is_ok()
        }
        ColumnKind::Flag => json.parse::<bool>().is_ok(),
        _ => true,
    }
}

impl Splitter for Json {
    fn split(&mut self, Window { data, at_end, line, .. }: Window, rows: &mut dyn Rows) -> Step {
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
        let mut added = self.add_row(trim(&text), line, &record, rows);
        if added.is_err() {
            let json = nulling_non_finite(trim(&text));
            if let Cow::Owned(json) = &json {
                added = self.add_row(json, line, &record, rows);
            }
            // Outside lines, only its own punctuation says where a value ends.
            if let (Err(cause), false) =
                (serde_json::from_str::<IgnoredAny>(&json), self.layout == Layout::Lines)
            {
                return Step::Damaged(format!("the value is not JSON: {}", describe(&cause)));
            }
        }
        if let Err(error) = added {
            rows.finish(Subject::Failed(error), line, &record);
        }
        Step::took(value)
    }

    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(self.clone())
    }

    fn guess_record(&self, data: &[u8], from: usize) -> Option<usize> {
        let line = first_line(&data[from..], false).filter(|_| self.layout == Layout::Lines);
        line.map(|(_, length)| from + length)
    }

    fn check_end(&self) -> Result<(), String> {
        if self.layout == (Layout::Array { closed: false }) {
            Err("the JSON array is never closed".into())
        } else {
            Ok(())
        }
    }
}
