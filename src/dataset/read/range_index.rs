//! pandas stores an index that is a range in no column, so it holds only while every row is there. Where
//! a filter leaves rows out, the labels become a column, as they do when pandas filters a frame.

use std::sync::Arc;

use arrow_array::{Int64Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use parquet::basic::Type as Physical;
use parquet::schema::types::Type;
use serde_json::{Value, json};

use crate::dataset::rows::parquet_type::ParquetType;
use crate::dataset::rows::source::{ColumnKind, InputColumn, PANDAS, Source};

pub(super) struct RangeIndex {
    field: Arc<Field>,
    start: i64,
    step: i64,
}

impl RangeIndex {
    /// Gives a source of this many rows a column for its range, if it has one, and says so in its notes.
    pub fn add_to(source: &mut Source, rows: i64) -> Option<Self> {
        let mut notes: Value = serde_json::from_str(source.metadata.get(PANDAS)?).ok()?;
        let [range] = &notes.get("index_columns")?.as_array()?.clone()[..] else { return None };
        let [start, stop, step] = ["start", "stop", "step"].map(|key| range[key].as_i64());
        let (start, stop, step) = (start?, stop?, step.filter(|&step| step != 0)?);
        // pandas passes over a range of another length.
        let length = (i128::from(stop) - i128::from(start) + i128::from(step - step.signum()))
            / i128::from(step);
        let is_free = |name: &&str| source.columns.iter().all(|column| column.name != *name);
        let name = range["name"].as_str().into_iter().chain(["__index_level_0__"]).find(is_free);
        let name = name.filter(|_| length == i128::from(rows))?;

        notes["index_columns"] = json!([name]);
        notes.get_mut("columns")?.as_array_mut()?.push(json!({
            "name": range["name"],
            "field_name": name,
            "pandas_type": "int64",
            "numpy_type": "int64",
            "metadata": null,
        }));
        let field = Arc::new(Field::new(name, DataType::Int64, true));
        let kind = ColumnKind::Arrow(ParquetType {
            field: Arc::clone(&field),
            declared: Some(Arc::clone(&field)),
            stored: Type::primitive_type_builder(name, Physical::INT64).build().ok()?.into(),
            categories: Vec::new(),
        });
        source.columns.push(InputColumn { name: name.into(), kind });
        source.metadata.insert(PANDAS.into(), notes.to_string());
        Some(Self { field, start, step })
    }

    /// The batch with the labels of its rows as a last column.
    pub fn label(&self, batch: &RecordBatch, rows_before: u64) -> Result<RecordBatch, ArrowError> {
        let label = |row: u64| self.start.wrapping_add(self.step.wrapping_mul(row as i64));
        let labels = Int64Array::from_iter_values(
            (rows_before..rows_before + batch.num_rows() as u64).map(label),
        );
        let fields = [batch.schema_ref().fields(), &[Arc::clone(&self.field)][..]].concat();
        let columns = [batch.columns(), &[Arc::new(labels) as _]].concat();
        RecordBatch::try_new(Schema::new(fields).into(), columns)
    }
}
