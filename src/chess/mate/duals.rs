//! The other moves that mate as fast, at the attacker's later turns on a mate's line.

use std::sync::Arc;

use super::{Keys, Mate, MateQuery, MateSolver, MateStatus};
use crate::base::search::Search;
use crate::chess::Game;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Dual {
    /// Of the attacker's move, counted from 1 along the line.
    pub number: u32,
    pub uci: String,
}

impl MateSolver {
    /// Sorted by number and move. `None` where the mate, or that it is the shortest, is not known.
    pub(crate) async fn duals(
        &self,
        game: &Game,
        mate: &Mate,
        defending: bool,
    ) -> Option<Vec<Dual>> {
        if mate.status == MateStatus::None {
            return Some(Vec::new());
        }
        let length = mate.mate_in.filter(|_| mate.status == MateStatus::Found)?;
        let ((mut position, style), mut duals) = (game.standard("a mate search").ok()?, Vec::new());
        for (ply, named) in (0..).zip(&mate.line) {
            if ply > 0 && ply % 2 == u32::from(defending) {
                let query =
                    MateQuery { keys: Keys::Shortest, ..MateQuery::within(length - ply / 2) };
                let search = self.search_from((position, style), query).ok()?;
                Arc::clone(&search).fiber().await;
                let others = search.result().keys.into_iter().filter(|key| key.uci != named.uci);
                duals.extend(others.map(|key| Dual { number: 1 + ply / 2, uci: key.uci }));
            }
            position.play(named.generated?).ok()?;
        }
        duals.sort_by(|a, b| (a.number, &a.uci).cmp(&(b.number, &b.uci)));
        Some(duals)
    }
}
