//! The tests of `--where`: what their names stand for, and where each of them runs.
//!
//! One on the input's own columns runs as a row is read, and one on what a worker computes runs there.
//! Any other runs here, on the answered row. So do they all where the rejects need their answers.

use std::sync::Arc;

use super::choice::{self, Chosen, Origin};
use super::columns::Asked;
use super::columns::{Needs, OutputColumn, Type};
use super::value::Value;
use crate::chess::{Column, Game, Options, Position};
use crate::condition::{self, Condition, Kind, Known, Number, Row, Scalar, Scope};
use crate::dataset::destination::OutputFormat;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::{Class, Plan};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::chunk::RowTask;
use crate::dataset::rows::input_row::{InputRow, InputTest};
use crate::query::selection::is_field;

#[derive(Clone, Debug)]
enum Name {
    /// With false, it has left its own name to the input.
    Ours(&'static OutputColumn, bool),
    File,
    /// See [`InputRow::value`].
    Theirs(Vec<String>),
}

#[derive(Debug, Default)]
pub(in crate::dataset) struct Selection {
    while_reading: Vec<Condition<Name>>,
    in_worker: Vec<Condition<Name>>,
    at_end: Vec<Condition<Name>>,
    /// The worker has all the tests, so it knows which match is a game's first.
    pub worker_stops_at_first: bool,
}

impl Selection {
    /// `known` is every column that there is.
    pub(super) fn new(plan: &Plan, known: &Chosen) -> Result<Self, DatasetError> {
        let conditions =
            condition::parse(&plan.filter.conditions, &Names { plan, known }, "--where");
        let needs_all = plan.rejects.as_ref().is_some_and(|to| to.format != OutputFormat::Original);
        let mut selection = Self::default();
        for condition in conditions.map_err(|message| file_error!("{message}"))? {
            let all = |is: &dyn Fn(&Name) -> bool| !needs_all && condition.test.columns().all(is);
            let stage = if all(&|name| !matches!(name, Name::Ours(..))) {
                &mut selection.while_reading
            } else if all(&|name| name.is_known_to_worker(plan)) {
                &mut selection.in_worker
            } else {
                &mut selection.at_end
            };
            stage.push(condition);
        }
        selection.worker_stops_at_first = plan.filter.first_match
            && selection.at_end.is_empty()
            && plan.filter.classes().next().is_none();
        Ok(selection)
    }

    /// What runs as a row is read, if anything does.
    pub fn input_test(self: &Arc<Self>) -> Option<InputTest> {
        let selection = Arc::clone(self);
        let test = move |row: InputRow| {
            condition::all(selection.while_reading.iter().map(|own| own.test.truth(&row)))
        };
        (!self.while_reading.is_empty()).then(|| Arc::new(test) as _)
    }

    pub fn for_worker(&self) -> Vec<String> {
        self.in_worker.iter().map(|condition| condition.text.clone()).collect()
    }

    pub fn tests_results(&self) -> bool {
        self.tested().any(|column| column.core() == Some(Column::ResultAgrees))
    }

    /// Our columns that any test names.
    pub(super) fn tested(&self) -> impl Iterator<Item = &'static OutputColumn> + Clone {
        ours_in(&self.in_worker).chain(self.tested_here())
    }

    /// Those of them that the worker must send.
    pub(super) fn tested_here(&self) -> impl Iterator<Item = &'static OutputColumn> + Clone {
        ours_in(&self.at_end)
    }

    #[inline]
    pub fn keeps(&self, answer: &Answer) -> Known<bool> {
        if answer.board.detail.is_some_and(|detail| detail.unmatched) {
            return Ok(Some(false));
        }
        // A record that could not be read comes this far whatever its cells are.
        let is_unread = matches!(answer.chunk.rows[answer.index].task, RowTask::Failed(_));
        let is_board = matches!(answer.chunk.rows[answer.index].task, RowTask::Board(_));
        let of_worker = if is_board { &[][..] } else { &self.in_worker };
        let of_reading = if is_unread { &self.while_reading[..] } else { &[] };
        let conditions = of_worker.iter().chain(&self.at_end).chain(of_reading);
        condition::all(conditions.map(|own| own.test.truth(answer)))
    }
}

fn ours_in(tests: &[Condition<Name>]) -> std::vec::IntoIter<&'static OutputColumn> {
    let names = tests.iter().flat_map(|condition| condition.test.columns());
    let ours = names
        .filter_map(|name| if let Name::Ours(column, _) = name { Some(*column) } else { None });
    ours.collect::<Vec<_>>().into_iter()
}

