//! Matches one key against as many others as a vector has bits.
//!
//! The others are turned on their side, so that each bit of a key becomes a vector with one bit for
//! each of them. For every six bits, a table then holds, for each of their 64 values, the keys that
//! avoid it. One look-up in each table, and the bits that survive are the matches.

use crate::simd::U64s;

const MAX_LANES: usize = 8;
const CHUNK: usize = 6;
/// Enough for the 56 bits of the largest board.
const MAX_CHUNKS: usize = 10;
/// A bit that no key has, which marks the slots that hold none.
const VACANT: u64 = 1 << 63;

/// What [`Leaf::census`] gives for a bit that every key has.
pub(super) const WHOLE: u32 = 1024;

/// The most keys in a leaf.
pub(super) const fn capacity(lanes: usize) -> usize {
    64 * lanes
}

/// Vectors, one after another.
#[repr(C, align(64))]
pub(super) struct Leaf {
    tables: [u64; (MAX_CHUNKS << CHUNK) * MAX_LANES],
    planes: [u64; 64 * MAX_LANES],
}

impl Leaf {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            tables: [0; (MAX_CHUNKS << CHUNK) * MAX_LANES],
            planes: [0; 64 * MAX_LANES],
        })
    }

    /// The number of pairs with no bit in common. `keys` is within the capacity.
    #[inline(always)]
    pub fn count<V: U64s>(&mut self, keys: &[u64], probes: &[u64], bits: u32) -> u64 {
        self.planes[..keys.len()].copy_from_slice(keys);
        self.planes[keys.len()..capacity(V::LANES)].fill(VACANT);
        self.transpose::<V>();
        match (bits as usize).div_ceil(CHUNK) {
            ..=5 => self.probe::<V, 5>(probes),
            6 => self.probe::<V, 6>(probes),
            7 => self.probe::<V, 7>(probes),
            8 => self.probe::<V, 8>(probes),
            _ => self.probe::<V, MAX_CHUNKS>(probes),
        }
    }

    /// For each bit, the share of a sample of the keys that has it, out of [`WHOLE`].
    #[inline(always)]
    pub fn census<V: U64s>(&mut self, keys: &[u64]) -> [u32; 64] {
        let capacity = capacity(V::LANES);
        for (index, slot) in self.planes[..capacity].iter_mut().enumerate() {
            *slot = keys[index * keys.len() / capacity];
        }
        self.transpose::<V>();
        let mut shares = [0; 64];
        for (share, plane) in shares.iter_mut().zip(self.planes.chunks_exact(V::LANES)) {
            *share =
                plane.iter().map(|word| word.count_ones()).sum::<u32>() * (WHOLE / capacity as u32);
        }
        shares
    }

    /// Transposes a 64 by 64 matrix of bits in each lane, by swapping ever smaller blocks.
    #[inline(always)]
    fn transpose<V: U64s>(&mut self) {
        self.swap_blocks::<V, 32>(0x0000_0000_ffff_ffff);
        self.swap_blocks::<V, 16>(0x0000_ffff_0000_ffff);
        self.swap_blocks::<V, 8>(0x00ff_00ff_00ff_00ff);
        self.swap_blocks::<V, 4>(0x0f0f_0f0f_0f0f_0f0f);
        self.swap_blocks::<V, 2>(0x3333_3333_3333_3333);
        self.swap_blocks::<V, 1>(0x5555_5555_5555_5555);
    }

    #[inline(always)]
    fn swap_blocks<V: U64s, const SIZE: usize>(&mut self, low_blocks: u64) {
        for rows in self.planes[..capacity(V::LANES)].chunks_exact_mut(2 * SIZE * V::LANES) {
            let (upper, lower) = rows.split_at_mut(SIZE * V::LANES);
            for (upper, lower) in
                upper.chunks_exact_mut(V::LANES).zip(lower.chunks_exact_mut(V::LANES))
            {
                let (above, below) = (V::load(upper), V::load(lower));
                let differ = (above >> SIZE ^ below) & V::splat(low_blocks);
                (above ^ differ << SIZE).store(upper);
                (below ^ differ).store(lower);
            }
        }
    }

    #[inline(always)]
    fn probe<V: U64s, const CHUNKS: usize>(&mut self, probes: &[u64]) -> u64 {
        let entry = |chunk: usize, value: usize| ((chunk << CHUNK) + value) * V::LANES;
        let occupied = !V::load(&self.planes[63 * V::LANES..]);
        for chunk in 0..CHUNKS {
            occupied.store(&mut self.tables[entry(chunk, 0)..]);
            for bit in 0..CHUNK {
                let avoids = !V::load(&self.planes[(CHUNK * chunk + bit) * V::LANES..]);
                for value in 0..1 << bit {
                    let fewer = V::load(&self.tables[entry(chunk, value)..]) & avoids;
                    fewer.store(&mut self.tables[entry(chunk, value + (1 << bit))..]);
                }
            }
        }
        let mut pairs = V::splat(0);
        for probes in probes.chunks(30) {
            let mut tally = V::splat(0);
            for &probe in probes {
                let mut matches = V::load(&self.tables[entry(0, probe as usize & 63)..]);
                for chunk in 1..CHUNKS {
                    matches = matches
                        & V::load(
                            &self.tables[entry(chunk, (probe >> (CHUNK * chunk)) as usize & 63)..],
                        );
                }
                tally = tally + matches.tally();
            }
            pairs = pairs + tally.total();
        }
        pairs.sum_lanes()
    }
}
