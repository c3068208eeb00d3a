//! The ways to put queens on a quarter of the board, by the rows and the columns that they take.

use std::sync::OnceLock;

use super::buffer::{first_lanes, grow};
use super::diagonals::{Diagonals, diagonals};
use super::rows::{MAX_ROWS, rank, subsets};
use crate::Kernel;
use crate::queens::board::ones;
use crate::simd::{MAX_LANES, Routine, Simd, U64s, prefetch};

/// Up to this N every placement is kept, which takes [`Quadrants::bytes`]. The diagonals that leave
/// such a board have bits to themselves, so its placements need no [cropping](Quadrant::crop).
const KEPT_UP_TO: u32 = 19;

/// A list, and after it enough items that a vector can be read from its last.
#[derive(Clone, Copy)]
pub(super) struct Placements<'a> {
    pub padded: &'a [Diagonals],
    pub len: usize,
}

impl Placements<'_> {
    /// Starts to fetch the first few. The CPU follows a longer list by itself.
    #[inline(always)]
    pub fn prefetch(self) {
        self.padded.iter().step_by(8).take(4).for_each(prefetch);
    }

    /// Writes those that avoid `taken`, each with `more`, and gives their number.
    #[inline(always)]
    pub fn sift<V: U64s>(self, taken: Diagonals, more: Diagonals, to: &mut [Diagonals]) -> usize {
        // A sum with 32 bits cannot overflow, which saves a check.
        let (mut count, mut unread) = (0_u32, self.len);
        for some in self.padded[..self.len.next_multiple_of(V::LANES)].chunks_exact(V::LANES) {
            let (some, at) = (V::load(some), count as usize);
            let keep = first_lanes(V::LANES.min(unread)) & !(some & V::splat(taken)).nonzero();
            (some.packed(keep) | V::splat(more)).store(&mut to[at..at + V::LANES]);
            (count, unread) = (count + keep.count_ones(), unread.wrapping_sub(V::LANES));
        }
        count as usize
    }
}

/// The placements in one set of columns.
#[derive(Default)]
pub(super) struct Quadrant {
    placements: Vec<Diagonals>,
    /// By the rank of a set of rows, where its placements start. The last is where they all end.
    starts: Vec<u32>,
}

impl Quadrant {
    /// Leaves it with no columns, and so with one placement.
    pub fn reset(&mut self) {
        grow(&mut self.placements, 1 + MAX_LANES);
        self.placements[0] = 0;
        self.starts.clear();
        self.starts.extend([0, 1]);
    }

    pub fn len(&self) -> usize {
        self.starts.last().map_or(0, |&end| end as usize)
    }

    /// Forgets every other diagonal.
    pub fn crop(&mut self, to: Diagonals) {
        let len = self.len();
        self.placements[..len].iter_mut().for_each(|placement| *placement &= to);
    }

    #[inline(always)]
    pub fn get(&self, rows: u32) -> Placements<'_> {
        let (start, end) = (self.starts[rank(rows)] as usize, self.starts[rank(rows) + 1] as usize);
        Placements { padded: &self.placements[start..], len: end - start }
    }
}

/// Makes a quadrant from one with a column fewer, by adding a queen in each row of that column.
pub(super) struct AddColumn<'a> {
    pub fewer: &'a Quadrant,
    pub column: u32,
    /// With the new one.
    pub queens: u32,
    pub rows: u32,
    pub to: &'a mut Quadrant,
}

impl Routine for AddColumn<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let (Quadrant { placements, starts }, mut count) = (self.to, 0);
        let by_row: [_; MAX_ROWS] =
            std::array::from_fn(|row| diagonals(self.column, self.rows as i32 - 1 - row as i32));
        starts.clear();
        starts.push(0);
        for rows in subsets(self.queens, self.rows).iter().copied().map(u32::from) {
            for row in ones(rows) {
                let (queen, others) = (by_row[row as usize], self.fewer.get(rows ^ 1 << row));
                grow(placements, (count + others.len + MAX_LANES).next_multiple_of(128));
                count += others.sift::<S::U64s>(queen, queen, &mut placements[count..]);
            }
            starts.push(count as u32);
        }
    }
}

/// The quadrants of a small board, each made when it is first needed. All fibers of a count share it.
pub(in crate::queens) struct Quadrants {
    n: u32,
    /// The left quadrant's by their columns, and then the right one's.
    kept: Box<[OnceLock<Quadrant>]>,
}

impl Quadrants {
    /// At least the memory that it grows to: a 9 by 9 board has under a million placements.
    pub fn bytes(n: u32) -> usize {
        if n > KEPT_UP_TO { 0 } else { (18 << 20) >> (2 * (KEPT_UP_TO / 2 - n / 2)) }
    }

    pub fn new(n: u32) -> Self {
        let kept = if n > KEPT_UP_TO { 0 } else { 2 << (n / 2) };
        Self { n, kept: (0..kept).map(|_| OnceLock::new()).collect() }
    }

    /// The columns are all on one side of the centre. `None` on a board too large to keep them.
    pub(super) fn get(&self, columns: u32, kernel: Kernel) -> Option<&Quadrant> {
        let rows = self.n / 2;
        let place =
            if columns < 1 << rows { columns } else { columns >> (self.n - rows) | 1 << rows };
        Some(self.kept.get(place as usize)?.get_or_init(|| {
            let (mut quadrant, queens) = (Quadrant::default(), columns.count_ones());
            if let Some(column) = ones(columns).next()
                && let Some(fewer) = self.get(columns ^ 1 << column, kernel)
            {
                kernel.run(AddColumn { fewer, column, queens, rows, to: &mut quadrant });
            } else {
                quadrant.reset();
            }
            quadrant.placements.shrink_to_fit();
            quadrant
        }))
    }
}
