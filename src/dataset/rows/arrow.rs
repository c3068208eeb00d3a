//! The values of Arrow arrays, read where they lie. Only an output of text turns them into text.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::temporal_conversions::{as_date, as_datetime, as_duration, as_time};
use arrow_array::timezone::Tz;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, downcast_dictionary_array, downcast_integer, downcast_temporal,
};
use arrow_schema::{DataType, Field};
use chrono::{DateTime, NaiveDateTime, SecondsFormat, TimeDelta};

use super::parquet_type::Opaque;
use crate::text::escape::json_string;

/// One value of an array, which is not null.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrowValue<'a> {
    array: &'a dyn Array,
    row: u32,
    opaque: Option<Opaque>,
}

impl<'a> ArrowValue<'a> {
    /// `None` for null. A dictionary's value is looked up.
    pub fn at(array: &'a dyn Array, field: &Field, row: usize) -> Option<Self> {
        if array.is_null(row) || array.data_type().is_null() {
            return None;
        }
        downcast_dictionary_array! {
            array => Self::at(array.values(), field, array.key(row)?),
            _ => Some(Self { array, row: row as u32, opaque: Opaque::of_field(field) })
        }
    }

    /// Old writers do not mark text as text, so bytes count where they are printable UTF-8.
    pub fn as_str(self) -> Option<&'a str> {
        let (array, row) = (self.array, self.row as usize);
        let is_printable =
            |text: &&str| !text.contains(|c: char| c.is_control() && !c.is_whitespace());
        match array.data_type() {
            DataType::Utf8 => Some(array.as_string::<i32>().value(row)),
            DataType::LargeUtf8 => Some(array.as_string::<i64>().value(row)),
            DataType::Utf8View => Some(array.as_string_view().value(row)),
            DataType::FixedSizeBinary(_) => None,
            _ => str::from_utf8(self.as_bytes()?).ok().filter(is_printable),
        }
    }

    fn as_bytes(self) -> Option<&'a [u8]> {
        let (array, row) = (self.array, self.row as usize);
        match array.data_type() {
            DataType::Binary => Some(array.as_binary::<i32>().value(row)),
            DataType::LargeBinary => Some(array.as_binary::<i64>().value(row)),
            DataType::BinaryView => Some(array.as_binary_view().value(row)),
            DataType::FixedSizeBinary(_) if self.opaque.is_none() => {
                Some(array.as_fixed_size_binary().value(row))
            }
            _ => None,
        }
    }

    /// The items of a list.
    pub fn items(self) -> Option<impl Iterator<Item = Option<Self>>> {
        let (array, row) = (self.array, self.row as usize);
        macro_rules! extent {
            ($list:expr, |$name:ident| $start:expr, $length:expr) => {{
                let $name = $list;
                ($name.values(), $start as usize, $length as usize)
            }};
        }
        let (DataType::List(field)
        | DataType::LargeList(field)
        | DataType::ListView(field)
        | DataType::LargeListView(field)
        | DataType::FixedSizeList(field, _)) = array.data_type()
        else {
            return None;
        };
        let (values, start, length): (&ArrayRef, usize, usize) = match array.data_type() {
            DataType::List(_) => {
                extent!(array.as_list::<i32>(), |list| list.offsets()[row], list.value_length(row))
            }
            DataType::LargeList(_) => {
                extent!(array.as_list::<i64>(), |list| list.offsets()[row], list.value_length(row))
            }
            DataType::ListView(_) => {
                extent!(array.as_list_view::<i32>(), |list| list.offsets()[row], list.sizes()[row])
            }
            DataType::LargeListView(_) => {
                extent!(array.as_list_view::<i64>(), |list| list.offsets()[row], list.sizes()[row])
            }
            DataType::FixedSizeList(_, size) => {
                (array.as_fixed_size_list().values(), row * *size as usize, *size as usize)
            }
            _ => return None,
        };
        Some((start..start + length).map(|item| Self::at(values, field, item)))
    }

    /// The fields of a struct or the entries of a map, without those that are null.
    pub fn members(self) -> Option<Vec<(String, Self)>> {
        let (array, row) = (self.array, self.row as usize);
        if let Some(fields) = array.as_struct_opt() {
            let columns = fields.fields().iter().zip(fields.columns());
            let member = |(field, column): (&arrow_schema::FieldRef, &'a ArrayRef)| {
                Some((field.name().clone(), Self::at(column, field, row)?))
            };
            return Some(columns.filter_map(member).collect());
        }
        let map = array.as_map_opt()?;
        let entry = |entry: i32| {
            let [key, value] = [0, 1].map(|part| {
                Self::at(map.entries().column(part), &map.entries().fields()[part], entry as usize)
            });
            Some((key?.to_text(), value?))
        };
        Some((map.offsets()[row]..map.offsets()[row + 1]).filter_map(entry).collect())
    }

    /// Whether it is a float that JSON cannot hold. Text leaves it out, as it does null.
    pub fn is_non_finite(self) -> bool {
        self.as_float().is_some_and(|float| !float.is_finite())
    }

    pub fn as_float(self) -> Option<f64> {
        let (array, row) = (self.array, self.row as usize);
        match array.data_type() {
            DataType::Float16 => Some(array.as_primitive::<Float16Type>().value(row).into()),
            DataType::Float32 => Some(array.as_primitive::<Float32Type>().value(row).into()),
            DataType::Float64 => Some(array.as_primitive::<Float64Type>().value(row)),
            _ => None,
        }
    }

    pub fn to_text(self) -> String {
        let mut text = Vec::new();
        self.write_text(&mut text);
        String::from_utf8(text).unwrap_or_default()
    }

    /// As JSON, but a string has no quotes.
    pub fn write_text(self, out: &mut Vec<u8>) {
        if let Some(text) = self.as_str() {
            out.extend_from_slice(text.as_bytes());
        } else if let Some(bytes) = self.as_bytes() {
            bytes.iter().for_each(|byte| _ = write!(out, "{byte:02x}"));
        } else if self.is_temporal() {
            out.extend_from_slice(self.temporal().as_deref().unwrap_or("<invalid>").as_bytes());
        } else {
            self.write_json(out);
        }
    }

    pub fn write_json(self, out: &mut Vec<u8>) {
        let (array, row) = (self.array, self.row as usize);
        macro_rules! number {
            ($type:ty) => {
                _ = serde_json::to_writer(out, &array.as_primitive::<$type>().value(row))
            };
        }
        macro_rules! decimal {
            ($type:ty) => {
                out.extend_from_slice(array.as_primitive::<$type>().value_as_string(row).as_bytes())
            };
        }
        downcast_integer! {
            array.data_type() => (number),
            DataType::Float16 => {
                _ = serde_json::to_writer(out, &array.as_primitive::<Float16Type>().value(row).to_f32());
            }
            DataType::Float32 => number!(Float32Type),
            DataType::Float64 => number!(Float64Type),
            DataType::Decimal32(..) => decimal!(Decimal32Type),
            DataType::Decimal64(..) => decimal!(Decimal64Type),
            DataType::Decimal128(..) => decimal!(Decimal128Type),
            DataType::Decimal256(..) => decimal!(Decimal256Type),
            DataType::Boolean => _ = serde_json::to_writer(out, &array.as_boolean().value(row)),
            _ => self.write_other_json(out),
        }
    }

    fn write_other_json(self, out: &mut Vec<u8>) {
        if let Some(text) = self.as_str() {
            json_string(out, text);
        } else if self.as_bytes().is_some() || self.is_temporal() {
            json_string(out, &self.to_text());
        } else if let Some(items) = self.items() {
            out.push(b'[');
            for (index, item) in items.enumerate() {
                out.extend((index > 0).then_some(b','));
                match item {
                    Some(item) => item.write_json(out),
                    None => out.extend_from_slice(b"null"),
                }
            }
            out.push(b']');
        } else if let Some(members) = self.members() {
            out.push(b'{');
            for (index, (key, value)) in members.into_iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                json_string(out, &key);
                out.push(b':');
                value.write_json(out);
            }
            out.push(b'}');
        } else {
            unreachable!("Parquet has no {}", self.array.data_type());
        }
    }

    fn is_temporal(self) -> bool {
        self.opaque.is_some() || self.array.data_type().is_temporal()
    }

    /// In ISO 8601, except for an interval. `None` where it is out of range.
    fn temporal(self) -> Option<String> {
        let (array, row) = (self.array, self.row as usize);
        if let Some(opaque) = self.opaque {
            let parts = opaque_parts(array.as_fixed_size_binary().value(row));
            return match opaque {
                Opaque::Int96 => Some(format!("{:?}", int96(parts)?)),
                Opaque::Int96InUtc => Some(format!("{:?}Z", int96(parts)?)),
                Opaque::Interval => Some(interval(parts)),
            };
        }
        macro_rules! iso {
            ($type:ty) => {
                iso_8601::<$type>(
                    array.as_primitive::<$type>().value(row).into(),
                    array.data_type(),
                )
            };
        }
        downcast_temporal! {
            array.data_type() => (iso),
            DataType::Duration(arrow_schema::TimeUnit::Second) => iso!(DurationSecondType),
            DataType::Duration(arrow_schema::TimeUnit::Millisecond) => iso!(DurationMillisecondType),
            DataType::Duration(arrow_schema::TimeUnit::Microsecond) => iso!(DurationMicrosecondType),
            DataType::Duration(arrow_schema::TimeUnit::Nanosecond) => iso!(DurationNanosecondType),
            _ => None,
        }
    }
}

