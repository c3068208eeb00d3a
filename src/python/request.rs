//! What `evaluate` asks of every board, and the table that it makes of the answers.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow_array::builder::StringBuilder;
use arrow_array::{Array, ArrayRef, LargeBinaryArray, RecordBatch, StringArray};
use arrow_buffer::{Buffer, OffsetBuffer};
use arrow_schema::{ArrowError, Field, Schema};
use bytes::Bytes;
use pyo3::prelude::*;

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
    names: Vec<String>,
    /// All but the input.
    columns: Vec<ReplyColumn>,
}

#[pymethods]
impl Request {
    /// `settings` is the `EvaluateRequest` that a client would send, so that both ask the same.
    #[new]
    fn new(settings: &[u8], names: Vec<String>) -> PyResult<Self> {
        let settings = Batch::read(Bytes::copy_from_slice(settings), &Limits::DEFAULT);
        let settings = settings.map_err(|refused| task_error(refused.error))?;
        let column = |name: &String| {
            ReplyColumn::named(name).ok_or_else(|| value_error(format!("{name:?} is no column")))
        };
        let columns =
            names.iter().filter(|name| *name != INPUT).map(column).collect::<PyResult<_>>()?;
        Ok(Self { settings, names, columns })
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

impl Request {
    /// The batch, and an empty reply to it.
    pub fn batch(
        &self,
        boards: &Boards,
        claims: Option<&LargeBinaryArray>,
        chess960: bool,
    ) -> (Batch, Reply) {
        let Batch { mut questions, time_limit, wants_annotations, .. } = self.settings;
        questions.options.chess960 |= chess960;
        let mut texts = slices(&boards.texts);
        // As empty texts these fail at once.
        for &index in boards.errors.keys() {
            texts.spans[index].end = texts.spans[index].start;
        }
        let (columns, plies) = (questions.columns, questions.plies);
        let reply = Reply::new(Expected {
            boards: texts.spans.len(),
            columns,
            plies,
            ..Expected::default()
        });
        let played = claims.map(slices).unwrap_or_default();
        (
            Batch {
                questions,
                time_limit,
                wants_annotations,
                boards: texts,
                played,
                ..Batch::default()
            },
            reply,
        )
    }

    /// The rows, and with plies how many of them each game has.
    pub fn table(
        &self,
        boards: &Boards,
        reply: &Reply,
    ) -> Result<(RecordBatch, Vec<usize>), ArrowError> {
        let plies = self.settings.questions.plies;
        let (table, mut lengths) =
            (ReplyTable::new(reply, boards.first, plies, &boards.errors), Vec::new());
        if plies {
            lengths.resize(boards.texts.len(), 0);
            table.boards().for_each(|board| lengths[board] += 1);
        }
        let mut arrays = table.arrays(&self.columns)?;
        if let Some(place) = self.names.iter().position(|name| name == INPUT) {
            let as_they_are = if plies { None } else { as_strings(&boards.texts) };
            let inputs =
                as_they_are.map_or_else(|| copy_strings(&boards.texts, table.boards()), Ok);
            arrays.insert(place, Arc::new(inputs?));
        }
        let field =
            |(name, array): (&String, &ArrayRef)| Field::new(name, array.data_type().clone(), true);
        let schema = Schema::new(self.names.iter().zip(&arrays).map(field).collect::<Vec<_>>());
        Ok((RecordBatch::try_new(schema.into(), arrays)?, lengths))
    }
}

/// The part of the array's buffer that it uses, and where in the buffer that starts.
fn used_part(texts: &LargeBinaryArray) -> (Buffer, i64) {
    let (start, end) = (texts.offsets()[0], texts.offsets()[texts.len()]);
    (texts.values().slice_with_length(start as usize, (end - start) as usize), start)
}

/// The bytes are copied in one piece. To give back Python's own buffer may take the GIL, which a
/// worker's thread must never wait for.
///
/// A worker refuses a batch that is too long for 32 bits, before it looks at any span.
fn slices(texts: &LargeBinaryArray) -> Texts {
    let (buffer, start) = used_part(texts);
    let spans =
        texts.offsets().windows(2).map(|ends| (ends[0] - start) as u32..(ends[1] - start) as u32);
    Texts { buffer: Bytes::copy_from_slice(&buffer), spans: spans.collect() }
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
