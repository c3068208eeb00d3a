//! The core's typed columns as Arrow arrays. They have the same layout, so the buffers are handed over.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, MapBuilder, StringBuilder};
use arrow_array::{
    Array as _, ArrayRef, BooleanArray, Float64Array, Int64Array, ListArray, MapArray, StringArray,
    StructArray, UInt16Array, UInt64Array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use crate::chess::answer::array::{Array, ColumnType, Values};
use crate::chess::answer::layers::{Entries, Lists, Strings};

pub(crate) fn data_type(kind: ColumnType) -> DataType {
    match kind {
        ColumnType::Text | ColumnType::FreeText => DataType::Utf8,
        ColumnType::Number => DataType::Int64,
        ColumnType::Count | ColumnType::Key => DataType::UInt64,
        ColumnType::Seconds => DataType::Float64,
        ColumnType::Flag => DataType::Boolean,
        ColumnType::Words => DataType::new_list(DataType::Utf8, true),
        ColumnType::MoveIds | ColumnType::Nags => DataType::new_list(DataType::UInt16, true),
        ColumnType::Times => DataType::new_list(DataType::Float64, true),
        ColumnType::Attacks => {
            let lists = ListBuilder::new(StringBuilder::new());
            MapBuilder::new(None, StringBuilder::new(), lists).finish().data_type().clone()
        }
    }
}

pub(crate) fn to_arrow(array: Array) -> Result<ArrayRef, ArrowError> {
    let (rows, kind) = (array.len(), array.kind);
    let nulls = NullBuffer::new(BooleanBuffer::new(array.validity.into(), 0, rows));
    let nulls = Some(nulls).filter(|nulls| nulls.null_count() > 0);
    Ok(match array.values {
        Values::Text(text) => strings(text, nulls)?,
        Values::Number(numbers) => Arc::new(Int64Array::try_new(numbers.into(), nulls)?),
        Values::Unsigned(bits) if kind == ColumnType::Seconds => {
            Arc::new(Float64Array::try_new(bits.into_iter().map(f64::from_bits).collect(), nulls)?)
        }
        Values::Unsigned(keys) => Arc::new(UInt64Array::try_new(keys.into(), nulls)?),
        Values::Flag(flags) => {
            Arc::new(BooleanArray::new(flags.iter().map(|&flag| flag != 0).collect(), nulls))
        }
        Values::Words(Lists { offsets, items }) => lists(offsets, strings(items, None)?, nulls)?,
        Values::Numbers(Lists { offsets, items }) => {
            lists(offsets, Arc::new(UInt16Array::from(items)), nulls)?
        }
        Values::Times(Lists { offsets, items }) => {
            let times = items
                .into_iter()
                .map(|bits| Some(f64::from_bits(bits)).filter(|time| !time.is_nan()));
            lists(offsets, Arc::new(times.collect::<Float64Array>()), nulls)?
        }
        Values::Attacks(maps) => {
            let Lists { offsets, items: Entries { keys, lists: targets } } = *maps;
            let DataType::Map(entry, _) = data_type(kind) else {
                unreachable!("attacks are a map")
            };
            let DataType::Struct(fields) = entry.data_type() else { unreachable!("so is any map") };
            let parts = vec![
                strings(keys, None)?,
                lists(targets.offsets, strings(targets.items, None)?, None)?,
            ];
            let entries = StructArray::try_new(fields.clone(), parts, None)?;
            Arc::new(MapArray::try_new(
                entry.clone(),
                OffsetBuffer::new(offsets.into()),
                entries,
                nulls,
                false,
            )?)
        }
    })
}

fn strings(strings: Strings, nulls: Option<NullBuffer>) -> Result<ArrayRef, ArrowError> {
    let offsets = OffsetBuffer::new(strings.offsets.into());
    Ok(Arc::new(StringArray::try_new(offsets, strings.items.into(), nulls)?))
}

fn lists(
    offsets: Vec<i32>,
    items: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, ArrowError> {
    let item = arrow_schema::Field::new_list_field(items.data_type().clone(), true);
    Ok(Arc::new(ListArray::try_new(item.into(), OffsetBuffer::new(offsets.into()), items, nulls)?))
}
