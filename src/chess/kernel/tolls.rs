//! How many moves an enemy piece on each square takes from the mover's sliders and pawns.
//!
//! That is the square's toll. It is a small number, held as one set of squares for each of its bits. A
//! piece that leaves a square gives its toll back, and one that enters takes it. The two are
//! independent, unless both squares are on one slider's ray or in one pawn's way.

use super::count::{Limits, PawnWays};
use super::lanes::{AXES, Boards, Direction, NORTH, upside_down};
use crate::chess::Bitboard;
use crate::simd::U64s;

pub(super) struct Tolls<V> {
    /// The lowest first. A piece that pawns can take gives moves, so each toll is two more than it is.
    bits: [V; 3],
    /// The squares whose toll is too large for that.
    pub unknown: V,
    /// For each of the [`AXES`], the squares from which a move along it stays on a ray or in a way.
    pub in_line: [V; 4],
}

impl<V: U64s> Tolls<V> {
    /// The mover is not in check.
    #[inline(always)]
    pub fn of(boards: &Boards<V>) -> Self {
        let &Boards { ours, empty, straight, diagonal, pawns, .. } = boards;
        let (limits, none) = (Limits::of(boards), V::splat(0));
        let PawnWays { steps, double_steps, east, west } = PawnWays::of(pawns & ours, &limits);
        let crossed = NORTH.reversed().step(double_steps);
        let mut tolls = Self {
            bits: [east ^ west, !(east | west), none],
            unknown: (steps | east | west) & V::splat(Bitboard::rank(7).0),
            in_line: [crossed | double_steps, none, none, none],
        };
        let both_steps = NORTH.reversed().step(double_steps & empty);
        let one_step = steps & !both_steps | double_steps & NORTH.step(empty);
        tolls.add([one_step, both_steps, none]);

        let (rooks, bishops) = (straight & ours, diagonal & ours);
        tolls.add_axis(0, rooks & limits.along[0], boards);
        tolls.add_axis(1, rooks & limits.along[1], boards);
        tolls.add_axis(2, bishops & limits.along[2], boards);
        tolls.add_axis(3, bishops & limits.along[3], boards);
        tolls
    }

    #[inline(always)]
    fn add_axis(&mut self, axis: usize, sliders: V, boards: &Boards<V>) {
        let up = AXES[axis];
        let rays =
            self.add_rays(up, sliders, boards) | self.add_rays(up.reversed(), sliders, boards);
        self.in_line[axis] = self.in_line[axis] | rays;
    }

    /// A square of a ray hides as many moves as a slider would have from there on. Gives the rays.
    #[inline(always)]
    fn add_rays(
        &mut self,
        away: Direction,
        sliders: V,
        &Boards { ours, empty, .. }: &Boards<V>,
    ) -> V {
        let (rays, back) = (away.slide(sliders, empty), away.reversed());
        // The squares from which there are at least that many.
        let one = back.step(!ours);
        let two = back.step(one & empty);
        let three = back.step(two & empty);
        let four = back.step(three & empty);
        let five = back.step(four & empty);
        self.add([(one ^ two ^ three ^ four) & rays, (two ^ four) & rays, four & rays]);
        self.unknown = self.unknown | five & rays;
        rays
    }

    #[inline(always)]
    fn add(&mut self, number: [V; 3]) {
        let mut carry = V::splat(0);
        for (bit, more) in self.bits.iter_mut().zip(number) {
            let odd = *bit ^ more;
            (*bit, carry) = (odd ^ carry, *bit & more | odd & carry);
        }
        self.unknown = self.unknown | carry;
    }

    /// As the other side sees them. A rising diagonal then falls.
    #[inline(always)]
    pub fn upside_down(&self) -> Self {
        let ([ones, twos, fours], [file, rank, rising, falling]) = (self.bits, self.in_line);
        Self {
            bits: [upside_down(ones), upside_down(twos), upside_down(fours)],
            unknown: upside_down(self.unknown),
            in_line: [
                upside_down(file),
                upside_down(rank),
                upside_down(falling),
                upside_down(rising),
            ],
        }
    }

    /// The sum of the tolls of some squares.
    #[inline(always)]
    pub fn sum(&self, squares: V) -> V {
        let [ones, twos, fours] = self.bits;
        weigh([(squares & ones).tally(), (squares & twos).tally(), (squares & fours).tally()])
    }

    /// The toll of one square, times a tally.
    #[inline(always)]
    pub fn times(&self, square: V, tally: V) -> V {
        let [ones, twos, fours] = self.bits;
        weigh([
            tally & !(square & ones).is_zero(),
            tally & !(square & twos).is_zero(),
            tally & !(square & fours).is_zero(),
        ])
    }
}

#[inline(always)]
fn weigh<V: U64s>([ones, twos, fours]: [V; 3]) -> V {
    let pairs = fours + fours + twos;
    (pairs + pairs + ones).total()
}
