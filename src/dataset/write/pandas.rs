//! The notes that tell pandas how to read an output: its index, and the dtypes of its columns.

use arrow_schema::{DataType, Fields};
use serde_json::{Value, json};

use super::choice::Origin;
use super::layout::Layout;
use crate::dataset::rows::source::{ColumnKind, InputColumn};

/// `inherited` are the notes of the first input. `None` where there is nothing to say.
pub(super) fn notes(layout: &Layout, fields: &Fields, inherited: Option<&str>) -> Option<String> {
    // With one null, pandas would else make floats of them, which round numbers above 2^53.
    let exact = layout.columns.iter().zip(fields).filter_map(|((name, origin), field)| {
        let dtype = match origin {
            Origin::Ours(_) if *field.data_type() == DataType::UInt64 => "UInt64",
            Origin::Theirs(InputColumn { kind: ColumnKind::Integer, .. }) => "Int64",
            _ => return None,
        };
        Some(json!({
            "name": name,
            "field_name": name,
            "pandas_type": dtype.to_lowercase(),
            "numpy_type": dtype,
            "metadata": null,
        }))
    });
    let mut exact = exact.peekable();
    let blank = |_| json!({"index_columns": [], "column_indexes": [], "columns": []});
    let mut notes =
        inherited.and_then(|notes| of_copied(notes, layout)).or(exact.peek().map(blank))?;
    notes["columns"].as_array_mut()?.extend(exact);
    Some(notes.to_string())
}

/// Leaves in an input's notes only what holds for the output.
fn of_copied(notes: &str, layout: &Layout) -> Option<Value> {
    let mut notes: Value = serde_json::from_str(notes).ok()?;
    let is_copied = |name: &Value| {
        layout.columns.iter().any(|(written, origin)| {
            name == written
                && origin.copied_type().is_some_and(|copied| copied.field.name() == written)
        })
    };
    notes.get_mut("columns")?.as_array_mut()?.retain(|column| is_copied(&column["field_name"]));
    // An index that is a range is stored in no column, and would else label other rows.
    notes
        .get_mut("index_columns")?
        .as_array_mut()?
        .retain(|index| index.is_object() && layout.is_row_for_row || is_copied(index));
    // This gives the type of the columns' names, which may not suit ours.
    if layout.columns.iter().any(|(_, origin)| origin.copied_type().is_none()) {
        notes["column_indexes"] = Value::Array(Vec::new());
    }
    Some(notes)
}
