//! Decides whether there is a mate within a given number of moves, on one thread.
//!
//! It is a depth-first AND/OR search with internal iterative deepening and a transposition table.
//! Killer moves and countermoves are tried first.

use std::pin::Pin;

use super::last_move::can_mate;
use super::oracle::Oracle;
use super::order::{self, CounterMoves, Defences, Stage};
use super::sleep::Asleep;
use super::table::View;
use super::two_mover::TwoMover;
use crate::base::search::pause;
use crate::chess::position::movegen::MoveList;
use crate::chess::{Move, Position};

pub(super) struct Prover<'a> {
    table: View<'a>,
    oracle: Option<&'a Oracle>,
    /// Killer moves, by the number of moves left: the attack and the defence that worked last.
    attack_killers: [Option<Move>; 256],
    defence_killers: [Option<Move>; 256],
    counters: CounterMoves,
    /// It also counts the work since the last pause.
    two_mover: TwoMover,
}

impl<'a> Prover<'a> {
    pub fn new(table: View<'a>, oracle: Option<&'a Oracle>) -> Self {
        Self {
            table,
            oracle,
            attack_killers: [None; 256],
            defence_killers: [None; 256],
            counters: CounterMoves::NONE,
            two_mover: TwoMover::NEW,
        }
    }

    /// Whether the side to move mates in at most `moves`.
    pub async fn mates(&mut self, position: &Position, moves: u8) -> bool {
        if moves <= 1 {
            return moves == 1 && can_mate(position);
        }
        if let Some(oracle) = self.oracle.filter(|oracle| oracle.is_open())
            && let Some(known) = Box::pin(oracle.mates(position, moves)).await
        {
            self.two_mover.work += 2;
            self.rest().await;
            return known;
        }
        let mut bounds = self.table.get(position);
        if let Some(known) = bounds.decide(moves) {
            return known;
        }
        // A short mate is far cheaper to find than a long one, so deepen at every node.
        while bounds.decide(moves).is_none() {
            let depth = bounds.none_within + 1;
            let mates = match depth {
                1 => can_mate(position),
                2 => self.two_mover.mates(position, Asleep::NONE),
                _ => self.mates_in_more(position, depth).await,
            };
            bounds.learn(depth, mates);
        }
        self.table.put(position, bounds);
        self.rest().await;
        bounds.mate_within <= moves
    }

    async fn rest(&mut self) {
        if self.two_mover.work > 1000 {
            self.two_mover.work = 0;
            pause().await;
        }
    }

    /// Whether the attack forces mate in at most `moves`, itself included.
    pub async fn wins(&mut self, position: &Position, attack: Move, moves: u8) -> bool {
        match moves {
            1 => return position.after(attack).is_mated(),
            2 => return self.two_mover.wins(position, attack),
            _ => {}
        }
        let position = position.after(attack);
        let killers = [self.defence_killers[usize::from(moves)], *self.counters.to(attack)];
        let mut can_move = false;
        for stage in [Stage::Checks, if moves == 3 { Stage::Others } else { Stage::OthersWithCare }]
        {
            for mv in Defences::default().fill(&position, stage, killers) {
                can_move = true;
                self.two_mover.work += 4;
                if !self.mates(&position.after(mv), moves - 1).await {
                    self.defence_killers[usize::from(moves)] = Some(mv);
                    *self.counters.to(attack) = Some(mv);
                    return false;
                }
            }
        }
        can_move || position.checkers().is_any()
    }

    fn mates_in_more<'b>(
        &'b mut self,
        position: &'b Position,
        moves: u8,
    ) -> Pin<Box<dyn Future<Output = bool> + Send + 'b>> {
        Box::pin(async move {
            let mut attacks = MoveList::new();
            order::forcing_first(position, self.attack_killers[usize::from(moves)], &mut attacks);
            for &mv in &attacks {
                if self.wins(position, mv, moves).await {
                    self.attack_killers[usize::from(moves)] = Some(mv);
                    return true;
                }
            }
            false
        })
    }
}
