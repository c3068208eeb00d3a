//! Which columns an output has, and what they are called.

use super::columns::OurColumn;
use crate::chess::Column;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::options::{OURS, THEIRS};
use crate::dataset::plan::Plan;
use crate::dataset::rows::parquet_type::ParquetType;
use crate::dataset::rows::source::{self, ColumnKind};
use crate::text::nearest;

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Ours(OurColumn),
    /// One of the inputs' own columns, or a tag or a key inside one.
    Theirs(source::InputColumn),
}

impl Origin {
    /// The type of a column that is copied from Parquet.
    pub fn copied_type(&self) -> Option<&ParquetType> {
        match self {
            Self::Theirs(source::InputColumn { kind: ColumnKind::Arrow(copied), .. }) => {
                Some(copied)
            }
            _ => None,
        }
    }
}

/// Each column's name in the output.
pub(super) type Chosen = Vec<(String, Origin)>;

/// Every column that there is, under a name of its own.
///
/// A name that both have goes to the one that describes the output's row. That is the input's, unless
/// the rows are plies. The other gets its prefix.
pub(super) struct KnownColumns(pub Chosen);

impl KnownColumns {
    /// `inner` are the tags and keys that the inputs keep inside a column.
    pub fn new(plan: &Plan, theirs: &[source::InputColumn], inner: &[&String]) -> Self {
        let inner = inner
            .iter()
            .map(|&name| source::InputColumn { name: name.clone(), kind: ColumnKind::Text });
        let theirs = theirs
            .iter()
            .cloned()
            .chain(inner)
            .map(|column| (column.name.clone(), Origin::Theirs(column)));
        let ours = OurColumn::all().map(|column| (column.name().to_owned(), Origin::Ours(column)));
        let (mut ours, mut theirs): (Chosen, Chosen) = (ours.collect(), theirs.collect());
        let (keeping, yielding, prefix) = match plan.questions.plies {
            true => (&ours, &mut theirs, THEIRS),
            false => (&theirs, &mut ours, OURS),
        };
        for (name, _) in yielding {
            while keeping.iter().any(|(taken, _)| taken == name) {
                name.insert_str(0, prefix);
            }
        }
        Self([theirs, ours].concat())
    }

    /// A name with its prefix is understood even where nothing clashes.
    pub fn find(&self, name: &str) -> Option<&Origin> {
        let named = self.0.iter().find(|(known, _)| known == name).map(|(_, origin)| origin);
        named.or_else(|| {
            self.0.iter().map(|(_, origin)| origin).find(|origin| match origin {
                Origin::Ours(column) => name.strip_prefix(OURS) == Some(column.name()),
                Origin::Theirs(column) => name.strip_prefix(THEIRS) == Some(&column.name),
            })
        })
    }

    /// The warning for a name that could mean either, with the other column's name.
    pub fn ambiguity(&self, name: &str) -> Option<(String, &str)> {
        let is_named = |origin: &Origin| match origin {
            Origin::Ours(column) => column.name() == name,
            Origin::Theirs(column) => column.name == name,
        };
        let meant = self.find(name).filter(|origin| is_named(origin))?;
        let (other, _) = self.0.iter().find(|(known, origin)| known != name && is_named(origin))?;
        let (whose, prefix) =
            if let Origin::Ours(_) = meant { ("ours", OURS) } else { ("the input's", THEIRS) };
        let warning = format!(
            "the column {name} is {whose}, as {prefix}{name} is; the other of that name is {other}"
        );
        Some((warning, other))
    }

    /// The columns of an output that names none.
    pub fn usual(&self, plan: &Plan, inputs: usize) -> Chosen {
        let ours = |column| {
            self.0
                .iter()
                .filter(move |(_, origin)| matches!(origin, Origin::Ours(ours) if *ours == column))
        };
        let mut chosen = Chosen::new();
        for column in plan.given().usual_columns() {
            let before: &[_] = match column {
                Column::Error if plan.verify.is_some() => {
                    &[OurColumn::N, OurColumn::Solutions, OurColumn::Expected, OurColumn::Agrees]
                }
                Column::Error if !plan.questions.plies => &[OurColumn::N, OurColumn::Solutions],
                _ => &[],
            };
            let file = (column == Column::Row && inputs > 1).then_some(OurColumn::File);
            let group = before.iter().copied().chain([OurColumn::Core(column)]).chain(file);
            chosen.extend(group.flat_map(ours).cloned());
            if column == Column::Input {
                chosen.extend(
                    self.0
                        .iter()
                        .filter(|(_, origin)| matches!(origin, Origin::Theirs(_)))
                        .cloned(),
                );
            }
        }
        chosen
    }

    /// Those of `--columns`.
    pub fn named(
        &self,
        names: &[String],
        plan: &Plan,
        warn: &mut dyn FnMut(String),
    ) -> Result<Chosen, DatasetError> {
        let (mut chosen, option) = (Chosen::new(), plan.hints.spelling.of("columns"));
        for name in names {
            let Some(origin) = self.find(name) else {
                let nearest = nearest(name, self.0.iter().map(|(known, _)| known.as_str()));
                return Err(file_error!(
                    "{option} names {name:?}, which is no column; the nearest is {nearest:?}"
                ));
            };
            if chosen.iter().any(|(other, _)| other == name) {
                return Err(file_error!("{option} names {name:?} twice"));
            } else if let Origin::Ours(column) = origin {
                column.check(plan.given(), name)?;
            }
            match self.ambiguity(name) {
                Some((warning, other)) if names.iter().all(|name| name != other) => warn(warning),
                _ => {}
            }
            chosen.push((name.clone(), origin.clone()));
        }
        Ok(chosen)
    }
}
