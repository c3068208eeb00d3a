//! A worker's answer about one board, in the core's own types.

use std::sync::{Arc, OnceLock};

use super::reply::run::BoardAnswer;
use crate::Error;
use crate::base::error::error;
use crate::chess::notation::write;
use crate::chess::{Column, Columns, Explanation, Mate, NamedMove, Report, Value};
use crate::wire::text_column::write_value;
use crate::wire::{Questions, convert, proto};

/// The answer about one board. Each part but the report is there if it was asked for, and the
/// board has a report.
#[derive(Clone, Debug, PartialEq, Eq)]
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
    columns: Row,
}

/// A board's row of the columns of its batch.
#[derive(Clone, Default)]
struct Row {
    columns: Option<Arc<Columns>>,
    index: usize,
    /// Made only where a caller wants text.
    texts: OnceLock<Vec<(Column, String)>>,
}

impl Row {
    fn values(&self) -> impl Iterator<Item = (Column, Value<'_>)> {
        let arrays = self.columns.iter().flat_map(|columns| columns.arrays());
        arrays.filter_map(|(column, array)| Some((*column, array.get(self.index)?)))
    }
}

impl PartialEq for Row {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl Eq for Row {}

impl std::fmt::Debug for Row {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.values()).finish()
    }
}

impl Answer {
    /// The value of a column that was asked for, unless it is empty.
    pub fn value(&self, column: Column) -> Option<Value<'_>> {
        self.columns.columns.as_ref()?.get(column, self.columns.index)
    }

    /// That value as text. A list has a space between its words, and attacks are such as
    /// `a1:a2 b1;b1:a3 c3 d2;`.
    pub fn column(&self, column: Column) -> Option<&str> {
        let text = |(column, value)| (column, write::to_string(|out| write_value(value, out)));
        let texts = self.columns.texts.get_or_init(|| self.columns.values().map(text).collect());
        texts.iter().find(|(own, _)| *own == column).map(|(_, text)| text.as_str())
    }

    pub(super) fn failed(error: Error, ply: Option<u32>) -> Self {
        let (report, columns) = (Err(error), Row::default());
        Self {
            report,
            fen: None,
            explanation: None,
            mate: None,
            perft: None,
            divide: None,
            ply,
            error: None,
            columns,
        }
    }

    pub(crate) fn read(board: BoardAnswer, questions: &Questions, ply: Option<u32>) -> Self {
        let BoardAnswer { verdict, side_to_move, legal_moves, detail, .. } = board;
        let blank = proto::BoardDetail::default();
        let detail = detail.unwrap_or(&blank);
        let error = || {
            let incomplete = || error!(Internal, "the worker's answer is incomplete");
            detail.error.as_ref().map_or_else(incomplete, Error::from)
        };
        let columns =
            Row { columns: board.columns.cloned(), index: board.row, texts: OnceLock::new() };
        let (Some(verdict), Some(side_to_move)) = (verdict, side_to_move) else {
            return Self { columns, ..Self::failed(error(), ply) };
        };
        let report = Report {
            verdict,
            side_to_move,
            legal_moves,
            draws: detail.draws().filter_map(convert::draw).collect(),
            oddities: detail.oddities().filter_map(convert::oddity).collect(),
            lone_king: detail.lone_king,
        };
        let mate = || convert::mate(detail);
        Self {
            report: Ok(report),
            fen: (!detail.fen.is_empty()).then(|| detail.fen.clone()),
            explanation: detail.explanation.as_ref().and_then(convert::explanation),
            mate: questions.mate.map(|_| mate().ok_or_else(error)),
            perft: questions.perft_depth.map(|_| detail.perft_nodes.ok_or_else(error)),
            divide: questions.perft_divide.then(|| convert::divide(detail)).flatten(),
            ply,
            error: detail.error.as_ref().map(Error::from),
            columns,
        }
    }
}
