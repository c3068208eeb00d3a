//! Plays out a mate that is known to be there: one line of it, or all of its variations.

use std::pin::Pin;

use super::best_first::certifier::{Attack, Certifier};
use super::last_move::mating_move;
use super::order;
use super::prover::Prover;
use super::solution::{Branch, Budget};
use crate::chess::{Move, Position};

/// How the attacker's moves are picked.
pub(super) enum Strategy<'a, 'b> {
    /// The first of the shortest, which depends on neither the threads nor the table.
    Shortest(&'b mut Prover<'a>),
    /// Those of a proof. The exact search steps in where the table has lost a part of that.
    Any {
        certifier: &'b mut Certifier<'a>,
        prover: &'b mut Prover<'a>,
        /// The exact search found the mate, so it is the quicker to find its parts again.
        is_exact: bool,
    },
}

impl<'a> Strategy<'a, '_> {
    /// There must be a mate in at most `moves`.
    async fn attack(&mut self, position: &Position, moves: u8) -> Attack {
        let prover = match self {
            Self::Shortest(prover) => prover,
            Self::Any { certifier, prover, is_exact } => {
                if (!*is_exact || certifier.recalls(position, moves))
                    && let Some(attack) = certifier.attack(position, moves).await
                {
                    return attack;
                }
                prover
            }
        };
        let mut length = 1;
        while length < moves && !prover.mates(position, length).await {
            length += 1;
        }
        if let Some(mv) = mating_move(position) {
            return (mv, 1);
        }
        for mv in order::attacks(position, None).to_vec() {
            if prover.wins(position, mv, length).await {
                return (mv, length);
            }
        }
        unreachable!("a mate in {moves} was proven")
    }

    /// The moves after the attacker's: in each turn the defence that lasts longest, and its answer.
    pub async fn line(&mut self, mut position: Position, mut moves: u8) -> Vec<Move> {
        let mut line = Vec::new();
        loop {
            let mut longest: Option<(Move, Attack)> = None;
            for defence in position.move_list().to_vec() {
                let attack = self.attack(&position.after(defence), moves).await;
                longest =
                    longest.filter(|(_, other)| other.1 >= attack.1).or(Some((defence, attack)));
                if attack.1 == moves {
                    break;
                }
            }
            let Some((defence, (attack, length))) = longest else { return line };
            line.extend([defence, attack]);
            (position, moves) = (position.after(defence).after(attack), length - 1);
        }
    }

    /// Every defence with its answer, the longest first. `None` once they are over the budget.
    pub fn variations<'c>(
        &'c mut self,
        position: Position,
        moves: u8,
        budget: &'c mut Budget,
    ) -> Pin<Box<dyn Future<Output = Option<Vec<Branch>>> + Send + 'c>> {
        Box::pin(async move {
            let mut variations = Vec::new();
            for defence in position.move_list().to_vec() {
                budget.spend().await?;
                let before = position.after(defence);
                let (attack, length) = self.attack(&before, moves).await;
                let then = self.variations(before.after(attack), length - 1, budget).await?;
                variations.push(Branch { defence, attack, length, then });
            }
            variations.sort_by_key(|variation| std::cmp::Reverse(variation.length));
            Some(variations)
        })
    }
}

/// Follows a key to the mate, which is exactly `plies` away.
pub(super) async fn main_line(
    prover: &mut Prover<'_>,
    start: Position,
    key: Move,
    plies: usize,
) -> Vec<Move> {
    let (mut line, mut position) = (vec![key], start.after(key));
    for plies_left in (1..plies).rev() {
        let moves_left = (plies_left / 2) as u8;
        for mv in order::attacks(&position, None) {
            let after = position.after(mv);
            let is_best = if plies_left % 2 == 1 {
                prover.wins(&position, mv, moves_left + 1).await
            } else {
                !prover.mates(&after, moves_left - 1).await
            };
            if is_best {
                line.push(mv);
                position = after;
                break;
            }
        }
    }
    line
}
