//! Parquet, in two steps. Rows are encoded into segments, each a whole small Parquet file after its
//! length. A [`Joiner`] then copies the segments' row groups into one file, without encoding again.

use std::io::{self, Read, Write};
use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, ListBuilder, MapBuilder, StringBuilder,
    UInt64Builder,
};
use arrow_array::{ArrayRef, RecordBatch, UInt32Array, new_null_array};
use arrow_schema::{DataType, Field, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Map, Value as Json};

use super::Encoder;
use super::layout::{Layout, Origin, Slot, Type, Value, Values};
use crate::dataset::answer::Answer;
use crate::dataset::chunk::{Chunk, ColumnKind};

/// A segment ends at this much memory, or at this many rows.
const SEGMENT_BYTES: usize = 24 << 20;
const SEGMENT_ROWS: usize = 1 << 19;

enum Builder {
    Integer(Int64Builder),
    Count(UInt64Builder),
    Float(Float64Builder),
    Flag(BooleanBuilder),
    Text(StringBuilder),
    List(Box<ListBuilder<StringBuilder>>),
    TextMap(Box<MapBuilder<StringBuilder, StringBuilder>>),
    ListMap(Box<MapBuilder<StringBuilder, ListBuilder<StringBuilder>>>),
    /// Taken from the input's own batch.
    Copied(DataType),
}

impl Builder {
    fn new(origin: &Origin) -> Self {
        let list = || ListBuilder::new(StringBuilder::new());
        match origin {
            Origin::Ours(field) => match field.of_type() {
                Type::Number => Self::Integer(Int64Builder::new()),
                Type::Count => Self::Count(UInt64Builder::new()),
                Type::Flag => Self::Flag(BooleanBuilder::new()),
                Type::Text => Self::Text(StringBuilder::new()),
                Type::List => Self::List(list().into()),
                Type::Attacks => {
                    Self::ListMap(MapBuilder::new(None, StringBuilder::new(), list()).into())
                }
            },
            Origin::Theirs(ColumnKind::Scalar(DataType::Int64)) => {
                Self::Integer(Int64Builder::new())
            }
            Origin::Theirs(ColumnKind::Scalar(DataType::Float64)) => {
                Self::Float(Float64Builder::new())
            }
            Origin::Theirs(ColumnKind::Scalar(_)) => Self::Flag(BooleanBuilder::new()),
            Origin::Theirs(ColumnKind::TextMap) => Self::TextMap(
                MapBuilder::new(None, StringBuilder::new(), StringBuilder::new()).into(),
            ),
            Origin::Theirs(ColumnKind::Text | ColumnKind::Extra) => {
                Self::Text(StringBuilder::new())
            }
            Origin::Theirs(ColumnKind::Arrow(field)) => Self::Copied(field.data_type().clone()),
        }
    }

    fn append(&mut self, value: Value) {
        let text = match value {
            Value::Word(text) | Value::Words(text) | Value::Text(text) | Value::Json(text) => {
                Some(text)
            }
            _ => None,
        };
        let members = || {
            text.and_then(|json| serde_json::from_str::<Map<String, Json>>(json).ok())
                .unwrap_or_default()
        };
        match (self, value) {
            (Self::Integer(builder), Value::Number(number)) => builder.append_value(number as i64),
            (Self::Integer(builder), _) => {
                builder.append_option(text.and_then(|text| text.parse().ok()))
            }
            (Self::Count(builder), Value::Number(number)) => builder.append_value(number),
            (Self::Count(builder), _) => builder.append_null(),
            (Self::Float(builder), _) => {
                builder.append_option(text.and_then(|text| text.parse().ok()))
            }
            (Self::Flag(builder), Value::True | Value::False) => {
                builder.append_value(value == Value::True)
            }
            (Self::Flag(builder), _) => {
                builder.append_option(text.and_then(|text| text.parse().ok()))
            }
            (Self::Text(builder), _) => builder.append_option(text),
            (Self::List(builder), _) => {
                builder.append_option(text.map(|words| words.split(' ').map(Some)))
            }
            // Appending to a map fails only where keys and values differ in number.
            (Self::TextMap(builder), _) => {
                for (key, value) in members() {
                    builder.keys().append_value(key);
                    builder.values().append_option(value.as_str());
                }
                let _ = builder.append(text.is_some());
            }
            (Self::ListMap(builder), _) => {
                for (key, value) in members() {
                    builder.keys().append_value(key);
                    builder
                        .values()
                        .append_value(value.as_array().into_iter().flatten().map(Json::as_str));
                }
                let _ = builder.append(text.is_some());
            }
            (Self::Copied(_), _) => {}
        }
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
            Self::TextMap(builder) => Arc::new(builder.finish()),
            Self::ListMap(builder) => Arc::new(builder.finish()),
            Self::Copied(data_type) => new_null_array(data_type, rows),
        }
    }
}

pub(super) struct Parquet {
    values: Values,
    /// `None` for a column that is left out.
    builders: Vec<Option<Builder>>,
    schema: SchemaRef,
    /// The current chunk's rows that were added.
    rows: Vec<u32>,
    segment: Option<ArrowWriter<Vec<u8>>>,
}

