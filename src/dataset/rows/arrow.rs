//! The values of Arrow arrays, read where they lie. Only an output of text turns them into text.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, downcast_dictionary_array, downcast_integer};
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_schema::{DataType, Field};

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
            DataType::FixedSizeBinary(_) => Some(array.as_fixed_size_binary().value(row)),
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
        match self.as_str() {
            Some(text) => out.extend_from_slice(text.as_bytes()),
            None if self.is_written_as_string() => out.extend(self.displayed().bytes()),
            None => self.write_json(out),
        }
    }

    pub fn write_json(self, out: &mut Vec<u8>) {
        let (array, row) = (self.array, self.row as usize);
        macro_rules! number {
            ($type:ty) => {
                _ = serde_json::to_writer(out, &array.as_primitive::<$type>().value(row))
            };
        }
        downcast_integer! {
            array.data_type() => (number),
            DataType::Boolean => _ = serde_json::to_writer(out, &array.as_boolean().value(row)),
            DataType::Float32 => number!(Float32Type),
            DataType::Float64 => number!(Float64Type),
            _ if self.is_non_finite() => out.extend_from_slice(b"null"),
            _ => self.write_other_json(out),
        }
    }

    fn write_other_json(self, out: &mut Vec<u8>) {
        if let Some(text) = self.as_str() {
            json_string(out, text);
        } else if self.is_written_as_string() {
            json_string(out, &self.displayed());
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
            out.extend(self.displayed().bytes());
        }
    }

    fn is_written_as_string(self) -> bool {
        self.as_bytes().is_some() || self.array.data_type().is_temporal()
    }

    /// As Arrow displays it: bytes in hex, and times in ISO 8601.
    fn displayed(self) -> String {
        let text = match self.opaque.zip(self.as_bytes()) {
            Some((opaque, bytes)) => opaque.display(bytes),
            None => ArrayFormatter::try_new(self.array, &FormatOptions::new())
                .and_then(|values| values.value(self.row as usize).try_to_string())
                .ok(),
        };
        text.unwrap_or("<invalid>".into())
    }
}
