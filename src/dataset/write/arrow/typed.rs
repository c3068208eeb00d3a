//! The core's typed columns as Arrow arrays. They have the same layout, so the buffers are handed over.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Int64Array, ListArray, MapArray, StringArray, StructArray, UInt16Array,
    UInt64Array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use super::span::Span;
use crate::chess::Column;
use crate::chess::answer::array::{Array, Values};
use crate::chess::answer::layers::{Entries, Lists, Strings};

/// The answers' values in one array. Those that were neighbours in a reply are copied together.
pub(super) fn gather(column: Column, spans: &[Span], rows: usize) -> Array {
    let mut all = Array::with_capacity(column.kind(), rows, column.declaration().usual_bytes);
    let place = |span: &Span, step| {
        (span.first.board.columns.map(Arc::as_ptr), span.first.board.row + step)
    };
    for run in spans.chunk_by(|span, next| place(span, span.rows) == place(next, 0)) {
        let (first, rows) = (&run[0].first.board, run.iter().map(|span| span.rows).sum::<usize>());
        match first.array(column) {
            Some(array) => all.extend_from(array, first.row..first.row + rows),
            None => (0..rows).for_each(|_| all.push_null()),
        }
    }
    all
}

pub(super) fn to_arrow(array: Array, data_type: &DataType) -> Result<ArrayRef, ArrowError> {
    let rows = array.len();
    let nulls = Some(NullBuffer::new(BooleanBuffer::new(array.validity.into(), 0, rows)));
    Ok(match array.values {
        Values::Text(text) => strings(text, nulls)?,
        Values::Number(numbers) => Arc::new(Int64Array::try_new(numbers.into(), nulls)?),
        Values::Key(keys) => Arc::new(UInt64Array::try_new(keys.into(), nulls)?),
        Values::Flag(flags) => {
            Arc::new(BooleanArray::new(flags.iter().map(|&flag| flag != 0).collect(), nulls))
        }
        Values::Words(Lists { offsets, items }) => lists(offsets, strings(items, None)?, nulls)?,
        Values::MoveIds(Lists { offsets, items }) => {
            lists(offsets, Arc::new(UInt16Array::from(items)), nulls)?
        }
        Values::Attacks(maps) => {
            let Lists { offsets, items: Entries { keys, lists: targets } } = *maps;
            let DataType::Map(entry, _) = data_type else { unreachable!("attacks are a map") };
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
    Ok(Arc::new(StringArray::try_new(offsets, strings.items.0.into(), nulls)?))
}

fn lists(
    offsets: Vec<i32>,
    items: ArrayRef,
    nulls: Option<NullBuffer>,
) -> Result<ArrayRef, ArrowError> {
    let item = arrow_schema::Field::new_list_field(items.data_type().clone(), true);
    Ok(Arc::new(ListArray::try_new(item.into(), OffsetBuffer::new(offsets.into()), items, nulls)?))
}
