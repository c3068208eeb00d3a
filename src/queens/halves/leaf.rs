//! Matches one key against 512 others at once, by the method of the Four Russians.
//!
//! The others are turned on their side, so that each bit of a key becomes a row with one bit for each
//! of them. For every six or seven bits, a table then holds, for each of their values, the keys that avoid
//! it. One look-up in each table, and the bits that survive are the matches.

use std::ops::Range;

use crate::simd::U64s;

/// The most keys in a leaf.
pub(super) const CAPACITY: usize = 512;

/// The bits of a key that each table is for.
const CHUNKS: [Range<usize>; 5] = [0..6, 6..13, 13..20, 20..26, 26..32];
/// In all the tables. They just fit a cache of 32 KiB.
const ENTRIES: usize = 3 * 64 + 2 * 128;

/// One bit for each key.
type KeyBits = [u64; CAPACITY / 64];

#[repr(C, align(64))]
pub(super) struct Leaf {
    tables: [KeyBits; ENTRIES],
    /// By the bit, the keys that have it.
    planes: [KeyBits; 32],
}

impl Leaf {
    pub fn new() -> Box<Self> {
        Box::new(Self { tables: [KeyBits::default(); ENTRIES], planes: [KeyBits::default(); 32] })
    }

    /// A leaf costs the same for any number of keys up to the next multiple of this.
    pub const fn grain(lanes: usize) -> usize {
        if 64 * lanes < CAPACITY { CAPACITY / 2 } else { CAPACITY }
    }

    /// The number of pairs with no bit in common. `keys` is within the capacity.
    #[inline(always)]
    pub fn count<V: U64s>(&mut self, keys: &[u32], probes: &[u32]) -> u64 {
        if Self::grain(V::LANES) < CAPACITY && keys.len() <= CAPACITY / 2 {
            self.build::<V, { CAPACITY / 128 }>(keys);
            self.probe::<V, { CAPACITY / 128 }>(probes)
        } else {
            self.build::<V, { CAPACITY / 64 }>(keys);
            self.probe::<V, { CAPACITY / 64 }>(probes)
        }
    }

    /// Only the first `WORDS` of each row are used.
    #[inline(always)]
    fn build<V: U64s, const WORDS: usize>(&mut self, keys: &[u32]) {
        // Key `i` is in row `i / width`, and ends up in that bit of half word `i % width`.
        let (width, mut occupied) = (2 * WORDS, KeyBits::default());
        let rows = keys.chunks_exact(width);
        let (whole, rest) = (rows.len(), rows.remainder());
        for (plane, keys) in self.planes.iter_mut().zip(rows) {
            halves(plane)[..width].copy_from_slice(keys);
        }
        if let Some(plane) = self.planes.get_mut(whole) {
            halves(plane)[..rest.len()].copy_from_slice(rest);
        }
        for (place, bits) in halves(&mut occupied).iter_mut().enumerate() {
            *bits = ((1_u64 << (whole + usize::from(place < rest.len()))) - 1) as u32;
        }

        for word in (0..WORDS).step_by(V::LANES) {
            self.transpose::<V>(word);
        }
        let mut tables = &mut self.tables[..];
        for bits in CHUNKS {
            let table;
            (table, tables) = tables.split_at_mut(1 << bits.len());
            let (low, high) = self.planes[bits].split_at(3);
            for word in (0..WORDS).step_by(V::LANES) {
                let occupied = V::load(&occupied[word..]);
                let low = avoiders::<V, 8>(occupied, low, word);
                let high = avoiders::<V, 16>(occupied, high, word);
                for (entries, high) in table.chunks_exact_mut(8).zip(high) {
                    for (entry, low) in entries.iter_mut().zip(low) {
                        (high & low).store(&mut entry[word..]);
                    }
                }
            }
        }
    }

