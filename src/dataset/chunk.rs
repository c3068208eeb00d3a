//! Rows that were read, with the batches that will answer them.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef};

use super::verify::Claim;
use crate::Error;
use crate::wire::BatchWriter;

/// What is known of an input before its first row.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    pub name: String,
    pub columns: Vec<Column>,
    pub framing: Framing,
    /// What stands before the first record, such as a header.
    pub preamble: Vec<u8>,
    pub encoding: Encoding,
}

/// How the records of an input are held together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Framing {
    #[default]
    Lines,
    JsonArray,
    Parquet,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Encoding {
    #[default]
    Plain,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

/// One of an input's own columns.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Column {
    pub name: String,
    pub kind: ColumnKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ColumnKind {
    Text,
    /// JSON values that all fit this type: a 64-bit integer, a 64-bit float or a boolean.
    Scalar(DataType),
    /// A JSON object of strings.
    TextMap,
    /// A JSON object of the keys that have no column.
    Extra,
    /// A column of a Parquet file.
    Arrow(FieldRef),
}

impl Column {
    pub fn text(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: ColumnKind::Text }
    }
}

/// A value of an input's own column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cell<'a> {
    Null,
    Text(&'a str),
    /// Any JSON value but a string or null, on one line.
    Json(&'a str),
}

impl<'a> Cell<'a> {
    pub fn as_str(self) -> &'a str {
        match self {
            Self::Null => "",
            Self::Text(text) | Self::Json(text) => text,
        }
    }
}

/// Cells in one buffer, row after row.
#[derive(Debug, Default)]
pub(super) struct Cells {
    text: String,
    ends: Vec<(usize, Form)>,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Null,
    Text,
    Json,
}

impl Cells {
    pub fn with_capacity(bytes: usize, cells: usize) -> Self {
        Self { text: String::with_capacity(bytes), ends: Vec::with_capacity(cells) }
    }

    #[inline]
    pub fn push(&mut self, cell: Cell) {
        self.text.push_str(cell.as_str());
        let form = match cell {
            Cell::Null => Form::Null,
            Cell::Text(_) => Form::Text,
            Cell::Json(_) => Form::Json,
        };
        self.ends.push((self.text.len(), form));
    }

    #[inline]
    pub fn get(&self, index: usize) -> Cell<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before].0);
        match self.ends[index] {
            (_, Form::Null) => Cell::Null,
            (end, Form::Text) => Cell::Text(&self.text[start..end]),
            (end, Form::Json) => Cell::Json(&self.text[start..end]),
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.text.truncate(self.ends.last().map_or(0, |last| last.0));
    }
}

/// Where a task's answer will be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub batch: u32,
    pub index: u32,
}

#[derive(Debug)]
pub(super) enum Task {
    Board(Place),
    Queens(Place),
    /// The row could not be sent.
    Failed(Error),
}

#[derive(Debug)]
pub(super) struct Row {
    /// Where the record starts: its line, or in Parquet its row.
    pub line: u64,
    pub task: Task,
    /// Where its entries end in the chunk's `checks` and `records`.
    pub checks_end: u32,
    pub record_end: u32,
}

/// An answer that a row states, and the task that tests it, unless it is too deep.
#[derive(Debug)]
pub(super) struct Check {
    pub claim: Claim,
    pub place: Option<Place>,
}

/// Consecutive rows of one source.
#[derive(Debug, Default)]
pub(super) struct Chunk {
    pub source: Arc<Source>,
    pub rows: Vec<Row>,
    /// One for each of the source's columns, for each row.
    pub cells: Cells,
    pub checks: Vec<Check>,
    /// The records as they were read, where the output wants them.
    pub records: Vec<u8>,
    /// The same rows, where they came from Parquet.
    pub arrow: Option<RecordBatch>,
    /// Rows with other options, such as Chess960 games among standard ones, are in other batches.
    pub batches: Vec<BatchWriter>,
    /// How many bytes of all the inputs were read with this chunk.
    pub bytes_read: u64,
}

impl Chunk {
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.cells.get(row * self.source.columns.len() + column)
    }

    pub fn record(&self, row: usize) -> &[u8] {
        &self.records[self.range(row, |row| row.record_end)]
    }

    #[inline]
    pub fn checks(&self, row: usize) -> &[Check] {
        &self.checks[self.range(row, |row| row.checks_end)]
    }

    #[inline]
    fn range(&self, row: usize, end: impl Fn(&Row) -> u32) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |before| end(&self.rows[before])) as usize
            ..end(&self.rows[row]) as usize
    }
}
