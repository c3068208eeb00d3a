//! Rules out a mate in one or two, board after board. Nearly every position has none, and that
//! takes less time to prove than a whole search takes to set up.

use super::prover::Prover;
use super::query::{Mate, MateQuery, MateStatus};
use super::table::View;
use crate::chess::Game;

pub(crate) struct Sieve<'a> {
    prover: Prover<'a>,
    query: MateQuery,
}

impl<'a> Sieve<'a> {
    /// A search this deep takes a few milliseconds on the worst board.
    pub const MAX_MOVES: u32 = 2;

    pub(super) fn new(table: View<'a>, query: MateQuery) -> Self {
        Self { prover: Prover::new(table), query }
    }

    /// What a search would answer, if there is no mate.
    pub async fn rule_out(&mut self, game: &Game) -> Option<Mate> {
        let (position, _) = game.standard("a mate search").ok()?;
        let moves = Some(self.query.max_moves).filter(|&moves| moves <= Self::MAX_MOVES)?;
        let may_mate = if self.query.defending {
            let mut defences = position.move_list().to_vec().into_iter();
            loop {
                let Some(defence) = defences.next() else { break true };
                if !self.prover.mates_soon(&position.after(defence), moves as u8).await {
                    break false;
                }
            }
        } else {
            self.prover.mates_soon(&position, moves as u8).await
        };
        (!may_mate).then(|| Mate { status: MateStatus::None, ..Mate::unknown(moves) })
    }
}
