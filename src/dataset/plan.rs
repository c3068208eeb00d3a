//! One run of `eval`: everything that decides its output.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use super::destination::{Destination, OutputFormat};
use super::error::DatasetError;
use super::options::{Filter, Hints, OURS};
use crate::chess::{Column, Size};
use crate::condition;
use crate::query::{Given, Grading, Limits, Query, Questions};

#[derive(Debug)]
pub(crate) struct Plan {
    /// Files and folders. `-` is standard input.
    pub inputs: Vec<PathBuf>,
    pub hints: Hints,
    pub questions: Questions,
    pub time_limit: Option<Duration>,
    /// Where it is not the usual number. It decides which rows have an endgame's columns.
    pub table_pieces: Option<u32>,
    /// Check the answers that rows state, up to this depth.
    pub verify: Option<u32>,
    /// The user asked for that, and did not only name its columns.
    pub requires_claims: bool,
    pub filter: Filter,
    /// The output's columns, where the user names them.
    pub columns: Option<Vec<String>>,
    pub output: Destination,
    pub rejects: Option<Destination>,
    /// How many threads parse, encode and compress.
    pub threads: NonZeroUsize,
}

impl Plan {
    /// Finds the mistakes that do not depend on the inputs.
    pub fn new(
        inputs: Vec<PathBuf>,
        (query, mut hints, mut filter): (Query, Hints, Filter),
        (output, rejects): (Destination, Option<Destination>),
        threads: NonZeroUsize,
    ) -> Result<Self, DatasetError> {
        let (spelling, depth) = (hints.spelling, query.mate);
        // The depth of `mate_column` is set for each row.
        let mate = depth.or(hints.mate_column.as_ref().map(|_| 1));
        let query = Query {
            mate,
            grade: hints.grade_column.is_some(),
            answer_key: hints.key_column.is_some(),
            extract: hints.extract.is_some(),
            ..query
        };
        let mut questions = query.questions(spelling).map_err(|error| error.to_string())?;
        questions.mate.iter_mut().for_each(|mate| mate.max_moves = depth.unwrap_or(0));
        filter.names =
            condition::names_in(&query.conditions, questions.options, &spelling.of("where"))?;
        (filter.conditions, filter.first_match) = (query.conditions, query.first_match);

        let formats = || std::iter::once(&output).chain(&rejects).map(|to| to.format);
        let may_be_pgn =
            output.may_be_pgn() || rejects.as_ref().is_some_and(Destination::may_be_pgn);
        let (columns, plies) = (query.columns, query.plies);
        spelling.first_mistake(&[
            (plies && hints.verifies, &["plies", " and ", "verify", " do not go together"]),
            (hints.max_depth.is_some() && !hints.verifies, &["max_depth", " needs ", "verify"]),
            (
                hints.no_header && hints.header_line.is_some(),
                &["no_header", " and ", "header_line", " do not go together"],
            ),
            (
                rejects.is_some() && filter.keeps_every_row(),
                &[
                    "rejects",
                    " needs ",
                    "only",
                    " or ",
                    "drop",
                    ", such as ",
                    "drop",
                    " error, or ",
                    "where",
                ],
            ),
            (
                columns.is_some()
                    && !formats().any(|format| format.has_columns() || format == OutputFormat::Pgn),
                &["columns", " needs an output that has columns, such as CSV"],
            ),
            (output.has_comments && !may_be_pgn, &["comments", " needs ", "format", " pgn"]),
            (
                may_be_pgn && query.size != Size::STANDARD,
                &["size", " does not go with PGN, which has only 8x8 boards"],
            ),
        ])?;

        let names =
            |any: &[&str]| columns.iter().flatten().any(|name| any.contains(&name.as_str()));
        let needs_annotations = |name: &String| {
            let name = name.to_ascii_lowercase();
            Column::named(name.trim_start_matches(OURS)).is_some_and(Column::needs_annotations)
        };
        let requires_claims = hints.verifies;
        hints.verifies |= names(&["expected", "agrees"]) && !plies;
        hints.keeps_comments = columns.iter().flatten().chain(&filter.names).any(needs_annotations)
            || output.has_comments;
        hints.names_tags = columns.is_some()
            || !filter.names.is_empty()
            || query.grade
            || hints.mate_column.is_some();
        hints.needs_types = formats().any(|format| format == OutputFormat::Parquet);
        hints.labels_rows = output.path.is_some()
            && matches!(output.format, OutputFormat::Parquet | OutputFormat::Original)
            && columns.is_none()
            && !filter.is_row_for_row();
        hints.size = query.size;
        let (verify, time_limit) =
            (hints.verifies.then(|| hints.max_depth.unwrap_or(u32::MAX)), query.task_timeout);
        let plan = Self {
            inputs,
            hints,
            questions,
            time_limit,
            table_pieces: None,
            verify,
            requires_claims,
            filter,
            columns,
            output,
            rejects,
            threads,
        };
        plan.filter.kinds().try_for_each(|kind| plan.given().check_filter(kind))?;
        Ok(plan)
    }

    /// Refuses a depth before any input is waited for.
    pub fn check_depths(&self, limits: Limits) -> Result<(), DatasetError> {
        let check = |key, depth: Option<u32>, name, limit| {
            let what = self.hints.spelling.phrase(&[key, " is"]);
            Limits::check(&what, depth.unwrap_or(0) as usize, name, limit)
                .map_err(|error| error.to_string())
        };
        check(
            "mate",
            self.questions.mate.map(|mate| mate.max_moves),
            "max_mate_moves",
            limits.max_mate_moves,
        )?;
        Ok(check("perft", self.questions.perft_depth, "max_perft_depth", limits.max_perft_depth)?)
    }

    pub fn given(&self) -> Given<'_> {
        let grading =
            Grading::new(self.hints.grade_column.is_some(), self.hints.key_column.is_some());
        let verifies = self.verify.is_some();
        Given { questions: &self.questions, grading, verifies, spelling: self.hints.spelling }
    }

    /// The kept rows' output, and then any for the rejects.
    pub fn destinations(&self) -> impl Iterator<Item = &Destination> {
        std::iter::once(&self.output).chain(&self.rejects)
    }

    pub fn destinations_mut(&mut self) -> impl Iterator<Item = &mut Destination> {
        std::iter::once(&mut self.output).chain(&mut self.rejects)
    }

    /// Whether the kept rows may be written as PGN with their own moves, and not with those of a mate.
    pub fn writes_games(&self) -> bool {
        self.output.may_be_pgn() && self.questions.mate.is_none()
    }
}
