//! How much of a game's past a position needs, for its repetitions and for the history in its planes.

use crate::chess::{Bitboard, Move, Position, Square};

/// The number of positions in AlphaZero's history, the current one included.
pub(crate) const HISTORY: usize = 8;

/// A past is cut back only once it is this long, since that copies what stays.
pub(crate) const LONG_PAST: usize = 64;

/// The position after a generated move, or after a pass.
#[inline(always)]
pub(crate) fn after(position: &Position, mv: Option<Move>) -> Position {
    match mv {
        Some(mv) => position.after(mv),
        None => position.pass(),
    }
}

/// Whether the move between two positions was a capture or a pawn's move.
#[inline(always)]
pub(crate) fn resets_clock(before: &Position, after: &Position) -> bool {
    (before.board.pawns() != after.board.pawns()) | (before.theirs() != after.ours())
}

/// The square that a pawn passed, if the move between two positions was a double step.
#[inline(always)]
pub(crate) fn stepped_over(before: &Position, after: &Position) -> Option<Square> {
    let Bitboard(changed) = before.board.pawns() ^ after.board.pawns();
    Bitboard(changed << 8 & changed >> 8).first()
}

/// How many of a game's positions are needed, from the current one backwards. Those are the history,
/// the earlier ones that the history could repeat, and one more, which shows the move into them.
pub(crate) fn needed<'a>(latest_first: impl Iterator<Item = &'a Position> + Clone) -> usize {
    let mut moves = latest_first.clone().skip(1).zip(latest_first.clone()).skip(HISTORY - 1);
    let reversible = moves.position(|(before, after)| resets_clock(before, after));
    reversible.map_or_else(|| latest_first.count(), |plies| HISTORY + plies + 1)
}
