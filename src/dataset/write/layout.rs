//! The output's columns, fixed before the first row, and each one's value in a row.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::choice::{Chosen, KnownColumns, Origin};
use super::columns::{OurColumn, Shown};
use super::selection::RowTests;
use super::value::Value;
use crate::base::error::Quoted;
use crate::chess::answer::array::ColumnType;
use crate::chess::answer::column::Needs;
use crate::chess::answer::value::Scratch;
use crate::chess::{Column, Flags};
use crate::condition::FILTERS;
use crate::dataset::destination::OutputFormat;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::options::{OURS, THEIRS};
use crate::dataset::plan::Plan;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::source::{self, ColumnKind, Source};
use crate::query::Questions;

pub(in crate::dataset) struct Layout {
    pub questions: Questions,
    pub selection: Arc<RowTests>,
    pub(super) columns: Chosen,
    /// The user named the columns.
    pub(super) is_named: bool,
    /// The output has the rows of one input, and all of them.
    pub(super) is_row_for_row: bool,
    pub(super) sources: Vec<Arc<Source>>,
}

impl Layout {
    pub fn new(
        plan: &Plan,
        sources: &[Arc<Source>],
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, DatasetError> {
        let (mut theirs, mut places, mut mixed) = (Vec::new(), HashMap::new(), HashSet::new());
        for column in sources.iter().flat_map(|source| source.all_columns()) {
            let place = *places.entry(column.name.as_str()).or_insert_with(|| {
                theirs.push(column.clone());
                theirs.len() - 1
            });
            if !is_same_type(&theirs[place].kind, &column.kind) {
                theirs[place].kind = ColumnKind::Text;
                mixed.insert(&column.name);
            }
        }
        let inner =
            sources.iter().flat_map(|source| &source.inner_names).chain(&plan.hints.late_names);
        let known = LazyCell::new(|| KnownColumns::new(plan, &theirs, &inner.collect::<Vec<_>>()));
        let selection = match plan.filter.keeps_every_row() {
            true => RowTests::default(),
            false => RowTests::new(plan, &known, warn)?,
        };
        let columns = match &plan.columns {
            Some(names) => known.named(names, plan, warn)?,
            None => KnownColumns::new(plan, &theirs, &[]).usual(plan, sources.len()),
        };
        for (name, origin) in columns.iter().filter(|_| plan.hints.needs_types) {
            if matches!(origin, Origin::Theirs(column) if mixed.contains(&column.name)) {
                warn(format!(
                    "the column {} has another type in each input, and is written as text",
                    Quoted(name)
                ));
            }
        }
        let mut questions = questions(plan, &columns, &selection);
        // Samples need no row for each ply, unless something about the plies is asked or tested.
        let is_of_game = |(_, origin): &(String, Origin)| {
            matches!(
                origin,
                Origin::Theirs(_) | Origin::Ours(OurColumn::File | OurColumn::Core(Column::Row))
            )
        };
        questions.plies &= !(plan.hints.keeps_lines
            && columns.iter().all(is_of_game)
            && selection.tests_only_input()
            && !plan.filter.first_match
            && !questions.options.strict);
        Ok(Self {
            questions,
            selection: selection.into(),
            columns,
            is_named: plan.columns.is_some(),
            is_row_for_row: sources.len() == 1
                && plan.filter.is_row_for_row()
                && !plan.questions.plies,
            sources: sources.to_vec(),
        })
    }

    /// The layout of the inputs' own columns alone.
    pub(super) fn original(&self, source: &Source) -> Self {
        let columns = source
            .columns
            .iter()
            .map(|column| (column.name.clone(), Origin::Theirs(column.clone())));
        let (selection, sources) = (Arc::clone(&self.selection), self.sources.clone());
        Self { columns: columns.collect(), selection, sources, ..*self }
    }

    /// Whether a column or a test is about one of the inputs' own columns.
    pub fn reads_cells(&self) -> bool {
        self.columns.iter().any(|(_, origin)| matches!(origin, Origin::Theirs(_)))
            || self.selection.reads_cells()
    }

    /// The most that the names of the columns and of a file add to a row.
    pub fn name_bytes(&self) -> usize {
        let longest_file = self.sources.iter().map(|source| source.name.len()).max();
        self.columns.iter().map(|(name, _)| name.len()).sum::<usize>() + longest_file.unwrap_or(0)
    }

    /// Where the table for people shows a column, if at all.
    pub(super) fn shown(&self, origin: &Origin) -> Option<Shown> {
        Some(match origin {
            Origin::Theirs(column)
                if matches!(column.kind, ColumnKind::Extra | ColumnKind::Tags) =>
            {
                self.is_named.then_some(Shown::BelowRow)?
            }
            Origin::Theirs(_) => Shown::InColumn,
            Origin::Ours(OurColumn::Core(Column::Fen | Column::Epd))
                if self.is_named || self.questions.plies =>
            {
                Shown::InColumn
            }
            Origin::Ours(ours) => match ours.shown() {
                Shown::InNotes if self.is_named && ours.kind() != ColumnType::Words => {
                    Shown::InColumn
                }
                shown => shown,
            },
        })
    }

    /// The first source, if the records of all the others can follow its own.
    pub(super) fn common_source(&self) -> Result<Arc<Source>, DatasetError> {
        let first = self.sources.first().cloned().unwrap_or_default();
        let are_alike = |(a, b): (&source::InputColumn, &source::InputColumn)| {
            a.name == b.name && is_same_type(&a.kind, &b.kind)
        };
        let has_same_columns = |other: &Source| {
            other.columns.len() == first.columns.len()
                && other.columns.iter().zip(&first.columns).all(are_alike)
        };
        let last_line = |source: &Source| {
            source.preamble.trim_ascii().rsplit(|&byte| byte == b'\n').next().map(<[u8]>::to_vec)
        };
        let is_json =
            |source: &Source| source.columns.iter().any(|column| column.kind == ColumnKind::Extra);
        let matches = |other: &Source| {
            other.framing == first.framing
                && (is_json(other) && is_json(&first)
                    || has_same_columns(other) && last_line(other) == last_line(&first))
        };
        match self.sources.iter().find(|other| !matches(other)) {
            Some(other) => Err(file_error!(
                "the original records of {} and {} cannot share a file: their formats or columns differ",
                first.name,
                other.name
            )),
            None => Ok(first),
        }
    }
}

/// What the workers are asked: what the columns, the tests and the summary need, and no more.
fn questions(plan: &Plan, chosen: &Chosen, selection: &RowTests) -> Questions {
    let has_columns =
        plan.columns.is_some() || plan.destinations().any(|to| to.format.has_columns());
    let written = chosen.iter().filter(|_| has_columns).filter_map(|(_, origin)| match origin {
        Origin::Ours(column) => column.core(),
        Origin::Theirs(_) => None,
    });
    let mut sent: Flags<Column> = written.chain(selection.tested_here()).collect();
    sent.add_if(
        plan.destinations().any(|to| matches!(to.format, OutputFormat::Fen | OutputFormat::Epd)),
        Column::Fen,
    );
    if plan.questions.mate.is_some() && plan.destinations().any(|to| to.format == OutputFormat::Pgn)
    {
        sent.extend([Column::Fen, Column::Solution]);
    }
    sent.add_if(
        plan.writes_games() && !plan.questions.plies && !plan.output.has_comments,
        Column::GameMovetext,
    );
    // The comments come from the file, but a move that cannot be played has none.
    sent.add_if(plan.questions.plies && sent.iter().any(Column::is_of_comments), Column::Played);
    sent.add_if(sent.any_needs(Needs::Mate) && plan.verify.is_some(), Column::MateStatus);
    if plan.hints.grade_column.is_some() {
        sent.extend([Column::PlayedStatus, Column::PlayedVerdict]);
    }
    sent.add_if(plan.hints.key_column.is_some(), Column::PlayedRight);
    // A search that only the worker tests still decides the size of a batch.
    sent.extend(selection.tested_in_worker().filter(|column| column.needs().starts_analysis()));
    let columns = sent.computed().iter().filter(|column| !column.is_of_comments()).collect();
    let mut questions = Questions { columns, fen: false, explain: false, ..plan.questions };
    questions.adapt_to(sent.iter().chain(selection.tested_in_worker()).collect(), true);
    questions
}

/// The names in `--where` that can only be tags or keys which the first records lack.
pub(in crate::dataset) fn unknown_names(plan: &Plan, sources: &[Arc<Source>]) -> Vec<String> {
    let theirs = sources.iter().flat_map(|source| {
        source.all_columns().map(|column| &column.name).chain(&source.inner_names)
    });
    let (ours, filters) =
        (OurColumn::all().map(|column| column.name()), FILTERS.map(|(name, _)| name));
    let known: Vec<&str> = theirs.map(String::as_str).chain(ours).chain(filters).collect();
    let is_known = |name: &str| {
        let bare = name.trim_start_matches(OURS).trim_start_matches(THEIRS);
        known.iter().any(|known| known.eq_ignore_ascii_case(name) || *known == bare)
    };
    plan.filter.names.iter().filter(|name| !is_known(name)).cloned().collect()
}

fn is_same_type(a: &ColumnKind, b: &ColumnKind) -> bool {
    match (a, b) {
        (ColumnKind::Arrow(a), ColumnKind::Arrow(b)) => a.is_like(b),
        _ => a == b,
    }
}

/// Where a source's rows have a column's value.
#[derive(Clone)]
pub(super) enum Slot {
    Ours(OurColumn),
    Cell(usize),
    /// A tag or a key inside that cell.
    Inside(usize, Box<str>),
    Partition(usize),
    Missing,
}

/// Looks up the values of one source's rows.
pub(in crate::dataset) struct Values {
    pub(super) slots: Vec<Slot>,
    /// The slots after these are all empty in a row that has only a verdict.
    verdict_slots: usize,
    scratch: Scratch,
}

impl Values {
    pub fn new(layout: &Layout, source: &Source) -> Self {
        let names = source.columns.iter().map(|column| column.name.as_str());
        let places: HashMap<_, _> = names.zip(0..).collect();
        let slot = |(_, origin): &(String, Origin)| match origin {
            Origin::Ours(column) => Slot::Ours(*column),
            Origin::Theirs(column) => {
                match (places.get(column.name.as_str()), source.partition(&column.name)) {
                    (Some(&at), _) => Slot::Cell(at),
                    (_, Some(at)) => Slot::Partition(at),
                    _ if layout.is_named && source.has_others() => {
                        Slot::Inside(source.columns.len() - 1, column.name.as_str().into())
                    }
                    _ => Slot::Missing,
                }
            }
        };
        let slots: Vec<_> = layout.columns.iter().map(slot).collect();
        let is_rare =
            |slot: &&Slot| matches!(slot, Slot::Ours(ours) if ours.shown() != Shown::InColumn);
        let verdict_slots = slots.len() - slots.iter().rev().take_while(is_rare).count();
        Self { slots, verdict_slots, scratch: Scratch::default() }
    }

