//! The type of a column of a Parquet input, kept so that an output can have the same.
//!
//! Arrow has no type that holds every INT96 timestamp or every interval. So those are read and
//! written as the twelve bytes that they are, and get their label back in the output's footer.

use std::sync::Arc;

use arrow_array::IntervalMonthDayNanoArray;
use arrow_array::types::IntervalMonthDayNano;
use arrow_cast::display::array_value_to_string;
use arrow_schema::{DataType, Field, FieldRef};
use chrono::{DateTime, NaiveDateTime, TimeDelta};
use parquet::basic::{ConvertedType, LogicalType, Type as Physical};
use parquet::errors::Result;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ParquetType {
    /// As we read it.
    pub field: FieldRef,
    /// As the Arrow schema in the file's footer has it, if there is one.
    pub declared: Option<FieldRef>,
    /// As Parquet has it.
    pub stored: TypePtr,
    /// Of an ordered categorical, from the least. Parquet has them only as the order of its dictionary.
    pub categories: Vec<String>,
}

impl ParquetType {
    /// Whether the values of both can share a column, and mean the same there.
    pub fn is_like(&self, other: &Self) -> bool {
        let label = |leaf: &&Type| {
            let info = leaf.get_basic_info();
            let says_more_than_arrow = matches!(
                info.converted_type(),
                ConvertedType::JSON | ConvertedType::BSON | ConvertedType::ENUM
            );
            (
                Opaque::of_leaf(leaf),
                says_more_than_arrow.then(|| info.converted_type()),
                info.logical_type_ref() == Some(&LogicalType::Uuid),
            )
        };
        self.field.data_type() == other.field.data_type()
            && leaves(&self.stored).iter().map(label).eq(leaves(&other.stored).iter().map(label))
    }
}

/// What a value of twelve bytes stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Opaque {
    Int96,
    /// An INT96 that is declared to have a time zone.
    Int96InUtc,
    Interval,
}

impl Opaque {
    const ALL: [Self; 3] = [Self::Int96, Self::Int96InUtc, Self::Interval];
    const KEY: &str = "queenside.opaque";
    pub const BYTES: i32 = 12;

    pub fn of_leaf(leaf: &Type) -> Option<Self> {
        match (leaf.get_physical_type(), leaf.get_basic_info().converted_type()) {
            (Physical::INT96, _) => Some(Self::Int96),
            (_, ConvertedType::INTERVAL) => Some(Self::Interval),
            _ => None,
        }
    }

    /// By the note that [`noted`] left.
    #[inline]
    pub fn of_field(field: &Field) -> Option<Self> {
        let is_candidate = matches!(field.data_type(), DataType::FixedSizeBinary(Self::BYTES));
        let note = is_candidate.then(|| field.metadata().get(Self::KEY))??;
        Self::ALL.get(note.parse::<usize>().ok()?).copied()
    }

    /// `None` where the value is out of range.
    pub fn display(self, bytes: &[u8]) -> Option<String> {
        match self {
            Self::Int96 => Some(format!("{:?}", int96(bytes)?)),
            Self::Int96InUtc => Some(format!("{:?}Z", int96(bytes)?)),
            Self::Interval => {
                array_value_to_string(&IntervalMonthDayNanoArray::from(vec![interval(bytes)]), 0)
                    .ok()
            }
        }
    }
}

fn parts(bytes: &[u8]) -> [i32; 3] {
    std::array::from_fn(|part| i32::from_le_bytes(bytes.as_chunks().0[part]))
}

/// The bytes are the nanoseconds of a day, and that day's Julian number.
pub(crate) fn int96(bytes: &[u8]) -> Option<NaiveDateTime> {
    const JULIAN_DAY_OF_1970: i64 = 2_440_588;
    let [low, high, day] = parts(bytes);
    let midnight = DateTime::from_timestamp((i64::from(day) - JULIAN_DAY_OF_1970) * 86_400, 0)?;
    midnight
        .naive_utc()
        .checked_add_signed(TimeDelta::nanoseconds(i64::from(high) << 32 | i64::from(low as u32)))
}

