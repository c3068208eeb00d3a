//! Counts legal moves without listing them, on one board in each lane, with no branch.
//!
//! All pieces that slide in one direction cross the board together, in a Kogge-Stone fill. Their rays
//! never overlap, since each stops at the next piece, so the bits of a fill are its number of moves.
//! Checks and pins fall out of the same fills: where a ray from the king meets an enemy ray that
//! comes the other way, the square is either on a line of check or holds a pinned piece.
//!
//! En passant and castling from Chess960 squares are left to the caller.

use super::lanes::{
    AXES, Boards, Direction, EAST, NORTH, NORTH_EAST, NORTH_WEST, king_zone, knight_attacks,
    pawn_attacks_down, pawn_attacks_up, without_first,
};
use crate::chess::Bitboard;
use crate::simd::U64s;

pub(super) struct Counted<V> {
    pub moves: V,
    pub checkers: V,
    /// Those on the king's file or rank.
    pub straight_checkers: V,
}

/// What the safety of the mover's king asks of its moves.
pub(super) struct Limits<V> {
    checkers: V,
    straight_checkers: V,
    /// The pieces that are not pinned.
    pub free: V,
    /// For each of the [`AXES`], the pieces that may move along it.
    pub along: [V; 4],
    /// Where a piece other than the king may go: anywhere, or else where it ends the check.
    pub targets: V,
    pub king_steps: V,
    /// The rooks that the king may castle with.
    pub castlings: V,
}

/// What the enemy does to the mover's king.
struct Threats<V> {
    /// Where the king may not go.
    attacked: V,
    /// The checkers, and the squares between them and the king.
    check_lines: V,
}

impl<V: U64s> Limits<V> {
    #[inline(always)]
    pub fn of(boards: &Boards<V>) -> Self {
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
        Self {
            checkers,
            straight_checkers,
            free,
            along: [free | on_file, free | on_rank, free | on_rising, free | on_falling],
            targets: (threats.check_lines | checkers.is_zero())
                & without_first(checkers).is_zero()
                & !ours,
            king_steps: king_zone(king) & !(ours | threats.attacked),
            castlings: castlings(boards, threats.attacked),
        }
    }
}

/// Where the mover's pawns go, whatever stands there.
pub(super) struct PawnWays<V> {
    pub steps: V,
    pub double_steps: V,
    pub east: V,
    pub west: V,
}

impl<V: U64s> PawnWays<V> {
    #[inline(always)]
    pub fn of(pawns: V, &Limits { along: [file, _, rising, falling], .. }: &Limits<V>) -> Self {
        let steps = NORTH.step(pawns & file);
        Self {
            steps,
            double_steps: NORTH.step(steps & V::splat(Bitboard::rank(2).0)),
            east: NORTH_EAST.step(pawns & rising),
            west: NORTH_WEST.step(pawns & falling),
        }
    }

    /// The steps of either length that nothing blocks.
    #[inline(always)]
    pub fn open_steps(&self, empty: V) -> V {
        (self.steps | self.double_steps & NORTH.step(empty)) & empty
    }
}

#[inline(always)]
pub(super) fn count<V: U64s>(boards: &Boards<V>) -> Counted<V> {
    let &Boards { ours, theirs, empty, straight, diagonal, pawns, knights, .. } = boards;
    let limits = Limits::of(boards);
    let Limits { checkers, straight_checkers, along, targets, .. } = limits;

    let (rooks, bishops) = (straight & ours, diagonal & ours);
    let slides = count_slides(AXES[0], rooks & along[0], empty, targets)
        + count_slides(AXES[1], rooks & along[1], empty, targets)
        + count_slides(AXES[2], bishops & along[2], empty, targets)
        + count_slides(AXES[3], bishops & along[3], empty, targets);

    let knights = knights & ours & limits.free;
    let jumps = count_jumps(Direction::new(1, 2), knights, targets)
        + count_jumps(Direction::new(-1, 2), knights, targets)
        + count_jumps(Direction::new(2, 1), knights, targets)
        + count_jumps(Direction::new(-2, 1), knights, targets);

    let ways = PawnWays::of(pawns & ours, &limits);
    let steps = ways.open_steps(empty) & targets;
    let (east, west) = (ways.east & theirs & targets, ways.west & theirs & targets);
    // Each promotion is three more moves. The three last ranks fit side by side in one word.
    let promotions = (steps >> 56 | east >> 56 << 8 | west >> 56 << 16).tally();
    let pawn_moves =
        steps.tally() + east.tally() + west.tally() + promotions + promotions + promotions;

    let king_moves = (limits.king_steps | limits.castlings).tally();
    Counted {
        moves: (slides + jumps + pawn_moves + king_moves).total(),
        checkers,
        straight_checkers,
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

#[inline(always)]
fn count_slides<V: U64s>(up: Direction, sliders: V, empty: V, targets: V) -> V {
    (up.slide(sliders, empty) & targets).tally()
        + (up.reversed().slide(sliders, empty) & targets).tally()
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
