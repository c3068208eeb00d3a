//! How a JSON file lays out its rows, and which columns they have.

use super::roles::find_roles;
use crate::chess::Size;
use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::read::json::layout::{JsonLayout, Next, after_comments};
use crate::dataset::read::json::rows::Json;
use crate::dataset::read::json::text::{extent, fits, nulling_non_finite};
use crate::dataset::read::json::wrapper::{self, Token};
use crate::dataset::read::limits::{MAX_COLUMNS, check_width};
use crate::dataset::read::lines::{first_line, trim};
use crate::dataset::read::looks::{is_board, is_game, looks_like_board};
use crate::dataset::read::splitter::{Found, Recognised, SAMPLE_RECORDS, Sample};
use crate::dataset::read::table::json_value::{Members, value_cell};
use crate::dataset::read::table::nested::{SampledColumn, add_candidates};
use crate::dataset::rows::source::{ColumnKind, Framing, InputColumn, Source};

/// Whether the text is rows of JSON, and not a matrix written as a JSON array, or a PGN tag.
pub(crate) fn is_json(data: &[u8], size: Size) -> bool {
    let data = after_comments(data);
    let inside = data.get(1..).unwrap_or_default().trim_ascii_start();
    match (data.first(), inside.first()) {
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']')) => true,
        // A heading such as `[1. Openings]` is none.
        (Some(b'['), Some(b'0'..=b'9')) => {
            !inside.iter().take_while(|byte| !b",]".contains(byte)).any(u8::is_ascii_alphabetic)
        }
        (Some(b'['), Some(b'"')) => starts_with_task(inside, size),
        _ => false,
    }
}

fn starts_with_task(json: &[u8], size: Size) -> bool {
    let first = serde_json::Deserializer::from_slice(json).into_iter::<String>().next();
    matches!(first, Some(Ok(text)) if looks_like_board(&text, size) || is_game(&text))
}

pub(crate) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let start = sample.data.len() - after_comments(sample.data).len();
    let first = first_line(&sample.data[start..], sample.is_all)
        .map(|(line, _)| trim(&String::from_utf8_lossy(line)).to_owned());
    let (layout, preamble) = match (sample.data.get(start), first) {
        (Some(b'['), _) if hints.format != Some(InputFormat::Jsonl) => {
            (JsonLayout::Array { closed: false }, start + 1)
        }
        (Some(_), None) if !sample.is_all => return Ok(None),
        (_, Some(first)) if first.ends_with([',', ':', '{', '[']) => (JsonLayout::Loose, 0),
        (_, Some(first)) if first.starts_with('{') && extent(first.as_bytes()).is_none() => {
            // A line that was cut short is followed by the next row.
            let after_line = sample.data[start..].splitn(2, |byte| b"\r\n".contains(byte)).nth(1);
            match after_line.unwrap_or_default().trim_ascii_start() {
                [] if !sample.is_all => return Ok(None),
                [b',' | b':' | b'"' | b'[' | b']' | b'}', ..] => (JsonLayout::Loose, 0),
                _ => (JsonLayout::Lines, 0),
            }
        }
        _ => (JsonLayout::Lines, 0),
    };
    let Some(head) = Head::read(sample, layout, preamble) else { return Ok(None) };
    let is_row = head.has_task(hints.size);
    let unwrapped = head.into_rows(sample, hints);
    if sample.data.get(start) != Some(&b'{')
        || unwrapped.is_ok() && (is_row || hints.names_columns())
    {
        return unwrapped;
    }
    find_wrapped(sample, start, hints, unwrapped.is_err()).unwrap_or(unwrapped)
}

/// The first list in the object at `at` that holds rows. An empty one will do, if `may_be_empty`.
fn find_wrapped(sample: Sample, mut at: usize, hints: &Hints, may_be_empty: bool) -> Option<Found> {
    let (mut depth, mut fallback) = (0, None);
    loop {
        match wrapper::next(&sample.data[at..]) {
            Token::Other(length, deeper) if depth + deeper > 0 => {
                (at, depth) = (at + length, depth + deeper)
            }
            Token::List(key, open) => {
                at += open;
                let layout = JsonLayout::Wrapped { key: key.into(), depth, in_list: true };
                let first = sample.data[at + 1..].trim_ascii_start();
                let is_empty = first.starts_with(b"]");
                if first.starts_with(b"{")
                    || is_empty && may_be_empty
                    || starts_with_task(first, hints.size)
                {
                    let Some(head) = Head::read(sample, layout, at + 1) else {
                        return Some(Ok(None));
                    };
                    match head.into_rows(sample, hints) {
                        found @ Ok(_) if !is_empty => return Some(found),
                        found if may_be_empty && !matches!(fallback, Some(Err(_))) => {
                            fallback = Some(found)
                        }
                        _ => {}
                    }
                }
                let Some(length) = extent(&sample.data[at..]) else { return fallback };
                at += length;
            }
            _ => return fallback,
        }
    }
}

