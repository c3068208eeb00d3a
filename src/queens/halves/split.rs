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

fn choose(items: u32, chosen: u32) -> u64 {
    CHOOSE[items as usize][chosen as usize].into()
}

/// The set of `half` bits out of `2 * half` that has this number, in numerical order.
fn numbered_set(mut number: u64, half: u32) -> u32 {
    let (mut set, mut left) = (0, half);
    for bit in (0..2 * half).rev() {
        let without = choose(bit, left);
        let has_it = u32::from(number >= without);
        (set, left) = (set | has_it << bit, left - has_it);
        number -= without * u64::from(has_it);
    }
    set
}

impl Split {
    /// How many splits are numbered. The middle queen of an odd board is only ever on the left, and
    /// never on the edge, where no queen could be further out.
    pub fn total(n: u32) -> u64 {
        choose(n / 2 * 2, n / 2) * u64::from(if n % 2 == 1 { n / 2 } else { 1 })
    }

    /// `None` if another split stands for this one.
    pub fn numbered(number: u64, n: u32) -> Option<Self> {
        let (half, all) = (n / 2, (1 << n) - 1);
        let sets = choose(2 * half, half);
        let set = numbered_set(number % sets, half);
        let mirror = |columns: u32| columns.reverse_bits() >> (32 - n);
        let (middle_queen, top_columns, bottom_columns, transposition);
        if n.is_multiple_of(2) {
            let (left, right) = (pattern(set, n), pattern(mirror(set), n));
            (middle_queen, top_columns, bottom_columns) = (0, set, all ^ set);
            transposition =
                Transposition::Patterns { greater: left.max(right), lesser: left.min(right) };
        } else {
            let beyond = (number / sets) as u32;
            let middle = half - beyond;
            middle_queen = diagonals(middle, -1);
            top_columns = set & ((1 << middle) - 1) | set >> middle << (middle + 1);
            bottom_columns = all ^ top_columns ^ 1 << middle;
            transposition = if beyond == 0 {
                Transposition::Unused
            } else {
                Transposition::MiddleColumn { beyond }
            };
        }

        // A mirror moves an off-centre middle queen, so then it gives two images that are not listed.
        let images = [top_columns, bottom_columns, mirror(top_columns), mirror(bottom_columns)];
        let listed =
            &images[..if let Transposition::MiddleColumn { .. } = transposition { 2 } else { 4 }];
        // Choosing by a hash spreads the chosen splits evenly over their numbers.
        let hash = |columns: &u32| columns.wrapping_mul(0x9e37_79b1);
        let images = 4 / listed.iter().filter(|&&image| image == top_columns).count() as u64;
        (listed.iter().map(hash).min() == Some(hash(&top_columns))).then_some(Self {
            n,
            top_columns,
            bottom_columns,
            middle_queen,
            transposition,
            images,
        })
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
