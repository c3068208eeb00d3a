//! What `evaluate` asks of every board, and the table that it makes of the answers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{Array as _, ArrayRef, LargeBinaryArray, RecordBatch, StringArray, StructArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field, Fields, Schema};
use prost::Message;
use pyo3::prelude::*;

use super::arrow::{ArrowBatch, lend, to_record_batch};
use super::errors::{task_error, value_error};
use crate::Error;
use crate::chess::answer::array::Array;
use crate::chess::{Column, Flag, Run};
use crate::client::{Expected, Reply};
use crate::dataset::{data_type, to_arrow};
use crate::query::{Query, QueryPlan};
use crate::wire::{Batch, Texts, proto};

fn resolve(query: &str) -> PyResult<QueryPlan> {
    Query::from_json(query).and_then(|query| query.resolve()).map_err(task_error)
}

/// The encoded `QueryPlan` of a query in JSON, as a worker on the network would give it.
#[pyfunction]
pub(super) fn plan_query(query: &str) -> PyResult<Vec<u8>> {
    Ok(proto::QueryPlan::from(&resolve(query)?).encode_to_vec())
}

#[pyclass(frozen, module = "queenside._native")]
pub(super) struct Request {
    plan: QueryPlan,
    /// The plan's columns as pyarrow has them, and as we do.
    schema: Py<PyAny>,
    fields: Fields,
}

#[pymethods]
impl Request {
    #[new]
    fn new(query: &str, schema: Bound<PyAny>) -> PyResult<Self> {
        let plan = resolve(query)?;
        let field = |column: &Column| Field::new(column.name(), data_type(column.kind()), true);
        let fields: Fields = plan.schema.iter().map(field).collect();
        // Rows are later taken for this schema's with no check.
        let ours = ArrowBatch(RecordBatch::new_empty(Schema::new(fields.clone()).into()));
        let ours = schema.py().import("pyarrow")?.call_method1("record_batch", (ours,))?;
        if ours.getattr("schema")?.getattr("types")?.ne(schema.getattr("types")?)? {
            return Err(value_error("the schema has other types than its columns do"));
        }
        Ok(Self { plan, schema: schema.unbind(), fields })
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
    /// The batch, and an empty reply to it. `graded` has any claims, and then any answer keys.
    pub fn batch(
        &self,
        py: Python,
        boards: &Boards,
        graded: &[LargeBinaryArray],
    ) -> PyResult<(Batch, Reply)> {
        let mut texts = slices(py, &boards.texts)?;
        // As empty texts these fail at once.
        for &index in boards.errors.keys() {
            texts.spans[index].end = texts.spans[index].start;
        }
        let list =
            |place| graded.get(place).map_or(Ok(Texts::default()), |texts| slices(py, texts));
        let (played, answer_keys) = (list(0)?, list(1)?);
        let (work, rows_before) = (self.plan.work.clone(), boards.first - 1);
        let batch =
            Batch { work, rows_before, boards: texts, played, answer_keys, ..Batch::default() };
        let reply = Reply::new(Expected::of(&batch));
        Ok((batch, reply))
    }

    pub fn table(&self, boards: &Boards, reply: Reply) -> Result<Table, ArrowError> {
        let mut runs = reply.into_runs();
        if !boards.errors.is_empty() {
            runs.iter_mut().for_each(|run| put_known_errors(Arc::make_mut(run), &boards.errors));
        }
        let kept: Vec<_> = runs
            .iter()
            .flat_map(|run| matching_rows(run).map(move |rows| (&**run, rows)))
            .collect();
        let array = |&column: &Column| -> Result<ArrayRef, _> {
            if column == Column::Input {
                return Ok(Arc::new(self.inputs(&boards.texts, &kept)?));
            }
            let row_bytes = if column.is_derived() { 0 } else { column.declaration().usual_bytes };
            let mut array = Array::with_capacity(
                column.kind(),
                kept.iter().map(|(_, rows)| rows.len()).sum(),
                row_bytes,
            );
            kept.iter().for_each(|(run, rows)| run.append_to(&mut array, column, rows.clone()));
            to_arrow(array)
        };
        let arrays = self.plan.schema.iter().map(array).collect::<Result<_, _>>()?;

        let shows_errors = self.plan.schema.iter().any(|column| column.is_error());
        let unseen = runs.iter().flat_map(|run| {
            let hidden = run.remarks.iter().filter(|remark| remark.unmatched || !shows_errors);
            hidden.filter_map(|remark| {
                Some((run.number_of(remark.row), remark.error.as_ref()?.to_string()))
            })
        });
        Ok(Table {
            rows: StructArray::try_new(self.fields.clone(), arrays, None)?,
            unseen: unseen.collect(),
        })
    }

    fn inputs(
        &self,
        texts: &LargeBinaryArray,
        kept: &[(&Run, Range<usize>)],
    ) -> Result<StringArray, ArrowError> {
        let is_row_for_row = !self.plan.work.questions.plies && !self.plan.work.selects();
        let boards = kept.iter().flat_map(|(run, rows)| rows.clone().map(|row| run.board_of(row)));
        is_row_for_row
            .then(|| as_strings(texts))
            .flatten()
            .map_or_else(|| copy_strings(texts, boards), Ok)
    }

    pub fn to_pyarrow<'py>(
        &self,
        py: Python<'py>,
        rows: StructArray,
    ) -> PyResult<Bound<'py, PyAny>> {
        to_record_batch(rows, self.schema.bind(py))
    }
}

/// A board with a known error was sent as an empty text, for which the worker has another error.
fn put_known_errors(run: &mut Run, errors: &BTreeMap<usize, Error>) {
    for place in 0..run.remarks.len() {
        if let Some(error) = errors.get(&run.board_of(run.remarks[place].row)) {
            run.remarks[place].error = Some(error.clone());
        }
    }
}

/// The stretches between the rows that are there only for their errors.
fn matching_rows(run: &Run) -> impl Iterator<Item = Range<usize>> {
    let ends = run.remarks.iter().filter(|remark| remark.unmatched).map(|remark| remark.row);
    ends.chain([run.len()]).scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end))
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
