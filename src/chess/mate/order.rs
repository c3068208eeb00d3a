//! Which moves to try first. The order changes the time of a search, never its answer.

use crate::chess::attacks;
use crate::chess::movegen::MoveList;
use crate::chess::position::{Move, Position};
use crate::chess::Role;

/// The attacker's moves: those that leave the fewest replies first.
pub(super) fn attacks(position: &Position, favourite: Option<Move>) -> MoveList {
    sorted(position, |mv| {
        let after = position.play(mv);
        let replies = if after.checkers().is_any() { after.count_moves() as i32 } else { 100 - gain(position, mv) };
        if Some(mv) == favourite { -1 } else { replies }
    })
}

/// The defender's moves: those that are likeliest to hold, and cheapest to prove so, first.
pub(super) fn defences(position: &Position, favourite: Option<Move>) -> MoveList {
    let room = |position: &Position, color| {
        let king = position.board.king(color);
        king.map_or(0, |king| (attacks::king(king) & !position.board.side(color)).len() as i32)
    };
    sorted(position, |mv| {
        let after = position.play(mv);
        let checks = after.checkers().is_any();
        let hangs = after.board.attackers(mv.to, after.turn, after.board.occupied()).is_any();
        let score = p(0) * i32::from(checks)
            + p(1) * i32::from(Some(mv) == favourite)
            + p(2) * gain(position, mv)
            + p(3) * room(&after, position.turn)
            - p(4) * i32::from(hangs) * value(mv.role);
        -score
    })
}
pub fn p(i: usize) -> i32 {
    static P: std::sync::LazyLock<Vec<i32>> = std::sync::LazyLock::new(|| std::env::var("P").unwrap_or("100 60 10 2 2".into()).split(' ').map(|x| x.parse().unwrap()).collect());
    P[i]
}

fn sorted(position: &Position, rank: impl Fn(Move) -> i32) -> MoveList {
    let mut moves = position.legal_moves();
    moves.sort_by_cached_key(|&mv| rank(mv));
    moves
}

/// The material that a move wins, in pawns.
fn gain(position: &Position, mv: Move) -> i32 {
    let taken = position.board.role_at(mv.to).filter(|_| position.theirs().contains(mv.to));
    taken.map_or(0, value) + value(mv.becomes) - value(mv.role)
}

fn value(role: Role) -> i32 {
    [1, 3, 3, 5, 9, 0][role as usize]
}
