//! Writes an ordered categorical. Readers take its order from the dictionary page, which the library's
//! writer fills in the order of the rows, so this column's two pages are made here.

use std::collections::HashMap;

use arrow_buffer::BooleanBuffer;
use bytes::Bytes;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

/// The bytes of a column chunk, and what describes them. A value that is none of the categories comes
/// after them all.
pub(super) fn encode<'a>(
    column: ColumnDescPtr,
    categories: &'a [String],
    values: &[Option<&'a str>],
) -> Result<(Bytes, ColumnChunkMetaData)> {
    let (mut places, mut dictionary) = (HashMap::new(), Vec::new());
    let mut place_of = |name: &'a str| {
        let next = places.len() as u32;
        *places.entry(name).or_insert_with(|| {
            dictionary.extend((name.len() as u32).to_le_bytes().into_iter().chain(name.bytes()));
            next
        })
    };
    categories.iter().for_each(|name| _ = place_of(name));
    let keys: Vec<_> = values.iter().flatten().map(|name| place_of(name)).collect();

    let levels: BooleanBuffer = values.iter().map(Option::is_some).collect();
    let levels = packed_run(levels.values(), 1);
    let key_bytes = if places.len() <= 256 { 1 } else { 4 };
    let keys: Vec<_> =
        keys.iter().flat_map(|key| key.to_le_bytes().into_iter().take(key_bytes)).collect();
    let (length, width) = ((levels.len() as u32).to_le_bytes(), 8 * key_bytes);
    let data = [&length[..], &levels, &[width as u8], &packed_run(&keys, width)].concat();

    let compress = |plain: &[u8]| zstd::bulk::compress(plain, 0).map(Bytes::from);
    let dictionary_page = Page::DictionaryPage {
        buf: compress(&dictionary)?,
        num_values: places.len() as u32,
        encoding: Encoding::PLAIN,
        is_sorted: false,
    };
    let data_page = Page::DataPage {
        buf: compress(&data)?,
        num_values: values.len() as u32,
        encoding: Encoding::RLE_DICTIONARY,
        def_level_encoding: Encoding::RLE,
        rep_level_encoding: Encoding::RLE,
        statistics: None,
    };
    let mut chunk = TrackedWrite::new(Vec::new());
    let mut pages = SerializedPageWriter::new(&mut chunk);
    let first = pages.write_page(CompressedPage::new(dictionary_page, dictionary.len()))?;
    let second = pages.write_page(CompressedPage::new(data_page, data.len()))?;
    let metadata = ColumnChunkMetaData::builder(column)
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
        .set_num_values(values.len() as i64)
        .set_dictionary_page_offset(Some(0))
        .set_data_page_offset(second.offset as i64)
        .set_total_compressed_size((first.compressed_size + second.compressed_size) as i64)
        .set_total_uncompressed_size((first.uncompressed_size + second.uncompressed_size) as i64)
        .build()?;
    Ok((chunk.into_inner()?.into(), metadata))
}

/// One bit-packed run of Parquet's hybrid encoding, for values of `width` bits. It holds whole groups
/// of eight.
fn packed_run(packed: &[u8], width: usize) -> Vec<u8> {
    let (groups, mut run) = (packed.len().div_ceil(width), Vec::new());
    prost::encoding::encode_varint((groups as u64) << 1 | 1, &mut run);
    let end = run.len() + groups * width;
    run.extend_from_slice(packed);
    run.resize(end, 0);
    run
}