pub(crate) fn interval(bytes: &[u8]) -> IntervalMonthDayNano {
    let [months, days, milliseconds] = parts(bytes);
    IntervalMonthDayNano::new(months, days, i64::from(milliseconds) * 1_000_000)
}

/// The field, with a note on each of its leaves for which the next of `notes` has one.
pub(crate) fn noted(field: &Field, notes: &mut impl Iterator<Item = Option<Opaque>>) -> Field {
    let mut inner = |field: &FieldRef| Arc::new(noted(field, notes));
    let data_type = match field.data_type() {
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(inner).collect()),
        DataType::List(item) => DataType::List(inner(item)),
        DataType::LargeList(item) => DataType::LargeList(inner(item)),
        DataType::ListView(item) => DataType::ListView(inner(item)),
        DataType::LargeListView(item) => DataType::LargeListView(inner(item)),
        DataType::FixedSizeList(item, size) => DataType::FixedSizeList(inner(item), *size),
        DataType::Map(entries, is_sorted) => DataType::Map(inner(entries), *is_sorted),
        _ => {
            let mut field = field.clone();
            if let Some(note) = notes.next().flatten() {
                field.metadata_mut().insert(Opaque::KEY, (note as usize).to_string());
            }
            return field;
        }
    };
    field.clone().with_data_type(data_type)
}

pub(crate) fn leaves(node: &Type) -> Vec<&Type> {
    match node {
        Type::GroupType { fields, .. } => fields.iter().flat_map(|field| leaves(field)).collect(),
        leaf => vec![leaf],
    }
}

/// The node, with each leaf replaced in its turn.
pub(crate) fn map_leaves(
    node: &Type,
    change: &mut impl FnMut(&Type) -> Result<Type>,
) -> Result<Type> {
    let Type::GroupType { basic_info, fields } = node else { return change(node) };
    let fields = fields.iter().map(|field| map_leaves(field, change).map(Arc::new));
    Ok(Type::GroupType { basic_info: basic_info.clone(), fields: fields.collect::<Result<_>>()? })
}

/// The leaf's name and place, with the type of another.
pub(crate) fn retyped(leaf: &Type, like: &Type) -> Result<Type> {
    let Type::PrimitiveType { basic_info, physical_type, type_length, scale, precision } = like
    else {
        unreachable!("a leaf is primitive");
    };
    let place = leaf.get_basic_info();
    Type::primitive_type_builder(leaf.name(), *physical_type)
        .with_repetition(place.repetition())
        .with_id(place.has_id().then(|| place.id()))
        .with_logical_type(basic_info.logical_type_ref().cloned())
        .with_converted_type(basic_info.converted_type())
        .with_length(*type_length)
        .with_precision(*precision)
        .with_scale(*scale)
        .build()
}

/// An opaque leaf as plain bytes, and any other as it is.
pub(crate) fn as_bytes(leaf: &Type) -> Result<Type> {
    if Opaque::of_leaf(leaf).is_none() {
        return Ok(leaf.clone());
    }
    let bytes =
        Type::primitive_type_builder("", Physical::FIXED_LEN_BYTE_ARRAY).with_length(Opaque::BYTES);
    retyped(leaf, &bytes.build()?)
}

pub(crate) fn schema_as_bytes(schema: &SchemaDescriptor) -> Result<SchemaDescriptor> {
    Ok(SchemaDescriptor::new(map_leaves(schema.root_schema(), &mut as_bytes)?.into()))
}

/// Whether the values of two leaves are the same bytes.
pub(crate) fn have_same_layout(a: &Type, b: &Type) -> bool {
    let layout = |leaf: &Type| match *leaf {
        Type::PrimitiveType {
            physical_type: Physical::FIXED_LEN_BYTE_ARRAY, type_length, ..
        } => Err(type_length),
        _ => Ok(leaf.get_physical_type()),
    };
    layout(a) == layout(b)
}
