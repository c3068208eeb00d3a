//! CSV and its kin: cells split by commas, semicolons, tabs or bars.

use std::borrow::Cow;

use csv_core::{ReadRecordResult, ReaderBuilder};

use super::limits::{MAX_COLUMNS, check_width};
use super::lines::{first_line, trim};
use super::looks::{is_board, looks_like_board};
use super::nested::{Candidate, Pick};
use super::roles::{Roles, is_known_name, unique_names};
use super::rows::{Rows, Subject};
use super::splitter::{Found, Recognised, SAMPLE_RECORDS, Sample, Splitter, Step, Window};
use crate::dataset::cells::Cell;
use crate::dataset::decode::decode;
use crate::dataset::plan::{Hints, InputFormat};
use crate::dataset::source::{Column, Source};
use crate::error::error;

/// Reads one record at a time, and can start again anywhere.
struct Parser {
    reader: csv_core::Reader,
    delimiter: u8,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    count: usize,
}

enum Parsed {
    /// The record is this long, with its line end.
    Record(usize),
    /// The first line is this long, and opens a quote that is never properly closed.
    BadQuote(usize),
    NeedsMore,
}

impl Parser {
    fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { reader, delimiter, bytes: vec![0; 4096], ends: vec![0; 64], count: 0 }
    }

    fn parse(&mut self, data: &[u8], at_end: bool) -> Parsed {
        let Some((line, first_length)) = first_line(data, at_end) else { return Parsed::NeedsMore };
        self.count = 0;
        if line.is_empty() {
            return Parsed::Record(first_length);
        }
        self.reader.reset();
        let (mut length, mut written) = (0, 0);
        // Line by line, each with a plain line end, so that every kind of line end reads the same.
        while let Some((line, line_length)) = first_line(&data[length..], at_end) {
            length += line_length;
            let line = self.without_space_before_quotes(line, length == first_length);
            self.feed(&line, &mut written);
            if self.feed(b"\n", &mut written) {
                let is_sound =
                    length == first_length || self.closes_properly(&data[first_length..length]);
                return if is_sound {
                    Parsed::Record(length)
                } else {
                    Parsed::BadQuote(first_length)
                };
            }
        }
        if at_end { Parsed::BadQuote(first_length) } else { Parsed::NeedsMore }
    }

    /// True once the record is complete.
    fn feed(&mut self, mut input: &[u8], written: &mut usize) -> bool {
        while !input.is_empty() {
            let (result, read, wrote, ended) = self.reader.read_record(
                input,
                &mut self.bytes[*written..],
                &mut self.ends[self.count..],
            );
            (input, *written, self.count) = (&input[read..], *written + wrote, self.count + ended);
            match result {
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::Record | ReadRecordResult::End => return true,
            }
        }
        false
    }

    /// In `a, "b,c"` the quote opens a cell, though strict CSV takes it as text.
    fn without_space_before_quotes<'a>(
        &self,
        line: &'a [u8],
        starts_record: bool,
    ) -> Cow<'a, [u8]> {
        if memchr::memchr(b'"', line).is_none() {
            return line.into();
        }
        let (mut tidy, mut quoted) = (Vec::with_capacity(line.len()), !starts_record);
        for &byte in line {
            if byte == b'"' && !quoted {
                let kept = tidy.iter().rposition(|&byte| byte != b' ').map_or(0, |last| last + 1);
                if tidy[..kept].last().is_none_or(|&last| last == self.delimiter) {
                    tidy.truncate(kept);
                }
            }
            quoted ^= byte == b'"';
            tidy.push(byte);
        }
        tidy.into()
    }

    /// Whether the quote that runs into these lines closes at the end of a cell. If it does not, it
    /// was a stray one, and the lines are rows of their own.
    fn closes_properly(&self, lines: &[u8]) -> bool {
        let mut at = 0;
        while let Some(quote) = memchr::memchr(b'"', &lines[at..]) {
            at += quote + 1;
            if lines.get(at) != Some(&b'"') {
                let next = lines[at..].iter().find(|&&byte| byte != b' ');
                return next
                    .is_none_or(|&next| next == self.delimiter || next == b'\n' || next == b'\r');
            }
            at += 1;
        }
        false
    }

    fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.count).map(|index| {
            let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
            match decode(&self.bytes[start..self.ends[index]]) {
                Cow::Borrowed(text) => trim(text).into(),
                Cow::Owned(text) => trim(&text).to_owned().into(),
            }
        })
    }
}

