//! Counts the pairs of keys, one from each list, that have no bit in common.
//!
//! It splits one list on a bit that many keys of both have. The keys with that bit need to meet only
//! the other list's keys without it, which saves about a fifth of the pairs. In neither piece can the
//! bit clash any more, so it is dead. Once only 32 bits are live, the keys are narrowed to those.
//! Splitting goes on for as long as it pays, and a [`Leaf`] matches what is left.

use super::buffer::grow_slowly;
use super::leaf::{self, Leaf};
use super::narrowing::Narrowing;
use super::pieces::{Piece, Pieces, Side};
use crate::Kernel;
use crate::base::search::pause;
use crate::simd::{Routine, Simd, Vector};

/// About how many keys are moved or matched between two pauses.
const STEP: usize = 100_000;
/// A leaf matches about this many pairs in the time that a split takes for one key.
const PAIRS_IN_A_MOVE: usize = 40;
/// A leaf's tables take about as long as this many probes.
const PROBES_IN_A_LEAF: usize = 150;

pub(super) struct Join {
    kernel: Kernel,
    wide: Pieces<u64>,
    /// The parts of one wide piece.
    narrow: Pieces<u32>,
    leaf: Box<Leaf>,
}

impl Join {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, wide: Pieces::default(), narrow: Pieces::default(), leaf: Leaf::new() }
    }

    /// Only the `live` bits of the keys count.
    pub async fn count(&mut self, lists: [&[u64]; 2], live: u64) -> u64 {
        if live.count_ones() > u32::BITS {
            // The first split needs this much.
            grow_slowly(&mut self.wide.keys, 2 * (lists[0].len() + lists[1].len())).await;
        }
        let mut pairs = self.kernel.run(Advance { join: self, start: Some((lists, live)) });
        while !(self.wide.open.is_empty() && self.narrow.open.is_empty()) {
            pause().await;
            pairs += self.kernel.run(Advance { join: self, start: None });
        }
        pairs
    }

    #[inline(always)]
    fn start(&mut self, lists: [&[u64]; 2], live: u64) -> u64 {
        leave_wide(lists, live, &mut self.narrow).unwrap_or_else(|| {
            let [keys, probes] = self.wide.start(lists.map(<[u64]>::len), live);
            keys.copy_from_slice(lists[0]);
            probes.copy_from_slice(lists[1]);
            0
        })
    }

    #[inline(always)]
    fn advance_wide<S: Simd>(&mut self, mut piece: Piece) -> u64 {
        if let Some(pairs) = leave_wide(self.wide.lists(&piece), piece.live, &mut self.narrow) {
            return pairs;
        }
        let side = side_to_split(&piece);
        let cut = self.wide.best_cut(&mut piece, side, 1);
        self.wide.split::<S::U64s>(piece, cut);
        0
    }

    #[inline(always)]
    fn advance_narrow<S: Simd>(&mut self, mut piece: Piece) -> u64 {
        let [keys, probes] = piece.lengths();
        if keys > leaf::CAPACITY && probes > PROBES_IN_A_LEAF {
            let side = side_to_split(&piece);
            // Keys leave in whole leaves, so that no slot is empty.
            let grain = if side == Side::Keys { Leaf::grain(S::U64s::LANES) } else { 1 };
            let cut = self.narrow.best_cut(&mut piece, side, grain);
            if cut.saved_pairs > PAIRS_IN_A_MOVE * (keys + probes) {
                self.narrow.split::<S::U32s>(piece, cut);
                return 0;
            }
        }
        let ([all, probes], taken) = (self.narrow.lists(&piece), keys.min(leaf::CAPACITY));
        let pairs = self.leaf.count::<S::U64s>(&all[..taken], probes);
        if taken < keys {
            self.narrow.open.push(piece.without_first_keys(taken));
        }
        pairs
    }
}

