//! The numbers that a position starts with, as in df-pn+.
//!
//! Each is two to the power of a score, in sixteenths. The weights were fitted by SPSA, for the least
//! time on composed mates in 6 to 14. They change how soon a mate is found, and never an answer.

use super::estimate::Numbers;
use crate::chess::mate::last_move::can_mate;
use crate::chess::mate::order::{gain, log2, value};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, Position, Role};

/// What all the moves of one position share.
pub(crate) struct Prospects<'a> {
    position: &'a Position,
    /// The attacker's moves after this ply.
    moves_left: u8,
    /// An attacker with few pieces takes longer.
    weakness: i32,
}

impl<'a> Prospects<'a> {
    #[inline(always)]
    pub fn new(position: &'a Position, attackers: Bitboard, moves_left: u8) -> Self {
        let board = &position.board;
        let minors = board.diagonal_sliders() | board.role(Role::Knight);
        let force =
            |side| (5 * (board.straight_sliders() & side).len() + 3 * (minors & side).len()) as i32;
        let weakness = (-8 * force(!attackers) - 26 * (force(attackers).min(20) - 12)) / 16;
        Self { position, moves_left, weakness }
    }

    /// A move is promising if it leaves few replies and few flights, or threatens mate.
    #[inline(always)]
    pub fn after_attack(&self, mv: Move) -> Numbers {
        let after = self.position.after(mv);
        let (replies, checks) = (after.count_moves(), after.is_check());
        let Some(king) =
            after.board.king(after.turn).filter(|_| replies > 0 && self.moves_left > 0)
        else {
            return if replies == 0 && checks { Numbers::PROVEN } else { Numbers::REFUTED };
        };
        let (occupied, zone) = (after.board.occupied(), attacks::king(king));
        let covered = after.attacked(occupied ^ king.bit());
        let flights = (zone & !after.ours() & !covered).len() as i32;
        let takers = after.board.attackers(mv.to, after.turn, occupied);
        let hangs = (takers & !king.bit().only_if(covered.contains(mv.to))).is_any();
        let threatens = !checks && can_mate(&after.pass());
        let score = 22 + self.weakness + 23 * log2(replies) / 16 + 13 * flights
            - 69 * i32::from(threatens)
            + i32::from(hangs) * (21 + 3 * value(mv.becomes) / 2)
            - 3 * gain(self.position, mv)
            - 13 * i32::from(mv.role == Role::Pawn)
            + king.king_distance(mv.to)
            - (zone & covered).len() as i32;
        let doubt = 48 - 3 * score / 8 + 16 * i32::from(threatens) - 29 * i32::from(checks);
        Numbers { proof: power(score), disproof: power(doubt) }
    }

    /// A defence is promising if it wins material, or leaves its king room and few enemies nearby.
    #[inline(always)]
    pub fn after_defence(&self, mv: Move) -> Numbers {
        let (after, defender) = (self.position.after(mv), self.position.turn);
        if can_mate(&after) {
            return Numbers::PROVEN;
        }
        let Some(king) = after.board.king(defender).filter(|_| self.moves_left > 1) else {
            return Numbers::REFUTED;
        };
        let (zone, covered) = (attacks::king(king), after.pass().attacked(after.board.occupied()));
        let (open, officers) = (!after.theirs() & !covered, around(zone) & !after.board.pawns());
        let count = |squares: Bitboard| squares.len() as i32;
        let score = 33
            + self.weakness
            + 4 * gain(self.position, mv)
            + 7 * count(zone & open)
            + 3 * count(around(zone & open) & !zone & open) / 4
            + 4 * (count(officers & after.theirs()) - count(officers & after.ours()))
            + 5 * after.board.king(!defender).map_or(7, |other| king.king_distance(other)) / 2
            + 5 * i32::from(zone.len() == 8)
            + 3 * i32::from(mv.role == Role::King);
        Numbers { proof: power(score), disproof: power(17 - score / 8) }
    }
}

/// The squares, and those next to any of them.
#[inline(always)]
fn around(squares: Bitboard) -> Bitboard {
    let row = (squares | squares.east() | squares.west()).0;
    Bitboard(row | row << 8 | row >> 8)
}

/// From 4 to a million.
#[inline(always)]
fn power(score: i32) -> u32 {
    let score = score.clamp(0, 18 * 16) as u32;
    ((16 + score % 16) << (score / 16)) / 4
}
