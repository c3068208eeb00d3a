//! Picks out the boards that might be illegal, odd or drawn, so that the rest need no more checks.

use super::count::Counted;
use super::lanes::{
    Boards, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, king_zone, knight_attacks,
    pawn_attacks_down, without_first,
};
use crate::chess::Bitboard;
use crate::simd::U64s;

/// Zero in the lanes whose report is certain to hold no error, oddity or draw.
#[inline(always)]
pub(super) fn unusual<V: U64s>(boards: &Boards<V>, counted: &Counted<V>) -> V {
    let &Boards { ours, theirs, straight, diagonal, pawns, kings, castling, .. } = boards;

    // A right needs its rook in the corner and its king on the e-file, both on their own side.
    let at_home = ours & V::splat(Bitboard::rank(0).0) | theirs & V::splat(Bitboard::rank(7).0);
    let home_kings = kings & at_home & V::splat(Bitboard::file(4).0);
    let may_castle = straight & !diagonal & at_home & (home_kings << 3 | home_kings >> 4);

    unusual_army(boards, ours)
        | unusual_army(boards, theirs)
        | checks_their_king(boards)
        | castling & !may_castle
        | unusual_check(boards, counted)
        | pawns & V::splat(Bitboard::BACK_RANKS.0)
        | is_insufficient(boards)
}

/// All ones where the kings have beside them nothing, one knight, or only bishops on one colour.
#[inline(always)]
fn is_insufficient<V: U64s>(boards: &Boards<V>) -> V {
    let &Boards { straight, diagonal, pawns, knights, .. } = boards;
    let only_minor_pieces = (pawns | straight).is_zero();
    if only_minor_pieces.nonzero() == 0 {
        return only_minor_pieces;
    }
    let light = V::splat(Bitboard::LIGHT.0);
    let on_one_colour = (diagonal & light).is_zero() | (diagonal & !light).is_zero();
    let has_at_most_one = without_first(knights | diagonal).is_zero();
    only_minor_pieces & (has_at_most_one | knights.is_zero() & on_one_colour)
}

/// The mover's pieces that attack the other king, which makes a position illegal.
#[inline(always)]
pub(super) fn checks_their_king<V: U64s>(boards: &Boards<V>) -> V {
    let &Boards { ours, theirs, empty, straight, diagonal, pawns, knights, kings, .. } = boards;
    let king = kings & theirs;
    ours & ((sight(NORTH, king, empty) | sight(EAST, king, empty)) & straight
        | (sight(NORTH_EAST, king, empty) | sight(NORTH_WEST, king, empty)) & diagonal
        | knight_attacks(king) & knights
        | pawn_attacks_down(king) & pawns
        | king_zone(king) & kings)
}

/// Zero for one checker, and for two of which one slides and that cannot be on one line with the king.
#[inline(always)]
fn unusual_check<V: U64s>(boards: &Boards<V>, counted: &Counted<V>) -> V {
    let &Counted { checkers, straight_checkers, .. } = counted;
    without_first(without_first(checkers))
        | without_first(checkers & (boards.pawns | boards.knights))
        | without_first(straight_checkers)
        | without_first(checkers & !straight_checkers & !boards.knights)
}

#[inline(always)]
fn sight<V: U64s>(up: Direction, from: V, empty: V) -> V {
    up.slide(from, empty) | up.reversed().slide(from, empty)
}

/// Zero where a side has one king, and no more pawns and spare pieces than eight.
#[inline(always)]
fn unusual_army<V: U64s>(boards: &Boards<V>, side: V) -> V {
    let &Boards { straight, diagonal, pawns, knights, kings, .. } = boards;
    let (king, bishops) = (kings & side, diagonal & !straight & side);
    let light = V::splat(Bitboard::LIGHT.0);
    let promoted = without_first(straight & diagonal & side)
        | without_first(without_first(straight & !diagonal & side))
        | without_first(without_first(knights & side))
        | without_first(bishops & light)
        | without_first(bishops & !light);
    // More than eight makes the difference negative.
    let too_many = (V::splat(8) - (pawns & side | promoted).tally().total()) >> 63;
    king.is_zero() | without_first(king) | too_many
}
