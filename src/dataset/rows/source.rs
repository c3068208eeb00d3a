//! What is known of an input before its first row.

use std::collections::BTreeMap;

use super::cells::Cell;
use super::parquet_type::ParquetType;
use crate::dataset::encoding::Encoded;
use crate::dataset::options::InputFormat;

/// The key of pandas' notes in the metadata of a Parquet file or an Arrow schema.
pub(crate) const PANDAS: &str = "pandas";

#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub name: String,
    pub format: Option<InputFormat>,
    pub columns: Vec<InputColumn>,
    /// The columns that the folders of its path give.
    pub partitions: Vec<Partition>,
    /// The tags or keys that are known to be inside its last column.
    pub inner_names: Vec<String>,
    pub framing: Framing,
    /// What stands before the first record, such as a header.
    pub preamble: Vec<u8>,
    pub encoded: Option<Encoded>,
    /// Its records are boards and nothing else, so they can stand in a file of FENs as they are.
    pub lists_boards: bool,
    /// The keys and values of a Parquet file's footer.
    pub metadata: BTreeMap<String, String>,
}

/// A column that has one value for a whole file.
#[derive(Clone, Debug)]
pub(crate) struct Partition {
    pub column: InputColumn,
    pub value: Option<String>,
}

impl Partition {
    pub fn cell(&self) -> Cell<'_> {
        let typed = if self.column.kind == ColumnKind::Integer { Cell::Json } else { Cell::Text };
        self.value.as_deref().map_or(Cell::Null, typed)
    }
}

impl Source {
    /// Its own, and then those of its folders.
    pub fn all_columns(&self) -> impl Iterator<Item = &InputColumn> {
        self.columns.iter().chain(self.partitions.iter().map(|partition| &partition.column))
    }

    /// The place of a column in `partitions`.
    pub fn partition(&self, name: &str) -> Option<usize> {
        self.partitions.iter().position(|partition| partition.column.name == name)
    }

    /// Whether its last column holds the tags or the keys that have no column of their own.
    pub fn has_others(&self) -> bool {
        self.columns
            .last()
            .is_some_and(|last| matches!(last.kind, ColumnKind::Tags | ColumnKind::Extra))
    }
}

/// How the records of an input are held together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    #[default]
    Lines,
    JsonArray,
    Parquet,
}

/// One of an input's own columns.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct InputColumn {
    pub name: String,
    pub kind: ColumnKind,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ColumnKind {
    Text,
    /// JSON values that all fit a 64-bit integer, a 64-bit float or a boolean.
    Integer,
    Float,
    Flag,
    /// The tags of a game.
    Tags,
    /// A JSON object of the keys that have no column.
    Extra,
    /// A column of a Parquet file.
    Arrow(ParquetType),
}

impl InputColumn {
    pub fn text(name: impl Into<String>) -> Self {
        Self { name: name.into(), kind: ColumnKind::Text }
    }
}
