//! Parquet, in two steps. Rows are encoded into segments, each a whole small Parquet file after its
//! length. A [`Joiner`] then copies the segments' row groups into one file, without encoding again.

mod categorical;
pub(super) mod footer;

use std::io::{self, Read, Seek, Write};

use arrow_array::RecordBatch;
use parquet::arrow::arrow_writer::{
    ArrowColumnWriter, ArrowWriter, ArrowWriterOptions, compute_leaves,
};
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnCloseResult;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaDataOptions, ParquetMetaDataReader};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::types::SchemaDescPtr;

use crate::chess::{Column, Flag};
use crate::dataset::rows::arrow::ArrowValue;
use crate::dataset::rows::parquet_type::{Opaque, have_same_layout, schema_as_bytes};
use footer::Footer;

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

    pub fn encode(self, footer: &Footer) -> io::Result<Vec<u8>> {
        let Some(first) = self.batches.first() else { return Ok(Vec::new()) };
        let mut properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_write_batch_size(16 << 10);
        for leaf in footer.schema.columns() {
            let is = |column: Column| leaf.path().parts()[0] == column.name();
            // Opaque bytes do not sort as their values do, and nobody filters by the range of ids.
            if is(Column::MoveIds) || Opaque::of_leaf(leaf.self_type()).is_some() {
                properties = properties
                    .set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::None);
            }
            // A game's lists repeat themselves, which zstd finds only where no dictionary packs their bits.
            // Positions hardly repeat, so their dictionary would be built and then given up.
            if is(Column::MoveIds) || is(Column::Fen) || is(Column::Epd) {
                properties = properties.set_column_dictionary_enabled(leaf.path().clone(), false);
            }
        }
        let options = ArrowWriterOptions::new()
            .with_properties(properties.build())
            .with_parquet_schema(schema_as_bytes(&footer.schema)?)
            .with_skip_arrow_metadata(true);
        // The writer counts its offsets from where it starts, so the length can go before it.
        let writer = ArrowWriter::try_new_with_options(vec![0; 8], first.schema(), options)?;
        let (mut writer, leaves) = writer.into_serialized_writer()?;
        self.write_row_group(footer, leaves.create_column_writers(0)?, writer.next_row_group()?)?;
        let mut segment = writer.into_inner()?;
        let (length, file) = segment.split_at_mut(8);
        length.copy_from_slice(&(file.len() as u64).to_le_bytes());
        Ok(segment)
    }

    fn write_row_group(
        &self,
        footer: &Footer,
        mut writers: Vec<ArrowColumnWriter>,
        mut group: SerializedRowGroupWriter<Vec<u8>>,
    ) -> parquet::errors::Result<()> {
        for batch in &self.batches {
            let mut writers = writers.iter_mut();
            for (field, array) in batch.schema_ref().fields().iter().zip(batch.columns()) {
                let mut leaves = compute_leaves(field, array)?.into_iter().zip(&mut writers);
                leaves.try_for_each(|(leaf, writer)| writer.write(&leaf))?;
            }
        }
        for (leaf, writer) in writers.into_iter().enumerate() {
            let (chunk, column) = (writer.close()?, footer.schema.get_column_root_idx(leaf));
            if footer.categories[column].is_empty() {
                chunk.append_to_row_group(&mut group)?;
                continue;
            }
            let values: Vec<_> = self.texts(column).collect();
            let description = chunk.close().metadata.column_descr_ptr();
            let (bytes, metadata) =
                categorical::encode(description, &footer.categories[column], &values)?;
            group.append_column(&bytes, closed(&metadata, self.rows))?;
        }
        group.close().map(drop)
    }

    fn texts(&self, column: usize) -> impl Iterator<Item = Option<&str>> {
        self.batches.iter().flat_map(move |batch| {
            let (array, field) = (batch.column(column), batch.schema_ref().field(column));
            (0..array.len()).map(move |row| ArrowValue::at(array, field, row)?.as_str())
        })
    }
}

/// What lets a column chunk that is encoded already be appended to a row group.
fn closed(column: &ColumnChunkMetaData, rows: u64) -> ColumnCloseResult {
    ColumnCloseResult {
        bytes_written: column.compressed_size() as u64,
        rows_written: rows,
        metadata: column.clone(),
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

/// The next segment, unless they have ended.
fn read_segment(segments: &mut impl Read) -> io::Result<Option<bytes::Bytes>> {
    let (mut length, mut segment) = ([0; 8], Vec::new());
    if segments.read(&mut length[..1])? == 0 {
        return Ok(None);
    }
    segments.read_exact(&mut length[1..])?;
    segments.take(u64::from_le_bytes(length)).read_to_end(&mut segment)?;
    Ok(Some(segment.into()))
}

/// Whether more segments can follow these. They cannot once they are joined, nor where they hold a
/// copied column in a type that lost part of its values.
pub(super) fn can_continue(mut segments: impl Read + Seek, footer: &Footer) -> io::Result<bool> {
    let mut magic = [0; 12];
    if segments.read_exact(&mut magic).is_err() || !magic.ends_with(b"PAR1") {
        return Ok(false);
    }
    segments.rewind()?;
    let first = read_segment(&mut segments)?.unwrap_or_default();
    let (theirs, ours) =
        (ParquetMetaDataReader::new().parse_and_finish(&first)?, schema_as_bytes(&footer.schema)?);
    let theirs = theirs.file_metadata().schema_descr().columns();
    let mut pairs = theirs.iter().zip(ours.columns()).map(|(a, b)| (a.self_type(), b.self_type()));
    Ok(theirs.len() == ours.num_columns()
        && pairs.all(|(a, b)| have_same_layout(a, b) && Opaque::of_leaf(a).is_none()))
}

pub(super) struct Joiner<W: Write + Send> {
    writer: SerializedFileWriter<W>,
    schema: SchemaDescPtr,
}

impl<W: Write + Send> Joiner<W> {
    pub fn new(output: W, footer: &Footer) -> io::Result<Self> {
        let metadata = Some(footer.metadata.clone()).filter(|pairs| !pairs.is_empty());
        let properties = WriterProperties::builder().set_key_value_metadata(metadata).build();
        let writer =
            SerializedFileWriter::new(output, footer.schema.root_schema_ptr(), properties.into())?;
        Ok(Self { writer, schema: footer.schema.clone() })
    }

    pub fn append_all(&mut self, mut segments: impl Read) -> io::Result<()> {
        while let Some(segment) = read_segment(&mut segments)? {
            self.append(&segment).map_err(unwrap_io)?;
        }
        Ok(())
    }

    fn append(&mut self, segment: &bytes::Bytes) -> parquet::errors::Result<()> {
        let relabelled = ParquetMetaDataOptions::new().with_schema(self.schema.clone());
        let reader = ParquetMetaDataReader::new().with_metadata_options(Some(relabelled));
        for group in reader.parse_and_finish(segment)?.row_groups() {
            let mut copy = self.writer.next_row_group()?;
            for column in group.columns() {
                copy.append_column(segment, closed(column, group.num_rows() as u64))?;
            }
            copy.close()?;
        }
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.writer.finish().map_err(unwrap_io)?;
        self.writer.inner_mut().flush()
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
