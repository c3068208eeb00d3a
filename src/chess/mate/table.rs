//! The transposition table, which threads and searches share.
//!
//! A proven bound is kept with the whole position, not a hash of it, so a collision can only lose an
//! entry and never change an answer. It also has its search's number: a new search needs no clearing.
//! The best-first search's estimates are kept by their hashes, in the buckets that its search does not
//! use for bounds.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::best_first::estimate::Estimate;
use crate::chess::Position;
use crate::chess::hash_table::{self, Bucket, Buckets, Kind, hash, holds};
use crate::simd::prefetch;

/// What is proven about the shortest mate: it is over `none_within`, and at most `mate_within`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Bounds {
    pub none_within: u8,
    pub mate_within: u8,
}

impl Bounds {
    pub const UNKNOWN: Self = Self { none_within: 0, mate_within: u8::MAX };

    /// Whether there is a mate in at most `moves`, if that is known.
    pub fn decide(self, moves: u8) -> Option<bool> {
        (moves <= self.none_within || moves >= self.mate_within)
            .then_some(moves >= self.mate_within)
    }

    pub fn learn(&mut self, moves: u8, mates: bool) {
        if mates {
            self.mate_within = self.mate_within.min(moves);
        } else {
            self.none_within = self.none_within.max(moves);
        }
    }
}

/// Tells one search's entries from another's.
#[derive(Clone, Copy, Debug)]
pub(super) struct SearchId {
    number: u64,
    /// How many of the buckets are for its bounds.
    for_bounds: usize,
}

/// Of a position in one search. Its low byte is that of the search's number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Hash(pub u64);

/// The four planes of the board, and a word with the rest of the position and the search's number.
type Key = [u64; 5];
const ID_SHIFT: u32 = 24;

/// A bucket has three keys, whose bounds are in its header. Or else it has seven estimates.
const WAYS: usize = 3;

impl SearchId {
    /// A search for any mate needs most of the table for its estimates.
    pub fn new(table: &Buckets, any_mate: bool) -> Self {
        let all = table.all().len();
        let for_bounds = if any_mate { all.div_ceil(4) } else { all - all.div_ceil(8) };
        Self { number: table.new_search(), for_bounds }
    }

    pub fn view(self, table: &Buckets) -> View<'_> {
        let (bounds, estimates) = table.all().split_at(self.for_bounds);
        View { bounds, estimates, search: self.number }
    }
}

/// The table as one search has it.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    bounds: &'a [Bucket],
    estimates: &'a [Bucket],
    search: u64,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn get(&self, position: &Position) -> Bounds {
        let key = key(self.search, position);
        let mut found = Bounds::UNKNOWN;
        self.with_bucket(&key, |keys, bounds| {
            found = keys.iter().position(|slot| holds(slot, &key)).map_or(found, |way| bounds[way]);
        });
        found
    }

    /// Starts to bring the position's bounds into the cache.
    #[inline(always)]
    pub fn prefetch(&self, position: &Position) {
        let bucket = hash_table::pick(self.bounds, hash(&key(self.search, position)));
        bucket.iter().step_by(8).for_each(prefetch);
    }

    #[inline(always)]
    pub fn put(&self, position: &Position, proven: Bounds) {
        let key = key(self.search, position);
        self.with_bucket(&key, |keys, bounds| {
            // Replace this position, else another search's, else the one that was cheapest to prove.
            let mut least = u32::MAX;
            for (way, (slot, bounds)) in keys.iter().zip(&*bounds).enumerate() {
                let is_ours = slot[4].load(Relaxed) >> ID_SHIFT == key[4] >> ID_SHIFT;
                let depth = bounds.none_within.max(bounds.mate_within.wrapping_add(1) / 2);
                let worth = u32::from(!holds(slot, &key))
                    * (1 + u32::from(is_ours) * (1 + u32::from(depth)));
                least = least.min(worth << 2 | way as u32);
            }
            let way = least as usize & 3;
            keys[way].iter().zip(key).for_each(|(slot, word)| slot.store(word, Relaxed));
            bounds[way] = proven;
        });
    }

    #[inline(always)]
    fn with_bucket(&self, key: &Key, access: impl FnOnce(&[[AtomicU64; 5]], &mut [Bounds; WAYS])) {
        hash_table::try_with(
            hash_table::pick(self.bounds, hash(key)),
            Kind::Bounds,
            |body, header| {
                let bytes = header.to_le_bytes();
                let mut bounds = std::array::from_fn(|way| Bounds {
                    none_within: bytes[2 * way],
                    mate_within: bytes[2 * way + 1],
                });
                access(body.as_chunks().0, &mut bounds);
                *header = bounds.iter().rev().fold(0, |header, bounds| {
                    header << 16
                        | u64::from(bounds.mate_within) << 8
                        | u64::from(bounds.none_within)
                });
            },
        );
    }

    #[inline(always)]
    pub fn hash(&self, position: &Position) -> Hash {
        Hash(hash(&key(self.search, position)) & !0xff | self.search & 0xff)
    }

    /// Those in one cache line of the bucket. Each is a tag and a word, and the tag has the word
    /// mixed in, so that one that is read while it is written is not found.
    #[inline(always)]
    fn slots(&self, Hash(hash): Hash) -> &'a [[AtomicU64; 2]] {
        let (first, second) =
            hash_table::body(hash_table::pick(self.estimates, hash)).as_chunks().0.split_at(4);
        if hash & 0x100 == 0 { first } else { second }
    }

    /// Brings several into the cache at once, which is quicker than one after another.
    #[inline(always)]
    pub fn fetch(&self, hashes: impl Iterator<Item = Hash>) {
        std::hint::black_box(
            hashes.fold(0, |sum, hash| sum ^ self.slots(hash)[0][0].load(Relaxed)),
        );
    }

    #[inline(always)]
    pub fn estimate(&self, hash: Hash) -> Option<Estimate> {
        let mut entries = self.slots(hash).iter().map(read);
        let (tag, word) = entries.find(|&(tag, _)| tag >> 16 == hash.0 << 16 >> 16)?;
        Some(Estimate::unpack((tag as u16).to_le_bytes(), word))
    }

    pub fn keep(&self, hash: Hash, estimate: Estimate) {
        hash_table::try_with(hash_table::pick(self.estimates, hash.0), Kind::Estimates, |_, _| {
            // Replace this position, else another search's, else the one that took the least work.
            let worth = |slot: &&[AtomicU64; 2]| {
                let tag = read(slot).0;
                let [_, work, search, ..] = tag.to_le_bytes();
                (tag >> 16 != hash.0 << 16 >> 16, search == hash.0 as u8, work)
            };
            let (bytes, word) = estimate.pack();
            if let Some([tag, data]) = self.slots(hash).iter().min_by_key(worth) {
                tag.store((hash.0 << 16 | u64::from(u16::from_le_bytes(bytes))) ^ word, Relaxed);
                data.store(word, Relaxed);
            }
        });
    }
}

#[inline(always)]
fn read([tag, word]: &[AtomicU64; 2]) -> (u64, u64) {
    let word = word.load(Relaxed);
    (tag.load(Relaxed) ^ word, word)
}

#[inline(always)]
fn key(search: u64, position: &Position) -> Key {
    let [a, b, c, d] = position.board.0;
    // The first and last ranks meet in the low 16 bits.
    let castling = position.castling.0.rotate_left(8);
    let en_passant = position.en_passant.map_or(0, |square| square.index() as u64);
    [a, b, c, d, castling | en_passant << 16 | (position.turn as u64) << 22 | search << ID_SHIFT]
}
