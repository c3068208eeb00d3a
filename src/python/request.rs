//! What `evaluate` asks of every board, and the table that it makes of the answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{Array, LargeBinaryArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, Field, Fields, Schema};
use bytes::Bytes;
use pyo3::prelude::*;

use super::arrow::{ArrowBatch, lend, to_record_batch};
use super::errors::{task_error, value_error};
use crate::Error;
use crate::client::Reply;
use crate::dataset::{ReplyColumn, ReplyTable};
use crate::wire::{Batch, Expected, Limits, Texts};

/// The column that repeats the boards.
const INPUT: &str = "input";

#[pyclass(frozen, module = "queenside._native")]
pub(super) struct Request {
    /// It has everything but its boards.
    settings: Batch,
    /// As pyarrow has it, and as we do.
    schema: Py<PyAny>,
    fields: Fields,
    /// All but the input.
    columns: Vec<ReplyColumn>,
}

#[pymethods]
impl Request {
    /// `settings` is the `EvaluateRequest` that a client would send, so that both ask the same.
    #[new]
    fn new(settings: &[u8], schema: Bound<PyAny>) -> PyResult<Self> {
        let settings = Batch::read(Bytes::copy_from_slice(settings), &Limits::DEFAULT);
        let settings = settings.map_err(|refused| task_error(refused.error))?;
        let (mut fields, mut columns) = (Vec::new(), Vec::new());
        for name in schema.getattr("names")?.extract::<Vec<String>>()? {
            let column = ReplyColumn::named(&name);
            let data_type = column.as_ref().map(|column| column.data_type().clone());
            let data_type = data_type.or((name == INPUT).then_some(DataType::Utf8));
            let data_type =
                data_type.ok_or_else(|| value_error(format!("{name:?} is no column")))?;
            fields.push(Field::new(name, data_type, true));
            columns.extend(column);
        }
        let (fields, theirs) = (Fields::from(fields), schema.getattr("types")?);
        // Rows are later taken for this schema's with no check.
        let ours = ArrowBatch(RecordBatch::new_empty(Schema::new(fields.clone()).into()));
        let ours = schema.py().import("pyarrow")?.call_method1("record_batch", (ours,))?;
        if ours.getattr("schema")?.getattr("types")?.ne(theirs)? {
            return Err(value_error("the schema has other types than its columns do"));
        }
        Ok(Self { settings, schema: schema.unbind(), fields, columns })
    }
}

/// The boards of one batch.
pub(super) struct Boards {
    /// The number of the first, from 1.
    pub first: u64,
    pub texts: LargeBinaryArray,
    /// Those that were known before the worker saw a board, by its index.
    pub errors: BTreeMap<usize, Error>,
}

/// The answers to one batch.
pub(super) struct Table {
    pub rows: StructArray,
    /// The errors that have no row or no column, each with its board's number.
    pub unseen: Vec<(u64, String)>,
}

impl Request {
    /// The batch, and an empty reply to it.
    pub fn batch(
        &self,
        py: Python,
        boards: &Boards,
        claims: Option<&LargeBinaryArray>,
    ) -> PyResult<(Batch, Reply)> {
        let Batch { questions, time_limit, wants_annotations, extracts, ref selection, .. } =
            self.settings;
        let mut texts = slices(py, &boards.texts)?;
        // As empty texts these fail at once.
        for &index in boards.errors.keys() {
            texts.spans[index].end = texts.spans[index].start;
        }
        let (columns, plies) = (questions.columns, questions.plies);
        let reply = Reply::new(Expected {
            boards: texts.spans.len(),
            columns,
            plies,
            selects: selection.is_some(),
            ..Expected::default()
        });
        let played = claims.map(|claims| slices(py, claims)).transpose()?.unwrap_or_default();
        Ok((
            Batch {
                questions,
                selection: selection.clone(),
                rows_before: boards.first - 1,
                time_limit,
                wants_annotations,
                extracts,
                boards: texts,
                played,
                ..Batch::default()
            },
            reply,
        ))
    }

    pub fn table(&self, boards: &Boards, reply: &Reply) -> Result<Table, ArrowError> {
        let plies = self.settings.questions.plies;
        let table = ReplyTable::new(reply, boards.first, plies, &boards.errors);
        let selects = self.settings.selection.is_some();
        let mut arrays = table.arrays(&self.columns)?;
        if let Some(place) = self.fields.iter().position(|field| field.name() == INPUT) {
            let as_they_are = if plies || selects { None } else { as_strings(&boards.texts) };
            let inputs =
                as_they_are.map_or_else(|| copy_strings(&boards.texts, table.boards()), Ok);
            arrays.insert(place, Arc::new(inputs?));
        }
        let shows_errors =
            self.fields.iter().any(|own| matches!(&**own.name(), "error" | "error_code"));
        let unmatched = table.unmatched.iter().map(|(row, error)| (*row, error));
        let unseen = unmatched.chain(table.errors().filter(|_| !shows_errors));
        Ok(Table {
            rows: StructArray::try_new(self.fields.clone(), arrays, None)?,
            unseen: unseen.map(|(row, error)| (row, error.to_string())).collect(),
        })
    }

    pub fn to_pyarrow<'py>(
        &self,
        py: Python<'py>,
        rows: StructArray,
    ) -> PyResult<Bound<'py, PyAny>> {
        to_record_batch(rows, self.schema.bind(py))
    }
}

/// The part of the array's buffer that it uses, and where in the buffer that starts.
fn used_part(texts: &LargeBinaryArray) -> (Buffer, i64) {
    let (start, end) = (texts.offsets()[0], texts.offsets()[texts.len()]);
    (texts.values().slice_with_length(start as usize, (end - start) as usize), start)
}

/// A worker refuses a batch that is too long for 32 bits, before it looks at any span.
fn slices(py: Python, texts: &LargeBinaryArray) -> PyResult<Texts> {
    let (buffer, start) = used_part(texts);
    let spans =
        texts.offsets().windows(2).map(|ends| (ends[0] - start) as u32..(ends[1] - start) as u32);
    Ok(Texts { buffer: lend(py, buffer)?, spans: spans.collect() })
}

/// With no copy, unless that cannot be done.
fn as_strings(texts: &LargeBinaryArray) -> Option<StringArray> {
    let (buffer, start) = used_part(texts);
    i32::try_from(buffer.len()).ok()?;
    let offsets =
        OffsetBuffer::new(texts.offsets().iter().map(|offset| (offset - start) as i32).collect());
    StringArray::try_new(offsets, buffer, texts.nulls().cloned()).ok()
}

fn copy_strings(
    texts: &LargeBinaryArray,
    rows: impl Iterator<Item = usize>,
) -> Result<StringArray, ArrowError> {
    let mut strings = StringBuilder::new();
    for row in rows {
        let text = texts.is_valid(row).then(|| String::from_utf8_lossy(texts.value(row)));
        let length = strings.values_slice().len() + text.as_ref().map_or(0, |text| text.len());
        i32::try_from(length).map_err(|_| ArrowError::OffsetOverflowError(length))?;
        strings.append_option(text);
    }
    Ok(strings.finish())
}
