//! A unit of the count: which columns the top half uses, and on an odd board the middle row's queen.
//!
//! Mirroring and flipping turn one split into up to four, so only one of those is counted. The
//! remaining symmetry swaps rows with columns, and is used by counting only the solutions whose rows
//! compare to their columns in one way: see [`Transposition`].

use super::diagonals::{Diagonals, diagonals, reached_from, seen_from_above};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Half {
    Top,
    /// It is listed upside down, so that it too ends at the middle.
    Bottom,
}

/// How a split leaves out the solutions whose transposes are counted instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transposition {
    /// On an even board. Read a half's rows from the edge inwards, and write a 1 where the queen is on
    /// the other side from the first: that number is its pattern. The columns of the left and right
    /// halves have patterns too, which the split fixes, and transposing swaps the two pairs. So a
    /// solution counts twice if its row patterns are less than these, and once if they are the same.
    Patterns { greater: u32, lesser: u32 },
    /// On an odd board. The middle column's queen must be further from the centre than the middle
    /// row's, which is this far. They cannot be equally far, since they would share a diagonal.
    MiddleColumn { beyond: u32 },
    /// The middle queen is in the centre, and every solution is counted.
    Unused,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::queens) struct Split {
    pub(super) n: u32,
    top_columns: u32,
    bottom_columns: u32,
    /// None on an even board.
    pub(super) middle_queen: Diagonals,
    pub(super) transposition: Transposition,
    /// How many splits are mirror images or flips of this one, itself included.
    images: u64,
}

/// Pascal's triangle.
static CHOOSE: [[u32; 32]; 32] = {
    let (mut ways, mut place) = ([[0; 32]; 32], 0);
    while place < 32 * 32 {
        ways[place / 32][place % 32] = match (place / 32, place % 32) {
            (_, 0) => 1,
            (0, _) => 0,
            (items, chosen) => ways[items - 1][chosen - 1] + ways[items - 1][chosen],
        };
        place += 1;
    }
    ways
};

pub(super) fn choose(items: u32, chosen: u32) -> u64 {
    CHOOSE[items as usize][chosen as usize].into()
}

/// The set of `n / 2` bits out of `n` that has this number, in numerical order.
pub(super) fn numbered_set(mut number: u64, n: u32) -> u32 {
    let (mut set, mut left) = (0, n / 2);
    for bit in (0..n).rev() {
        let without = choose(bit, left);
        let has_it = u32::from(number >= without);
        (set, left) = (set | has_it << bit, left - has_it);
        number -= without * u64::from(has_it);
    }
    set
}

pub(super) fn mirror(columns: u32, n: u32) -> u32 {
    columns.reverse_bits() >> (32 - n)
}

/// Whether these columns stand for all their images. Choosing by a hash spreads the chosen ones evenly.
pub(super) fn is_chosen(columns: u32, images: &[u32]) -> bool {
    let hash = |columns: &u32| columns.wrapping_mul(0x9e37_79b1);
    images.iter().all(|image| hash(&columns) <= hash(image))
}

impl Split {
    /// How many splits are numbered. The middle queen of an odd board is only ever on the left, and
    /// never on the edge, where no queen could be further out.
    pub fn total(n: u32) -> u64 {
        choose(n / 2 * 2, n / 2) * u64::from(if n % 2 == 1 { n / 2 } else { 1 })
    }

    /// `None` if another split stands for this one.
    pub fn numbered(number: u64, n: u32) -> Option<Self> {
        let half = n / 2;
        let sets = choose(2 * half, half);
        let set = numbered_set(number % sets, 2 * half);
        if n.is_multiple_of(2) {
            let (left, right) = (pattern(set, n), pattern(mirror(set, n), n));
            let transposition =
                Transposition::Patterns { greater: left.max(right), lesser: left.min(right) };
            let bottom_columns = set ^ ((1 << n) - 1);
            let split = Self {
                n,
                top_columns: set,
                bottom_columns,
                middle_queen: 0,
                transposition,
                images: 1,
            };
            return split.for_its_images();
        }
        let middle = half - (number / sets) as u32;
        let top_columns = set & ((1 << middle) - 1) | set >> middle << (middle + 1);
        Self::odd(n, top_columns, middle, 1).for_its_images()
    }

    /// One of an odd board, with the middle row's queen in the column `middle`.
    pub(super) fn odd(n: u32, top_columns: u32, middle: u32, images: u64) -> Self {
        let transposition = match middle.abs_diff(n / 2) {
            0 => Transposition::Unused,
            beyond => Transposition::MiddleColumn { beyond },
        };
        let (bottom_columns, middle_queen) =
            (top_columns ^ 1 << middle ^ ((1 << n) - 1), diagonals(middle, -1));
        Self { n, top_columns, bottom_columns, middle_queen, transposition, images }
    }

    /// The same split, standing for its mirror images and flips. `None` if one of those stands for it.
    pub(super) fn for_its_images(self) -> Option<Self> {
        let Self { n, top_columns, bottom_columns, .. } = self;
        // A mirror moves an off-centre middle queen, so then it gives two images that are not listed.
        let images =
            [top_columns, bottom_columns, mirror(top_columns, n), mirror(bottom_columns, n)];
        let listed = &images
            [..if let Transposition::MiddleColumn { .. } = self.transposition { 2 } else { 4 }];
        let images = 4 / listed.iter().filter(|&&image| image == top_columns).count() as u64;
        is_chosen(top_columns, listed).then_some(Self { images, ..self })
    }

    /// The same, with none of the top halves left out for the middle queen's sake.
    pub(super) fn without_middle_queen(self) -> Self {
        Self { middle_queen: 0, ..self }
    }

    pub(super) fn columns(&self, half: Half) -> u32 {
        if half == Half::Top { self.top_columns } else { self.bottom_columns }
    }

    /// The diagonals on which the two halves can clash.
    pub(super) fn shared_diagonals(&self) -> Diagonals {
        let below = seen_from_above(reached_from(self.bottom_columns, self.n), self.n);
        reached_from(self.top_columns, self.n) & below & !self.middle_queen
    }

    /// `tied_pairs` are those among `pairs` whose transposes are among them too.
    pub(super) fn weigh(&self, pairs: u64, tied_pairs: u64) -> u64 {
        self.images
            * if self.transposition == Transposition::Unused {
                pairs
            } else {
                2 * pairs - tied_pairs
            }
    }
}

/// The pattern of a set of lines, from the lowest bit on. It has a bit for each line after the first,
/// but for the last, since the others all but decide it. The scheme `halves-1` also limits it to
/// `31 - n` bits.
#[inline(always)]
pub(super) fn pattern(lines: u32, n: u32) -> u32 {
    let others = lines ^ (lines & 1).wrapping_neg();
    (others >> 1).reverse_bits().unbounded_shr(32 - (n / 2 - 2).min(31 - n))
}
