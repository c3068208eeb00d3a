//! Our own columns of some answers, as Arrow arrays. Each kind of source has its own loop.

use std::sync::Arc;

use arrow_array::builder::NullBufferBuilder;
use arrow_array::{ArrayRef, Int64Array, StringArray, new_null_array};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, DataType};

use super::builder::Builder;
use super::typed::{gather, to_arrow};
use crate::client::BoardAnswer;
use crate::dataset::escape::put_word;
use crate::dataset::rows::answer::Answer;
use crate::dataset::write::columns::{Getter, OutputColumn, Source, Type};
use crate::dataset::write::value::Value;

pub(super) struct OurArrays<'a> {
    answers: &'a [Answer<'a>],
    /// The few that are not [ordinary](Answer::is_ordinary).
    detailed: Vec<usize>,
}

impl<'a> OurArrays<'a> {
    pub fn new(answers: &'a [Answer<'a>]) -> Self {
        let detailed = (0..answers.len()).filter(|&row| !answers[row].is_ordinary()).collect();
        Self { answers, detailed }
    }

    pub fn build(
        &self,
        column: &OutputColumn,
        data_type: &DataType,
    ) -> Result<ArrayRef, ArrowError> {
        let (answers, kind) = (self.answers, column.kind);
        match column.source {
            Source::Core(core) => to_arrow(gather(core, answers), data_type),
            Source::Report(get) if kind == Type::Text => self.words(get),
            Source::Report(get) => Ok(self.numbers(|answer| get(&answer.board))),
            Source::Detail(_) if self.detailed.is_empty() => {
                Ok(new_null_array(data_type, answers.len()))
            }
            Source::Detail(get) => self.sparse(kind, get, self.detailed.iter().copied()),
            Source::Row(get) if kind == Type::Number => {
                let mut scratch = String::new();
                Ok(self.numbers(|answer| match get(answer, &mut scratch) {
                    Some(Value::Number(number)) => Some(Value::Number(number)),
                    _ => None,
                }))
            }
            Source::Row(get) => self.sparse(kind, get, 0..answers.len()),
        }
    }

    fn words(
        &self,
        get: fn(&BoardAnswer) -> Option<Value<'static>>,
    ) -> Result<ArrayRef, ArrowError> {
        let rows = self.answers.len();
        let (mut text, mut nulls) = (Vec::with_capacity(8 * rows), NullBufferBuilder::new(rows));
        let ends = self.answers.iter().map(|answer| {
            if let Some(Value::Word(word)) = get(&answer.board) {
                put_word(&mut text, word);
                nulls.append_non_null();
            } else {
                nulls.append_null();
            }
            text.len() as i32
        });
        let offsets = OffsetBuffer::new(std::iter::once(0).chain(ends).collect());
        Ok(Arc::new(StringArray::try_new(offsets, text.into(), nulls.finish())?))
    }

    fn numbers(&self, mut get: impl FnMut(&'a Answer<'a>) -> Option<Value<'static>>) -> ArrayRef {
        let mut nulls = NullBufferBuilder::new(self.answers.len());
        let numbers = self.answers.iter().map(|answer| {
            let number =
                if let Some(Value::Number(number)) = get(answer) { Some(number) } else { None };
            nulls.append(number.is_some());
            number.unwrap_or(0) as i64
        });
        Arc::new(Int64Array::new(numbers.collect::<Vec<_>>().into(), nulls.finish()))
    }

    /// All but these rows are empty.
    fn sparse(
        &self,
        kind: Type,
        get: Getter,
        rows: impl Iterator<Item = usize>,
    ) -> Result<ArrayRef, ArrowError> {
        let (mut builder, mut length) = (Builder::ours(kind), 0);
        let (mut text, mut scratch) = (String::new(), Vec::new());
        for row in rows {
            text.clear();
            if let Some(value) = get(&self.answers[row], &mut text) {
                if row > length {
                    builder.append_nulls(row - length)?;
                }
                builder.append(value, &mut scratch)?;
                length = row + 1;
            }
        }
        builder.append_nulls(self.answers.len() - length)?;
        Ok(builder.finish(self.answers.len()))
    }
}
