//! Boils each answer down to a number, so that checking it does not slow the run.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::ErrorKind;
use crate::chess::{BoardAnswer, Column};
use crate::client::Reply;

/// For each board of a batch, all that was said of it.
#[derive(Clone, PartialEq)]
pub(super) struct Digests(pub Vec<u64>);

impl Digests {
    /// `None` if time ran out for a task, so that its answer depends on the worker's speed.
    pub fn of(reply: &Reply, plies: bool) -> Option<Self> {
        let mut digests = Vec::with_capacity(reply.board_count());
        for index in 0..reply.board_count() {
            digests.push(if plies {
                let mut plies = (0..).map_while(|ply| Some(reply.ply_from(index, ply)?.1));
                plies.try_fold(0_u64, |sum, ply| {
                    Some(sum.wrapping_mul(0x1_0000_01b3) ^ digest(ply)?)
                })?
            } else {
                digest(reply.board(index))?
            });
        }
        Some(Self(digests))
    }

    pub fn differences(&self, other: &Self) -> u64 {
        self.0.iter().zip(&other.0).filter(|(a, b)| a != b).count() as u64
    }
}

#[inline(always)]
fn digest(answer: BoardAnswer) -> Option<u64> {
    let verdict = answer.verdict.map_or(0, |verdict| verdict as u64 + 1);
    let side = answer.side_to_move.map_or(0, |side| side as u64 + 1);
    let report = u64::from(answer.legal_moves) << 8 | verdict << 2 | side;
    if answer.remark.is_none() && !answer.has_columns() {
        return Some(report);
    }
    let mut hasher = DefaultHasher::new();
    // An error's words may differ between versions, so only its code counts.
    let of_remark = [Column::Draws, Column::Oddities, Column::LoneKing, Column::ErrorCode];
    let computed = answer.run?.columns.arrays().iter().map(|&(column, _)| column);
    computed.chain(of_remark).for_each(|column| answer.value(column).hash(&mut hasher));
    report.hash(&mut hasher);
    let is_late = answer.plain_text(Column::MateStatus) == Some(b"unknown")
        || answer.error().is_some_and(|error| error.kind() == ErrorKind::TimedOut);
    (!is_late).then(|| hasher.finish())
}
