//! Splits CSV into rows.

use std::borrow::Cow;

use super::record::{Cells, Parsed, Parser};
use super::skipper::CsvSkipper;
use crate::base::error::error;
use crate::dataset::encoding::not_utf8;
use crate::dataset::read::lines::{first_line, trim};
use crate::dataset::read::rows::{RowSubject, Rows};
use crate::dataset::read::splitter::{Skipper, Splitter, Step, Window};
use crate::dataset::read::table::nested::Pick;
use crate::dataset::read::table::row::{Record, RowReader};
use crate::dataset::rows::cells::Cell;

#[derive(Clone)]
pub(crate) struct Delimited {
    pub parser: Parser,
    pub table: RowReader,
    pub width: usize,
    pub header: Option<Vec<String>>,
}

impl Record for Cells<'_> {
    #[inline]
    fn text(&self, pick: &Pick, _as_words: bool) -> Cow<'_, str> {
        match self.get(pick.column) {
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => trim(&text).to_owned().into(),
        }
    }

    fn for_each_cell(&self, names: &[String], mut visit: impl FnMut(&str, Cell)) {
        // A cell may hold a game's tags as JSON.
        names.iter().zip(self.iter()).for_each(|(name, text)| {
            visit(name, if text.starts_with("{\"") { Cell::Json(&text) } else { Cell::Text(&text) })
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
                rows.finish(RowSubject::Failed(error), line, &data[..length]);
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
        if !cells.are_utf8() {
            rows.finish(RowSubject::Failed(not_utf8(self.table.spelling())), line, record);
        } else if used > width {
            let error =
                error!(Malformed, "the row has {used} cells, but the table has {width} columns");
            rows.finish(RowSubject::Failed(error), line, record);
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
