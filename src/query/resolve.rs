//! From a query to the columns of its answer, and the work that fills them.

use super::needs::{Given, Grading, Spelling};
use super::parameters::Query;
use super::questions::Questions;
use super::work::Work;
use crate::base::error::Quoted;
use crate::chess::{Column, Flag, Flags, MateQuery, Options};
use crate::text::nearest;
use crate::{Error, ErrorKind, condition};

#[derive(Clone, Debug)]
pub(crate) struct QueryPlan {
    /// The columns of each row, in order.
    pub schema: Vec<Column>,
    pub work: Work,
    /// A condition names the errors, so the caller need not be told of those that it leaves out.
    pub tests_errors: bool,
}

impl Query {
    /// Checks the query, and finds the least work that answers it.
    pub(crate) fn resolve(&self) -> Result<QueryPlan, Error> {
        let (questions, spelling) = (self.questions(Spelling::KEYS)?, Spelling::KEYS);
        let grading = Grading::new(self.grade, self.answer_key);
        let given = Given { questions: &questions, grading, verifies: false, spelling };
        let schema = match &self.columns {
            Some(names) => named_columns(names, given)
                .map_err(|mistake| Error::new(ErrorKind::Malformed, mistake))?,
            None => given.usual_columns(),
        };
        let columns = schema.iter().copied().collect::<Flags<_>>().computed();
        let mut work = Work {
            questions: Questions { columns, fen: false, explain: false, ..questions },
            conditions: self.conditions.clone(),
            first_match: self.first_match,
            time_limit: self.task_timeout,
            skip_cache: self.skip_cache,
            extracts: self.extract,
            columns_only: true,
            ..Work::default()
        };
        work.bind(grading)?;
        let named =
            condition::names_in(&self.conditions, questions.options, "").unwrap_or_default();
        let tests_errors = named.iter().any(|name| name.parse().is_ok_and(Column::is_error));
        Ok(QueryPlan { schema, work, tests_errors })
    }

    /// How its boards are read.
    pub(crate) fn options(&self) -> Options {
        let Self { side, chess960, strict, literal_colors, size, .. } = *self;
        Options { side_to_move: side, chess960, strict, literal_colors, size, ..Options::default() }
    }

    /// All that the parameters allow, before the columns narrow that down.
    pub(crate) fn questions(&self, spelling: Spelling) -> Result<Questions, Error> {
        let Self { defending, any_mate, plies, grade, .. } = *self;
        let mistakes: [(bool, &[&str]); _] = [
            (
                self.mate.is_none() && (self.keys.is_some() || defending || any_mate),
                &["any_mate", ", ", "keys", " and ", "defending", " need ", "mate"],
            ),
            (
                self.keys.is_some() && any_mate,
                &["keys", " and ", "any_mate", " do not go together"],
            ),
            (self.mate == Some(0), &["mate", " is 0, expected at least 1"]),
            (
                self.task_timeout.is_some_and(|time| time.is_zero()),
                &["task_timeout", " must be above zero"],
            ),
            (self.divide && self.perft.is_none(), &["divide", " needs ", "perft"]),
            (grade && plies, &["plies", " and ", "grade", " do not go together"]),
            (self.extract && !grade, &["extract", " needs ", "grade"]),
            (self.answer_key && !grade, &["answer_key", " needs ", "grade"]),
            (self.first_match && !plies, &["first_match", " needs ", "plies"]),
            (self.columns.as_ref().is_some_and(Vec::is_empty), &["columns", " is empty"]),
        ];
        spelling
            .first_mistake(&mistakes)
            .map_err(|mistake| Error::new(ErrorKind::Malformed, mistake))?;
        let keys = self.keys.unwrap_or_default();
        Ok(Questions {
            options: self.options(),
            fen: self.fen,
            explain: self.explain,
            mate: self.mate.map(|moves| MateQuery {
                keys,
                defending,
                any_mate,
                ..MateQuery::within(moves)
            }),
            perft_depth: self.perft,
            perft_divide: self.divide,
            no_perft_hash: self.no_perft_hash,
            plies,
            ..Questions::default()
        })
    }
}

fn named_columns(names: &[String], given: Given) -> Result<Vec<Column>, String> {
    let mut columns = Vec::with_capacity(names.len());
    for name in names {
        let column = Column::named(name).ok_or_else(|| {
            let nearest = nearest(name, Column::ALL.iter().copied().map(Column::name));
            format!("{} is no column; the nearest is {nearest:?}", Quoted(name))
        })?;
        given.check_column(column, name)?;
        if columns.contains(&column) {
            return Err(format!("columns names {name:?} twice"));
        }
        columns.push(column);
    }
    Ok(columns)
}
