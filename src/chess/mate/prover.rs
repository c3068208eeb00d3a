//! Decides whether there is a mate within a given number of moves, on one thread.

use std::pin::Pin;

use super::last_move::{can_mate, is_mated};
use super::order;
use super::table::{SearchId, Table};
use crate::chess::position::{Move, Position};
use crate::search::pause;

pub(super) struct Prover<'a> {
    table: &'a Table,
    search: SearchId,
    /// By the number of moves left: the attack and the defences that worked last.
    attacks: [Option<Move>; 256],
    defences: [[Option<Move>; 2]; 256],
    /// Positions tried since the last pause.
    work: u32,
}

impl<'a> Prover<'a> {
    pub fn new(table: &'a Table, search: SearchId) -> Self {
        Self { table, search, attacks: [None; 256], defences: [[None; 2]; 256], work: 0 }
    }

    /// Whether the side to move mates in at most `moves`.
    pub async fn mates(&mut self, position: &Position, moves: u8) -> bool {
        if moves <= 1 {
            return moves == 1 && can_mate(position);
        }
        let mut bounds = self.table.get(self.search, position);
        if let Some(known) = bounds.decide(moves) {
            return known;
        }
        // A short mate is far cheaper to find than a long one, so deepen at every node.
        while bounds.decide(moves).is_none() {
            let depth = bounds.none_within + 1;
            let mates = match depth {
                1 => can_mate(position),
                2 => self.mates_in_two(position),
                _ => self.mates_in_more(position, depth).await,
            };
            bounds.learn(depth, mates);
        }
        self.table.put(self.search, position, bounds);
        if self.work > 1000 {
            self.work = 0;
            pause().await;
        }
        bounds.mate_within <= moves
    }

    /// Whether the side to move is mated already, or within `moves` of its opponent.
    pub async fn loses(&mut self, position: &Position, moves: u8) -> bool {
        match moves {
            0 => return is_mated(position),
            1 => return self.loses_in_one(position),
            _ => {}
        }
        let defences = order::defences(position, self.defences[usize::from(moves)][0]);
        self.work += defences.len() as u32;
        for &mv in &defences {
            if !self.mates(&position.play(mv), moves).await {
                self.defences[usize::from(moves)][0] = Some(mv);
                return false;
            }
        }
        !defences.is_empty() || position.checkers().is_any()
    }

    fn mates_in_more<'b>(
        &'b mut self,
        position: &'b Position,
        moves: u8,
    ) -> Pin<Box<dyn Future<Output = bool> + Send + 'b>> {
        Box::pin(async move {
            for &mv in &order::attacks(position, self.attacks[usize::from(moves)]) {
                if self.loses(&position.play(mv), moves - 1).await {
                    self.attacks[usize::from(moves)] = Some(mv);
                    return true;
                }
            }
            false
        })
    }

    fn mates_in_two(&mut self, position: &Position) -> bool {
        let mut moves = position.legal_moves();
        if let Some(at) = moves.iter().position(|&mv| Some(mv) == self.attacks[2]) {
            moves.swap(0, at);
        }
        let key = moves.iter().find(|&&mv| self.loses_in_one(&position.play(mv)));
        self.attacks[2] = key.copied().or(self.attacks[2]);
        key.is_some()
    }

    /// Nearly always a defence that held a moment ago holds again, and no move is generated.
    fn loses_in_one(&mut self, position: &Position) -> bool {
        self.work += 1;
        let recent = self.defences[1];
        for (age, mv) in recent.into_iter().enumerate() {
            if mv.and_then(|mv| position.try_play(mv)).is_some_and(|after| !can_mate(&after)) {
                self.defences[1].swap(0, age);
                return false;
            }
        }
        let moves = position.legal_moves();
        for &mv in moves.iter().rev() {
            self.work += 1;
            if !can_mate(&position.play(mv)) {
                self.defences[1][1] = Some(mv);
                return false;
            }
        }
        !moves.is_empty() || position.checkers().is_any()
    }
}
