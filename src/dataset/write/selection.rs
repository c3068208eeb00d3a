//! The tests of `--where`, `--only` and `--drop`: what their names stand for, and where each of them runs.
//!
//! One on the input's own columns runs as a row is read, and one on what a worker computes runs there.
//! Any other runs here, on the answered row. So do they all where the rejects need their answers.

use std::cell::RefCell;
use std::sync::Arc;

use super::choice::{KnownColumns, Origin};
use super::columns::OurColumn;
use super::value::Value;
use crate::chess::answer::value::Scratch;
use crate::chess::{BoardAnswer, Color, Column, Game, Options, Position, Verdict};
use crate::condition::{
    self, Condition, Expression, FILTERS, Kind, Known, Scalar, Scope, TestedRow,
};
use crate::dataset::destination::OutputFormat;
use crate::dataset::error::DatasetError;
use crate::dataset::plan::Plan;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::{Chunk, RowTask};
use crate::dataset::rows::input_row::{InputRow, InputTest};

#[derive(Clone, Debug)]
enum Name {
    /// With false, it is named with a prefix, which a worker would not know.
    Ours(OurColumn, bool),
    /// See [`InputRow::value`].
    Theirs(Vec<String>),
}

#[derive(Debug, Default)]
pub(in crate::dataset) struct RowTests {
    while_reading: Vec<Condition<Name>>,
    in_worker: Vec<Condition<Name>>,
    at_end: Vec<Condition<Name>>,
    /// The test of `--only` and `--drop`. It runs on the answered row, since the summary counts every row.
    filters: Option<Expression<Name>>,
    /// Its outcome for an ordinary row by the verdict, where nothing else of such a row can matter.
    filters_by_verdict: Option<[bool; 4]>,
    /// The worker has all the tests, so it knows which match is a game's first.
    pub worker_stops_at_first: bool,
}

impl RowTests {
    pub(super) fn new(
        plan: &Plan,
        known: &KnownColumns,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self, DatasetError> {
        let names = Names { plan, known, warnings: RefCell::default() };
        let conditions =
            condition::parse(&plan.filter.conditions, &names, &plan.hints.spelling.of("where"));
        names.warnings.take().into_iter().for_each(warn);
        let needs_all = plan.rejects.as_ref().is_some_and(|to| to.format != OutputFormat::Original);
        let mut selection = Self::default();
        for condition in conditions? {
            let all = |is: &dyn Fn(&Name) -> bool| !needs_all && condition.test.columns().all(is);
            let stage = if all(&Name::is_of_input) {
                &mut selection.while_reading
            } else if all(&|name| name.is_known_to_worker(plan)) {
                &mut selection.in_worker
            } else {
                &mut selection.at_end
            };
            stage.push(condition);
        }
        if plan.filter.kinds().next().is_some() {
            let [only, drop] = [&plan.filter.only, &plan.filter.drop]
                .map(|kinds| kinds.iter().map(|kind| kind.0.into()).collect::<Vec<_>>());
            let filters = condition::parse_filters(&only, &drop, &names);
            let is_simple =
                ours_in([&filters]).all(|column| column == Column::Verdict || column.is_remark());
            let passes = |verdict| {
                let board = BoardAnswer {
                    verdict: Some(verdict),
                    side_to_move: Some(Color::White),
                    ..BoardAnswer::default()
                };
                filters.holds(&Answer::ordinary(0, &Chunk::default(), 0, board))
            };
            selection.filters_by_verdict = is_simple.then(|| Verdict::ALL.map(passes));
            selection.filters = Some(filters);
        }
        selection.worker_stops_at_first =
            plan.filter.first_match && selection.at_end.is_empty() && selection.filters.is_none();
        Ok(selection)
    }

    /// What runs as a row is read, if anything does.
    pub fn input_test(self: &Arc<Self>) -> Option<InputTest> {
        let selection = Arc::clone(self);
        let test = move |row: InputRow| {
            condition::all(
                selection.while_reading.iter().map(|condition| condition.test.truth(&row)),
            )
        };
        (!self.while_reading.is_empty()).then(|| Arc::new(test) as _)
    }

    pub(super) fn tests_only_input(&self) -> bool {
        self.in_worker.is_empty() && self.at_end.is_empty() && self.filters.is_none()
    }

    pub(super) fn reads_cells(&self) -> bool {
        let tests = self.while_reading.iter().chain(&self.at_end).map(|condition| &condition.test);
        tests
            .chain(&self.filters)
            .any(|test| test.columns().any(|name| matches!(name, Name::Theirs(_))))
    }

    pub fn for_worker(&self) -> Vec<String> {
        self.in_worker.iter().map(|condition| condition.text.clone()).collect()
    }

    pub(super) fn tested_in_worker(&self) -> impl Iterator<Item = Column> {
        ours_in(self.in_worker.iter().map(|condition| &condition.test))
    }

    /// The columns that a worker must send, for the tests on the answered row.
    pub(super) fn tested_here(&self) -> impl Iterator<Item = Column> {
        ours_in(self.at_end.iter().map(|condition| &condition.test).chain(&self.filters))
    }

    /// Which verdicts keep an ordinary row, where nothing else of it is tested.
    pub fn kept_verdicts(&self) -> Option<[bool; 4]> {
        let has_conditions =
            !(self.while_reading.is_empty() && self.in_worker.is_empty() && self.at_end.is_empty());
        self.filters_by_verdict.filter(|_| !has_conditions)
    }

    #[inline]
    pub fn passes_filters(&self, answer: &Answer) -> bool {
        match (self.filters_by_verdict, answer.board.verdict) {
            (Some(passes), Some(verdict)) if answer.is_ordinary() => passes[verdict as usize],
            _ => self.filters.as_ref().is_none_or(|filters| filters.holds(answer)),
        }
    }

    #[inline]
    pub fn keeps(&self, answer: &Answer) -> Known<bool> {
        if answer.board.is_unmatched() {
            return Ok(Some(false));
        }
        // A record that could not be read comes this far whatever its cells are.
        let is_unread = matches!(answer.chunk.rows[answer.index].task, RowTask::Failed(_));
        let is_board = matches!(answer.chunk.rows[answer.index].task, RowTask::Board(_));
        let of_worker = if is_board { &[][..] } else { &self.in_worker };
        let of_reading = if is_unread { &self.while_reading[..] } else { &[] };
        let conditions = of_worker.iter().chain(&self.at_end).chain(of_reading);
        condition::all(conditions.map(|condition| condition.test.truth(answer)))
    }
}

fn ours_in<'a>(
    tests: impl IntoIterator<Item = &'a Expression<Name>>,
) -> impl Iterator<Item = Column> {
    let names = tests.into_iter().flat_map(Expression::columns);
    names.filter_map(|name| if let Name::Ours(column, _) = name { column.core() } else { None })
}

