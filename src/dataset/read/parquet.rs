//! Parquet. Its values become cells by way of JSON, and its batches travel on for a Parquet output.

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::RecordBatch;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use serde_json::Value;

use super::columns::{Candidate, Pick, Roles, unique_names};
use super::json::{add_candidates, follow, value_cell};
use super::sniff::SAMPLE_RECORDS;
use super::{Hints, Recognised, Rows, check_width};
use crate::dataset::arrow::ArrowValue;
use crate::dataset::chunk::{Cell, Cells, Column, ColumnKind, Framing, Source};

/// About how much of a file is decoded at a time.
const BATCH_BYTES: i64 = 1 << 20;

pub(super) struct Reader {
    batches: ParquetRecordBatchReader,
    first: Option<RecordBatch>,
    total_rows: i64,
    roles: Roles,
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
    let batch_rows =
        (BATCH_BYTES / row_bytes.unwrap_or(1).max(1)).clamp(SAMPLE_RECORDS as i64, 4096);
    let mut batches = carefully(|| builder.with_batch_size(batch_rows as usize).build())?;
    let first = carefully(|| batches.next().transpose())?;

    let names = unique_names(fields.iter().map(|field| field.name().clone()));
    let head = first
        .as_ref()
        .map(|batch| to_cells(&batch.slice(0, batch.num_rows().min(SAMPLE_RECORDS))))
        .transpose()?;
    let mut candidates = Vec::new();
    for (column, name) in names.iter().enumerate() {
        let Some(cells) = head.as_ref().map(|head| &head[column]) else {
            candidates.push(Candidate { column, path: vec![name.clone()], samples: Vec::new() });
            continue;
        };
        for row in 0..cells.len() {
            let value = match cells.get(row) {
                Cell::Json(json) => serde_json::from_str(json).unwrap_or_default(),
                cell => Value::from(cell.as_str()),
            };
            add_candidates(&mut candidates, column, vec![name.clone()], &value, hints.size);
        }
    }
    let mut warnings = Vec::new();
    let roles = Roles::find(&candidates, hints, &mut warnings)?;
    let columns = names
        .into_iter()
        .zip(&fields)
        .map(|(name, field)| Column { name, kind: ColumnKind::Arrow(field.clone()) });
    let source =
        Source { columns: columns.collect(), framing: Framing::Parquet, ..Source::default() };
    Ok(Recognised { source, reader: Reader { batches, first, total_rows, roles }, warnings })
}

/// The cells of each column.
fn to_cells(batch: &RecordBatch) -> Result<Vec<Cells>, String> {
    let column = |array: &arrow_array::ArrayRef| {
        let (mut cells, mut json) = (Cells::with_capacity(0, array.len()), Vec::new());
        for row in 0..array.len() {
            json.clear();
            ArrowValue::at(array, row).inspect(|value| value.write_json(&mut json));
            cells.push(value_cell(&String::from_utf8_lossy(&json)).as_cell());
        }
        cells
    };
    carefully(|| Ok::<_, String>(batch.columns().iter().map(column).collect()))
}

impl Reader {
    /// `bytes_read` turns a share of the rows into progress.
    pub fn read(
        mut self,
        rows: &mut dyn Rows,
        bytes_read: &dyn Fn(f64) -> u64,
    ) -> Result<(), String> {
        let (mut next, mut number) = (self.first.take(), 0);
        while let Some(batch) = next {
            let (columns, count) = (to_cells(&batch)?, batch.num_rows());
            rows.start_arrow(batch);
            for row in 0..count {
                columns.iter().for_each(|cells| rows.cell(cells.get(row)));
                let text = |pick: &Option<Pick>, as_words: bool| {
                    pick.as_ref().map_or("".into(), |pick| {
                        follow(columns[pick.column].get(row), &pick.keys, as_words)
                    })
                };
                let (board, n, moves) = (
                    text(&self.roles.board, false),
                    text(&self.roles.n, false),
                    text(&self.roles.moves, true),
                );
                number += 1;
                rows.finish(self.roles.subject(&board, &n, &moves), number, b"");
            }
            if !rows.flush(bytes_read(number as f64 / self.total_rows.max(1) as f64)) {
                break;
            }
            next = carefully(|| self.batches.next().transpose())
                .map_err(|why| format!("{why}, after row {number}"))?;
        }
        Ok(())
    }
}
