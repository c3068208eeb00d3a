//! A worker's answer about one board, in the core's own types.

use super::reply::BoardAnswer;
use crate::Error;
use crate::chess::{Explanation, Mate, Report};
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
}

impl Answer {
    pub(super) fn failed(error: Error) -> Self {
        Self { report: Err(error), fen: None, explanation: None, mate: None, perft: None }
    }

    pub(super) fn read(board: BoardAnswer, questions: &Questions) -> Self {
        let BoardAnswer { verdict, side_to_move, legal_moves, detail } = board;
        let blank = proto::BoardDetail::default();
        let detail = detail.unwrap_or(&blank);
        let error = || {
            let incomplete = || error!(Internal, "the worker's answer is incomplete");
            detail.error.as_ref().map_or_else(incomplete, Error::from)
        };
        let (Some(verdict), Some(side_to_move)) = (verdict, side_to_move) else {
            return Self::failed(error());
        };
        let report = Report {
            verdict,
            side_to_move,
            legal_moves,
            draws: detail.draws().filter_map(convert::draw).collect(),
            oddities: detail.oddities().filter_map(convert::oddity).collect(),
            lone_king: detail.lone_king,
        };
        let mate = || detail.mate.as_ref().and_then(convert::mate);
        Self {
            report: Ok(report),
            fen: (!detail.fen.is_empty()).then(|| detail.fen.clone()),
            explanation: detail.explanation.as_ref().and_then(convert::explanation),
            mate: questions.mate.map(|_| mate().ok_or_else(error)),
            perft: questions.perft_depth.map(|_| detail.perft_nodes.ok_or_else(error)),
        }
    }
}