impl Name {
    fn is_of_input(&self) -> bool {
        matches!(self, Self::Theirs(_) | Self::Ours(OurColumn::File, _))
    }

    /// Whether a worker gives it the same value under the same name.
    fn is_known_to_worker(&self, plan: &Plan) -> bool {
        let &Self::Ours(OurColumn::Core(column), true) = self else { return false };
        // It knows neither a row's place in the file, nor a file's comments and claims.
        let is_of_file = matches!(column, Column::Row | Column::Error) || column.is_of_comments();
        !is_of_file
            && plan.verify.is_none()
            // Some batches may then have no search.
            && !(column.needs().has_mate_search() && plan.hints.mate_column.is_some())
    }
}

struct Names<'a> {
    plan: &'a Plan,
    known: &'a KnownColumns,
    /// About the names that could mean something else too.
    warnings: RefCell<Vec<String>>,
}

impl Scope for Names<'_> {
    type Column = Name;

    fn names(&self) -> Vec<&str> {
        self.known.0.iter().map(|(name, _)| name.as_str()).collect()
    }

    fn find(&self, name: &str) -> Option<Result<(Name, Kind), String>> {
        let origin = self.known.find(name)?;
        let hides_filter = matches!(origin, Origin::Theirs(_))
            && FILTERS.iter().any(|(filter, _)| *filter == name);
        let of_filter = || {
            format!(
                "the name {name} is the input's column; the filter goes in {}",
                self.plan.hints.spelling.of("only")
            )
        };
        let warning =
            self.known.ambiguity(name).map(|(warning, _)| warning).or(hides_filter.then(of_filter));
        let mut warnings = self.warnings.borrow_mut();
        let warning = warning.filter(|warning| !warnings.contains(warning));
        warnings.extend(warning);
        Some(match *origin {
            Origin::Theirs(ref column) => Ok((Name::Theirs(vec![column.name.clone()]), Kind::Any)),
            Origin::Ours(column) => column.check(self.plan.given(), name).map(|()| {
                (
                    Name::Ours(column, column.name() == name),
                    column.core().map_or(column.kind().into(), Kind::from),
                )
            }),
        })
    }

    fn ours(&self, name: &str) -> Option<Name> {
        OurColumn::all().find(|column| column.name() == name).map(|column| Name::Ours(column, true))
    }

    fn our_column(&self, name: &Name) -> Option<Column> {
        if let Name::Ours(column, _) = name { column.core() } else { None }
    }

    fn inside(&self, name: Name, key: String) -> Option<Name> {
        let Name::Theirs(path) = name else { return None };
        Some(Name::Theirs([path, vec![key]].concat()))
    }

    fn check_filter(&self, name: &str) -> Result<(), String> {
        self.plan.given().check_filter(name)
    }

    fn options(&self) -> Options {
        self.plan.questions.options
    }
}

impl TestedRow<Name> for InputRow<'_> {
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
        Name::Ours(OurColumn::File, _) => Scalar::text(&row.source.name),
        Name::Ours(..) => Scalar::Null,
    }
}

impl TestedRow<Name> for Answer<'_> {
    fn value<'a>(&'a self, name: &'a Name) -> Scalar<'a> {
        let Name::Ours(column, _) = name else {
            return of_input(self.chunk.input_row(self.index), name);
        };
        let value = match column.core().filter(|_| !column.is_of_file()) {
            Some(core) => self.board_for(core).value(core).map(Scalar::from),
            None => column
                .value(self, &mut Scratch::default())
                .and_then(Value::into_ours)
                .map(|value| Scalar::from(value).into_owned()),
        };
        value.unwrap_or_else(|| Scalar::empty(column.kind(), self.board.verdict.is_some()))
    }

    fn position(&self, epd: &Name) -> Option<Position> {
        let Scalar::Text(epd) = self.value(epd) else { return None };
        let game = Game::read(&*epd, &Options::default()).ok()?;
        game.standard_position().copied()
    }
}
