//! One record of CSV: where its cells are, and which are quoted.
//!
//! A whole job is as fast with the `csv` crate. But there a stray quote swallows the rows after it in
//! silence, and a cell does not say whether it was quoted.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::dataset::read::limits::MAX_COLUMNS;
use crate::dataset::read::lines::{first_line, trim};

#[derive(Clone)]
pub(crate) struct Parser {
    pub delimiter: u8,
    /// TSV has quotes as text, unless a cell needs them or the file quotes everything.
    quotes_freely: bool,
    spans: Vec<Span>,
}

#[derive(Clone)]
struct Span {
    /// Without any quotes.
    range: Range<usize>,
    is_quoted: bool,
}

pub(crate) enum Parsed {
    /// The record is this long, with its line end.
    Record(usize),
    /// The first line is this long, and opens a quote that is never properly closed.
    BadQuote(usize),
    NeedsMore,
}

/// What a quote at the start of a cell turns out to be.
enum Quote {
    /// It closes here, and the cell ends at the second place.
    Closed(usize, usize),
    Text,
    Lost,
    Unknown,
}

impl Parser {
    /// `start` is the start of the file.
    pub fn new(delimiter: u8, start: &[u8]) -> Self {
        let mut first_cells =
            first_line(start, true).map_or(start, |(line, _)| line).split(|&byte| byte == b'\t');
        let is_quoted = |cell: &[u8]| matches!(cell, [b'"', .., b'"']);
        let quotes_freely = delimiter != b'\t' || first_cells.all(is_quoted);
        Self { delimiter, quotes_freely, spans: Vec::new() }
    }

    pub fn parse(&mut self, data: &[u8], at_end: bool) -> Parsed {
        self.spans.clear();
        let mut at = 0;
        loop {
            let open = at + spaces(&data[at..]);
            let quote = if data.get(open) == Some(&b'"') {
                self.close(data, open, at_end)
            } else {
                Quote::Text
            };
            let (span, end) = match quote {
                Quote::Closed(close, end) => {
                    (Span { range: open + 1..close, is_quoted: true }, end)
                }
                Quote::Text => {
                    // Most cells are too short to be worth a call.
                    let is_end =
                        |&byte: &u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
                    let length = (data[at..].iter().take(8).position(is_end))
                        .or_else(|| memchr3(self.delimiter, b'\n', b'\r', &data[at..]));
                    let end = length.map_or(data.len(), |length| at + length);
                    (Span { range: at..end, is_quoted: false }, end)
                }
                Quote::Lost => {
                    let first = memchr2(b'\n', b'\r', data).unwrap_or(data.len());
                    self.spans.retain(|span| span.range.end <= first);
                    return first_line(data, at_end)
                        .map_or(Parsed::NeedsMore, |(_, length)| Parsed::BadQuote(length));
                }
                Quote::Unknown => return Parsed::NeedsMore,
            };
            if self.spans.len() <= MAX_COLUMNS {
                self.spans.push(span);
            }
            match data[end..] {
                [] | [b'\r'] if !at_end => return Parsed::NeedsMore,
                [] => return Parsed::Record(end),
                [b'\r', b'\n', ..] => return Parsed::Record(end + 2),
                [b'\r' | b'\n', ..] => return Parsed::Record(end + 1),
                _ => at = end + 1,
            }
        }
    }

    /// A quote counts only if it closes at the end of a cell.
    fn close(&self, data: &[u8], open: usize, at_end: bool) -> Quote {
        let mut at = open + 1;
        let close = loop {
            match memchr(b'"', &data[at..]) {
                Some(length) if data.get(at + length + 1) == Some(&b'"') => at += length + 2,
                found => break found.map(|length| at + length),
            }
        };
        let inside = &data[open + 1..close.unwrap_or(data.len())];
        let has_lines = || memchr2(b'\n', b'\r', inside).is_some();
        let is_tsv = self.delimiter == b'\t';
        // Whole rows are no cell's text.
        if is_tsv && has_lines() && memchr(b'\t', inside).is_some() {
            return Quote::Text;
        }
        let end = close.map_or(data.len(), |close| close + 1 + spaces(&data[close + 1..]));
        let ends_cell =
            data.get(end).is_none_or(|byte| [self.delimiter, b'\n', b'\r'].contains(byte));
        let needs_quotes =
            || inside.is_empty() || inside.iter().any(|byte| b"\t\n\r\",".contains(byte));
        match close {
            _ if end == data.len() && !at_end => Quote::Unknown,
            Some(close) if ends_cell && (self.quotes_freely || needs_quotes()) => {
                Quote::Closed(close, end)
            }
            _ if is_tsv || close.is_some() && !has_lines() => Quote::Text,
            _ => Quote::Lost,
        }
    }

    /// Whether the record that was parsed last may hold a line end inside a cell.
    pub fn has_quotes(&self) -> bool {
        self.spans.len() > MAX_COLUMNS || self.spans.iter().any(|span| span.is_quoted)
    }

    /// The cells of the record that was parsed last, which is given again.
    pub fn cells<'a>(&'a self, record: &'a [u8]) -> Cells<'a> {
        Cells { spans: &self.spans, record, text: str::from_utf8(record).ok() }
    }
}

fn spaces(text: &[u8]) -> usize {
    text.iter().take_while(|&&byte| byte == b' ').count()
}

pub(crate) struct Cells<'a> {
    spans: &'a [Span],
    record: &'a [u8],
    /// The record, if all of it is UTF-8.
    text: Option<&'a str>,
}

impl<'a> Cells<'a> {
    /// Space around a cell is dropped, unless it is inside the quotes. Every line end reads as LF.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Cow<'a, str> {
        match (self.spans.get(index), self.text) {
            (Some(Span { range, is_quoted: false }), Some(text)) => {
                trim(&text[range.clone()]).into()
            }
            _ => self.get_slowly(index),
        }
    }

    fn get_slowly(&self, index: usize) -> Cow<'a, str> {
        let Some(Span { range, is_quoted }) = self.spans.get(index).cloned() else {
            return "".into();
        };
        let text = match self.text {
            Some(text) => text[range].into(),
            None => String::from_utf8_lossy(&self.record[range]),
        };
        match text {
            _ if is_quoted && memchr2(b'"', b'\r', text.as_bytes()).is_some() => {
                let text = text.replace("\"\"", "\"");
                if text.contains('\r') {
                    text.replace("\r\n", "\n").replace('\r', "\n")
                } else {
                    text
                }
                .into()
            }
            _ if is_quoted => text,
            Cow::Borrowed(text) => trim(text).into(),
            Cow::Owned(text) => trim(&text).to_owned().into(),
        }
    }

    pub fn are_utf8(&self) -> bool {
        self.text.is_some()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Cow<'a, str>> + ExactSizeIterator {
        (0..self.spans.len()).map(|index| self.get(index))
    }

    /// The number of cells up to the last that is not empty. A lone `""` is a cell.
    #[inline]
    pub fn used(&self) -> usize {
        match self.spans {
            [Span { is_quoted: true, .. }] => 1,
            _ => self.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1),
        }
    }
}
