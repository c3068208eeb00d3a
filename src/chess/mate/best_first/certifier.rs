//! Proves the mates that the best-first search suggests.
//!
//! It plays the suggested move, and then every legal defence, with fewer moves left each time. So no
//! cycle and no clash of hashes can pass, and what it puts into the table holds on any path.

use std::pin::Pin;

use super::dfpn::Dfpn;
use crate::base::search::pause;
use crate::chess::mate::last_move::{can_mate, mating_move};
use crate::chess::mate::table::View;
use crate::chess::{Move, Position};

pub(crate) struct Certifier<'a> {
    table: View<'a>,
    dfpn: Dfpn<'a>,
    positions: u32,
}

/// A move that mates, and the length of the proof that starts with it.
pub(crate) type Attack = (Move, u8);

impl<'a> Certifier<'a> {
    pub fn new(table: View<'a>, thread: u64) -> Self {
        Self { table, dfpn: Dfpn::new(table, thread), positions: 0 }
    }

    /// Looks for a mate in at most `moves`. `None` proves nothing.
    pub async fn attack(&mut self, position: &Position, moves: u8) -> Option<Attack> {
        if let Some(mv) = mating_move(position).filter(|_| moves > 0) {
            return Some((mv, 1));
        } else if moves <= 1 {
            return None;
        }
        let mv = match self.dfpn.recall(position, moves) {
            Some(mv) => mv,
            None => self.dfpn.search(position, moves).await?,
        };
        let (after, mut longest) = (position.after(mv), None);
        for defence in after.move_list().to_vec() {
            longest = longest.max(Some(self.length(&after.after(defence), moves - 1).await?));
        }
        // With no defence it was stalemate, since there was no mate in one.
        let length = longest? + 1;
        let mut bounds = self.table.get(position);
        bounds.learn(length, true);
        self.table.put(position, bounds);
        Some((mv, length))
    }

    /// The length of a proof that the side to move mates in at most `moves`.
    pub async fn length(&mut self, position: &Position, moves: u8) -> Option<u8> {
        self.positions += 1;
        if self.positions.is_multiple_of(512) {
            pause().await;
        }
        let known = if can_mate(position) { 1 } else { self.table.get(position).mate_within };
        if known <= moves { Some(known) } else { Some(self.deeper(position, moves).await?.1) }
    }

    fn deeper<'b>(
        &'b mut self,
        position: &'b Position,
        moves: u8,
    ) -> Pin<Box<dyn Future<Output = Option<Attack>> + Send + 'b>> {
        Box::pin(self.attack(position, moves))
    }

    /// Whether the best-first search has a move for this position at hand.
    pub fn recalls(&self, position: &Position, moves: u8) -> bool {
        self.dfpn.recall(position, moves).is_some()
    }
}
