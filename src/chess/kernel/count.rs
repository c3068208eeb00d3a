//! Counts legal moves without listing them, on one board in each lane, with no branch.
//!
//! All pieces that slide in one direction cross the board together, in a Kogge-Stone fill. Their rays
//! never overlap, since each stops at the next piece, so the bits of a fill are its number of moves.
//! Checks and pins fall out of the same fills: where a ray from the king meets an enemy ray that
//! comes the other way, the square is either on a line of check or holds a pinned piece.
//!
//! En passant and castling from Chess960 squares are left to the caller.

use super::lanes::{
    Boards, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, king_zone, knight_attacks,
    pawn_attacks_down, pawn_attacks_up, without_first,
};
use crate::chess::Bitboard;
use crate::simd::U64s;

pub(super) struct Counted<V> {
    pub moves: V,
    pub checkers: V,
    /// Those on the king's file or rank.
    pub straight_checkers: V,
    /// Where a piece that came or went would change the number of the sliders' and pawns' moves.
    pub ways: V,
}

/// What the enemy does to the mover's king.
struct Threats<V> {
    /// Where the king may not go.
    attacked: V,
    /// The checkers, and the squares between them and the king.
    check_lines: V,
}

#[inline(always)]
pub(super) fn count<V: U64s>(boards: &Boards<V>) -> Counted<V> {
    let &Boards { ours, theirs, empty, straight, diagonal, pawns, knights, kings, .. } = boards;
    let king = kings & ours;
    let mut threats = Threats {
        attacked: pawn_attacks_down(pawns & theirs)
            | knight_attacks(knights & theirs)
            | king_zone(kings & theirs),
        check_lines: (pawn_attacks_up(king) & pawns | knight_attacks(king) & knights) & theirs,
    };
    let on_file = threats.scan(NORTH, king, straight & theirs, empty);
    let on_rank = threats.scan(EAST, king, straight & theirs, empty);
    let straight_checkers = threats.check_lines & straight & theirs;
    let on_rising = threats.scan(NORTH_EAST, king, diagonal & theirs, empty);
    let on_falling = threats.scan(NORTH_WEST, king, diagonal & theirs, empty);
    let free = !(on_file | on_rank | on_rising | on_falling);

    let checkers = threats.check_lines & theirs;
    let targets =
        (threats.check_lines | checkers.is_zero()) & without_first(checkers).is_zero() & !ours;

    let (rooks, bishops) = (straight & ours, diagonal & ours);
    let mut slides = Slides { ours, empty, targets, tally: V::splat(0), ways: V::splat(0) };
    slides.add(NORTH, rooks & (free | on_file));
    slides.add(EAST, rooks & (free | on_rank));
    slides.add(NORTH_EAST, bishops & (free | on_rising));
    slides.add(NORTH_WEST, bishops & (free | on_falling));

    let knights = knights & ours & free;
    let jumps = count_jumps(Direction::new(1, 2), knights, targets)
        + count_jumps(Direction::new(-1, 2), knights, targets)
        + count_jumps(Direction::new(2, 1), knights, targets)
        + count_jumps(Direction::new(-2, 1), knights, targets);

    let pawns = pawns & ours;
    let step = NORTH.step(pawns & (free | on_file)) & empty;
    let double_step = NORTH.step(step & V::splat(Bitboard::rank(2).0));
    let steps = (step | double_step & empty) & targets;
    let east = NORTH_EAST.step(pawns & (free | on_rising)) & theirs & targets;
    let west = NORTH_WEST.step(pawns & (free | on_falling)) & theirs & targets;
    // Each promotion is three more moves. The three last ranks fit side by side in one word.
    let promotions = (steps >> 56 | east >> 56 << 8 | west >> 56 << 16).tally();
    let pawn_moves =
        steps.tally() + east.tally() + west.tally() + promotions + promotions + promotions;

    let king_moves =
        king_zone(king) & !(ours | threats.attacked) | castlings(boards, threats.attacked);
    Counted {
        moves: (slides.tally + jumps + pawn_moves + king_moves.tally()).total(),
        checkers,
        straight_checkers,
        ways: slides.ways | NORTH.step(pawns) | double_step | pawn_attacks_up(pawns),
    }
}

impl<V: U64s> Threats<V> {
    /// Adds the threats along one axis, and returns the pieces that are pinned on it.
    #[inline(always)]
    fn scan(&mut self, up: Direction, king: V, sliders: V, empty: V) -> V {
        let down = up.reversed();
        let (attacks_up, attacks_down) = (up.slide(sliders, empty), down.slide(sliders, empty));
        let (sight_up, sight_down) = (up.slide(king, empty), down.slide(king, empty));
        let met = sight_up & attacks_down | sight_down & attacks_up;
        // A line of check goes on behind the king.
        let behind = up.step(attacks_up & king) | down.step(attacks_down & king);
        self.attacked = self.attacked | attacks_up | attacks_down | behind;
        self.check_lines = self.check_lines | met & empty | (sight_up | sight_down) & sliders;
        met
    }
}

struct Slides<V> {
    ours: V,
    empty: V,
    targets: V,
    tally: V,
    ways: V,
}

impl<V: U64s> Slides<V> {
    /// Adds those along one axis. A piece on a ray's last possible square costs it no move.
    #[inline(always)]
    fn add(&mut self, up: Direction, sliders: V) {
        let down = up.reversed();
        let (upwards, downwards) = (up.slide(sliders, self.empty), down.slide(sliders, self.empty));
        self.tally =
            self.tally + (upwards & self.targets).tally() + (downwards & self.targets).tally();
        self.ways = self.ways | upwards & down.step(!self.ours) | downwards & up.step(!self.ours);
    }
}

#[inline(always)]
fn count_jumps<V: U64s>(up: Direction, knights: V, targets: V) -> V {
    (up.step(knights) & targets).tally() + (up.reversed().step(knights) & targets).tally()
}

/// The rooks on a1 and h1 that a king on e1 can castle with.
#[inline(always)]
fn castlings<V: U64s>(boards: &Boards<V>, attacked: V) -> V {
    let occupied = !boards.empty;
    let short = (occupied & V::splat(0b0110_0000) | attacked & V::splat(0b0111_0000)).is_zero();
    let long = (occupied & V::splat(0b0000_1110) | attacked & V::splat(0b0001_1100)).is_zero();
    boards.castling & (short & V::splat(0b1000_0000) | long & V::splat(0b0000_0001))
}
