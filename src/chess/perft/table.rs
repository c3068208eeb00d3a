//! The counts that one perft has found, by position and depth.
//!
//! An entry holds the whole position, not a hash of it, so a collision can only lose a count and never
//! change one.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::chess::hash_table::{self, Bucket, Buckets, Kind};
use crate::chess::{Bitboard, Position, Square};

/// A bucket has three entries, each four planes and a count. Its header has their depths, a byte
/// each, and above those the search's number.
const WAYS: usize = 3;
const SEARCH_SHIFT: u32 = 24;

/// Positions first transpose after three plies, and the last two plies are counted in one go.
pub(super) const LEAST_DEPTH: u32 = 5;

pub(super) struct PerftTable {
    memory: Arc<Buckets>,
    search: u64,
    /// The buckets for counts of two plies, and those for deeper ones. The first are by far the most,
    /// and the soonest of no use, so they would crowd the others out.
    shallow: Range<usize>,
    deep: Range<usize>,
}

/// A position and a depth, and their bucket.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    planes: [u64; 4],
    /// Twice the depth, and one more with Black to move.
    depth: u8,
    search: u64,
    bucket: &'a Bucket,
}

impl PerftTable {
    /// The most that a count of this depth has use for. More would only be slow to touch.
    pub fn useful_bytes(depth: u32) -> usize {
        size_of::<Bucket>().saturating_mul(16_usize.saturating_pow(depth - 2))
    }

    pub fn new(memory: Arc<Buckets>, depth: u32) -> Self {
        let (all, search) = (memory.all().len(), memory.new_search());
        let used = all.min(Self::useful_bytes(depth) / size_of::<Bucket>());
        // Small searches that run at once get different parts.
        let start = search as usize % (all / used) * used;
        let deep = used - used.div_ceil(8);
        let (deep, shallow) = (start..start + deep, start + deep..start + used);
        Self { memory, search: search % (1 << 32), shallow, deep }
    }

    #[inline(always)]
    pub fn entry(&self, position: &Position, depth: u32) -> Entry<'_> {
        // No piece is in all of the first three planes, and no empty square is in the last.
        let ([a, b, c, d], rights) = (position.board.0, position.castling.0);
        let en_passant = position.en_passant.map_or(Bitboard::EMPTY, Square::bit);
        let planes = [a | rights, b | rights, c | rights, d | en_passant.0];
        let part = if depth == 2 { &self.shallow } else { &self.deep };
        let hash =
            hash_table::hash(&[planes[0] ^ u64::from(depth), planes[1], planes[2], planes[3]]);
        let bucket = hash_table::pick(&self.memory.all()[part.clone()], hash);
        Entry { planes, depth: 2 * depth as u8 + position.turn as u8, search: self.search, bucket }
    }
}

impl Entry<'_> {
    /// Brings several into the cache at once, which is quicker than one after another.
    #[inline(always)]
    pub fn fetch(entries: &[Self]) {
        let ends = |entry: &Self| entry.bucket[0].load(Relaxed) ^ entry.bucket[15].load(Relaxed);
        std::hint::black_box(entries.iter().fold(0, |sum, entry| sum ^ ends(entry)));
    }

    #[inline(always)]
    pub fn get(&self) -> Option<u64> {
        let mut count = None;
        self.with_bucket(|slots, depths| {
            let is_it = |&way: &usize| {
                depths[way] == self.depth && hash_table::holds(&slots[way], &self.planes)
            };
            count = (0..WAYS).find(is_it).map(|way| slots[way][4].load(Relaxed));
        });
        count
    }

    /// Replaces the oldest of the shallowest.
    #[inline(always)]
    pub fn put(&self, count: u64) {
        self.with_bucket(|slots, depths| {
            let last = (0..WAYS).rev().min_by_key(|&way| depths[way]).unwrap_or(0);
            for way in (0..last).rev() {
                let words = slots[way + 1].iter().zip(&slots[way]);
                words.for_each(|(older, newer)| older.store(newer.load(Relaxed), Relaxed));
                depths[way + 1] = depths[way];
            }
            let words = self.planes.into_iter().chain([count]);
            slots[0].iter().zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
            depths[0] = self.depth;
        });
    }

    #[inline(always)]
    fn with_bucket(&self, access: impl FnOnce(&[[AtomicU64; 5]], &mut [u8; WAYS])) {
        hash_table::try_with(self.bucket, Kind::Counts, |body, header| {
            let is_ours = *header >> SEARCH_SHIFT == self.search;
            let [a, b, c, ..] = if is_ours { header.to_le_bytes() } else { [0; 8] };
            let mut depths = [a, b, c];
            access(body.as_chunks().0, &mut depths);
            let [a, b, c] = depths;
            *header = self.search << SEARCH_SHIFT | u64::from(u32::from_le_bytes([a, b, c, 0]));
        });
    }
}
