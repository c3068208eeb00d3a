//! Decides whether there is a mate within a given number of moves, on one thread.
//!
//! It is a depth-first AND/OR search with internal iterative deepening, a transposition table and
//! enhanced transposition cutoffs. Killer moves and countermoves are tried first.

use std::pin::Pin;

use super::last_move::can_mate;
use super::oracle::Oracle;
use super::order::{self, CounterMoves, Defences, Stage};
use super::sleep::Asleep;
use super::table::View;
use super::two_mover::{Outcome, TwoMover};
use crate::base::search::pause;
use crate::chess::position::movegen::MoveList;
use crate::chess::{Move, Position};
use crate::simd::with_bit_instructions;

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
        let mates = if moves == 2 {
            with_bit_instructions(
                #[inline(always)]
                || self.mates_in_two(position),
            )
        } else {
            self.deepen(position, moves).await
        };
        self.rest().await;
        mates
    }

    #[inline(always)]
    fn mates_in_two(&mut self, position: &Position) -> bool {
        self.two_mover.work += 4;
        let mut bounds = self.table.get(position);
        if let Some(known) = bounds.decide(2) {
            return known;
        }
        let mates = self.two_mover.mates(position, Asleep::NONE);
        bounds.learn(2, mates);
        self.table.put(position, bounds);
        mates
    }

    /// A short mate is far cheaper to find than a long one, so the search deepens at every node.
    async fn deepen(&mut self, position: &Position, moves: u8) -> bool {
        self.two_mover.work += 4;
        let mut bounds = self.table.get(position);
        if let Some(known) = bounds.decide(moves) {
            return known;
        }
        while bounds.decide(moves).is_none() {
            let depth = bounds.none_within + 1;
            let mates = match depth {
                1 => can_mate(position),
                2 => self.two_mover.mates(position, Asleep::NONE),
                _ => self.has_key(position, depth).await,
            };
            bounds.learn(depth, mates);
        }
        self.table.put(position, bounds);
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
            1 => position.after(attack).is_mated(),
            2 => self.two_mover.wins(position, attack),
            _ => {
                matches!(self.outcome(&position.after(attack), attack, moves).await, Outcome::Wins)
            }
        }
    }

    /// How the attack turns out, given the position after it.
    async fn outcome(&mut self, position: &Position, attack: Move, moves: u8) -> Outcome {
        let killers = [self.defence_killers[usize::from(moves)], *self.counters.to(attack)];
        let (is_check, mut can_move) = (position.is_check(), false);
        let others = if moves == 3 { Stage::Others } else { Stage::OthersWithCare };
        for stage in [Stage::Checks, others] {
            // To look up every defence costs more than a short search after a check.
            if matches!((stage, moves), (Stage::OthersWithCare, 4) | (Stage::Checks, 5..))
                && let Some(defence) = self.known_defence(position, moves - 1)
            {
                return Outcome::HeldBy(defence);
            }
            for defence in Defences::default().fill(position, stage, killers) {
                can_move = true;
                if !self.mates(&position.after(defence), moves - 1).await {
                    *self.counters.to(attack) = Some(defence);
                    if !is_check {
                        self.defence_killers[usize::from(moves)] = Some(defence);
                    }
                    return Outcome::HeldBy(defence);
                }
            }
        }
        if can_move || is_check { Outcome::Wins } else { Outcome::Stalemate }
    }

    /// One after which the table already rules out a mate in `moves`.
    fn known_defence(&mut self, position: &Position, moves: u8) -> Option<Move> {
        with_bit_instructions(
            #[inline(always)]
            || {
                let mut defences = MoveList::new();
                position.for_each_move(
                    #[inline(always)]
                    |mv| {
                        self.table.prefetch(&position.after(mv));
                        defences.push(mv);
                    },
                );
                self.two_mover.work += defences.len() as u32 / 2;
                defences.iter().copied().find(
                    #[inline(always)]
                    |&mv| self.table.get(&position.after(mv)).none_within >= moves,
                )
            },
        )
    }

    fn has_key<'b>(
        &'b mut self,
        position: &'b Position,
        moves: u8,
    ) -> Pin<Box<dyn Future<Output = bool> + Send + 'b>> {
        Box::pin(async move {
            let (mut attacks, mut held) = (MoveList::new(), None::<Held>);
            order::forcing_first(position, self.attack_killers[usize::from(moves)], &mut attacks);
            for (at, &attack) in attacks.iter().enumerate() {
                let after = position.after(attack);
                let likely =
                    held.map(|held| held.defence).or(self.defence_killers[usize::from(moves)]);
                if let Some((defence, &next)) = likely.zip(attacks.get(at + 1)) {
                    self.prefetch(&position.after(next), defence);
                }
                if held.is_some_and(|held| self.holds_again(&after, held)) {
                    self.rest().await;
                    continue;
                }
                match self.outcome(&after, attack, moves).await {
                    Outcome::Wins => {
                        self.attack_killers[usize::from(moves)] = Some(attack);
                        return true;
                    }
                    Outcome::HeldBy(defence) if moves == 3 && !after.is_check() => {
                        let checks = after.after(defence).is_check();
                        if held.is_none_or(|held| checks || !held.checks) {
                            held = Some(Held { defence, checks });
                        }
                    }
                    _ => {}
                }
            }
            false
        })
    }

    /// The defence need not be legal. Then the wrong entry is fetched, which does no harm.
    #[inline(always)]
    fn prefetch(&self, position: &Position, Move { role, from, to, becomes }: Move) {
        self.table.prefetch(&position.lift(role, from).put_down(position.our(becomes), to));
    }

    /// With two moves left after it, to choose the best defence costs more than that saves.
    fn holds_again(&mut self, position: &Position, held: Held) -> bool {
        with_bit_instructions(
            #[inline(always)]
            || match position.try_after(held.defence) {
                Some(after) if !held.checks || after.checkers().is_any() => {
                    !self.mates_in_two(&after)
                }
                _ => false,
            },
        )
    }
}

/// A defence that held against an earlier attack in the same position, and whether it gave check.
#[derive(Clone, Copy)]
struct Held {
    defence: Move,
    checks: bool,
}
