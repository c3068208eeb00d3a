//! Lists the halves of a split, each as its key, by joining quarter boards.
//!
//! For each choice of the rows whose queens are left of the centre, a half is a placement on the left
//! and one on the right that share no diagonal. About a third of the pairs do, so all are tried, a
//! vector at a time.

use super::buffer::grow;
use super::quadrant::{Diagonals, Placements, Quadrants, Source, diagonals, subsets};
use super::split::{Split, Transposition, pattern};
use crate::Kernel;
use crate::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U64s};

/// About how many pairs are tried between two pauses.
const STEP: usize = 200_000;
/// Where a half carries the two bits of its pattern, above all its diagonals.
const FLAGS: u32 = 62;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Top,
    /// It is listed upside down, so that it too ends at the middle.
    Bottom,
}

/// Some of the halves of one kind.
#[derive(Default)]
pub(super) struct Part {
    pub keys: Vec<u64>,
    /// The keys whose pattern is the split's greater one, and those whose pattern is its lesser one.
    /// A pair is tied when it has one of each.
    pub ties: [Vec<u64>; 2],
    /// The halves of one step, before they become keys.
    joined: Vec<Diagonals>,
    /// The left and the right placements of one choice that its other queens leave.
    sifted: [Vec<Diagonals>; 2],
}

/// Which rows have their queen on the left and on the right, and what else stands in the way.
#[derive(Clone, Copy)]
struct Choice {
    rows: [u32; 2],
    /// On an odd board, any queen in the centre column.
    centre: Diagonals,
    pattern: u32,
}

pub(super) struct Lister<'a> {
    kernel: Kernel,
    split: &'a Split,
    half: Half,
    sides: [Source<'a>; 2],
    /// Those that are still to be listed.
    choices: Vec<Choice>,
}

impl<'a> Lister<'a> {
    pub fn new(split: &'a Split, half: Half, quadrants: &'a Quadrants, kernel: Kernel) -> Self {
        let (n, rows) = (split.n, split.n / 2);
        let columns = if half == Half::Top { split.top_columns } else { split.bottom_columns };
        let left_side = (1 << rows) - 1;
        let sides =
            [left_side, left_side << (n - rows)].map(|side| quadrants.source(columns & side));
        let mut choices = Vec::with_capacity(256);
        for left in subsets(sides[0].queens(), rows) {
            let choice = Choice { rows: [left, left_side ^ left], centre: 0, pattern: 0 };
            match split.transposition {
                Transposition::Patterns { greater, .. } => {
                    let pattern = pattern(left, n);
                    choices.extend((pattern <= greater).then_some(Choice { pattern, ..choice }));
                }
                Transposition::MiddleColumn { beyond } if columns >> rows & 1 == 1 => {
                    let mut outer_rows = !left & left_side >> beyond;
                    while outer_rows != 0 {
                        let row = outer_rows.trailing_zeros();
                        outer_rows &= outer_rows - 1;
                        let centre = diagonals(rows, (rows - 1 - row) as i32);
                        let rows = [left, left_side ^ left ^ 1 << row];
                        let is_free = centre & split.middle_queen == 0;
                        choices.extend(is_free.then_some(Choice { rows, centre, ..choice }));
                    }
                }
                _ => choices.push(choice),
            }
        }
        Self { kernel, split, half, sides, choices }
    }

    /// Fills the part until it has `size` keys, or a few more. False once every half was listed.
    pub async fn next_part(&mut self, part: &mut Part, size: usize) -> bool {
        part.keys.clear();
        part.ties.iter_mut().for_each(Vec::clear);
        while part.keys.len() < size
            && let Some(&Choice { rows, .. }) = self.choices.last()
        {
            for (side, rows) in self.sides.iter_mut().zip(rows) {
                if !side.has(rows) {
                    side.find(rows).await;
                }
            }
            self.kernel.run(Advance { lister: self, part });
            if !self.choices.is_empty() {
                pause().await;
            }
        }
        !part.keys.is_empty()
    }

