//! How rows become tasks: what each batch asks, and how large a chunk may grow.

use std::time::Duration;

use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::answer::column::Needs;
use crate::chess::{Column, MateQuery, Options};
use crate::dataset::destination::OutputFormat;
use crate::dataset::options::{Extract, Shard};
use crate::dataset::plan::Plan;
use crate::dataset::rows::input_row::InputTest;
use crate::dataset::verify::claims::Puzzle;
use crate::query::{Limits, Questions, Work};
use crate::wire::BatchBuilder;

/// How long one check of `--verify` may take, unless the user says.
const VERIFY_TIME: Duration = Duration::from_secs(10);

/// What `--where` has done before a row is answered.
#[derive(Default)]
pub(in crate::dataset) struct Selecting {
    pub input_test: Option<InputTest>,
    /// For the worker.
    pub conditions: Vec<String>,
    pub first_match: bool,
    /// A column or a test reads the input's own cells.
    pub reads_cells: bool,
}

pub(in crate::dataset) struct Batching {
    pub selecting: Selecting,
    pub questions: Questions,
    time_limit: Option<Duration>,
    pub limits: Limits,
    /// The deepest mate and the deepest perft that are checked.
    pub verify: Option<(u32, u32)>,
    pub grades: bool,
    pub has_keys: bool,
    pub extract: Option<Extract>,
    pub keeps_cells: bool,
    pub keeps_records: bool,
    pub keeps_games: bool,
    pub keeps_lines: bool,
    pub shard: Option<Shard>,
    pub max_rows: usize,
    /// A game's answers are far larger than its text, so a chunk of games ends at this much of that.
    pub max_task_bytes: usize,
}

/// What sets one of a chunk's batches apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Purpose {
    pub chess960: bool,
    /// A row's own depth for the mate search.
    pub mate_depth: Option<u32>,
    pub test: Option<Test>,
}

/// What checks a claim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    Perft(u32),
    Mate { moves: u32, defending: bool },
}

impl Batching {
    pub fn new(plan: &Plan, questions: Questions, selecting: Selecting, limits: Limits) -> Self {
        let (max_rows, max_task_bytes) = match (questions.plies, questions.need_search()) {
            (false, _) if plan.hints.keeps_lines => (1024, 64 << 10),
            (true, true) => (64, 2 << 10),
            (true, false) => {
                let sizes = questions.columns.iter().map(|column| column.declaration().usual_bytes);
                (1024, ((4 << 20) / (1 + sizes.sum::<usize>())).clamp(4 << 10, 16 << 10))
            }
            _ if plan.verify.is_some() => (64, usize::MAX),
            _ if plan.hints.mate_column.is_some()
                && !questions.columns.contains(Column::Solution) =>
            {
                (64, usize::MAX)
            }
            _ => (questions.boards_per_batch(), usize::MAX),
        };
        let depths =
            |depth: u32| (depth.min(limits.max_mate_moves), depth.min(limits.max_perft_depth));
        let keeps_games = plan.destinations().any(|to| to.format == OutputFormat::Pgn);
        Self {
            keeps_cells: selecting.reads_cells || keeps_games,
            selecting,
            questions,
            time_limit: plan.time_limit,
            limits,
            verify: plan.verify.map(depths),
            grades: plan.hints.grade_column.is_some(),
            has_keys: plan.hints.key_column.is_some(),
            extract: plan.hints.extract.clone(),
            keeps_records: plan.destinations().any(|to| to.format == OutputFormat::Original),
            keeps_games,
            keeps_lines: plan.hints.keeps_lines,
            shard: plan.hints.shard,
            max_rows: max_rows.min(limits.max_batch_tasks as usize),
            max_task_bytes,
        }
    }

    /// Whether a game's result goes after its moves.
    #[inline]
    pub(super) fn sends_results(&self) -> bool {
        self.questions.columns.contains(Column::ResultAgrees)
    }

    /// Whether a row that has only a board leaves nothing in its chunk but that.
    pub(super) fn sends_only_boards(&self) -> bool {
        self.selecting.input_test.is_none()
            && self.verify.is_none()
            && !self.grades
            && !self.sends_results()
            && !self.keeps_records
            && !self.keeps_games
            && !self.keeps_lines
            && !self.questions.plies
    }

    /// One with no task yet, and room for this many bytes.
    pub(super) fn batch_for(&self, purpose: Purpose, capacity: usize) -> BatchBuilder {
        let mut questions = self.questions;
        questions.options = questions.options.for_game(purpose.chess960);
        let work = match purpose.test {
            Some(test) => self.work_of_test(test, questions),
            None => {
                let own_depth = |query: MateQuery| MateQuery {
                    max_moves: purpose.mate_depth.unwrap_or(query.max_moves),
                    ..query
                };
                questions.mate = questions.mate.map(own_depth).filter(|query| query.max_moves > 0);
                Work {
                    questions,
                    conditions: self.selecting.conditions.clone(),
                    first_match: self.selecting.first_match,
                    time_limit: self.time_limit,
                    extracts: self.extract.is_some(),
                    columns_only: true,
                    ..Work::default()
                }
            }
        };
        BatchBuilder::new(work, capacity)
    }

    /// A test is judged by its details. Its columns are for a row that has no such search of its own.
    fn work_of_test(&self, test: Test, of_rows: Questions) -> Work {
        let (needs, perft_depth, mate) = match test {
            Test::Perft(depth) => (Needs::Perft, Some(depth), None),
            Test::Mate { moves, defending } => {
                (Needs::Mate, None, Some(MateQuery { defending, ..MateQuery::within(moves) }))
            }
        };
        let questions = Questions {
            // A test's board is a FEN of our own, made from one that was read as strictly as was asked.
            options: Options { strict: false, ..of_rows.options },
            columns: of_rows.columns.iter().filter(|column| column.needs() == needs).collect(),
            no_perft_hash: of_rows.no_perft_hash,
            perft_depth,
            mate,
            ..Questions::default()
        };
        Work { questions, time_limit: self.time_limit.or(Some(VERIFY_TIME)), ..Work::default() }
    }

    /// Reads a cell of `--mate-column`, such as `2`, `2.0`, `#2` or `mateIn2`.
    #[inline]
    pub(super) fn mate_depth(&self, cell: &str) -> Result<Option<u32>, Error> {
        if cell.is_empty() {
            return Ok(None);
        }
        let number = cell.strip_suffix(".0").unwrap_or(cell).trim_start_matches(['#', 'M']);
        let depth = (number.parse().ok().or_else(|| Puzzle::theme(cell))).ok_or_else(|| {
            error!(Malformed, "the mate depth is {}, expected a whole number", Quoted(cell))
        })?;
        let limit = self.limits.max_mate_moves;
        Limits::check("the mate depth is", depth as usize, "max_mate_moves", limit)
            .map(|()| Some(depth))
    }
}
