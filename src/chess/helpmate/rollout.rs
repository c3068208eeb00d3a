//! Finds a helpmate by a guided random game.
//!
//! Both sides play the move that suits a [`Plan`] best, with some noise, and the winner mates as soon as
//! one move does it. No tree is kept, and a move is scored without being played, so a ply costs little
//! more than listing its moves. A game that goes astray is dropped, and the next has another plan.

use super::dice::Dice;
use super::plan::{Aim, Plan};
use super::scoring::Turn;
use crate::chess::mate::can_mate;
use crate::chess::position::movegen::PieceMoves;
use crate::chess::{Color, Move, Position, Role};
use crate::simd::with_bit_instructions;

/// Drawing a mate takes about as long as this many plies.
const PICTURE_WORK: u64 = 30;
/// A promotion gets a new plan, unless the game is this long already.
const LONG_GAME: usize = 100;

pub(super) struct Rollouts {
    winner: Color,
    dice: Dice,
    /// The moves of the latest game.
    pub line: Vec<Move>,
    /// A measure of the time spent so far, in plies.
    pub work: u64,
}

impl Rollouts {
    pub fn new(winner: Color) -> Self {
        Self { winner, dice: Dice::new(), line: Vec::with_capacity(64), work: 0 }
    }

    /// Plays one game. True if it ends where the winner can mate in one. One that `is_first` keeps to
    /// the cheap plans where the material allows them.
    pub fn play(&mut self, start: &Position, is_first: bool) -> bool {
        with_bit_instructions(
            #[inline(always)]
            || self.play_inline(start, is_first),
        )
    }

    #[inline(always)]
    fn play_inline(&mut self, start: &Position, is_first: bool) -> bool {
        self.line.clear();
        self.work += 4;
        let mut position = *start;
        let Some(mut plan) = self.plan(&position, is_first) else { return false };
        let mut plies_left = length(&plan);
        while plies_left > 0 {
            if position.turn == self.winner && can_mate(&position) {
                return true;
            }
            let Some(mv) = self.choose(&position, &plan) else { return false };
            position = position.after(mv);
            self.line.push(mv);
            (self.work, plies_left) = (self.work + 1, plies_left - 1);
            plan.routes.retain(|route| route.at != mv.to);
            plan.routes
                .iter_mut()
                .filter(|route| route.at == mv.from)
                .for_each(|route| route.at = mv.to);
            let has_news = mv.becomes != mv.role && position.turn != self.winner
                || plan.routes.is_empty() && mv.role == Role::King;
            if plan.aim == Aim::Promote && has_news && self.line.len() < LONG_GAME {
                let Some(next) = self.plan(&position, true) else { return false };
                (plies_left, plan) = (length(&next), next);
            }
        }
        false
    }

    fn plan(&mut self, position: &Position, is_first: bool) -> Option<Plan> {
        let (winner, dice, board) = (self.winner, &mut self.dice, &position.board);
        let (own, loser) = (position.by_color(winner), position.king(!winner)?);
        let (has_heavy, has_pawns) =
            ((board.straight_sliders() & own).is_any(), (board.pawns() & own).is_any());
        if !(has_heavy || has_pawns) || !is_first && dice.below(2) == 0 {
            self.work += PICTURE_WORK;
            Plan::picture(position, winner, loser, dice)
        } else if has_heavy {
            Some(Plan::edge(position, winner, loser, dice))
        } else {
            Some(Plan::promote(position, winner, loser, dice))
        }
    }

    #[inline(always)]
    fn choose(&mut self, position: &Position, plan: &Plan) -> Option<Move> {
        let turn = Turn::new(position, plan, self.winner);
        let (mut best, mut noise) = (None, self.dice.bits());
        let mut best_score = i32::MIN;
        position.for_each_piece(
            #[inline(always)]
            |moves| {
                let (choice, becomes) = turn.weigh(moves);
                noise = noise.rotate_right(5);
                let score = choice.score + (noise & 15) as i32;
                if (score > best_score) & choice.targets.is_any() {
                    (best, best_score) =
                        (Some((PieceMoves { targets: choice.targets, ..moves }, becomes)), score);
                }
            },
        );
        let (moves, becomes) = best?;
        let skipped = self.dice.below(moves.targets.len() as i32);
        let mv = Move::of(moves.role, moves.from, moves.targets.into_iter().nth(skipped as usize)?);
        Some(if moves.promotes() { Move { becomes, ..mv } } else { mv })
    }
}

/// The most plies that a plan is given.
fn length(plan: &Plan) -> i32 {
    match plan.aim {
        Aim::Promote => 50,
        Aim::Edge => 66,
        Aim::Picture => 54,
    }
}
