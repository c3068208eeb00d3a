//! A stack of pieces of a join, each a pair of lists, and how to split one on a bit.

use std::ops::{Range, Shl};

use super::buffer::{first_lanes, grow};
use crate::simd::{MAX_LANES, Vector};

/// A census looks at this many keys of a list.
const SAMPLE: usize = 255;
/// A piece with fewer pairs goes by its parent's census, since its own would cost more than it saves.
const CENSUS_FROM: usize = 4_000_000;

/// One of the two lists of a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// Those that will fill leaves.
    Keys,
    Probes,
}

/// Pairs that are still to be counted: each of one list with each of the other.
#[derive(Clone)]
pub(super) struct Piece {
    lists: [Range<usize>; 2],
    /// The bits that both lists may have.
    pub live: u64,
    /// For each list and bit, how many had it at the latest census.
    shares: [[u8; 64]; 2],
    pairs_at_census: Option<usize>,
    /// Where the lists of this piece, and of those below it, end.
    end: usize,
}

impl Piece {
    #[inline(always)]
    pub fn lengths(&self) -> [usize; 2] {
        [self.lists[0].len(), self.lists[1].len()]
    }

    #[inline(always)]
    pub fn without_first_keys(mut self, count: usize) -> Self {
        self.lists[Side::Keys as usize].start += count;
        self
    }
}

/// A way to split a piece: those of one side that have the bit leave it, in a multiple of `grain`,
/// which is a power of two.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    side: Side,
    bit: u32,
    grain: usize,
    /// An estimate.
    pub saved_pairs: usize,
}

#[derive(Default)]
pub(super) struct Pieces<K> {
    /// The lists, each with room for a vector after it.
    pub keys: Vec<K>,
    pub open: Vec<Piece>,
}

impl<K: Copy + Default + From<u8> + Into<u64> + Shl<u32, Output = K>> Pieces<K> {
    /// Opens the only piece, and gives its lists to be filled.
    #[inline(always)]
    pub fn start(&mut self, [keys, probes]: [usize; 2], live: u64) -> [&mut [K]; 2] {
        let second = keys + MAX_LANES;
        let (lists, end) = ([0..keys, second..second + probes], second + probes + MAX_LANES);
        self.open.push(Piece { lists, live, shares: [[0; 64]; 2], pairs_at_census: None, end });
        grow(&mut self.keys, end);
        let (first, second) = self.keys.split_at_mut(second);
        [&mut first[..keys], &mut second[..probes]]
    }

    #[inline(always)]
    pub fn lists(&self, piece: &Piece) -> [&[K]; 2] {
        [&self.keys[piece.lists[0].clone()], &self.keys[piece.lists[1].clone()]]
    }

    /// The cut on a live bit that saves the most pairs. Neither list is empty.
    #[inline(always)]
    pub fn best_cut(&self, piece: &mut Piece, side: Side, grain: usize) -> Cut {
        let (own, other) = (side as usize, 1 - side as usize);
        let (lists, lengths) = (self.lists(piece), piece.lengths());
        let pairs = lengths[0] * lengths[1];
        if piece.pairs_at_census.is_none_or(|then| (CENSUS_FROM..then / 4).contains(&pairs)) {
            (piece.shares, piece.pairs_at_census) =
                ([census(lists[0]), census(lists[1])], Some(pairs));
        }
        let (mut untried, mut best) = (piece.live, 0);
        while untried != 0 {
            let bit = untried.trailing_zeros() as usize;
            let grains =
                usize::from(piece.shares[own][bit]) * lengths[own] / SAMPLE >> grain.ilog2();
            best = best.max((grains * usize::from(piece.shares[other][bit])) << 6 | bit);
            untried &= untried - 1;
        }
        Cut {
            side,
            bit: best as u32 % 64,
            grain,
            saved_pairs: (best >> 6) * grain * lengths[other] / SAMPLE,
        }
    }