fn iso_8601<T: ArrowPrimitiveType>(value: i64, data_type: &DataType) -> Option<String> {
    Some(match data_type {
        DataType::Date32 => format!("{:?}", as_date::<T>(value)?),
        DataType::Time32(_) | DataType::Time64(_) => format!("{:?}", as_time::<T>(value)?),
        DataType::Duration(_) => as_duration::<T>(value)?.to_string(),
        DataType::Timestamp(_, Some(zone)) => (as_datetime::<T>(value)?.and_utc())
            .with_timezone(&zone.parse::<Tz>().ok()?)
            .to_rfc3339_opts(SecondsFormat::AutoSi, true),
        _ => format!("{:?}", as_datetime::<T>(value)?),
    })
}

pub(crate) fn opaque_parts(bytes: &[u8]) -> [i32; 3] {
    std::array::from_fn(|part| i32::from_le_bytes(bytes.as_chunks().0[part]))
}

/// The nanoseconds of a day, low half first, and that day's Julian number.
pub(crate) fn int96([low, high, day]: [i32; 3]) -> Option<NaiveDateTime> {
    const JULIAN_DAY_OF_1970: i64 = 2_440_588;
    let midnight = DateTime::from_timestamp((i64::from(day) - JULIAN_DAY_OF_1970) * 86_400, 0)?;
    let nanoseconds = i64::from(high) << 32 | i64::from(low as u32);
    midnight.naive_utc().checked_add_signed(TimeDelta::nanoseconds(nanoseconds))
}

/// Such as `1 years 2 days 3 mins 4.500 secs`.
fn interval([months, days, milliseconds]: [i32; 3]) -> String {
    let whole = [
        (months / 12, "years"),
        (months % 12, "mons"),
        (days, "days"),
        (milliseconds / 3_600_000, "hours"),
        (milliseconds / 60_000 % 60, "mins"),
    ];
    let whole = whole.into_iter().filter(|&(count, _)| count != 0);
    let mut parts: Vec<_> = whole.map(|(count, unit)| format!("{count} {unit}")).collect();
    let seconds = f64::from(milliseconds % 60_000) / 1000.0;
    parts.extend((seconds != 0.0).then(|| format!("{seconds:.3} secs")));
    if parts.is_empty() { "0 secs".into() } else { parts.join(" ") }
}
