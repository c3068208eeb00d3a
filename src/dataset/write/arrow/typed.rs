//! The core's typed columns as Arrow arrays. They have the same layout, so the buffers are handed over.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Int64Array, ListArray, MapArray, StringArray, StructArray, UInt16Array,
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use crate::chess::Column;
use crate::chess::answer::array::{Array, Values};
use crate::chess::answer::layers::{Entries, Lists, Strings};
use crate::dataset::rows::answer::Answer;

/// The answers' values in one array. Those that were neighbours in a reply are copied together.
pub(super) fn gather(column: Column, answers: &[Answer]) -> Array {
    let mut all =
        Array::with_capacity(column.kind(), answers.len(), column.declaration().usual_bytes);
    let place =
        |answer: &Answer, step| (answer.board.columns.map(Arc::as_ptr), answer.board.row + step);
    for run in answers.chunk_by(|answer, next| place(answer, 1) == place(next, 0)) {
        let first = &run[0].board;
        match first.array(column) {
            Some(array) => all.extend_from(array, first.row..first.row + run.len()),
            None => run.iter().for_each(|_| all.push_null()),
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