impl Parquet {
    pub fn new(layout: Arc<Layout>, with_answers: bool) -> Self {
        let (mut builders, mut fields) = (Vec::new(), Vec::new());
        for (name, origin) in &layout.columns {
            let mut builder =
                (with_answers || matches!(origin, Origin::Theirs(_))).then(|| Builder::new(origin));
            fields.extend(builder.as_mut().map(|builder| match origin {
                Origin::Theirs(ColumnKind::Arrow(field)) => {
                    Field::clone(field).with_name(name).with_nullable(true)
                }
                _ => Field::new(name, builder.finish(0).data_type().clone(), true),
            }));
            builders.push(builder);
        }
        Self {
            values: Values::new(layout),
            builders,
            schema: Arc::new(Schema::new(fields)),
            rows: Vec::new(),
            segment: None,
        }
    }

    pub fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn take_batch(&mut self, chunk: &Chunk) -> Result<RecordBatch, arrow_schema::ArrowError> {
        let rows = UInt32Array::from(std::mem::take(&mut self.rows));
        let columns = self.builders.iter_mut().zip(self.values.slots(&chunk.source));
        let arrays =
            columns.filter_map(|(builder, &slot)| match (builder.as_mut()?, slot, &chunk.arrow) {
                (Builder::Copied(_), Slot::Cell(column), Some(batch)) => {
                    Some(take(batch.column(column), rows.values()))
                }
                (builder, ..) => Some(Ok(builder.finish(rows.len()))),
            });
        RecordBatch::try_new(Arc::clone(&self.schema), arrays.collect::<Result<_, _>>()?)
    }
}

/// These rows of an array. Where they are one run, that is a slice of it.
fn take(array: &ArrayRef, rows: &[u32]) -> Result<ArrayRef, arrow_schema::ArrowError> {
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

fn new_writer<W: Write + Send>(output: W, schema: SchemaRef) -> io::Result<ArrowWriter<W>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk);
    Ok(ArrowWriter::try_new(output, schema, Some(properties.build()))?)
}

impl Encoder for Parquet {
    fn add(&mut self, answer: &Answer, _bytes: &mut Vec<u8>) {
        self.rows.push(answer.index as u32);
        self.values.each(answer, |column, value| {
            self.builders[column].iter_mut().for_each(|builder| builder.append(value))
        });
    }

    fn end_chunk(&mut self, chunk: &Chunk, bytes: &mut Vec<u8>) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let batch = self.take_batch(chunk).map_err(io::Error::other)?;
        let segment = match &mut self.segment {
            Some(segment) => segment,
            none => none.insert(new_writer(Vec::new(), Arc::clone(&self.schema))?),
        };
        segment.write(&batch)?;
        let is_full = segment.memory_size() + segment.bytes_written() >= SEGMENT_BYTES
            || segment.in_progress_rows() >= SEGMENT_ROWS;
        if is_full { self.settle(bytes) } else { Ok(()) }
    }

    fn settle(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        if let Some(segment) = self.segment.take() {
            let file = segment.into_inner()?;
            bytes.extend_from_slice(&(file.len() as u64).to_le_bytes());
            bytes.extend_from_slice(&file);
        }
        Ok(())
    }
}

pub(super) struct Joiner<W: Write + Send>(SerializedFileWriter<W>);

impl<W: Write + Send> Joiner<W> {
    pub fn new(output: W, schema: SchemaRef) -> io::Result<Self> {
        Ok(Self(new_writer(output, schema)?.into_serialized_writer()?.0))
    }

    pub fn append_all(&mut self, mut segments: impl Read) -> io::Result<()> {
        let mut length = [0; 8];
        while segments.read(&mut length[..1])? > 0 {
            segments.read_exact(&mut length[1..])?;
            let mut segment = Vec::new();
            (&mut segments).take(u64::from_le_bytes(length)).read_to_end(&mut segment)?;
            self.append(&segment.into()).map_err(unwrap_io)?;
        }
        Ok(())
    }

    fn append(&mut self, segment: &bytes::Bytes) -> parquet::errors::Result<()> {
        for group in ParquetMetaDataReader::new().parse_and_finish(segment)?.row_groups() {
            let mut copy = self.0.next_row_group()?;
            for column in group.columns() {
                let closed = ColumnCloseResult {
                    bytes_written: column.compressed_size() as u64,
                    rows_written: group.num_rows() as u64,
                    metadata: column.clone(),
                    bloom_filter: None,
                    column_index: None,
                    offset_index: None,
                };
                copy.append_column(segment, closed)?;
            }
            copy.close()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.0.finish().map_err(unwrap_io)?;
        self.0.inner_mut().flush()
    }
}

/// Gives back the error of the output itself, so that a closed pipe is still known as one.
fn unwrap_io(error: parquet::errors::ParquetError) -> io::Error {
    match error {
        parquet::errors::ParquetError::External(cause) => {
            cause.downcast().map_or_else(io::Error::other, |cause| *cause)
        }
        other => other.into(),
    }
}
