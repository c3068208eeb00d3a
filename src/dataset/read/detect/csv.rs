//! The columns of a table of text.

use super::header::{Head, Record, Start};
use super::roles::find_roles;
use crate::base::lines::count_line_ends;
use crate::dataset::encoding::not_utf8;
use crate::dataset::options::Hints;
use crate::dataset::read::csv::record::Parser;
use crate::dataset::read::csv::rows::Delimited;
use crate::dataset::read::limits::check_width;
use crate::dataset::read::lines::first_line;
use crate::dataset::read::splitter::{Found, Recognised, Sample};
use crate::dataset::read::table::names::unique_names;
use crate::dataset::read::table::nested::SampledColumn;
use crate::dataset::read::table::row::RowReader;
use crate::dataset::read::text;
use crate::dataset::rows::source::{InputColumn, Source};
use crate::text::human::counted;

pub(super) fn recognise(whole: Sample, hints: &Hints) -> Found {
    let above_header = hints.header_line.map_or(0, |line| line.get() - 1);
    let [header_line, no_header] = ["header_line", "no_header"].map(hints.spelling.0);
    let after_line = |at: usize, _| Some(at + first_line(&whole.data[at..], false)?.1);
    let Some(offset) = (0..above_header).try_fold(0, after_line) else {
        let fault = || format!("{header_line} {} is past its first lines", above_header + 1);
        return if whole.is_all { Err(fault()) } else { Ok(None) };
    };
    let sample = Sample { data: &whole.data[offset..], ..whole };
    let Some(head) = Head::read(sample, hints) else { return Ok(None) };
    if head.records.is_empty() && offset == 0 {
        return Ok(Some(text::rows::recognise(hints)));
    } else if head.records.is_empty() {
        return Err(format!("{header_line} {} is past its last line", above_header + 1));
    }
    let (titles, header) = match head.start() {
        Start::NamedHeader(index) | Start::OtherHeader(index) => {
            (index, Some(&head.records[index].cells))
        }
        Start::Row(index) => (index, None),
    };
    let (before_rows, rows) = head.records.split_at(titles + usize::from(header.is_some()));
    if let Some(names) = before_rows.get(titles)
        && str::from_utf8(&sample.data[names.bytes.clone()]).is_err()
    {
        let line = 1 + count_line_ends(&whole.data[..offset + names.bytes.start]);
        return Err(format!("line {line}: {}", not_utf8(hints.spelling)));
    }
    let width = width(header, rows);
    check_width(width)?;
    let names = unique_names(
        (0..width).map(|column| header.map_or(String::new(), |cells| cells[column].clone())),
    );
    let candidate = |(column, name): (usize, &String)| SampledColumn {
        column,
        path: vec![name.clone()],
        samples: rows
            .iter()
            .map(|row| row.cells.get(column).cloned().unwrap_or_default())
            .collect(),
    };
    let (candidates, mut warnings): (Vec<_>, _) =
        (names.iter().enumerate().map(candidate).collect(), Vec::new());
    let table = RowReader::new(find_roles(&candidates, hints, &mut warnings)?);
    if let Some(last) = head.records[..titles].last() {
        let lines = counted(count_line_ends(&sample.data[..last.bytes.end]), "line");
        warnings.push(format!(
            "took the first {lines} for a title; {header_line} or {no_header} overrules that"
        ));
    }
    let source = Source {
        columns: names.into_iter().map(InputColumn::text).collect(),
        preamble: whole.data[..offset + before_rows.last().map_or(0, |last| last.bytes.end)]
            .to_vec(),
        ..Source::default()
    };
    let parser = Parser::new(head.delimiter, sample.data);
    let reader = Box::new(Delimited { parser, table, width, header: header.cloned() });
    Ok(Some(Recognised { source, reader, warnings }))
}

/// Under a header, empty columns on the right are a spreadsheet's leftovers.
fn width(header: Option<&Vec<String>>, rows: &[Record]) -> usize {
    let used = |cells: &[String]| {
        cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    };
    match header {
        Some(header) => {
            rows.iter().map(|row| used(&row.cells).min(header.len())).fold(used(header), usize::max)
        }
        None => rows.iter().map(|row| row.cells.len()).max().unwrap_or(0),
    }
}
