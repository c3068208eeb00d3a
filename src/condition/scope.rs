//! What the names in an expression stand for.

use super::filters::{self, FILTERS};
use crate::base::error::Quoted;
use crate::chess::answer::array::ColumnType;
use crate::chess::{Column, Options};

/// What is known of a value before any row is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Each row decides, as in a column of the input.
    Any,
    Test,
    Number,
    Text,
    List,
    /// Text that can stand as the test of whether there is any: `error` is a column and a filter.
    TextOrTest,
}

impl From<ColumnType> for Kind {
    fn from(kind: ColumnType) -> Self {
        match kind {
            ColumnType::Text | ColumnType::FreeText => Self::Text,
            ColumnType::Number | ColumnType::Count | ColumnType::Key | ColumnType::Seconds => {
                Self::Number
            }
            ColumnType::Flag => Self::Test,
            ColumnType::Words
            | ColumnType::MoveIds
            | ColumnType::Nags
            | ColumnType::Times
            | ColumnType::Attacks => Self::List,
        }
    }
}

impl From<Column> for Kind {
    fn from(column: Column) -> Self {
        if column == Column::Error { Self::TextOrTest } else { column.kind().into() }
    }
}

pub(crate) trait Scope {
    type Column;

    /// Those of all its columns.
    fn names(&self) -> Vec<&str>;
    /// The column of just this name, or why it cannot be had. `None` if there is none.
    fn find(&self, name: &str) -> Option<Result<(Self::Column, Kind), String>>;
    /// One of our columns, whatever the input has of that name, and though it may always be null.
    fn ours(&self, name: &str) -> Option<Self::Column>;
    /// The entry in our table of columns, unless the column is one of the input's.
    fn our_column(&self, _column: &Self::Column) -> Option<Column> {
        None
    }
    /// What a column has under a key, if it can have keys.
    fn inside(&self, _column: Self::Column, _key: String) -> Option<Self::Column> {
        None
    }
    /// Says what a filter needs, if no row could be of its kind.
    fn check_filter(&self, name: &str) -> Result<(), String>;
    /// How the boards in an expression are read.
    fn options(&self) -> Options;
}

pub(super) enum Meaning<C> {
    Column(C, Kind),
    /// Its definition.
    Filter(&'static str),
}

/// As in SQL, letter case counts only where it tells two names apart.
pub(super) fn resolve<S: Scope>(scope: &S, name: &str) -> Result<Meaning<S::Column>, String> {
    if let Some(found) = scope.find(name) {
        return found.map(|(column, kind)| Meaning::Column(column, kind));
    } else if let Some(definition) = filters::definition(name) {
        return scope.check_filter(name).map(|()| Meaning::Filter(definition));
    }
    let distance = |known: &str| strsim::osa_distance(&known.to_lowercase(), &name.to_lowercase());
    let mut known = scope.names();
    known.extend(FILTERS.map(|(filter, _)| filter));
    let nearest = known.iter().copied().min_by_key(|known| distance(known)).unwrap_or_default();
    if distance(nearest) > 0 {
        return Err(format!(
            "this is no column, tag or filter; the nearest is {}",
            Quoted(nearest)
        ));
    }
    match known.iter().find(|&&other| other != nearest && distance(other) == 0) {
        Some(other) => Err(format!("this could be {} or {}", Quoted(nearest), Quoted(other))),
        None => resolve(scope, nearest),
    }
}

/// Takes any name for a column, so that an expression can be checked before the inputs are known.
pub(crate) struct AnyName(pub Options);

impl Scope for AnyName {
    /// `None` for one that the text does not name.
    type Column = Option<String>;

    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    fn find(&self, name: &str) -> Option<Result<(Self::Column, Kind), String>> {
        Some(Ok((Some(name.into()), Kind::Any)))
    }

    fn ours(&self, _: &str) -> Option<Self::Column> {
        Some(None)
    }

    fn inside(&self, column: Self::Column, _: String) -> Option<Self::Column> {
        Some(column)
    }

    fn check_filter(&self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn options(&self) -> Options {
        self.0
    }
}