impl Name {
    /// Whether a worker gives it the same value under the same name.
    fn is_known_to_worker(&self, plan: &Plan) -> bool {
        let Self::Ours(column, true) = self else { return false };
        is_field(column.name)
            // It knows neither a row's place in the file, nor a file's comments and claims.
            && !matches!(column.name, "row" | "error")
            && column.needs != Needs::Comments
            && plan.verify.is_none()
            // Some batches may then have no search.
            && !(column.needs.has_mate_search() && plan.hints.mate_column.is_some())
    }
}

struct Names<'a> {
    plan: &'a Plan,
    known: &'a Chosen,
}

impl Scope for Names<'_> {
    type Column = Name;

    fn names(&self) -> Vec<&str> {
        self.known.iter().map(|(name, _)| name.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<Result<(Name, Kind), String>> {
        Some(Ok(match self.known.iter().find(|(known, _)| known == name)?.1 {
            Origin::Theirs(ref column) => (Name::Theirs(vec![column.name.clone()]), Kind::Any),
            Origin::Ours(column) if column.name == "file" => (Name::File, Kind::Text),
            Origin::Ours(column) => match column.needs.missing_flags(Asked::by(self.plan)) {
                Some(flags) => return Some(Err(format!("the column {name} needs {flags}"))),
                None => (Name::Ours(column, column.name == name), kind_of(column)),
            },
        }))
    }

    fn ours(&self, name: &str) -> Option<Name> {
        choice::all_ours().find(|column| column.name == name).map(|column| Name::Ours(column, true))
    }

    fn our_name(&self, name: &Name) -> Option<&'static str> {
        if let Name::Ours(column, _) = name { Some(column.name) } else { None }
    }

    fn inside(&self, name: Name, key: String) -> Option<Name> {
        let Name::Theirs(path) = name else { return None };
        Some(Name::Theirs([path, vec![key]].concat()))
    }

    fn check_filter(&self, name: &str) -> Result<(), String> {
        let class = <Class as clap::ValueEnum>::from_str(name, false)?;
        class
            .missing_flags(self.plan)
            .map_or(Ok(()), |flags| Err(format!("the filter {name} needs {flags}")))
    }

    fn options(&self) -> Options {
        self.plan.questions.options
    }
}

fn kind_of(column: &OutputColumn) -> Kind {
    match column.kind {
        Type::Text if column.name == "error" => Kind::TextOrTest,
        Type::Text => Kind::Text,
        Type::Number | Type::Count | Type::Key | Type::Seconds => Kind::Number,
        Type::Flag => Kind::Test,
        Type::List | Type::MoveIds | Type::Attacks => Kind::List,
    }
}

impl Row<Name> for InputRow<'_> {
    fn value<'a>(&'a self, name: &'a Name) -> Scalar<'a> {
        of_input(*self, name)
    }

    fn position(&self, _: &Name) -> Option<Position> {
        None
    }
}

fn of_input<'a>(row: InputRow<'a>, name: &'a Name) -> Scalar<'a> {
    match name {
        Name::Theirs(path) => row.value(path),
        Name::File => Scalar::text(&row.source.name),
        Name::Ours(..) => Scalar::Null,
    }
}

impl Row<Name> for Answer<'_> {
    fn value<'a>(&'a self, name: &'a Name) -> Scalar<'a> {
        let Name::Ours(column, _) = name else {
            return of_input(self.chunk.input_row(self.index), name);
        };
        let is_list = self.board.verdict.is_some() && kind_of(column) == Kind::List;
        let empty = if is_list { Scalar::NO_WORDS } else { Scalar::Null };
        if let Some(core) = column.core() {
            return self.board.value(core).map_or(empty, Scalar::from);
        }
        match column.value(self, &mut String::new()) {
            None => empty,
            Some(Value::Flag(truth)) => Scalar::Truth(truth),
            Some(Value::Number(number)) => Scalar::whole(number),
            Some(Value::Joined(words)) => Scalar::Words(words.to_owned().into()),
            Some(Value::Cell(Cell::Json(seconds))) => {
                seconds.parse().map(Number::Float).map_or(Scalar::Null, Scalar::Number)
            }
            Some(text) => Scalar::text(text.to_text(&mut Vec::new()).to_owned()),
        }
    }

    fn position(&self, epd: &Name) -> Option<Position> {
        let Scalar::Text(epd) = self.value(epd) else { return None };
        let game = Game::read(&*epd, &Options::default()).ok()?;
        game.standard_position().copied()
    }
}