    #[inline(always)]
    pub(super) fn get<'a>(&'a mut self, column: usize, answer: &'a Answer) -> Value<'a> {
        self.find(column, answer).unwrap_or(Value::NULL)
    }

    /// A hot loop should match on this: to unwrap it copies a value that was just stored in pieces,
    /// which stalls the CPU.
    #[inline(always)]
    pub(super) fn find<'a>(&'a mut self, column: usize, answer: &'a Answer) -> Option<Value<'a>> {
        match &self.slots[column] {
            Slot::Cell(cell) => Some(Value::Cell(answer.chunk.cell(answer.index, *cell))),
            Slot::Inside(cell, name) => {
                Some(inside(answer.chunk.cell(answer.index, *cell), name, &mut self.scratch.text))
            }
            Slot::Ours(column) => column.value(answer, &mut self.scratch),
            Slot::Partition(at) => Some(Value::Cell(answer.chunk.source.partitions[*at].cell())),
            Slot::Missing => None,
        }
    }

    /// The length of the input's own cells in a row.
    pub fn copied_bytes(&mut self, answer: &Answer) -> usize {
        let mut bytes = 0;
        for column in 0..self.slots.len() {
            if !matches!(self.slots[column], Slot::Ours(_)) {
                bytes += self.get(column, answer).to_text(&mut Vec::new()).len();
            }
        }
        bytes
    }

    /// The number of columns after which all of a row's are sure to be empty.
    #[inline(always)]
    pub fn filled(&self, answer: &Answer) -> usize {
        if answer.has_only_verdict() { self.verdict_slots } else { self.slots.len() }
    }
}

/// The last tag or key of this name.
fn inside<'a>(cell: Cell<'a>, name: &str, scratch: &'a mut String) -> Value<'a> {
    let found = match cell {
        Cell::Tags(tags) => tags.get(name).map(Cell::Text),
        Cell::Json(object) => {
            match serde_json::from_str::<serde_json::Value>(object).unwrap_or_default()[name].take()
            {
                serde_json::Value::Null => None,
                serde_json::Value::String(text) => {
                    *scratch = text;
                    Some(Cell::Text(scratch))
                }
                other => {
                    *scratch = other.to_string();
                    Some(Cell::Json(scratch))
                }
            }
        }
        _ => None,
    };
    found.map_or(Value::NULL, Value::Cell)
}
