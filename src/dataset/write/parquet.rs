//! Parquet, in two steps. Rows are encoded into segments, each a whole small Parquet file after its
//! length. A [`Joiner`] then copies the segments' row groups into one file, without encoding again.

use std::io::{self, Read, Write};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

/// The batches of one segment, before they are encoded.
#[derive(Default)]
pub(super) struct Segment {
    batches: Vec<RecordBatch>,
    pub rows: u64,
    bytes: usize,
}

impl Segment {
    /// True once it is full. Each column costs a row group some metadata, so wide ones are larger.
    pub fn add(&mut self, batch: RecordBatch) -> bool {
        let most_bytes = (16 << 20).max(batch.num_columns() << 15).min(64 << 20);
        // A slice counts only its own part of a buffer.
        let own_bytes = |array: &arrow_array::ArrayRef| array.to_data().get_slice_memory_size();
        self.bytes += batch.columns().iter().flat_map(own_bytes).sum::<usize>();
        self.rows += batch.num_rows() as u64;
        self.batches.push(batch);
        self.bytes >= most_bytes
    }

    pub fn encode(self) -> io::Result<Vec<u8>> {
        let Some(first) = self.batches.first() else { return Ok(Vec::new()) };
        let mut writer = new_writer(Vec::new(), first.schema())?;
        self.batches.into_iter().try_for_each(|batch| writer.write(&batch))?;
        let file = writer.into_inner()?;
        Ok([&(file.len() as u64).to_le_bytes()[..], &file].concat())
    }
}

fn new_writer<W: Write + Send>(output: W, schema: SchemaRef) -> io::Result<ArrowWriter<W>> {
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_statistics_enabled(EnabledStatistics::Chunk);
    Ok(ArrowWriter::try_new(output, schema, Some(properties.build()))?)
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
