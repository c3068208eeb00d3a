//! Answered rows to an Arrow batch. A Parquet input's own columns are handed on as they are.

mod typed;

use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, ListBuilder, MapBuilder, StringBuilder,
    UInt64Builder,
};
use arrow_array::{Array, ArrayRef, RecordBatch, new_null_array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};

use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::source::{ColumnKind, InputColumn};
use crate::dataset::write::choice::Origin;
use crate::dataset::write::columns::{OutputColumn, Source, Type};
use crate::dataset::write::layout::{Layout, Slot, Values};
use crate::dataset::write::value::Value;
use typed::{gather, to_arrow};

pub(crate) struct Batches {
    layout: Arc<Layout>,
    pub schema: SchemaRef,
}

impl Batches {
    pub fn new(layout: Arc<Layout>) -> Self {
        let field = |(name, origin): &(String, Origin)| match origin {
            Origin::Theirs(InputColumn { kind: ColumnKind::Arrow(own), .. }) => {
                Field::clone(&own.field).with_name(name).with_nullable(true)
            }
            _ => Field::new(name, Builder::new(origin).finish(0).data_type().clone(), true),
        };
        let schema = Arc::new(Schema::new(layout.columns.iter().map(field).collect::<Vec<_>>()));
        Self { layout, schema }
    }

    /// Builds it column by column, from the answers of one chunk.
    pub fn build(&self, chunk: &Chunk, answers: &[Answer]) -> Result<RecordBatch, ArrowError> {
        let (mut values, mut scratch) = (Values::new(&self.layout, &chunk.source), Vec::new());
        let rows: Vec<_> = answers.iter().map(|answer| answer.index as u32).collect();
        let most_filled = answers.iter().map(|answer| values.filled(answer)).max().unwrap_or(0);
        let arrays = self.schema.fields().iter().enumerate().map(|(column, field)| {
            match (
                Builder::new(&self.layout.columns[column].1),
                &values.slots[column],
                &chunk.arrow,
            ) {
                (Builder::Copied(_), &Slot::Cell(cell), Some(batch)) => {
                    take(batch.column(cell), &rows)
                }
                (_, &Slot::Ours(&OutputColumn { source: Source::Core(core), .. }), _) => {
                    to_arrow(gather(core, answers), field.data_type())
                }
                _ if column >= most_filled => Ok(new_null_array(field.data_type(), rows.len())),
                (mut builder, ..) => {
                    for answer in answers {
                        builder.append(values.get(column, answer), &mut scratch)?;
                    }
                    Ok(builder.finish(rows.len()))
                }
            }
        });
        RecordBatch::try_new(Arc::clone(&self.schema), arrays.collect::<Result<_, _>>()?)
    }
}

/// These rows of an array. Where they are one run, that is a slice of it.
fn take(array: &ArrayRef, rows: &[u32]) -> Result<ArrayRef, ArrowError> {
    let runs = rows.chunk_by(|a, b| a + 1 == *b);
    let runs: Vec<_> = runs.map(|run| (run[0] as usize, run.len())).collect();
    if let [(start, length)] = runs[..] {
        return Ok(array.slice(start, length));
    }
    let data = array.to_data();
    let mut taken = arrow_data::transform::MutableArrayData::new(vec![&data], false, rows.len());
    runs.into_iter().try_for_each(|(start, length)| taken.try_extend(0, start, start + length))?;
    Ok(arrow_array::make_array(taken.freeze()))
}

enum Builder {
    Integer(Int64Builder),
    Count(UInt64Builder),
    Float(Float64Builder),
    Flag(BooleanBuilder),
    Text(StringBuilder),
    List(Box<ListBuilder<StringBuilder>>),
    Tags(Box<MapBuilder<StringBuilder, StringBuilder>>),
    /// Taken whole, from the input's own batch or from the worker's.
    Copied(DataType),
}

impl Builder {
    fn new(origin: &Origin) -> Self {
        let (text, list) = (StringBuilder::new, || ListBuilder::new(StringBuilder::new()));
        match origin {
            Origin::Ours(column) => match column.kind {
                Type::Number => Self::Integer(Int64Builder::new()),
                Type::Count => Self::Count(UInt64Builder::new()),
                Type::Flag => Self::Flag(BooleanBuilder::new()),
                Type::Text => Self::Text(text()),
                Type::List => Self::List(list().into()),
                Type::Seconds => Self::Float(Float64Builder::new()),
                Type::MoveIds => Self::Copied(DataType::new_list(DataType::UInt16, true)),
                Type::Attacks => {
                    Self::Copied(MapBuilder::new(None, text(), list()).finish().data_type().clone())
                }
            },
            Origin::Theirs(column) => match &column.kind {
                ColumnKind::Integer => Self::Integer(Int64Builder::new()),
                ColumnKind::Float => Self::Float(Float64Builder::new()),
                ColumnKind::Flag => Self::Flag(BooleanBuilder::new()),
                ColumnKind::Tags => Self::Tags(MapBuilder::new(None, text(), text()).into()),
                ColumnKind::Text | ColumnKind::Extra => Self::Text(text()),
                ColumnKind::Arrow(own) => Self::Copied(own.field.data_type().clone()),
            },
        }
    }

    #[inline]
    fn append(&mut self, value: Value, scratch: &mut Vec<u8>) -> Result<(), ArrowError> {
        match (self, value) {
            (Self::Integer(builder), Value::Number(number)) => builder.append_value(number as i64),
            (Self::Integer(builder), _) => builder.append_option(parsed(value)),
            (Self::Count(builder), Value::Number(number)) => builder.append_value(number),
            (Self::Count(builder), _) => builder.append_null(),
            (Self::Float(builder), _) => builder.append_option(parsed(value)),
            (Self::Flag(builder), Value::Flag(flag)) => builder.append_value(flag),
            (Self::Flag(builder), _) => builder.append_option(parsed(value)),
            (Self::Text(builder), Value::Cell(Cell::Null)) => builder.append_null(),
            (Self::Text(builder), _) => builder.append_value(value.to_text(scratch)),
            (Self::List(builder), Value::Joined(words)) => {
                builder.append_value(words.split_ascii_whitespace().map(Some))
            }
            (Self::List(builder), _) => builder.append_null(),
            (Self::Tags(builder), Value::Cell(Cell::Tags(tags))) => {
                let mut rest = tags.iter();
                while let Some((name, value)) = rest.next() {
                    // A map's keys must differ, so the last of a name holds.
                    if rest.clone().all(|(later, _)| later != name) {
                        builder.keys().append_value(name);
                        builder.values().append_value(value);
                    }
                }
                builder.append(true)?;
            }
            (Self::Tags(builder), _) => builder.append(false)?,
            (Self::Copied(_), _) => {}
        }
        Ok(())
    }

    /// A copied column comes back as nulls.
    fn finish(&mut self, rows: usize) -> ArrayRef {
        match self {
            Self::Integer(builder) => Arc::new(builder.finish()),
            Self::Count(builder) => Arc::new(builder.finish()),
            Self::Float(builder) => Arc::new(builder.finish()),
            Self::Flag(builder) => Arc::new(builder.finish()),
            Self::Text(builder) => Arc::new(builder.finish()),
            Self::List(builder) => Arc::new(builder.finish()),
            Self::Tags(builder) => Arc::new(builder.finish()),
            Self::Copied(data_type) => new_null_array(data_type, rows),
        }
    }
}

/// A number or a boolean of a JSON input.
fn parsed<T: std::str::FromStr>(value: Value) -> Option<T> {
    if let Value::Cell(Cell::Json(json)) = value { json.parse().ok() } else { None }
}