/// The first records that are not blank, each with where it starts and ends.
type Head = Vec<(std::ops::Range<usize>, Vec<String>)>;

fn read_head(sample: Sample, delimiter: u8) -> Head {
    let (mut parser, mut head, mut at) = (Parser::new(delimiter), Head::new(), 0);
    while head.len() < SAMPLE_RECORDS {
        let (Parsed::Record(length) | Parsed::BadQuote(length)) =
            parser.parse(&sample.data[at..], sample.is_all)
        else {
            break;
        };
        if parser.cells().any(|cell| !cell.is_empty()) {
            head.push((
                at..at + length,
                parser.cells().take(MAX_COLUMNS + 1).map(Cow::into_owned).collect(),
            ));
        }
        at += length;
    }
    head
}

/// The delimiter that sets off a header's name, sets off the most boards, and makes the widest rows.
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
        (
            named.is_some(),
            fits_header,
            rows_with(&|cell| is_board(cell, hints.size)) > 0,
            usual_width,
        )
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

pub(super) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let (delimiter, head) = choose_delimiter(sample, hints);
    if head.len() < SAMPLE_RECORDS && !sample.is_all {
        return Ok(None);
    } else if head.is_empty() {
        return Ok(Some(super::text::recognise(hints.size)));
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
        samples: rows.iter().filter_map(|(_, cells)| cells.get(column).cloned()).collect(),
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
    let reader =
        Box::new(Delimited { parser: Parser::new(delimiter), roles, width, header: header_cells });
    Ok(Some(Recognised { source, reader, warnings }))
}

struct Delimited {
    parser: Parser,
    roles: Roles,
    width: usize,
    header: Option<Vec<String>>,
}

impl Splitter for Delimited {
    fn fork(&self) -> Box<dyn Splitter> {
        let (roles, header) = (self.roles.clone(), self.header.clone());
        Box::new(Self { parser: Parser::new(self.parser.delimiter), roles, header, ..*self })
    }

    fn split(&mut self, Window { data, at_end, line, .. }: Window, rows: &mut dyn Rows) -> Step {
        let record = match self.parser.parse(data, at_end) {
            Parsed::Record(length) => &data[..length],
            Parsed::BadQuote(length) => {
                rows.finish(
                    Subject::Failed(error!(Malformed, "a quote is never closed")),
                    line,
                    &data[..length],
                );
                return Step::took(&data[..length]);
            }
            Parsed::NeedsMore => return Step::NeedsMore,
        };
        let cells: Vec<_> = self.parser.cells().take(MAX_COLUMNS + 1).collect();
        let used = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let is_comment = used == 1 && cells[0].starts_with("# ");
        // Files that were joined repeat their header.
        if used == 0 || is_comment || self.header.as_ref().is_some_and(|header| *header == cells) {
            return Step::took(record);
        }
        cells.iter().take(self.width).for_each(|cell| rows.cell(Cell::Text(cell)));
        let cell = |pick: &Option<Pick>| {
            pick.as_ref().and_then(|pick| cells.get(pick.column)).map_or("", |cell| cell.as_ref())
        };
        let subject = if used > self.width {
            Subject::Failed(error!(
                Malformed,
                "the row has {used} cells, but the table has {} columns", self.width
            ))
        } else {
            self.roles.subject(
                cell(&self.roles.board),
                cell(&self.roles.n),
                cell(&self.roles.moves),
            )
        };
        rows.finish(subject, line, record);
        Step::took(record)
    }
}