    /// A half with the greater pattern must meet one with at most the lesser. Two more bits of its key
    /// say so. Returns those, and the list of ties that the half is in.
    #[inline(always)]
    fn compare(&self, pattern: u32) -> (u64, Option<usize>) {
        let Transposition::Patterns { greater, lesser } = self.split.transposition else {
            return (0, None);
        };
        let is_top = self.half == Half::Top;
        let (demands, offends) = (u64::from(pattern == greater), u64::from(pattern > lesser));
        let flags = if is_top { demands | offends << 1 } else { offends | demands << 1 };
        // Where the two patterns are one, the top's first list meets the bottom's second.
        let is_second = if greater == lesser { !is_top } else { pattern == lesser };
        (flags, (pattern == greater || pattern == lesser).then_some(usize::from(is_second)))
    }

    /// The halves' last rows are one apart, or two on an odd board, so that many diagonals of each kind
    /// leave the board between them. What rises from the top falls from the bottom.
    #[inline(always)]
    fn add_keys(&self, halves: &[Diagonals], keys: &mut Vec<u64>) {
        let gap = 1 + self.split.n as usize % 2;
        let width = self.split.n as usize - gap;
        let (rising_at, falling_at) = if self.half == Half::Top { (0, width) } else { (width, 0) };
        let (mask, start) = ((1 << width) - 1, keys.len());
        keys.extend_from_slice(halves);
        for half in &mut keys[start..] {
            let (rising, falling) = (*half & mask, *half >> (32 + gap) & mask);
            *half = rising << rising_at | falling << falling_at | *half >> FLAGS << (2 * width);
        }
    }
}

/// Lists the choices whose placements are at hand, for a bounded time.
struct Advance<'a, 'b> {
    lister: &'b mut Lister<'a>,
    part: &'b mut Part,
}

impl Routine for Advance<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let (Self { lister, part }, mut work, mut count) = (self, 0, 0);
        while work < STEP
            && let Some(&Choice { rows, centre, pattern }) = lister.choices.last()
            && let [left, right] = &lister.sides
            && left.has(rows[0]) & right.has(rows[1])
        {
            lister.choices.pop();
            let (taken, [lefts, rights]) = (centre | lister.split.middle_queen, &mut part.sifted);
            let left = sift::<S::U64s>(left.get(rows[0]), taken, lefts);
            let right = sift::<S::U64s>(right.get(rows[1]), taken, rights);
            let (few, many) = if left.len < right.len { (left, right) } else { (right, left) };
            grow(&mut part.joined, count + left.len * right.len + MAX_LANES);
            let (flags, tie) = lister.compare(pattern);
            let joined = &mut part.joined[count..];
            let halves = join::<S::U64s>(few, many, centre | flags << FLAGS, joined);
            if let Some(tie) = tie {
                lister.add_keys(&joined[..halves], &mut part.ties[tie]);
            }
            (work, count) = (work + left.len * right.len + 100, count + halves);
        }
        lister.add_keys(&part.joined[..count], &mut part.keys);
    }
}

/// The placements that have no diagonal that is `taken`.
#[inline(always)]
fn sift<'a, V: U64s>(
    all: Placements<'a>,
    taken: Diagonals,
    to: &'a mut Vec<Diagonals>,
) -> Placements<'a> {
    if taken == 0 {
        return all;
    }
    grow(to, all.len + 2 * MAX_LANES);
    // Most lists fit one block, so the end of this loop is easy to predict.
    let mut len = 0;
    for start in (0..all.len).step_by(MAX_LANES) {
        let (block, present) =
            (&all.padded[start..][..MAX_LANES], (1_u32 << MAX_LANES.min(all.len - start)) - 1);
        for lane in (0..MAX_LANES).step_by(V::LANES) {
            let some = V::load(&block[lane..]);
            let keep =
                present >> lane & ((1 << V::LANES) - 1) & !(some & V::splat(taken)).nonzero();
            some.store_packed(keep, &mut to[len..]);
            len += keep.count_ones() as usize;
        }
    }
    Placements { padded: to, len }
}

/// Writes each pair that shares no diagonal, with the bits of `more`.
#[inline(always)]
fn join<V: U64s>(few: Placements, many: Placements, more: u64, to: &mut [Diagonals]) -> usize {
    let mut count = 0;
    for start in (0..many.len).step_by(V::LANES) {
        let others = V::load(&many.padded[start..]);
        let (lanes, with_more) =
            ((1 << V::LANES.min(many.len - start)) - 1, others | V::splat(more));
        for &one in &few.padded[..few.len] {
            let keep = lanes & !(others & V::splat(one)).nonzero();
            (with_more | V::splat(one)).store_packed(keep, &mut to[count..]);
            count += keep.count_ones() as usize;
        }
    }
    count
}
