//! The counts that one perft has found, by position and depth.
//!
//! An entry holds the whole position, not a hash of it, so a collision can only lose a count and never
//! change one.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::chess::hash_table::{self, Bucket, Buckets, Kind};
use crate::chess::{Bitboard, Position, Square};
use crate::simd::prefetch;

/// A bucket has three slots, each four planes and a count.
const WAYS: usize = 3;
type Slot = [AtomicU64; 5];

/// The low bits of a bucket's header. Above them is the search's number.
struct Header {
    depths: [u8; WAYS],
    /// The way whose turn it is to be replaced, in two bits.
    next: usize,
}

const SEARCH_SHIFT: u32 = 26;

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
    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.bucket[0]);
        prefetch(&self.bucket[15]);
    }

    #[inline(always)]
    pub fn get(&self) -> Option<u64> {
        // A look without the lock settles a miss, and says where a hit would be.
        let slots: &[Slot] = hash_table::body(self.bucket).as_chunks().0;
        let differs = |slot: &Slot| {
            (0..4).fold(0, |bits, at| bits | slot[at].load(Relaxed) ^ self.planes[at])
        };
        let likely =
            (0..WAYS).fold(0_u32, |ways, way| ways | u32::from(differs(&slots[way]) == 0) << way);
        let (way, mut count) = (NonZero::new(likely)?.trailing_zeros() as usize, None);
        self.with_bucket(|slots, header| {
            let is_it =
                header.depths[way] == self.depth && hash_table::holds(&slots[way], &self.planes);
            count = is_it.then(|| slots[way][4].load(Relaxed));
        });
        count
    }

    /// Replaces the shallowest. Among equals, the ways take turns.
    #[inline(always)]
    pub fn put(&self, count: u64) {
        self.with_bucket(|slots, header| {
            let in_turn = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 1, 2]][header.next % 4];
            let ranks = (0..WAYS).map(|turn| usize::from(header.depths[in_turn[turn]]) << 2 | turn);
            let way = in_turn[ranks.fold(usize::MAX, usize::min) % 4];
            let [a, b, c, d] = self.planes;
            slots[way]
                .iter()
                .zip([a, b, c, d, count])
                .for_each(|(slot, word)| slot.store(word, Relaxed));
            (header.depths[way], header.next) = (self.depth, way + 1);
        });
    }

    #[inline(always)]
    fn with_bucket(&self, access: impl FnOnce(&[Slot], &mut Header)) {
        hash_table::try_with(self.bucket, Kind::Counts, |body, bits| {
            let is_ours = *bits >> SEARCH_SHIFT == self.search;
            let [a, b, c, next] = (if is_ours { *bits as u32 } else { 0 }).to_le_bytes();
            let mut header = Header { depths: [a, b, c], next: usize::from(next % 4) };
            access(body.as_chunks().0, &mut header);
            let Header { depths: [a, b, c], next } = header;
            *bits =
                self.search << SEARCH_SHIFT | u64::from(u32::from_le_bytes([a, b, c, next as u8]));
        });
    }
}
