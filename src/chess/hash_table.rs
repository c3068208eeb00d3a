//! The memory of the hash tables, which all threads and all kinds of search share.
//!
//! Searches divide it in different ways, so each bucket's last word says what it holds. That word is
//! also its lock. Nobody waits for one: a table is only a shortcut.

use std::sync::atomic::{AtomicU64, Ordering::*};

use crate::Error;
use crate::base::error::error;

const WORDS: usize = 16;
const LOCKED: u64 = u64::MAX;
const KIND_SHIFT: u32 = 62;

/// What a bucket holds.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Bounds,
    Estimates,
    Counts,
}

/// Two cache lines.
pub(super) type Bucket = [AtomicU64; WORDS];
/// A bucket without its header.
pub(super) type Body = [AtomicU64; WORDS - 1];

pub(crate) struct Buckets {
    words: Box<[AtomicU64]>,
    searches: AtomicU64,
}

impl std::fmt::Debug for Buckets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table of {} bytes", size_of_val(&*self.words))
    }
}

impl Buckets {
    /// Two buckets, and the room to align them.
    const FEWEST_WORDS: usize = 3 * WORDS;

    pub fn new(bytes: usize) -> Result<Self, Error> {
        // Zeroed memory is not touched until it is used. An aligned type would lose that.
        let words = bytemuck::try_zeroed_slice_box((bytes / 8).max(Self::FEWEST_WORDS));
        let words = words.map_err(|()| {
            error!(OverLimit, "there is no memory for a hash table of {} MiB", bytes >> 20)
        })?;
        Ok(Self { words, searches: AtomicU64::new(0) })
    }

    pub fn smallest() -> Self {
        Self { words: bytemuck::zeroed_slice_box(Self::FEWEST_WORDS), searches: AtomicU64::new(0) }
    }

    pub(super) fn all(&self) -> &[Bucket] {
        let misfit = self.words.as_ptr().addr().wrapping_neg() % size_of::<Bucket>();
        self.words[misfit / 8..].as_chunks().0
    }

    /// A number that tells a search's entries from all others', so that it needs no clearing.
    pub(super) fn new_search(&self) -> u64 {
        self.searches.fetch_add(1, Relaxed) + 1
    }
}

#[inline(always)]
pub(super) fn pick(buckets: &[Bucket], hash: u64) -> &Bucket {
    &buckets[((u128::from(hash) * buckets.len() as u128) >> 64) as usize]
}

/// For a reader that takes no lock, and so may see anything.
#[inline(always)]
pub(super) fn body([body @ .., _]: &Bucket) -> &Body {
    body
}

/// Lends out a bucket and the 62 free bits of its header, unless another thread has it. One that
/// held another kind is cleared first.
#[inline(always)]
pub(super) fn try_with(bucket: &Bucket, kind: Kind, access: impl FnOnce(&Body, &mut u64)) {
    let ([body @ .., header], tag) = (bucket, (kind as u64) << KIND_SHIFT);
    let found = header.swap(LOCKED, Acquire);
    if found != LOCKED {
        let mut bits = found ^ tag;
        if bits >> KIND_SHIFT != 0 {
            body.iter().for_each(|word| word.store(0, Relaxed));
            bits = 0;
        }
        access(body, &mut bits);
        header.store(bits | tag, Release);
    }
}

#[inline(always)]
pub(super) fn holds(slot: &[AtomicU64], key: &[u64]) -> bool {
    slot.iter().zip(key).fold(0, |differs, (slot, word)| differs | slot.load(Relaxed) ^ word) == 0
}

#[inline(always)]
pub(super) fn hash(key: &[u64]) -> u64 {
    key.iter().fold(0, |hash, word| {
        let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
