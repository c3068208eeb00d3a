//! CSV and its kin: cells split by commas, semicolons, tabs or bars.

use std::borrow::Cow;

use super::skipper::CsvSkipper;

use super::record::{Cells, Parsed, Parser};
use crate::dataset::cells::Cell;
use crate::dataset::plan::{Hints, InputFormat};
use crate::dataset::read::detect::roles::Roles;
use crate::dataset::read::limits::check_width;
use crate::dataset::read::lines::{first_line, trim};
use crate::dataset::read::looks::{is_board, is_game, looks_like_board};
use crate::dataset::read::rows::{Rows, Subject};
use crate::dataset::read::splitter::{
    Found, Recognised, SAMPLE_RECORDS, Sample, Skipper, Splitter, Step, Window,
};
use crate::dataset::read::table::names::{is_known_name, unique_names};
use crate::dataset::read::table::nested::{Candidate, Pick};
use crate::dataset::read::table::row::{Record, Table};
use crate::dataset::source::{Column, Source};
use crate::error::error;

/// The first records that are not blank, each with where it starts and ends.
type Head = Vec<(std::ops::Range<usize>, Vec<String>)>;

fn read_head(sample: Sample, delimiter: u8) -> Head {
    let (mut parser, mut head, mut at) = (Parser::new(delimiter, sample.data), Head::new(), 0);
    while head.len() < SAMPLE_RECORDS && at < sample.data.len() {
        let (Parsed::Record(length) | Parsed::BadQuote(length)) =
            parser.parse(&sample.data[at..], sample.is_all)
        else {
            break;
        };
        let cells = parser.cells(&sample.data[at..at + length]);
        let cells: Vec<_> = cells.iter().map(|cell| trim(&cell).to_owned()).collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            head.push((at..at + length, cells));
        }
        at += length;
    }
    head
}

/// The delimiter that sets off a header's name, sets off a board or a game, and makes even, wide rows.
fn choose_delimiter(sample: Sample, hints: &Hints) -> (u8, Head) {
    let delimiters: &[u8] = if hints.format == Some(InputFormat::Tsv) { b"\t" } else { b"|;\t," };
    let merit = |(_, head): &(u8, Head)| {
        let rows_with = |test: &dyn Fn(&str) -> bool| {
            head.iter().filter(|(_, cells)| cells.iter().any(|cell| test(cell))).count()
        };
        let named =
            head.iter().find(|(_, cells)| cells.iter().any(|cell| is_known_name(cell, hints)));
        let mut widths: Vec<_> = head.iter().map(|(_, cells)| cells.len()).collect();
        widths.sort_unstable();
        let usual_width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        // Under a header of one column, an EPD line's semicolons are no delimiters.
        let fits_header = named.map(|(_, cells)| cells.len() >= usual_width);
        let has_task = rows_with(&|cell| is_board(cell, hints.size) || is_game(cell)) > 0;
        let is_even = usual_width > 1 && widths.iter().all(|&width| width == usual_width);
        (named.is_some(), fits_header, has_task, is_even, usual_width)
    };
    let heads = delimiters.iter().map(|&delimiter| (delimiter, read_head(sample, delimiter)));
    heads.max_by_key(merit).unwrap_or_default()
}

/// The index of the header, if there is one, and of the first row of data.
fn find_header(head: &Head, hints: &Hints) -> (Option<usize>, usize) {
    let has =
        |index: usize, test: &dyn Fn(&str) -> bool| head[index].1.iter().any(|cell| test(cell));
    let filled = |index: usize| head[index].1.iter().filter(|cell| !cell.is_empty()).count();
    let is_data = |index: usize| {
        has(index, &|cell| {
            looks_like_board(cell, hints.size)
                || is_game(cell)
                || (filled(index) > 1 || head[index].1.len() == 1) && cell.parse::<f64>().is_ok()
        })
    };
    if hints.no_header {
        return (None, 0);
    }
    let first_board =
        (0..head.len()).find(|&index| has(index, &|cell| looks_like_board(cell, hints.size)));
    if let Some(named) = (0..first_board.unwrap_or(head.len()))
        .find(|&index| has(index, &|cell| is_known_name(cell, hints)))
    {
        return (Some(named), named + 1);
    }
    // A title fills one cell, where the rows fill more.
    let is_wide = (0..head.len()).any(|index| filled(index) > 1);
    match (0..head.len()).find(|&index| filled(index) > 1 || !is_wide || is_data(index)) {
        Some(first) if !is_data(first) && !has(first, &|cell| cell.matches('/').count() > 2) => {
            (Some(first), first + 1)
        }
        first => (None, first.unwrap_or(0)),
    }
}

