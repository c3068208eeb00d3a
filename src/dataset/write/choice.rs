//! Which columns an output has, and so what the workers are asked.

use super::columns::{self, ANSWERS, Asked, LEADING, Needs};
use super::selection::Selection;
use crate::chess::{Column, MateQuery};
use crate::client::Questions;
use crate::dataset::destination::OutputFormat;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::{Class, Plan};
use crate::dataset::rows::parquet_type::ParquetType;
use crate::dataset::rows::source::{self, ColumnKind};
use crate::text::nearest;

#[derive(Clone, Debug)]
pub(super) enum Origin {
    Ours(&'static columns::OutputColumn),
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

pub(super) fn all_ours() -> impl Iterator<Item = &'static columns::OutputColumn> {
    LEADING.iter().chain(&*ANSWERS)
}

/// Every column that there is, under a name of its own. In a clash the input's column keeps its name,
/// unless the rows are plies, which are no rows of the input. `inner` are the tags and keys that the
/// inputs keep inside a column.
pub(super) fn all_named(plan: &Plan, theirs: &[source::InputColumn], inner: &[&String]) -> Chosen {
    let free = |name: &str, prefix: &str, is_taken: &dyn Fn(&str) -> bool| {
        let mut name = name.to_owned();
        while is_taken(&name) {
            name.insert_str(0, prefix);
        }
        name
    };
    let keeps_name = |column: &columns::OutputColumn| plan.questions.plies && !column.is_extra;
    let is_ours = |name: &str| all_ours().any(|column| column.name == name && keeps_name(column));
    let ours = |column: &'static columns::OutputColumn| {
        let is_theirs = |name: &str| {
            !keeps_name(column) && theirs.iter().any(|column| column.name == name)
                || column.is_extra && inner.iter().any(|&own| own == name)
        };
        (free(column.name, "queenside_", &is_theirs), Origin::Ours(column))
    };
    let theirs = theirs
        .iter()
        .map(|column| (free(&column.name, "input_", &is_ours), Origin::Theirs(column.clone())));
    let inner = inner.iter().map(|&name| {
        let column = source::InputColumn { name: name.clone(), kind: ColumnKind::Text };
        (name.clone(), Origin::Theirs(column))
    });
    LEADING.iter().map(ours).chain(theirs).chain(ANSWERS.iter().map(ours)).chain(inner).collect()
}

pub(super) fn usual(plan: &Plan, theirs: &[source::InputColumn], inputs: usize) -> Chosen {
    let mut chosen = all_named(plan, theirs, &[]);
    chosen.retain(|(_, origin)| match origin {
        Origin::Ours(column) => column.is_usual(Asked::by(plan), inputs),
        Origin::Theirs(_) => !plan.questions.plies,
    });
    if plan.questions.plies {
        chosen.sort_by_key(|(_, origin)| match origin {
            Origin::Ours(column) => Some(column.place_in_plies()),
            Origin::Theirs(_) => None,
        });
    }
    chosen
}

/// Those of `--columns`.
pub(super) fn named(
    names: &[String],
    plan: &Plan,
    known: &Chosen,
    warn: &mut dyn FnMut(String),
) -> Result<Chosen, DatasetError> {
    let find = |name: &str| known.iter().find(|(known, _)| known == name);
    let mut chosen = Chosen::new();
    for name in names {
        let Some(column) = find(name) else {
            let nearest = nearest(name, known.iter().map(|(known, _)| known.as_str()));
            return Err(file_error!(
                "--columns names {name:?}, which is no column; the nearest is {nearest:?}"
            ));
        };
        if let Origin::Ours(ours) = column.1
            && let Some(flags) = ours.needs.missing_flags(Asked::by(plan))
        {
            return Err(file_error!("the column {name} needs {flags}"));
        } else if chosen.iter().any(|(other, _)| other == name) {
            return Err(file_error!("--columns names {name:?} twice"));
        }
        let mut others =
            ["queenside_", "input_"].map(|prefix| format!("{prefix}{name}")).into_iter();
        if let Some(other) = others.find(|other| find(other).is_some() && !names.contains(other)) {
            let whose = if matches!(column.1, Origin::Ours(_)) { "ours" } else { "the input's" };
            warn(format!("the column {name} is {whose}; the other of that name is {other}"));
        }
        chosen.push(column.clone());
    }
    Ok(chosen)
}

/// What the columns, the filters and the summary need, and no more.
pub(super) fn questions(plan: &Plan, chosen: &Chosen, selection: &Selection) -> Questions {
    let is_used = |format| plan.destinations().any(|to| to.format == format);
    let ours = || {
        chosen.iter().filter_map(|(_, origin)| {
            if let Origin::Ours(column) = origin { Some(*column) } else { None }
        })
    };
    let used = || ours().chain(selection.tested());
    let needs = |needs| used().any(|column| column.needs == needs);
    let has_columns = plan.destinations().any(|to| to.format.has_columns());
    let filters_by = |class| plan.filter.classes().any(|own| own == class);

    let mut columns: Vec<Column> = ours()
        .filter(|_| has_columns)
        .chain(selection.tested_here())
        .filter_map(|column| column.core())
        .collect();
    columns
        .extend((is_used(OutputFormat::Fen) || is_used(OutputFormat::Epd)).then_some(Column::Fen));
    if filters_by(Class::MissedMate) {
        columns.extend([Column::Played, Column::PlayedMateIn]);
    }
    if filters_by(Class::UniqueLine) {
        columns.extend([Column::Duals, Column::FirstDual]);
    }
    // A move that cannot be played has no comment.
    columns.extend(needs(Needs::Comments).then_some(Column::Played));
    if plan.hints.grade_column.is_some() {
        columns.extend([Column::PlayedStatus, Column::PlayedVerdict]);
    }
    let tests_mate = plan.filter.classes().any(Class::needs_mate);
    Questions {
        columns: columns.into_iter().collect(),
        ..searches_for(used(), tests_mate, &plan.questions)
    }
}

/// Of the searches that were `asked` for, those that these columns or a test of the mate need.
pub(super) fn searches_for<'a>(
    used: impl Iterator<Item = &'a columns::OutputColumn> + Clone,
    tests_mate: bool,
    asked: &Questions,
) -> Questions {
    let any = |test: &dyn Fn(Needs) -> bool| used.clone().any(|column| test(column.needs));
    let needs = |needs| any(&|own| own == needs);
    let mate = asked
        .mate
        .filter(|_| tests_mate || any(&Needs::has_mate_search) || needs(Needs::MateIfAsked));
    let perft_divide = asked.perft_depth.is_some() && needs(Needs::Divide);
    Questions {
        fen: false,
        explain: false,
        mate: mate.map(|query| MateQuery { solution: needs(Needs::Solution), ..query }),
        perft_depth: asked.perft_depth.filter(|_| perft_divide || needs(Needs::Perft)),
        perft_divide,
        ..*asked
    }
}
