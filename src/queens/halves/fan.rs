//! A unit of the count on an odd board: the splits whose top halves use the same columns.
//!
//! Of a split and its flip, just one has the centre column in its top half, unless the middle row's queen is
//! there. Those top halves are the costly ones to list, and a fan lists them once for all its middle queens.

use super::split::{Split, Transposition, choose, is_chosen, mirror, numbered_set};
use crate::queens::board::ones;

pub(in crate::queens) struct Fan {
    /// The first has its middle queen nearest to the centre, and so the most top halves.
    pub(super) splits: Vec<Split>,
}

impl Fan {
    pub fn total(n: u32) -> u64 {
        choose(n, n / 2)
    }

    /// `None` if another fan stands for this one.
    pub fn numbered(number: u64, n: u32) -> Option<Self> {
        let (top, centre) = (numbered_set(number, n), n / 2);
        if top >> centre & 1 == 0 {
            return Some(Self { splits: vec![Split::odd(n, top, centre, 1).for_its_images()?] });
        }
        // The middle queen is never on the edge, where no queen could be further out.
        let middles = ones(!top & ((1 << (n - 1)) - 2));
        let images = if mirror(top, n) == top { 2 } else { 4 };
        let splits = middles.map(|middle| Split::odd(n, top, middle, images));
        let mut splits: Vec<_> = is_chosen(top, &[mirror(top, n)]).then_some(splits)?.collect();
        splits.sort_by_key(Self::centre_rows);
        splits.reverse();
        (!splits.is_empty()).then_some(Self { splits })
    }

    /// How many rows, from the edge on, the centre column's queen may be in.
    pub(super) fn centre_rows(split: &Split) -> u32 {
        match split.transposition {
            Transposition::MiddleColumn { beyond } => split.n / 2 - beyond,
            _ => split.n / 2,
        }
    }
}