    /// Transposes a 32 by 32 matrix of bits in each half lane, by swapping ever smaller blocks.
    #[inline(always)]
    fn transpose<V: U64s>(&mut self, word: usize) {
        for first in 0..8 {
            let mut rows = [V::splat(0); 4];
            for (at, row) in rows.iter_mut().enumerate() {
                *row = V::load(&self.planes[first + 8 * at][word..]);
            }
            swap_blocks(&mut rows, 2, 16, 0x0000_ffff_0000_ffff);
            swap_blocks(&mut rows, 1, 8, 0x00ff_00ff_00ff_00ff);
            for (at, row) in rows.into_iter().enumerate() {
                row.store(&mut self.planes[first + 8 * at][word..]);
            }
        }
        for planes in self.planes.chunks_exact_mut(8) {
            let mut rows = [V::splat(0); 8];
            for (row, plane) in rows.iter_mut().zip(&*planes) {
                *row = V::load(&plane[word..]);
            }
            swap_blocks(&mut rows, 4, 4, 0x0f0f_0f0f_0f0f_0f0f);
            swap_blocks(&mut rows, 2, 2, 0x3333_3333_3333_3333);
            swap_blocks(&mut rows, 1, 1, 0x5555_5555_5555_5555);
            for (row, plane) in rows.into_iter().zip(planes) {
                row.store(&mut plane[word..]);
            }
        }
    }

    /// Carry-save adders sum the matches of four probes, so that only their carry needs a population
    /// count. That is Harley and Seal's method.
    #[inline(always)]
    fn probe<V: U64s, const WORDS: usize>(&self, probes: &[u32]) -> u64 {
        let (mut ones, mut twos, mut fours, mut rest) =
            (V::splat(0), V::splat(0), V::splat(0), V::splat(0));
        let (groups, last) = probes.as_chunks::<4>();
        for groups in groups.chunks(31 / WORDS.div_ceil(V::LANES)) {
            let mut tally = V::splat(0);
            for &[a, b, c, d] in groups {
                for word in (0..WORDS).step_by(V::LANES) {
                    let first = add(&mut ones, self.matches(a, word), self.matches(b, word));
                    let second = add(&mut ones, self.matches(c, word), self.matches(d, word));
                    tally = tally + add(&mut twos, first, second).tally();
                }
            }
            fours = fours + tally.total();
        }
        for &probe in last {
            for word in (0..WORDS).step_by(V::LANES) {
                rest = rest + self.matches::<V>(probe, word).tally().total();
            }
        }
        ((fours << 2) + (twos.tally().total() << 1) + ones.tally().total() + rest).sum_lanes()
    }

    #[inline(always)]
    fn matches<V: U64s>(&self, probe: u32, word: usize) -> V {
        let (mut matches, mut table) = (V::splat(!0), 0);
        for bits in CHUNKS {
            let value = (probe as usize) >> bits.start & ((1 << bits.len()) - 1);
            matches = matches & V::load(&self.tables[table + value][word..]);
            table += 1 << bits.len();
        }
        matches
    }
}

#[inline(always)]
fn halves(row: &mut KeyBits) -> &mut [u32; CAPACITY / 32] {
    bytemuck::cast_mut(row)
}

/// For each value of a few bits, those among `keys` that have none of its bits.
#[inline(always)]
fn avoiders<V: U64s, const VALUES: usize>(keys: V, planes: &[KeyBits], word: usize) -> [V; VALUES] {
    let mut avoiders = [keys; VALUES];
    for (bit, plane) in planes.iter().enumerate() {
        for value in 0..1 << bit {
            avoiders[value | 1 << bit] = avoiders[value] & !V::load(&plane[word..]);
        }
    }
    avoiders
}

/// Swaps the high blocks of `size` bits in each row with the low blocks of the row `apart` below it.
#[inline(always)]
fn swap_blocks<V: U64s>(rows: &mut [V], apart: usize, size: usize, low_blocks: u64) {
    for upper in 0..rows.len() {
        if upper & apart == 0 {
            let differ = (rows[upper] >> size ^ rows[upper + apart]) & V::splat(low_blocks);
            rows[upper] = rows[upper] ^ differ << size;
            rows[upper + apart] = rows[upper + apart] ^ differ;
        }
    }
}

/// Adds two numbers of one bit to `sum` in each place, and gives the carry.
#[inline(always)]
fn add<V: U64s>(sum: &mut V, a: V, b: V) -> V {
    let odd = a ^ b;
    let carry = a & b | odd & *sum;
    *sum = *sum ^ odd;
    carry
}
