//! The answers to consecutive boards, or to consecutive positions of a game, column by column.

use prost::Message;

use super::{convert, proto};
use crate::Error;
use crate::chess::{Color, Column, Columns, Flags, Report, Reports, Verdict};

#[derive(Debug)]
pub(crate) struct BoardRun {
    pub first_index: usize,
    /// `None` for a board with an error, which its detail holds.
    pub verdicts: Vec<Option<Verdict>>,
    pub sides: Vec<Option<Color>>,
    pub move_counts: Vec<u32>,
    /// For the boards that have more to say: a draw, an error, or what a search found.
    pub details: Vec<proto::BoardDetail>,
    /// Each board adds a row here before its report.
    pub columns: Columns,
    /// The number of boards that did not meet the conditions, and have no row.
    pub left_out: usize,
    /// Of the rows before the latest of those.
    indexes: Vec<u32>,
    detail_bytes: usize,
}

impl BoardRun {
    pub(super) fn new(first_index: usize, boards: usize, columns: Flags<Column>) -> Self {
        Self {
            first_index,
            verdicts: Vec::with_capacity(boards),
            sides: Vec::with_capacity(boards),
            move_counts: Vec::with_capacity(boards),
            details: Vec::new(),
            columns: Columns::with_capacity(columns, boards),
            left_out: 0,
            indexes: Vec::new(),
            detail_bytes: 0,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.verdicts.len()
    }

    /// The index of the board that would come next.
    pub fn end(&self) -> usize {
        self.first_index + self.len() + self.left_out
    }

    #[inline]
    pub fn leave_out(&mut self, boards: usize) {
        let (first, end) = (self.end() - (self.len() - self.indexes.len()), self.end());
        self.indexes.extend(first as u32..end as u32);
        self.left_out += boards;
    }

    /// The index of each row's board, or none if no board is left out.
    pub fn take_indexes(&mut self) -> Vec<u32> {
        if self.left_out > 0 {
            self.leave_out(0);
        }
        std::mem::take(&mut self.indexes)
    }

    /// Adds a board that has nothing to say beyond its report.
    #[inline(always)]
    pub fn push(&mut self, report: Report) {
        if report.draws.is_empty() & report.oddities.is_empty() & !report.lone_king {
            self.push_report(&report);
        } else {
            self.push_detailed(report, proto::BoardDetail::default());
        }
    }

    /// A column at a time, so that each loop is vectorised.
    #[inline]
    pub fn extend(&mut self, reports: Reports) {
        self.verdicts.extend(reports.iter().map(|report| Some(report.verdict)));
        self.sides.extend(reports.iter().map(|report| Some(report.side_to_move)));
        self.move_counts.extend(reports.iter().map(|report| report.legal_moves));
    }

    #[inline(never)]
    pub fn push_detailed(&mut self, report: Report, mut detail: proto::BoardDetail) {
        convert::add_findings(&mut detail, &report);
        self.push_detail(detail);
        self.push_report(&report);
    }

    /// Adds a board that has no position, with its row of the columns.
    #[cold]
    pub fn push_failed(&mut self, error: &Error, plies_played: Option<u32>, unmatched: bool) {
        let error = Some(error.into());
        self.push_detail(proto::BoardDetail { error, unmatched, ..Default::default() });
        self.verdicts.push(None);
        self.sides.push(None);
        self.move_counts.push(0);
        self.columns.push_failed(plies_played);
    }

    /// For the board that comes next.
    fn push_detail(&mut self, mut detail: proto::BoardDetail) {
        detail.index = self.end() as u32;
        // Most of a large detail is short strings, each of which has an allocation of its own.
        self.detail_bytes += size_of_val(&detail) + 8 * detail.encoded_len();
        self.details.push(detail);
    }

    #[inline(always)]
    fn push_report(&mut self, report: &Report) {
        self.verdicts.push(Some(report.verdict));
        self.sides.push(Some(report.side_to_move));
        self.move_counts.push(report.legal_moves);
    }

    /// How many boards have this verdict, or with `None` an error.
    pub fn count(&self, verdict: Option<Verdict>) -> usize {
        // Numbers as narrow as a verdict let the widest vectors compare and add.
        let code = |verdict: Option<Verdict>| verdict.map_or(4, |verdict| verdict as u8);
        let count = |some: &[Option<Verdict>]| -> u8 {
            some.iter()
                .fold(0, |sum: u8, &own| sum.wrapping_add((code(own) == code(verdict)).into()))
        };
        self.verdicts.chunks(128).map(count).map(usize::from).sum()
    }

    /// About how much memory it holds.
    pub fn size(&self) -> usize {
        let arrays = self.columns.arrays().iter().map(|(_, array)| 48 + array.bytes());
        32 + 6 * self.len() + 4 * self.indexes.len() + self.detail_bytes + arrays.sum::<usize>()
    }
}
