//! A worker's answer about one board, in the core's own types.

use std::sync::{Arc, OnceLock};

use crate::Error;
use crate::base::error::error;
use crate::chess::notation::write;
use crate::chess::{Column, Explanation, Flag, Mate, NamedMove, Report, Run, Value};
use crate::query::Work;
use crate::text::values::write_text;

/// The answer about one board. Each part but the report is there if it was asked for, and the
/// board has a report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The verdict, or why this board has none. The other boards are answered all the same.
    pub report: Result<Report, Error>,
    /// The position as FEN, after its moves.
    pub fen: Option<String>,
    /// The attacks, checkers, pins, escapes and legal moves.
    pub explanation: Option<Explanation>,
    /// The result of the mate search.
    pub mate: Option<Result<Mate, Error>>,
    /// The count of perft, unless time ran out.
    pub perft: Option<Result<u64, Error>>,
    /// Each legal move with its part of that count, sorted by its UCI name.
    pub divide: Option<Vec<(NamedMove, u64)>>,
    /// With `plies`, the position's place in its game. Each game starts again from 0.
    pub ply: Option<u32>,
    /// What failed though there is a report: a search, or the move that the game ends at.
    pub error: Option<Error>,
    /// The board's place among those that were given, from 0.
    pub index: u64,
    /// The row is here only for its error, and is not known to meet the query's conditions.
    pub unmatched: bool,
    columns: RowOfColumns,
}

#[derive(Clone, Default)]
struct RowOfColumns {
    /// A run, and a row of it.
    place: Option<(Arc<Run>, usize)>,
    /// Made only where a caller wants text.
    texts: OnceLock<Vec<(Column, String)>>,
}

impl RowOfColumns {
    fn value(&self, column: Column) -> Option<Value<'_>> {
        self.place.as_ref().and_then(|(run, row)| run.get(*row).value(column))
    }

    fn values(&self) -> impl Iterator<Item = (Column, Value<'_>)> {
        Column::ALL.iter().filter_map(|&column| Some((column, self.value(column)?)))
    }
}

/// Two answers are equal where they say the same, wherever their boards stood among the others.
impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        let computed = |(column, _): &(Column, Value)| !column.is_derived();
        (&self.report, &self.fen, &self.explanation, &self.mate)
            == (&other.report, &other.fen, &other.explanation, &other.mate)
            && (&self.perft, &self.divide, self.ply, &self.error)
                == (&other.perft, &other.divide, other.ply, &other.error)
            && self.columns.values().filter(computed).eq(other.columns.values().filter(computed))
    }
}

impl Eq for Answer {}

impl std::fmt::Debug for RowOfColumns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.values()).finish()
    }
}

impl Answer {
    /// The value of a column that was asked for, unless it is empty. `Input` has none: the caller has it.
    pub fn value(&self, column: Column) -> Option<Value<'_>> {
        self.columns.value(column)
    }

    /// That value as text. A list has a space between its words, and attacks are such as
    /// `a1:a2 b1;b1:a3 c3 d2;`.
    pub fn column(&self, column: Column) -> Option<&str> {
        let text = |(column, value)| (column, write::to_string(|out| write_text(value, out)));
        let texts = self.columns.texts.get_or_init(|| self.columns.values().map(text).collect());
        texts.iter().find(|(other, _)| *other == column).map(|(_, text)| text.as_str())
    }

    pub(super) fn failed(index: u64, error: Error, ply: Option<u32>) -> Self {
        let (fen, explanation, mate, perft, divide, columns) = Default::default();
        Self {
            report: Err(error),
            fen,
            explanation,
            mate,
            perft,
            divide,
            ply,
            error: None,
            index,
            unmatched: false,
            columns,
        }
    }

    pub(super) fn read(run: &Arc<Run>, row: usize, work: &Work) -> Self {
        let (board, questions) = (run.get(row), &work.questions);
        let error = || {
            board
                .error()
                .cloned()
                .unwrap_or_else(|| error!(Internal, "the worker's answer is incomplete"))
        };
        let (report, details) =
            (board.report().ok_or_else(error), board.details().cloned().unwrap_or_default());
        let has_details = report.is_ok() && !work.columns_only;
        Self {
            fen: details.fen,
            explanation: details.explanation,
            mate: (has_details && questions.mate.is_some()).then(|| details.mate.ok_or_else(error)),
            perft: (has_details && questions.perft_depth.is_some())
                .then(|| details.perft.ok_or_else(error)),
            divide: (questions.perft_divide && details.perft.is_some()).then_some(details.divide),
            ply: run.game.map(|_| run.index_of(row) as u32),
            error: board.error().filter(|_| report.is_ok()).cloned(),
            report,
            index: run.number_of(row) - 1,
            unmatched: board.is_unmatched(),
            columns: RowOfColumns { place: Some((Arc::clone(run), row)), texts: OnceLock::new() },
        }
    }
}