    /// Opens the piece again without those that leave. Above it goes a new one for them, with a copy of
    /// the other side's keys that lack the bit.
    #[inline(always)]
    pub fn split<V: Vector<Lane = K>>(
        &mut self,
        mut piece: Piece,
        Cut { side, bit, grain, .. }: Cut,
    ) {
        let side = side as usize;
        let (own, other) = (piece.lists[side].clone(), piece.lists[1 - side].clone());
        grow(&mut self.keys, piece.end + own.len() + other.len() + 2 * MAX_LANES);
        let (old, new) = self.keys.split_at_mut(piece.end);
        let mask = V::splat(K::from(1) << bit);

        let having = move_having(&mut old[own.start..], own.len(), mask, new);
        let leaving = having - having % grain;
        old[own.end - having..own.end - leaving].copy_from_slice(&new[leaving..having]);
        piece.lists[side].end -= leaving;
        piece.shares[side][bit as usize] = 0;
        piece.live &= !(u64::from(leaving == having) << bit);
        self.open.push(piece.clone());
        if leaving == 0 {
            return;
        }

        let copied =
            copy_lacking(&old[other.start..], other.len(), mask, &mut new[leaving + MAX_LANES..]);
        let start = piece.end + leaving + MAX_LANES;
        piece.lists[side] = piece.end..piece.end + leaving;
        piece.lists[1 - side] = start..start + copied;
        (piece.live, piece.end) = (piece.live & !(1 << bit), start + copied + MAX_LANES);
        self.open.push(piece);
    }
}

/// For each bit, how many of a sample of the keys have it.
#[inline(always)]
fn census<K: Copy + Into<u64>>(keys: &[K]) -> [u8; 64] {
    // Byte `b` of counter `c` counts bit `8 * b + c`.
    let (mut counters, stride) = ([0_u64; 8], (keys.len() << 8) / SAMPLE);
    for index in 0..SAMPLE {
        let key: u64 = keys[(index * stride) >> 8].into();
        for (shift, counter) in counters.iter_mut().enumerate() {
            *counter += key >> shift & 0x0101_0101_0101_0101;
        }
    }
    std::array::from_fn(|bit| (counters[bit % 8] >> (bit / 8 * 8)) as u8)
}

/// Of the first `count` keys, moves those that meet the mask, and gives their number. The rest close up.
#[inline(always)]
fn move_having<V: Vector>(
    keys: &mut [V::Lane],
    count: usize,
    mask: V,
    to: &mut [V::Lane],
) -> usize {
    let (whole, mut moved) = (count - count % V::LANES, 0);
    // Each vector is read a step ahead, so that no load waits to learn where a store goes.
    let mut some = V::load(keys);
    for from in (0..whole).step_by(V::LANES) {
        let (next, having) = (V::load(&keys[from + V::LANES..]), (some & mask).nonzero());
        some.store_packed(having, &mut to[moved..]);
        some.store_packed(!having, &mut keys[from - moved..]);
        (some, moved) = (next, moved + having.count_ones() as usize);
    }
    let having = (some & mask).nonzero() & first_lanes(count - whole);
    some.store_packed(having, &mut to[moved..]);
    some.store_packed(!having, &mut keys[whole - moved..]);
    moved + having.count_ones() as usize
}

/// Of the first `count` keys, copies those that avoid the mask, and gives their number.
#[inline(always)]
fn copy_lacking<V: Vector>(keys: &[V::Lane], count: usize, mask: V, to: &mut [V::Lane]) -> usize {
    let (whole, mut copied) = (count - count % V::LANES, 0);
    for some in keys[..whole].chunks_exact(V::LANES) {
        let some = V::load(some);
        let lacking = (some & mask).nonzero() ^ first_lanes(V::LANES);
        some.store_packed(lacking, &mut to[copied..]);
        copied += lacking.count_ones() as usize;
    }
    let rest = V::load(&keys[whole..]);
    let lacking = !(rest & mask).nonzero() & first_lanes(count - whole);
    rest.store_packed(lacking, &mut to[copied..]);
    copied + lacking.count_ones() as usize
}