/// The first rows of one layout.
struct Head {
    layout: JsonLayout,
    /// The bytes before the first.
    preamble: usize,
    /// `None` where the rows are bare values. Only the first row's keys are columns.
    columns: Option<Result<Vec<InputColumn>, String>>,
    keys: Vec<String>,
    candidates: Vec<SampledColumn>,
}

impl Head {
    /// `None` asks for a longer sample.
    fn read(sample: Sample, layout: JsonLayout, preamble: usize) -> Option<Self> {
        let values = first_values(sample, layout.clone(), preamble)?;
        let objects = values.iter().filter_map(|json| serde_json::from_str::<Members>(json).ok());
        let objects: Vec<_> = objects.collect();
        let width = objects.first().map_or(0, |first| first.0.len());
        let (mut keys, mut candidates, mut columns) = (Vec::<String>::new(), Vec::new(), None);
        for (row, Members(members)) in objects.iter().enumerate() {
            // This bounds the keys, the candidates and the time.
            let room = MAX_COLUMNS.saturating_sub(keys.len()).max(width.min(MAX_COLUMNS));
            for (key, value) in members.iter().take(room) {
                let column = keys.iter().position(|known| known == key).unwrap_or_else(|| {
                    keys.push(key.to_string());
                    keys.len() - 1
                });
                let cell = value_cell(value.get());
                add_candidates(
                    &mut candidates,
                    (row, column),
                    vec![key.to_string()],
                    cell.as_cell(),
                );
            }
            let column =
                |key: &String| InputColumn { name: key.clone(), kind: column_kind(&objects, key) };
            columns.get_or_insert_with(|| {
                check_width(width).map(|()| keys.iter().map(column).collect())
            });
        }
        Some(Self { layout, preamble, columns, keys, candidates })
    }

    fn has_task(&self, size: Size) -> bool {
        let mut samples = self.candidates.iter().flat_map(|column| &column.samples);
        samples.any(|text| looks_like_board(text, size) && is_board(text, size) || is_game(text))
    }

    fn into_rows(self, sample: Sample, hints: &Hints) -> Found {
        let mut warnings = Vec::new();
        let (columns, roles) = match self.columns.transpose()? {
            None => (vec![InputColumn::text("input")], None),
            Some(mut columns) => {
                let is_taken = columns.iter().any(|column| column.name == "extra");
                let name = if is_taken { "queenside_extra" } else { "extra" }.into();
                columns.push(InputColumn { name, kind: ColumnKind::Extra });
                (columns, Some(find_roles(&self.candidates, hints, &mut warnings)?))
            }
        };
        let source = Source {
            columns: columns.clone(),
            inner_names: self.keys.clone(),
            framing: if self.preamble > 0 { Framing::JsonArray } else { Framing::Lines },
            preamble: sample.data[..self.preamble].to_vec(),
            ..Source::default()
        };
        let reader = Box::new(Json::new(self.layout, columns, self.keys, roles, hints));
        Ok(Some(Recognised { source, reader, warnings }))
    }
}

fn first_values(sample: Sample, mut layout: JsonLayout, mut at: usize) -> Option<Vec<String>> {
    let mut values = Vec::new();
    for _ in 0..4 * SAMPLE_RECORDS {
        match layout.next(&sample.data[at..], sample.at_end) {
            Next::Value(text) => {
                values.push(nulling_non_finite(trim(&String::from_utf8_lossy(text))).into_owned());
                at += text.len();
            }
            Next::Gap(length) | Next::OtherList(_, length) => at += length,
            Next::NeedsMore if !sample.is_all => return None,
            Next::NeedsMore | Next::Damaged(_) => break,
        }
        if values.len() == SAMPLE_RECORDS {
            break;
        }
    }
    Some(values)
}

fn column_kind(objects: &[Members], key: &str) -> ColumnKind {
    let values =
        || objects.iter().filter_map(|object| object.get(key)).filter(|&json| json != "null");
    let scalars = [ColumnKind::Integer, ColumnKind::Float, ColumnKind::Flag];
    let fits_all =
        |kind: &ColumnKind| values().next().is_some() && values().all(|json| fits(kind, json));
    scalars.into_iter().find(fits_all).unwrap_or(ColumnKind::Text)
}
