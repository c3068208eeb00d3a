//! A worker's answer about one board, in the core's own types.

use super::run::BoardAnswer;
use crate::Error;
use crate::chess::{Column, Explanation, Mate, NamedMove, Report};
use crate::error::error;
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
    texts: Vec<(Column, String)>,
}

impl Answer {
    /// The text of a column that was asked for, unless it is empty.
    pub fn column(&self, column: Column) -> Option<&str> {
        self.texts.iter().find(|(own, _)| *own == column).map(|(_, text)| text.as_str())
    }

    pub(super) fn failed(error: Error, ply: Option<u32>) -> Self {
        let (report, texts) = (Err(error), Vec::new());
        Self {
            report,
            fen: None,
            explanation: None,
            mate: None,
            perft: None,
            divide: None,
            ply,
            error: None,
            texts,
        }
    }

    pub(super) fn read(board: BoardAnswer, questions: &Questions, ply: Option<u32>) -> Self {
        let BoardAnswer { verdict, side_to_move, legal_moves, detail, .. } = board;
        let blank = proto::BoardDetail::default();
        let detail = detail.unwrap_or(&blank);
        let error = || {
            let incomplete = || error!(Internal, "the worker's answer is incomplete");
            detail.error.as_ref().map_or_else(incomplete, Error::from)
        };
        let (Some(verdict), Some(side_to_move)) = (verdict, side_to_move) else {
            return Self::failed(error(), ply);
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
            texts: questions
                .columns
                .iter()
                .filter_map(|column| Some((column, board.text(column)?.into())))
                .collect(),
        }
    }
}
