//! Which moves to try first. The order changes the time of a search, never its answer.

use arrayvec::ArrayVec;

use super::checks::CheckSquares;
use crate::chess::movegen::{MAX_MOVES, MoveList};
use crate::chess::moves::Move;
use crate::chess::position::Position;
use crate::chess::{Role, attacks};

/// The attacker's moves: those that leave the fewest replies first.
pub(super) fn attacks(position: &Position, killer: Option<Move>) -> MoveList {
    let mut moves = position.move_list();
    moves.sort_by_cached_key(|&mv| {
        let after = position.after(mv);
        let replies = if after.checkers().is_any() {
            after.count_moves() as i32
        } else {
            100 - gain(position, mv)
        };
        if mv.is(killer) { -1 } else { replies }
    });
    moves
}

/// The defender's moves: those that are likeliest to hold, and cheapest to prove so, first.
/// A check is both, since it leaves the attacker few moves.
#[derive(Default)]
pub(super) struct Defences(ArrayVec<(i32, Move), MAX_MOVES>);

impl Defences {
    /// Fills the list in place, since it is too large to return cheaply.
    pub fn fill(&mut self, position: &Position, killers: [Option<Move>; 2]) -> &mut Self {
        let occupied = position.board.occupied();
        let their_king = position.board.king(!position.turn);
        let checks = their_king.map_or(CheckSquares::default(), |king| {
            CheckSquares::of(king, position.turn, occupied)
        });
        let attacked = position.attacked(occupied);
        let room = |king| (attacks::king(king) & !position.ours() & !attacked).len() as i32;
        position.for_each_piece(
            #[inline(always)]
            |moves| {
                moves.for_each(
                    #[inline(always)]
                    |mv| {
                        let score = 300 * i32::from(checks.for_role(mv.role).contains(mv.to))
                            + 40 * i32::from(mv.is(killers[0]))
                            + 40 * i32::from(mv.is(killers[1]))
                            + 20 * gain(position, mv)
                            + if mv.role == Role::King { 4 * room(mv.to) } else { 0 }
                            - 2 * i32::from(attacked.contains(mv.to)) * value(mv.role);
                        self.0.push((score, mv));
                    },
                );
            },
        );
        self
    }
}

/// A selection sort, one step at a time, since the first is usually the last that is needed.
impl Iterator for Defences {
    type Item = Move;

    fn next(&mut self) -> Option<Move> {
        let best = (0..self.0.len()).max_by_key(|&index| self.0[index].0)?;
        Some(self.0.swap_remove(best).1)
    }
}

/// The material that a move wins, in pawns.
#[inline(always)]
fn gain(position: &Position, mv: Move) -> i32 {
    let taken = position.board.role_at(mv.to).map_or(0, value)
        * i32::from(position.theirs().contains(mv.to));
    taken + value(mv.becomes) - value(mv.role)
}

#[inline(always)]
fn value(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize]
}
