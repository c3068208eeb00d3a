//! What a Parquet output says of its columns. One that is copied keeps the type that it had.

use std::sync::Arc;

use arrow_schema::{Field, Schema};
use parquet::arrow::{ARROW_SCHEMA_META_KEY, ArrowSchemaConverter, encode_arrow_schema};
use parquet::basic::{ConvertedType, LogicalType};
use parquet::errors::Result;
use parquet::file::metadata::KeyValue;
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type};

use crate::base::error::Quoted;
use crate::dataset::rows::parquet_type::{as_bytes, have_same_layout, leaves, map_leaves, retyped};
use crate::dataset::rows::source::{ColumnKind, InputColumn, PANDAS};
use crate::dataset::write::choice::Origin;
use crate::dataset::write::layout::Layout;
use crate::dataset::write::pandas;

pub(crate) struct Footer {
    pub schema: SchemaDescPtr,
    pub metadata: Vec<KeyValue>,
    /// For each column that is an ordered categorical, its categories from the least.
    pub categories: Vec<Vec<String>>,
}

impl Footer {
    /// `batches` is the schema of the rows in memory.
    pub fn new(layout: &Layout, batches: &Schema, warn: &mut dyn FnMut(String)) -> Result<Self> {
        let usual = ArrowSchemaConverter::new().convert(batches)?;
        let mut fields = usual.root_schema().get_fields().to_vec();
        for (field, (name, origin)) in fields.iter_mut().zip(&layout.columns) {
            let Some(copied) = origin.copied_type() else { continue };
            *field = keep_type(field, &copied.stored)?.into();
            if labels(field) != labels(&copied.stored) {
                warn(format!(
                    "the column {} keeps its values, but not its Parquet type",
                    Quoted(name)
                ));
            }
        }
        let root = Type::group_type_builder(usual.name()).with_fields(fields).build()?;
        let mut metadata = inherited_metadata(layout, batches);
        if let Some(fields) = declared_fields(layout, batches) {
            let pairs = metadata.iter().cloned().collect::<std::collections::HashMap<_, _>>();
            let declared = encode_arrow_schema(&Schema::new_with_metadata(fields, pairs));
            metadata.push((ARROW_SCHEMA_META_KEY.into(), declared));
        }
        let metadata = metadata.into_iter().map(|(key, value)| KeyValue::new(key, value)).collect();
        let categories = layout.columns.iter().map(|(_, origin)| categories(origin, layout, warn));
        let schema = Arc::new(SchemaDescriptor::new(root.into()));
        Ok(Self { schema, metadata, categories: categories.collect() })
    }
}

/// Those of the input that has the most. Any other input should have some of them, in the same order.
fn categories(origin: &Origin, layout: &Layout, warn: &mut dyn FnMut(String)) -> Vec<String> {
    let is_ordered =
        origin.copied_type().is_some_and(|copied| copied.field.dict_is_ordered() == Some(true));
    let (Origin::Theirs(InputColumn { name, .. }), true) = (origin, is_ordered) else {
        return Vec::new();
    };
    let columns = layout.sources.iter().flat_map(|source| &source.columns);
    let mut lists = columns.filter_map(|column| match &column.kind {
        ColumnKind::Arrow(copied) if column.name == *name => Some(&copied.categories),
        _ => None,
    });
    let longest = lists.clone().rev().max_by_key(|list| list.len()).cloned().unwrap_or_default();
    let fits = |list: &Vec<String>| {
        let mut later = longest.iter();
        list.iter().all(|category| later.any(|other| other == category))
    };
    if !lists.all(fits) {
        warn(format!(
            "the inputs order the categories of the column {} in different ways",
            Quoted(name)
        ));
    }
    longest
}

/// The `usual` type of a column, with each leaf as it was `stored`, wherever the writer allows that.
fn keep_type(usual: &Type, stored: &Type) -> Result<Type> {
    let mut stored = leaves(stored).into_iter();
    map_leaves(usual, &mut |leaf| match stored.next() {
        // Arrow's `date64` is in milliseconds, and the writer turns it back into days.
        Some(stored) if stored.get_basic_info().converted_type() == ConvertedType::DATE => {
            retyped(leaf, stored)
        }
        Some(stored) if have_same_layout(&as_bytes(stored)?, leaf) => retyped(leaf, stored),
        _ => Ok(leaf.clone()),
    })
}

/// What a column's parts are said to be. Lists and maps may be spelled in several ways.
fn labels(node: &Type) -> Vec<(ConvertedType, Option<&LogicalType>)> {
    let info = node.get_basic_info();
    let label = (info.converted_type(), info.logical_type_ref());
    match (node, label) {
        (Type::PrimitiveType { .. }, (ConvertedType::DECIMAL, _)) => vec![(label.0, None)],
        (Type::PrimitiveType { .. }, _) => vec![label],
        (
            Type::GroupType { fields, .. },
            (_, None | Some(LogicalType::List | LogicalType::Map)),
        ) => fields.iter().flat_map(|field| labels(field)).collect(),
        _ => vec![label],
    }
}

/// `None` where an input declares none: a schema of ours would then overrule what Parquet says.
fn declared_fields(layout: &Layout, batches: &Schema) -> Option<Vec<Field>> {
    let field =
        |((name, origin), ours): (&(String, Origin), &Arc<Field>)| match origin.copied_type() {
            Some(copied) => {
                Some(Field::clone(copied.declared.as_ref()?).with_name(name).with_nullable(true))
            }
            None => Some(Field::clone(ours)),
        };
    layout.columns.iter().zip(batches.fields()).map(field).collect()
}

/// What tells pandas and Spark how to read the copied columns. Other keys may describe whole rows, and
/// would hide our columns.
fn inherited_metadata(layout: &Layout, batches: &Schema) -> Vec<(String, String)> {
    const SPARK: [&str; 4] = ["version", "timeZone", "legacyDateTime", "legacyINT96"];
    let Some(first) = layout.sources.first() else { return Vec::new() };
    let inherit = |(key, value): (&String, &String)| {
        let is_spark =
            key.strip_prefix("org.apache.spark.").is_some_and(|name| SPARK.contains(&name));
        let is_shared =
            || layout.sources.iter().all(|source| source.metadata.get(key) == Some(value));
        ((is_spark || key == "PANDAS_ATTRS") && is_shared()).then(|| (key.clone(), value.clone()))
    };
    let theirs = first.metadata.get(PANDAS).map(String::as_str);
    let for_pandas =
        pandas::notes(layout, batches.fields(), theirs).map(|notes| (PANDAS.into(), notes));
    first.metadata.iter().filter_map(inherit).chain(for_pandas).collect()
}
