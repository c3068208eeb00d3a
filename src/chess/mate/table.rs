//! The transposition table: proven bounds on the length of a mate, shared between threads.
//!
//! An entry holds the whole position, not a hash of it, so a collision can only lose an entry and
//! never change an answer. It also holds its search's number: a new search needs no clearing.

use std::sync::atomic::{AtomicU64, Ordering::*};

use crate::Error;
use crate::chess::position::Position;
use crate::error::error;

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
pub(super) struct SearchId(u64);

/// The four planes of the board, and a word with the rest of the position and the search's number.
type Key = [u64; 5];
const ID_SHIFT: u32 = 24;

/// Three entries in two cache lines: three keys, then a word with their bounds and the lock.
type Bucket = [AtomicU64; 16];
const WAYS: usize = 3;
const HEADER: usize = 15;
const LOCKED: u64 = 1 << 63;

pub(super) struct Table {
    buckets: Box<[Bucket]>,
    searches: AtomicU64,
}

impl std::fmt::Debug for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Table of {} bytes", size_of_val(&*self.buckets))
    }
}

impl Table {
    pub fn new(bytes: usize) -> Result<Self, Error> {
        // Zeroed memory is not touched until it is used.
        let buckets = bytemuck::try_zeroed_slice_box((bytes / size_of::<Bucket>()).max(1))
            .map_err(|()| {
                error!(OverLimit, "there is no memory for a hash table of {} MiB", bytes >> 20)
            })?;
        Ok(Self { buckets, searches: AtomicU64::new(0) })
    }

    pub fn smallest() -> Self {
        Self { buckets: Box::new([Bucket::default()]), searches: AtomicU64::new(0) }
    }

    pub fn new_search(&self) -> SearchId {
        SearchId(self.searches.fetch_add(1, Relaxed) + 1)
    }

    pub fn get(&self, search: SearchId, position: &Position) -> Bounds {
        let key = key(search, position);
        let mut found = Bounds::UNKNOWN;
        self.with_bucket(&key, |keys, bounds| {
            found = keys.iter().position(|slot| holds(slot, &key)).map_or(found, |way| bounds[way]);
        });
        found
    }

    pub fn put(&self, search: SearchId, position: &Position, proven: Bounds) {
        let key = key(search, position);
        self.with_bucket(&key, |keys, bounds| {
            // Replace this position, else another search's, else the one that was cheapest to prove.
            let worth = |&way: &usize| {
                let is_ours = keys[way][4].load(Relaxed) >> ID_SHIFT == key[4] >> ID_SHIFT;
                (!holds(&keys[way], &key), is_ours, bounds[way].none_within)
            };
            let way = (0..WAYS).min_by_key(worth).unwrap_or(0);
            keys[way].iter().zip(key).for_each(|(slot, word)| slot.store(word, Relaxed));
            bounds[way] = proven;
        });
    }

    /// Does nothing where another thread has the bucket: the table is only a shortcut.
    fn with_bucket(&self, key: &Key, access: impl FnOnce(&[[AtomicU64; 5]], &mut [Bounds; WAYS])) {
        let bucket =
            &self.buckets[((u128::from(hash(key)) * self.buckets.len() as u128) >> 64) as usize];
        let header = bucket[HEADER].swap(LOCKED, Acquire);
        if header != LOCKED {
            let bytes = header.to_le_bytes();
            let mut bounds = std::array::from_fn(|way| Bounds {
                none_within: bytes[way],
                mate_within: bytes[WAYS + way],
            });
            access(bucket[..HEADER].as_chunks().0, &mut bounds);
            let [a, b, c] = bounds;
            let bytes = [
                a.none_within,
                b.none_within,
                c.none_within,
                a.mate_within,
                b.mate_within,
                c.mate_within,
                0,
                0,
            ];
            bucket[HEADER].store(u64::from_le_bytes(bytes), Release);
        }
    }
}

fn key(search: SearchId, position: &Position) -> Key {
    let [a, b, c, d] = position.board.0;
    // The first and last ranks meet in the low 16 bits.
    let castling = position.castling.0.rotate_left(8);
    let en_passant = position.en_passant.map_or(0, |square| square.index() as u64);
    [a, b, c, d, castling | en_passant << 16 | (position.turn as u64) << 22 | search.0 << ID_SHIFT]
}

fn holds(slot: &[AtomicU64; 5], key: &Key) -> bool {
    slot.iter().zip(key).all(|(slot, &word)| slot.load(Relaxed) == word)
}

fn hash(key: &Key) -> u64 {
    key.iter().fold(0, |hash, word| {
        let product = u128::from(hash ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    })
}