pub(crate) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let (delimiter, head) = choose_delimiter(sample, hints);
    if head.len() < SAMPLE_RECORDS && !sample.is_all {
        return Ok(None);
    } else if head.is_empty() {
        return Ok(Some(crate::dataset::read::text::rows::recognise(hints)));
    }
    let (header, first_row) = find_header(&head, hints);
    let rows = &head[first_row..];
    let header_cells = header.map(|header| head[header].1.clone());
    let used = |cells: &Vec<String>| {
        cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    };
    let widest = rows
        .iter()
        .map(|(_, cells)| if header.is_some() { used(cells) } else { cells.len() })
        .max()
        .unwrap_or(0);
    // Empty columns on the right are a spreadsheet's leftovers.
    let width =
        header_cells.as_ref().map_or(widest, |cells| used(cells).max(widest.min(cells.len())));
    check_width(width)?;
    let name =
        |column: usize| header_cells.as_ref().map_or(String::new(), |cells| cells[column].clone());
    let names = unique_names((0..width).map(name));
    let candidate = |(column, name): (usize, &String)| Candidate {
        column,
        path: vec![name.clone()],
        samples: rows
            .iter()
            .map(|(_, cells)| cells.get(column).cloned().unwrap_or_default())
            .collect(),
    };

    let mut warnings = Vec::new();
    let roles = Roles::find(
        &names.iter().enumerate().map(candidate).collect::<Vec<_>>(),
        hints,
        &mut warnings,
    )?;
    if let Some(titles @ 1..) = header.or(Some(first_row)) {
        warnings.push(format!(
            "took the first {titles} line(s) for a title; --no-header reads every line as a row"
        ));
    }
    let preamble =
        sample.data[..first_row.checked_sub(1).map_or(0, |before| head[before].0.end)].to_vec();
    let source = Source {
        columns: names.into_iter().map(Column::text).collect(),
        preamble,
        ..Source::default()
    };
    let (parser, table) = (Parser::new(delimiter, sample.data), Table::new(roles));
    let reader = Box::new(Delimited { parser, table, width, header: header_cells });
    Ok(Some(Recognised { source, reader, warnings }))
}

#[derive(Clone)]
struct Delimited {
    parser: Parser,
    table: Table,
    width: usize,
    header: Option<Vec<String>>,
}

impl Record for Cells<'_> {
    #[inline]
    fn text(&self, pick: &Pick, _as_words: bool) -> Cow<'_, str> {
        match self.get(pick.column) {
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => trim(&text).to_owned().into(),
        }
    }

    fn for_each_cell(&self, mut visit: impl FnMut(Cell)) {
        // A cell may hold a game's tags as JSON.
        self.iter().for_each(|text| {
            visit(if text.starts_with("{\"") { Cell::Json(&text) } else { Cell::Text(&text) })
        });
    }
}

impl Splitter for Delimited {
    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(self.clone())
    }

    fn skipper(&self, _data: &[u8]) -> Box<dyn Skipper> {
        Box::new(CsvSkipper::new(self.parser.delimiter))
    }

    /// The next line that has an even number of quotes before it.
    fn guess_record(&self, data: &[u8], from: usize) -> Option<usize> {
        let quotes = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
        let (mut at, mut before) = (from, quotes(&data[..from]));
        loop {
            let (line, length) = first_line(&data[at..], false)?;
            (at, before) = (at + length, before + quotes(line));
            if before % 2 == 0 || self.parser.delimiter == b'\t' {
                return Some(at);
            }
        }
    }

    fn split(&mut self, Window { data, at_end, line, .. }: Window, rows: &mut dyn Rows) -> Step {
        let record = match self.parser.parse(data, at_end) {
            Parsed::Record(length) => &data[..length],
            Parsed::BadQuote(length) => {
                let error = error!(Malformed, "a quote is never closed");
                rows.finish(Subject::Failed(error), line, &data[..length]);
                return Step::took(&data[..length]);
            }
            Parsed::NeedsMore => return Step::NeedsMore,
        };
        let cells = self.parser.cells(record);
        let (used, width) = (cells.used(), self.width);
        let is_comment = used == 1 && cells.get(0).starts_with("# ");
        // Files that were joined repeat their header.
        let is_header = |header: &Vec<String>| header.iter().map(String::as_str).eq(cells.iter());
        if used == 0 || is_comment || self.header.as_ref().is_some_and(is_header) {
            return Step::took(record);
        }
        for index in 0..width.min(cells.iter().len()) {
            rows.cell(Cell::Text(&cells.get(index)));
        }
        if used > width {
            let error =
                error!(Malformed, "the row has {used} cells, but the table has {width} columns");
            rows.finish(Subject::Failed(error), line, record);
        } else {
            self.table.finish(&cells, line, record, rows);
        }
        if self.parser.has_quotes() {
            Step::took(record)
        } else {
            Step::Took { bytes: record.len(), lines: 1 }
        }
    }
}
