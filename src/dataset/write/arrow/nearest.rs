//! Arrow's nearest types for the [`Opaque`] columns of a Parquet input, for a caller who takes Arrow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, IntervalMonthDayNanoArray, RecordBatch, TimestampMicrosecondArray};
use arrow_schema::{ArrowError, Field, Schema};

use crate::dataset::rows::parquet_type::{Opaque, int96, interval};

/// Timestamps are in microseconds, since nanoseconds would reach only from 1677 to 2262.
pub(crate) fn with_nearest_types(batch: RecordBatch) -> Result<RecordBatch, ArrowError> {
    let (schema, mut arrays, _) = batch.into_parts();
    let mut fields = schema.fields().to_vec();
    for (field, array) in fields.iter_mut().zip(&mut arrays) {
        if let Some(opaque) = Opaque::of_field(field) {
            *array = convert(opaque, array);
            *field = Field::new(field.name(), array.data_type().clone(), true).into();
        }
    }
    RecordBatch::try_new(
        Schema::new_with_metadata(fields, schema.metadata().clone()).into(),
        arrays,
    )
}

fn convert(opaque: Opaque, array: &ArrayRef) -> ArrayRef {
    let values = array.as_fixed_size_binary().iter();
    if opaque == Opaque::Interval {
        return Arc::new(IntervalMonthDayNanoArray::from_iter(
            values.map(|bytes| bytes.map(interval)),
        ));
    }
    let micros = values.map(|bytes| Some(int96(bytes?)?.and_utc().timestamp_micros()));
    let times = TimestampMicrosecondArray::from_iter(micros);
    Arc::new(times.with_timezone_opt((opaque == Opaque::Int96InUtc).then_some("UTC")))
}
