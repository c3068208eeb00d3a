//! Folders such as `year=2024/month=01`, in which Hive, Spark and DuckDB keep the values of columns.

use std::collections::HashSet;
use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::dataset::rows::source::{ColumnKind, InputColumn, Partition, Source};

/// What the folders of a file's path say. A column of the file itself, or an inner folder, takes precedence.
pub(crate) fn of_path(path: &Path, source: &Source) -> Vec<Partition> {
    let decode = |text| percent_decode_str(text).decode_utf8().map_or(text.into(), String::from);
    let mut partitions: Vec<Partition> = Vec::new();
    for folder in path.parent().into_iter().flatten().filter_map(|folder| folder.to_str()) {
        let Some((name, value)) = folder.split_once('=') else { continue };
        let (name, is_null) =
            (decode(name), matches!(value, "" | "NULL" | "__HIVE_DEFAULT_PARTITION__"));
        if !name.is_empty() && source.columns.iter().all(|column| column.name != name) {
            partitions.retain(|outer| outer.column.name != name);
            partitions.push(Partition {
                column: InputColumn::text(name),
                value: (!is_null).then(|| decode(value)),
            });
        }
    }
    partitions
}

/// A column holds numbers if every value is written as a number would be. So `01` stays text.
pub(crate) fn find_types<'a>(partitions: impl Iterator<Item = &'a mut Partition>) {
    let partitions: Vec<_> = partitions.collect();
    let is_number =
        |text: &String| text.parse::<i64>().is_ok_and(|number| number.to_string() == *text);
    let of_text = partitions.iter().filter(|partition| !partition.value.iter().all(is_number));
    let of_text: HashSet<_> = of_text.map(|partition| partition.column.name.clone()).collect();
    for Partition { column, .. } in partitions {
        if !of_text.contains(&column.name) {
            column.kind = ColumnKind::Integer;
        }
    }
}
