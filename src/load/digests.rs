//! Boils each answer down to a number, so that checking it does not slow the run.

use std::hash::{DefaultHasher, Hash, Hasher};

use prost::Message;

use crate::chess::{Column, Flag};
use crate::client::{BoardAnswer, Reply};
use crate::wire::proto;

/// For each board of a batch, all that was said of it.
#[derive(Clone, PartialEq)]
pub(super) struct Digests(pub Vec<u64>);

impl Digests {
    /// `None` if time ran out for a task, so that its answer depends on the worker's speed.
    pub fn of(reply: &Reply, plies: bool) -> Option<Self> {
        let mut digests = Vec::with_capacity(reply.board_count());
        for index in 0..reply.board_count() {
            digests.push(if plies {
                let mut plies = (0..).map_while(|ply| reply.ply(index, ply));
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
    if answer.detail.is_none() && !answer.has_columns() {
        return Some(report);
    }
    let mut detail = answer.detail.cloned().unwrap_or_default();
    let code = detail.error.take().map(|error| error.code());
    let is_unknown =
        detail.mate.as_ref().is_some_and(|mate| mate.status() == proto::MateStatus::Unknown);
    // An error's words may differ between versions.
    let mut hasher = DefaultHasher::new();
    (report, code, detail.encode_to_vec()).hash(&mut hasher);
    Column::ALL.iter().for_each(|&column| answer.value(column).hash(&mut hasher));
    (!is_unknown && code != Some(proto::ErrorCode::TimedOut)).then(|| hasher.finish())
}
