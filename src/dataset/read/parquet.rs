//! Parquet. Its batches travel on as they are, and only the cells that hold a task are looked at.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ProjectionMask};

use super::detect::roles::find_roles;
use super::limits::check_width;
use super::range_index::RangeIndex;
use super::rows::{Consumer, Rows};
use super::splitter::{Recognised, SAMPLE_RECORDS};
use super::table::names::unique_names;
use super::table::nested::{Pick, SampledColumn, add_candidates, text_at};
use super::table::row::{Record, RowReader};
use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::rows::arrow::ArrowValue;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::parquet_type::{Opaque, ParquetType, noted, schema_as_bytes};
use crate::dataset::rows::source::{ColumnKind, Framing, InputColumn, Source};

/// About how much of a file is decoded at a time.
const BATCH_BYTES: i64 = 1 << 20;
/// Each column of a batch has a fixed cost, so a wide file takes at least this much of each.
const COLUMN_BYTES: i64 = 2 << 10;

pub(super) struct Reader {
    batches: ParquetRecordBatchReader,
    first: Option<RecordBatch>,
    total_rows: i64,
    table: RowReader,
    index: Option<RangeIndex>,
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
    let usual = carefully(|| ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()))?;
    let lossless = carefully(|| without_loss(&file, &usual))?;
    let mut categories = carefully(|| ordered_categories(&file, &lossless))?;
    let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(file, lossless);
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
        let mut of_column = Vec::new();
        if let Some(batch) = &first {
            for row in 0..batch.num_rows().min(SAMPLE_RECORDS) {
                add_candidates(
                    &mut of_column,
                    (row, column),
                    vec![name.clone()],
                    Cell::of_arrow(batch, column, row),
                );
            }
        }
        if of_column.is_empty() {
            of_column.push(SampledColumn { column, path: vec![name.clone()], samples: Vec::new() });
        }
        candidates.append(&mut of_column);
    }
    let mut warnings = Vec::new();
    let table = RowReader::new(find_roles(&candidates, hints, &mut warnings)?);
    let pairs = usual.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let metadata: BTreeMap<_, _> =
        pairs.filter_map(|pair| Some((pair.key.clone(), pair.value.clone()?))).collect();
    let declared =
        declared_schema(&metadata).filter(|schema| schema.fields().len() == fields.len());
    let stored = usual.parquet_schema().root_schema().get_fields();
    if stored.len() != fields.len() {
        return Err("it has a column that is an empty group".into());
    }
    let columns = names.into_iter().enumerate().map(|(index, name)| {
        let declared = declared.as_ref().map(|schema| schema.fields()[index].clone());
        let parquet_type = ParquetType {
            field: fields[index].clone(),
            declared,
            stored: stored[index].clone(),
            categories: std::mem::take(&mut categories[index]),
        };
        InputColumn { name, kind: ColumnKind::Arrow(parquet_type) }
    });
    let mut source = Source {
        columns: columns.collect(),
        framing: Framing::Parquet,
        metadata,
        format: Some(InputFormat::Parquet),
        ..Source::default()
    };
    let index = hints.labels_rows.then(|| RangeIndex::add_to(&mut source, total_rows)).flatten();
    Ok(Recognised { source, reader: Reader { batches, first, total_rows, table, index }, warnings })
}

/// Has each [`Opaque`] value read as its bytes.
fn without_loss(
    file: &File,
    usual: &ArrowReaderMetadata,
) -> parquet::errors::Result<ArrowReaderMetadata> {
    let (schema, mut notes) = (usual.parquet_schema(), Vec::new());
    for (index, leaf) in schema.columns().iter().enumerate() {
        let column = usual.schema().fields().get(schema.get_column_root_idx(index));
        let has_zone = column
            .is_some_and(|column| matches!(column.data_type(), DataType::Timestamp(_, Some(_))));
        notes.push(
            Opaque::of_leaf(leaf.self_type())
                .map(|note| if has_zone { Opaque::Int96InUtc } else { note }),
        );
    }
    if notes.iter().all(Option::is_none) {
        return Ok(usual.clone());
    }
    let options = ArrowReaderOptions::new().with_parquet_schema(schema_as_bytes(schema)?.into());
    let (bytes, mut notes) = (ArrowReaderMetadata::load(file, options)?, notes.into_iter());
    let fields: Vec<_> =
        bytes.schema().fields().iter().map(|field| noted(field, &mut notes)).collect();
    let options = ArrowReaderOptions::new().with_schema(Schema::new(fields).into());
    ArrowReaderMetadata::try_new(bytes.metadata().clone(), options)
}

/// For each column its categories, if it is an ordered categorical of text. The reader keeps a
/// dictionary whole only within one row group, so they come from the first row alone.
fn ordered_categories(
    file: &File,
    metadata: &ArrowReaderMetadata,
) -> parquet::errors::Result<Vec<Vec<String>>> {
    let fields = metadata.schema().fields();
    let mut categories = vec![Vec::new(); fields.len()];
    let is_ordered = |&column: &usize| fields[column].dict_is_ordered() == Some(true);
    let ordered: Vec<_> = (0..fields.len()).filter(is_ordered).collect();
    if ordered.is_empty() {
        return Ok(categories);
    }
    let mask = ProjectionMask::roots(metadata.parquet_schema(), ordered.iter().copied());
    let reader =
        ParquetRecordBatchReaderBuilder::new_with_metadata(file.try_clone()?, metadata.clone());
    let first = reader.with_projection(mask).with_batch_size(1).build()?.next().transpose()?;
    for (column, array) in ordered.into_iter().zip(first.iter().flat_map(RecordBatch::columns)) {
        let values = array.as_any_dictionary().values();
        let name = |at| Some(ArrowValue::at(values, &fields[column], at)?.as_str()?.to_owned());
        categories[column] = (0..values.len()).map(name).collect::<Option<_>>().unwrap_or_default();
    }
    Ok(categories)
}

/// The reader heeds only some of this schema, and other programs heed more.
fn declared_schema(metadata: &BTreeMap<String, String>) -> Option<Schema> {
    let bytes = BASE64_STANDARD.decode(metadata.get(ARROW_SCHEMA_META_KEY)?).ok()?;
    carefully(|| arrow_ipc::convert::try_schema_from_ipc_buffer(&bytes)).ok()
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
            let labelled = self.index.as_ref().map(|index| index.label(&batch, rows_before));
            let labelled = labelled.transpose().map_err(|cause| cause.to_string())?;
            rows.start_arrow(labelled.unwrap_or_else(|| batch.clone()));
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
        text_at(Cell::of_arrow(self.0, pick.column, self.1), &pick.keys, as_words)
    }

    fn for_each_cell(&self, names: &[String], mut visit: impl FnMut(&str, Cell)) {
        for (column, name) in names.iter().enumerate() {
            visit(name, Cell::of_arrow(self.0, column, self.1));
        }
    }
}
