//! An Arrow array of one of the input's columns, value by value.

use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, MapBuilder, StringBuilder,
};
use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::{ArrowError, DataType};

use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::source::ColumnKind;
use crate::dataset::write::value::Value;

pub(super) enum Builder {
    Integer(Int64Builder),
    Float(Float64Builder),
    Flag(BooleanBuilder),
    Text(StringBuilder),
    Tags(Box<MapBuilder<StringBuilder, StringBuilder>>),
    /// Taken whole, from the input's own batch.
    Copied(DataType),
}

impl Builder {
    pub fn theirs(kind: &ColumnKind) -> Self {
        let text = StringBuilder::new;
        match kind {
            ColumnKind::Integer => Self::Integer(Int64Builder::new()),
            ColumnKind::Float => Self::Float(Float64Builder::new()),
            ColumnKind::Flag => Self::Flag(BooleanBuilder::new()),
            ColumnKind::Tags => Self::Tags(MapBuilder::new(None, text(), text()).into()),
            ColumnKind::Text | ColumnKind::Extra => Self::Text(text()),
            ColumnKind::Arrow(copied) => Self::Copied(copied.field.data_type().clone()),
        }
    }

    #[inline]
    pub fn append(&mut self, value: Value, scratch: &mut Vec<u8>) -> Result<(), ArrowError> {
        match (self, value) {
            (Self::Integer(builder), _) => builder.append_option(parsed(value)),
            (Self::Float(builder), _) => builder.append_option(parsed(value)),
            (Self::Flag(builder), _) => builder.append_option(parsed(value)),
            (Self::Text(builder), Value::Cell(Cell::Null)) => builder.append_null(),
            (Self::Text(builder), _) => builder.append_value(value.to_text(scratch)),
            (Self::Tags(builder), Value::Cell(Cell::Tags(tags))) => {
                let mut rest = tags.iter();
                while let Some((name, value)) = rest.next() {
                    // A map's keys must differ, so the last of a name holds.
                    if rest.clone().all(|(later, _)| later != name) {
                        builder.keys().append_value(name);
                        builder.values().append_value(value);
                    }
                }
                builder.append(true)?;
            }
            (Self::Tags(builder), _) => builder.append(false)?,
            (Self::Copied(_), _) => {}
        }
        Ok(())
    }

    pub fn data_type(mut self) -> DataType {
        self.finish(0).data_type().clone()
    }

    /// A copied column comes back as nulls.
    pub fn finish(&mut self, rows: usize) -> ArrayRef {
        match self {
            Self::Integer(builder) => Arc::new(builder.finish()),
            Self::Float(builder) => Arc::new(builder.finish()),
            Self::Flag(builder) => Arc::new(builder.finish()),
            Self::Text(builder) => Arc::new(builder.finish()),
            Self::Tags(builder) => Arc::new(builder.finish()),
            Self::Copied(data_type) => new_null_array(data_type, rows),
        }
    }
}

/// A number or a boolean of a JSON input.
fn parsed<T: std::str::FromStr>(value: Value) -> Option<T> {
    if let Value::Cell(Cell::Json(json)) = value { json.parse().ok() } else { None }
}
