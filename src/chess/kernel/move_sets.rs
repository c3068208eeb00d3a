//! Lists legal moves with direction-wise target sets, on one board in each lane.
//!
//! No two pieces reach one square from the same direction. So eight sets of targets hold every move
//! but the knights', and a move's piece is the nearest one behind its target.
//!
//! A position in which the mover can promote, castle or capture en passant is left to the careful code.

use super::count::{Limits, PawnWays};
use super::lanes::{AXES, Boards, Columns, View};
use crate::Kernel;
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Color, Position, Square};
use crate::simd::{Routine, Simd, U64s, Vector};

/// The files and ranks of a step along each of the [`AXES`].
const STEPS: [(i32, i32); 4] = [(0, 1), (1, 0), (1, 1), (-1, 1)];

/// For each axis and square, the squares below it on that axis, and those above it.
static RAYS: [[[Bitboard; 2]; 64]; 4] = {
    let (mut rays, mut index) = ([[[Bitboard::EMPTY; 2]; 64]; 4], 0);
    while index < 4 * 64 * 15 {
        let (axis, square, steps) = (index / (64 * 15), index / 15 % 64, (index % 15) as i32 - 7);
        let file = square as i32 % 8 + steps * STEPS[axis].0;
        let rank = square as i32 / 8 + steps * STEPS[axis].1;
        if steps != 0 && 0 <= file && file < 8 && 0 <= rank && rank < 8 {
            rays[axis][square][(steps > 0) as usize].0 |= 1 << (8 * rank + file);
        }
        index += 1;
    }
    rays
};

/// A set of squares for each position.
type Sets = [u64; MoveSets::MOST];

/// The moves of a few positions. Each board is turned so that its mover plays up.
pub(crate) struct MoveSets {
    /// For each axis, the targets of the moves up it, and of those down it.
    lines: [[Sets; 2]; 4],
    knights: Sets,
    knight_targets: Sets,
    occupied: Sets,
    /// Not zero where the careful code must answer.
    is_rare: Sets,
}

impl MoveSets {
    pub const MOST: usize = 32;

    /// There may be up to [`MOST`](Self::MOST) positions.
    pub fn of<'a>(positions: impl ExactSizeIterator<Item = &'a Position>, kernel: Kernel) -> Self {
        let (mut columns, none) = (Columns::<{ Self::MOST }>::new(), [0; _]);
        let mut sets = Self {
            lines: [[none; 2]; 4],
            knights: none,
            knight_targets: none,
            occupied: none,
            is_rare: none,
        };
        let count = positions.len();
        for (index, position) in positions.enumerate() {
            columns.view().set(index, position);
            sets.is_rare[index] =
                position.unorthodox_rights().0 | u64::from(position.en_passant.is_some());
        }
        kernel.run(Fill { columns: columns.view(), sets: &mut sets, positions: count });
        sets
    }

    /// Visits the origin and the target of each move, as if the mover were this colour. It returns
    /// false, and visits none, for a position that is left to the careful code.
    #[inline(always)]
    pub fn for_each(
        &self,
        index: usize,
        mover: Color,
        mut visit: impl FnMut(Square, Square),
    ) -> bool {
        if self.is_rare[index] != 0 {
            return false;
        }
        let (occupied, flip) = (Bitboard(self.occupied[index]), mover.pick(0, 56));
        let mut visit =
            |from: Square, to: Square| visit(Square(from.0 ^ flip), Square(to.0 ^ flip));
        for ([up, down], rays) in self.lines.iter().zip(&RAYS) {
            for to in Bitboard(up[index]) {
                visit(Bitboard::last(rays[to.index()][0] & occupied).unwrap_or(to), to);
            }
            for to in Bitboard(down[index]) {
                visit((rays[to.index()][1] & occupied).first().unwrap_or(to), to);
            }
        }
        for from in Bitboard(self.knights[index]) {
            for to in attacks::knight(from) & Bitboard(self.knight_targets[index]) {
                visit(from, to);
            }
        }
        true
    }
}

struct Fill<'a> {
    columns: View<'a>,
    sets: &'a mut MoveSets,
    positions: usize,
}

impl Routine for Fill<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        for index in (0..self.positions).step_by(S::U64s::LANES) {
            fill(&self.columns.load::<S::U64s>(index), self.sets, index);
        }
    }
}

#[inline(always)]
fn fill<V: U64s>(boards: &Boards<V>, sets: &mut MoveSets, index: usize) {
    let &Boards { ours, theirs, empty, straight, diagonal, pawns, knights, kings, .. } = boards;
    let (limits, king) = (Limits::of(boards), kings & ours);
    let ways = PawnWays::of(pawns & ours, &limits);
    let (steps, east, west) = (ways.open_steps(empty), ways.east & theirs, ways.west & theirs);

    // A loop over the axes would not be unrolled, and their shifts would then not be constants.
    macro_rules! along {
        ($axis:literal, $sliders:expr, $of_pawns:expr) => {
            let (up, sliders) = (AXES[$axis], $sliders & ours & limits.along[$axis]);
            let (down, [ups, downs]) = (up.reversed(), &mut sets.lines[$axis]);
            ((up.slide(sliders, empty) | $of_pawns) & limits.targets
                | up.step(king) & limits.king_steps)
                .store(&mut ups[index..]);
            (down.slide(sliders, empty) & limits.targets | down.step(king) & limits.king_steps)
                .store(&mut downs[index..]);
        };
    }
    along!(0, straight, steps);
    along!(1, straight, V::splat(0));
    along!(2, diagonal, east);
    along!(3, diagonal, west);
    (knights & ours & limits.free).store(&mut sets.knights[index..]);
    limits.targets.store(&mut sets.knight_targets[index..]);
    (!empty).store(&mut sets.occupied[index..]);

    let on_back_ranks = (steps | east | west | pawns) & V::splat(Bitboard::BACK_RANKS.0);
    let is_rare = &mut sets.is_rare[index..];
    (V::load(is_rare) | on_back_ranks | limits.castlings | king.is_zero()).store(is_rare);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sets_hold_the_legal_moves() {
        let (mut random, mut positions) = (fastrand::Rng::with_seed(36), Vec::new());
        let starts = [
            "startpos",
            "rk2r3/pppp4/8/8/8/8/4PPPP/1R3KR1 w GBea - 0 1",
            "q3k2q/1b1r1b2/8/8/8/2BRB3/1NQKQN2/8 w - - 0 1",
        ];
        for start in starts.repeat(30) {
            let mut position: Position = start.parse().unwrap();
            for _ in 0..150 {
                positions.push(position);
                let Some(mv) = random.choice(position.legal_moves()) else { break };
                position.play_unchecked(mv);
            }
        }
        for kernel in Kernel::available() {
            let mut listed = 0;
            for some in positions.chunks(MoveSets::MOST - 3) {
                let sets = MoveSets::of(some.iter(), kernel);
                for (index, position) in some.iter().enumerate() {
                    let mut found = Vec::new();
                    if sets.for_each(index, position.turn, |from, to| {
                        found.push(format!("{from}{to}"))
                    }) {
                        let mut legal: Vec<_> =
                            position.legal_moves().map(|mv| mv.to_string()).collect();
                        found.sort_unstable();
                        legal.sort_unstable();
                        assert_eq!(found, legal, "{position} with {kernel}");
                        listed += 1;
                    }
                }
            }
            assert!(4 * listed > 3 * positions.len(), "{listed} of {}", positions.len());
        }
    }
}