/// Works for a bounded time on the open pieces, or on new lists with their live bits.
struct Advance<'a> {
    join: &'a mut Join,
    start: Option<([&'a [u64]; 2], u64)>,
}

impl Routine for Advance<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(self) -> u64 {
        let (join, mut pairs, mut work) = (self.join, 0, 0);
        let cost = |[keys, probes]: [usize; 2]| 500 + keys + probes;
        if let Some((lists, live)) = self.start {
            (pairs, work) = (join.start(lists, live), cost(lists.map(<[u64]>::len)));
        }
        while work < STEP {
            if let Some(piece) = join.narrow.open.pop() {
                work += cost(piece.lengths());
                pairs += join.advance_narrow::<S>(piece);
            } else if let Some(piece) = join.wide.open.pop() {
                work += cost(piece.lengths());
                pairs += join.advance_wide::<S>(piece);
            } else {
                break;
            }
        }
        pairs
    }
}

/// The longer side, until so few keys are left that copies of them would half fill their leaves.
#[inline(always)]
fn side_to_split(piece: &Piece) -> Side {
    let [keys, probes] = piece.lengths();
    if keys > 4 * leaf::CAPACITY && probes > keys { Side::Probes } else { Side::Keys }
}

/// Counts the pairs where they are too few to pay for a leaf, or else opens a narrow piece and gives 0.
/// `None` if too many bits are live for that.
#[inline(always)]
fn leave_wide(mut lists: [&[u64]; 2], live: u64, narrow: &mut Pieces<u32>) -> Option<u64> {
    let [first, second] = lists.map(<[u64]>::len);
    if first * second <= 4000 + 8 * (first + second) {
        let ([few, many], mut pairs) =
            (if first < second { lists } else { [lists[1], lists[0]] }, 0);
        for one in few {
            pairs += many.iter().filter(|&other| one & live & other == 0).count() as u64;
        }
        return Some(pairs);
    } else if live.count_ones() > u32::BITS {
        return None;
    }
    // A leaf that is half full costs two thirds of a full one.
    let cost = |keys: usize, probes: usize| {
        let thirds = keys.div_ceil(leaf::CAPACITY / 2) + keys.div_ceil(leaf::CAPACITY);
        thirds * (probes + PROBES_IN_A_LEAF)
    };
    if cost(second, first) < cost(first, second) {
        lists.swap(0, 1);
    }
    let narrowing = Narrowing::new(live);
    let [keys, probes] = narrow.start(lists.map(<[u64]>::len), narrowing.live.into());
    narrowing.apply(lists[0], keys);
    narrowing.apply(lists[1], probes);
    Some(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::search::without_pausing;

    fn assert_as_by_all_pairs(joins: &mut [Join], lists: [&[u64]; 2], live: u64) {
        let partners = |key: &u64| lists[1].iter().filter(|&other| key & other & live == 0).count();
        let pairs = lists[0].iter().map(partners).sum::<usize>() as u64;
        for join in joins {
            let (kernel, lengths) = (join.kernel, lists.map(<[u64]>::len));
            assert_eq!(
                without_pausing(join.count(lists, live)),
                pairs,
                "{kernel}, {lengths:?}, {live:x}"
            );
        }
    }

    /// No whole count of a board that needs the widest keys could be checked.
    #[test]
    fn keys_of_every_width_are_matched_as_by_trying_all_pairs() {
        let mut rng = fastrand::Rng::with_seed(4);
        let mut joins: Vec<_> = Kernel::available().map(Join::new).collect();
        for bits in [0, 8, 31, 32, 33, 36, 44, 56, 64] {
            let mut places: Vec<_> = (0..64).collect();
            rng.shuffle(&mut places);
            let live = places[..bits].iter().fold(0, |live, place| live | 1 << place);
            for lengths in [[0, 9], [70, 90], [256, 257], [513, 512], [4000, 1500], [3000, 5000]] {
                let [keys, probes]: [Vec<_>; 2] =
                    lengths.map(|length| (0..length).map(|_| rng.u64(..) & rng.u64(..)).collect());
                assert_as_by_all_pairs(&mut joins, [&keys, &probes], live);
            }
        }
    }

    #[test]
    fn lists_that_no_bit_splits_are_matched_too() {
        let mut joins: Vec<_> = Kernel::available().map(Join::new).collect();
        for [key, probe] in [[0, 0], [0, !0], [!0, 0], [!0, !0], [0x55 << 30, 0xaa << 30]] {
            assert_as_by_all_pairs(&mut joins, [&[key; 2500], &[probe; 2600]], !0 >> 8);
        }
    }
}
