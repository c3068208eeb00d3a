//! Parquet. Its batches travel on as they are, and only the cells that hold a task are looked at.

use std::borrow::Cow;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};

use super::detect::roles::find_roles;
use super::limits::check_width;
use super::rows::{Consumer, Rows};
use super::splitter::{Recognised, SAMPLE_RECORDS};
use super::table::names::unique_names;
use super::table::nested::{Candidate, Pick, add_candidates, text_at};
use super::table::row::{Record, Table};
use crate::dataset::cells::Cell;
use crate::dataset::plan::{Hints, InputFormat};
use crate::dataset::source::{Column, ColumnKind, Framing, Source};

/// About how much of a file is decoded at a time.
const BATCH_BYTES: i64 = 1 << 20;
/// Each column of a batch has a fixed cost, so a wide file takes at least this much of each.
const COLUMN_BYTES: i64 = 2 << 10;

pub(super) struct Reader {
    batches: ParquetRecordBatchReader,
    first: Option<RecordBatch>,
    total_rows: i64,
    table: Table,
}

thread_local!(static DECODING: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });

/// Whether a panic on this thread is about to be reported as a damaged file.
pub(crate) fn is_decoding() -> bool {
    DECODING.get()
}

/// The decoder panics on some damaged files. That is bad input, so it becomes an ordinary error.
fn carefully<T, E: ToString>(decode: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    DECODING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(decode));
    DECODING.set(false);
    outcome
        .map_err(|_| "the Parquet data is damaged".to_owned())?
        .map_err(|cause| cause.to_string())
}

pub(super) fn recognise(file: File, hints: &Hints) -> Result<Recognised<Reader>, String> {
    let builder = carefully(|| ParquetRecordBatchReaderBuilder::try_new(file))?;
    let (fields, metadata) = (builder.schema().fields().clone(), builder.metadata());
    check_width(fields.len())?;
    let total_rows = metadata.file_metadata().num_rows();
    let row_bytes = metadata
        .row_groups()
        .iter()
        .map(|group| group.total_byte_size() / group.num_rows().max(1))
        .max();
    let batch_rows = (BATCH_BYTES.max(COLUMN_BYTES * fields.len() as i64)
        / row_bytes.unwrap_or(1).max(1))
    .clamp(SAMPLE_RECORDS as i64, 4096);
    let mut batches = carefully(|| builder.with_batch_size(batch_rows as usize).build())?;
    let first = carefully(|| batches.next().transpose())?;

    let names = unique_names(fields.iter().map(|field| field.name().clone()));
    let mut candidates = Vec::new();
    for (column, name) in names.iter().enumerate() {
        let mut own = Vec::new();
        if let Some(batch) = &first {
            for row in 0..batch.num_rows().min(SAMPLE_RECORDS) {
                add_candidates(
                    &mut own,
                    (row, column),
                    vec![name.clone()],
                    Cell::of_arrow(batch.column(column), row),
                );
            }
        }
        if own.is_empty() {
            own.push(Candidate { column, path: vec![name.clone()], samples: Vec::new() });
        }
        candidates.append(&mut own);
    }
    let mut warnings = Vec::new();
    let table = Table::new(find_roles(&candidates, hints, &mut warnings)?);
    let columns = names
        .into_iter()
        .zip(&fields)
        .map(|(name, field)| Column { name, kind: ColumnKind::Arrow(field.clone()) });
    let source = Source {
        columns: columns.collect(),
        framing: Framing::Parquet,
        format: Some(InputFormat::Parquet),
        ..Source::default()
    };
    Ok(Recognised { source, reader: Reader { batches, first, total_rows, table }, warnings })
}

impl Reader {
    /// `bytes_read` turns a share of the rows into progress. False if the consumer wanted no more.
    pub fn read(
        mut self,
        consumer: &mut impl Consumer,
        bytes_read: &dyn Fn(f64) -> u64,
    ) -> Result<bool, String> {
        let (mut next, mut rows_before) = (self.first.take(), 0);
        while let Some(batch) = next {
            let mut rows = consumer.new_rows();
            rows.start_arrow(batch.clone());
            for row in 0..batch.num_rows() {
                self.table.finish(&BatchRow(&batch, row), row as u64, b"", &mut rows);
            }
            let piece = vec![(rows, rows_before + 1)];
            rows_before += batch.num_rows() as u64;
            if !consumer
                .accept(piece, bytes_read(rows_before as f64 / self.total_rows.max(1) as f64))
            {
                return Ok(false);
            }
            next = carefully(|| self.batches.next().transpose())
                .map_err(|why| format!("{why}, after row {rows_before}"))?;
        }
        Ok(true)
    }
}

struct BatchRow<'a>(&'a RecordBatch, usize);

impl Record for BatchRow<'_> {
    #[inline]
    fn text(&self, pick: &Pick, as_words: bool) -> Cow<'_, str> {
        text_at(Cell::of_arrow(self.0.column(pick.column), self.1), &pick.keys, as_words)
    }

    fn for_each_cell(&self, names: &[String], mut visit: impl FnMut(&str, Cell)) {
        for (name, column) in names.iter().zip(self.0.columns()) {
            visit(name, Cell::of_arrow(column, self.1));
        }
    }
}
