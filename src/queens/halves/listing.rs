//! Lists the halves of a split, each as its key, by joining quarter boards.
//!
//! For each choice of the rows whose queens are left of the centre, a half is a placement on the left
//! and one on the right that share no diagonal. About a third of the pairs do, so all are tried, a
//! vector at a time.

use super::quadrant::{Diagonals, Placements, Quadrants, Source, diagonals, subsets};
use super::split::{Split, Transposition, pattern};
use crate::Kernel;
use crate::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U64s};

/// About how many pairs are tried between two pauses.
const STEP: usize = 200_000;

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
    /// The halves of one choice of rows, before they become keys.
    joined: Vec<Diagonals>,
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

    /// The halves' last rows are one apart, or two on an odd board, so that many diagonals of each kind
    /// leave the board between them. What rises from the top falls from the bottom.
    #[inline(always)]
    fn add_keys(&self, part: &mut Part, halves: usize, pattern: u32) {
        let (n, is_top, start) = (self.split.n, self.half == Half::Top, part.keys.len());
        let gap = 1 + n % 2;
        let width = n - gap;
        let (rising_at, falling_at) = if is_top { (0, width) } else { (width, 0) };
        let (mut flags, mut tie) = (0, None);
        // A half with the greater pattern must meet one with at most the lesser. Two more bits say so.
        if let Transposition::Patterns { greater, lesser } = self.split.transposition {
            let (demands, offends) = (u64::from(pattern == greater), u64::from(pattern > lesser));
            flags = if is_top { demands | offends << 1 } else { offends | demands << 1 };
            // Where the two patterns are one, the top's first list meets the bottom's second.
            let is_second = if greater == lesser { !is_top } else { pattern == lesser };
            tie = (pattern == greater || pattern == lesser).then_some(usize::from(is_second));
        }
        let (mask, flags) = ((1 << width) - 1, flags << (2 * width));
        part.keys.extend(part.joined[..halves].iter().map(
            #[inline(always)]
            |half| (half & mask) << rising_at | (half >> (32 + gap) & mask) << falling_at | flags,
        ));
        if let Some(tie) = tie {
            part.ties[tie].extend_from_slice(&part.keys[start..]);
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
        let (Self { lister, part }, mut work) = (self, 0);
        while work < STEP
            && let Some(&Choice { rows, centre, pattern }) = lister.choices.last()
            && let [left, right] = &lister.sides
            && left.has(rows[0]) & right.has(rows[1])
        {
            lister.choices.pop();
            let (left, right) = (left.get(rows[0]), right.get(rows[1]));
            let room = left.len * right.len + MAX_LANES;
            if part.joined.len() < room {
                part.joined.resize(room, 0);
            }
            let (few, many) = if left.len < right.len { (left, right) } else { (right, left) };
            let taken = centre | lister.split.middle_queen;
            let halves = join::<S::U64s>(few, many, centre, taken, &mut part.joined);
            lister.add_keys(part, halves, pattern);
            work += room;
        }
    }
}

/// Writes each pair that shares no diagonal and has none that is `taken`, with those of `centre`.
#[inline(always)]
fn join<V: U64s>(
    few: Placements,
    many: Placements,
    centre: Diagonals,
    taken: Diagonals,
    to: &mut [Diagonals],
) -> usize {
    let mut count = 0;
    for start in (0..many.len).step_by(V::LANES) {
        let others = V::load(&many.padded[start..]);
        let lanes = (1 << V::LANES.min(many.len - start)) - 1;
        let usable = lanes & !(others & V::splat(taken)).nonzero();
        let (in_the_way, others) = (others | V::splat(taken), others | V::splat(centre));
        for &one in &few.padded[..few.len] {
            let keep = usable & !(in_the_way & V::splat(one)).nonzero();
            (others | V::splat(one)).store_packed(keep, &mut to[count..]);
            count += keep.count_ones() as usize;
        }
    }
    count
}
