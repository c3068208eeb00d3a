//! Arrow's nearest types for the [`Opaque`] columns of a Parquet input, for a caller who takes Arrow.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::IntervalMonthDayNano;
use arrow_array::{ArrayRef, IntervalMonthDayNanoArray, RecordBatch, TimestampMicrosecondArray};
use arrow_schema::{ArrowError, Field, Schema};

use crate::dataset::rows::arrow::{int96, opaque_parts};
use crate::dataset::rows::parquet_type::Opaque;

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
    let values = array.as_fixed_size_binary().iter().map(|bytes| bytes.map(opaque_parts));
    if opaque == Opaque::Interval {
        let interval = |[months, days, millis]: [i32; 3]| {
            IntervalMonthDayNano::new(months, days, i64::from(millis) * 1_000_000)
        };
        return Arc::new(IntervalMonthDayNanoArray::from_iter(
            values.map(|parts| parts.map(interval)),
        ));
    }
    let micros = values.map(|parts| Some(int96(parts?)?.and_utc().timestamp_micros()));
    let times = TimestampMicrosecondArray::from_iter(micros);
    Arc::new(times.with_timezone_opt((opaque == Opaque::Int96InUtc).then_some("UTC")))
}
