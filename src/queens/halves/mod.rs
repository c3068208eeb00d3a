//! Counting by half boards that meet in the middle.
//!
//! A solution's top half uses some set of columns, and its bottom half the rest. For each set, this
//! lists the top halves and the bottom halves, each as a key: a bit for every diagonal that it sends
//! across the middle. The solutions are the pairs of keys with no bit in common, and those are
//! counted hundreds at a time, without ever being listed.

mod buffer;
mod choices;
mod diagonals;
mod fan;
mod join;
mod leaf;
mod listing;
mod narrowing;
mod pieces;
mod quadrant;
mod rows;
mod source;
mod split;

use crate::Kernel;
use crate::base::search::pause;
pub(super) use fan::Fan;
use join::Join;
use listing::{Lister, Part};
pub(super) use quadrant::Quadrants;
use source::Room;
use split::Half;
pub(super) use split::Split;

/// The smallest board with two rows in each half.
pub(super) const SMALLEST: u32 = 4;

/// About the most halves that are held at once, of each kind. Longer lists are taken in parts, and the
/// bottom list is then made again for each part of the top one.
const PART: usize = if cfg!(test) { 40 } else { 1 << 20 };

/// One fiber's buffers.
pub(super) struct Halves {
    kernel: Kernel,
    top: Part,
    bottom: Part,
    /// The top halves of a fan that one of its splits has.
    sifted: Vec<u64>,
    rooms: [[Room; 2]; 2],
    join: Join,
}

impl Halves {
    /// At least what the buffers grow to. Under an eighth of the orders of a half's columns are
    /// halves, and the two lists with all their copies and their quadrants take under nine keys for each.
    /// The sifted list of an odd board takes one more.
    pub fn bytes(n: u32) -> usize {
        let orders = (1..=n as usize / 2).fold(1_usize, usize::saturating_mul);
        let keys = (9 + n as usize % 2) * (orders / 8).min(PART);
        Quadrants::bytes(n) + (1 << 17) + keys * size_of::<u64>()
    }

    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            top: Part::default(),
            bottom: Part::default(),
            sifted: Vec::new(),
            rooms: Default::default(),
            join: Join::new(kernel),
        }
    }

    /// The solutions that a split stands for, with all their turns and mirror images.
    pub async fn count(&mut self, split: &Split, quadrants: &Quadrants) -> u64 {
        let Self { kernel, top, bottom, rooms: [top_rooms, bottom_rooms], join, .. } = self;
        let (mut pairs, mut tied_pairs, shared) = (0, 0, split.shared_diagonals());
        let mut tops = Lister::new(split, Half::Top, quadrants, top_rooms, *kernel).await;
        let mut bottoms = Lister::new(split, Half::Bottom, quadrants, bottom_rooms, *kernel).await;
        while tops.next_part(top, PART).await {
            bottoms.rewind();
            while bottoms.next_part(bottom, PART).await {
                pairs +=
                    join.count([top.keys(), bottom.keys()], shared | choices::flags(split)).await;
                for (top_ties, bottom_ties) in top.ties.iter().zip(bottom.ties.iter().rev()) {
                    tied_pairs += join.count([top_ties, bottom_ties], shared).await;
                }
            }
        }
        split.weigh(pairs, tied_pairs)
    }

    /// The same for all the splits of a fan.
    pub async fn count_fan(&mut self, fan: &Fan, quadrants: &Quadrants) -> u64 {
        let [widest, _, ..] = &fan.splits[..] else {
            return self.count(&fan.splits[0], quadrants).await;
        };
        let Self { kernel, top, bottom, sifted, rooms: [top_rooms, bottom_rooms], join } = self;
        let (all, mut solutions) = (widest.without_middle_queen(), 0);
        let mut tops = Lister::new(&all, Half::Top, quadrants, top_rooms, *kernel).await;
        while tops.next_part(top, PART).await {
            for split in &fan.splits {
                let keys =
                    top.keys_within(Fan::centre_rows(split), split.middle_queen, sifted, *kernel);
                let mut bottoms =
                    Lister::new(split, Half::Bottom, quadrants, bottom_rooms, *kernel).await;
                while bottoms.next_part(bottom, PART).await {
                    solutions += split.weigh(
                        join.count([keys, bottom.keys()], split.shared_diagonals()).await,
                        0,
                    );
                }
                pause().await;
            }
        }
        solutions
    }
}

#[cfg(test)]
mod tests {
    use crate::queens::{CountQuery, Problem, Scheme};
    use crate::{Effort, Kernel};

    #[test]
    fn lists_that_are_taken_in_parts_give_the_published_counts() {
        let query = CountQuery { scheme: Some(Scheme::Halves), ..CountQuery::default() };
        for kernel in Kernel::available() {
            let count = |n| Problem::new(n).unwrap().count(query, Effort::default().kernel(kernel));
            assert_eq!([13, 14].map(|n| count(n).unwrap().solutions), [73_712, 365_596]);
            let by_fans = CountQuery { scheme: Some(Scheme::Fans), ..query };
            let count = Problem::new(13).unwrap().count(by_fans, Effort::default().kernel(kernel));
            assert_eq!(count.unwrap().solutions, 73_712);
        }
    }
}
