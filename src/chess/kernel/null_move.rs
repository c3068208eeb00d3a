//! Null-move counting: the number of replies to most moves follows from the number after a pass.
//!
//! The mover passes, and the replies are counted once. This also finds, for each kind of piece, the
//! sensitive squares: a move from or to one takes a piece, or may change what is pinned or which of
//! the king's squares are attacked. Any other move changes the count only by the [`Tolls`] of its squares.

use super::count::count;
use super::lanes::{
    Boards, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, king_zone, knight_attacks,
    pawn_attacks_up, upside_down,
};
use super::tolls::Tolls;
use crate::simd::U64s;

/// Its squares are as the mover sees them.
pub(super) struct NullMove<V> {
    pub replies: V,
    /// In the order of `Role`.
    pub sensitive: [V; 6],
    pub tolls: Tolls<V>,
}

#[inline(always)]
pub(super) fn null_move<V: U64s>(before: &Boards<V>) -> NullMove<V> {
    // From here on, `ours` is the side that replies.
    let boards = &before.passed();
    let &Boards { ours, theirs, empty, straight, diagonal, kings, .. } = boards;
    let (replies, tolls, king) = (count(boards).moves, Tolls::of(boards), kings & ours);
    let zone = king_zone(king) & !ours | king | castling_paths(boards);
    let mut view = KingsView { king, zone, ours, empty, in_the_way: V::splat(0) };
    let (rooks, bishops) = (straight & theirs, diagonal & theirs);
    let by_rook = view.both_ways(NORTH, rooks) | view.both_ways(EAST, rooks);
    let by_bishop = view.both_ways(NORTH_EAST, bishops) | view.both_ways(NORTH_WEST, bishops);
    let by_any = ours | zone | view.in_the_way | tolls.unknown;
    NullMove {
        replies,
        sensitive: [
            upside_down(by_any | pawn_attacks_up(zone)),
            upside_down(by_any | knight_attacks(zone)),
            upside_down(by_any | by_bishop),
            upside_down(by_any | by_rook),
            upside_down(by_any | by_bishop | by_rook),
            upside_down(by_any | king_zone(zone)),
        ],
        tolls: tolls.upside_down(),
    }
}

struct KingsView<V> {
    king: V,
    /// The king's square, and those that it might step to or castle over.
    zone: V,
    ours: V,
    empty: V,
    /// Where any piece would make or break a pin, or a slider's attack on the zone.
    in_the_way: V,
}

impl<V: U64s> KingsView<V> {
    #[inline(always)]
    fn both_ways(&mut self, up: Direction, sliders: V) -> V {
        self.look(up, sliders) | self.look(up.reversed(), sliders)
    }

    /// The squares in this direction from which a slider would attack the zone, or pin a piece.
    #[inline(always)]
    fn look(&mut self, away: Direction, sliders: V) -> V {
        let sight = away.slide(self.king, self.empty);
        let lines = away.slide(self.zone | sight & self.ours, self.empty & !self.zone);
        let met = lines & away.reversed().slide(sliders, self.empty);
        let may_pin = sight & away.reversed().slide(sliders, !sliders);
        self.in_the_way = self.in_the_way | met | may_pin;
        lines
    }
}

/// The squares between the king and each rook that has its right, unless a piece of ours is there.
#[inline(always)]
fn castling_paths<V: U64s>(&Boards { ours, castling, .. }: &Boards<V>) -> V {
    let (short, long) = (V::splat(0b0110_0000), V::splat(0b0000_1110));
    short & (!castling & V::splat(0b1000_0000) | ours & short).is_zero()
        | long & (!castling & V::splat(0b0000_0001) | ours & long).is_zero()
}
