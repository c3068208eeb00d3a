//! Counts the pairs of keys, one from each list, that have no bit in common.
//!
//! It splits the first list on a bit that many keys of both lists have. The keys with that bit need
//! to meet only the second list's keys without it, which saves about a quarter of the pairs. It goes
//! on splitting until a piece of the first list fits one [`Leaf`].

use std::ops::Range;

use super::leaf::{self, Leaf};
use crate::Kernel;
use crate::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U64s, Vector};

/// About how many vector operations run between two pauses.
const STEP: usize = 200_000;

/// Pairs that are still to be counted.
struct Piece {
    firsts: Range<usize>,
    seconds: Range<usize>,
    /// How much of the second list's buffer is in use by this piece and those below it.
    used: usize,
    /// The bits to split on, the best first, from `next` on.
    order: [u8; 64],
    next: usize,
}

pub(super) struct Join {
    kernel: Kernel,
    pieces: Vec<Piece>,
    scratch: Vec<u64>,
    leaf: Box<Leaf>,
}

impl Join {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, pieces: Vec::new(), scratch: Vec::new(), leaf: Leaf::new() }
    }

    /// The keys are under `1 << bits`. The first list comes back in another order.
    pub async fn count(&mut self, firsts: &mut Vec<u64>, seconds: &mut Vec<u64>, bits: u32) -> u64 {
        let (first_count, second_count) = (firsts.len(), seconds.len());
        // Vectors are read and written past the end of a list.
        firsts.extend([0; MAX_LANES]);
        let used = second_count;
        grow_slowly(&mut self.scratch, 2 * first_count).await;
        grow_slowly(seconds, 2 * second_count).await;
        self.pieces.push(Piece {
            firsts: 0..first_count,
            seconds: 0..second_count,
            used,
            order: [0; 64],
            next: 64,
        });
        let mut pairs = 0;
        loop {
            pairs += self.kernel.run(Advance { join: self, firsts, seconds, bits });
            if self.pieces.is_empty() {
                break;
            }
            pause().await;
        }
        firsts.truncate(first_count);
        seconds.truncate(second_count);
        pairs
    }
}

struct Advance<'a> {
    join: &'a mut Join,
    firsts: &'a mut [u64],
    /// The list, and after it the shorter lists that the open pieces were given.
    seconds: &'a mut Vec<u64>,
    bits: u32,
}

impl Routine for Advance<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd>(mut self) -> u64 {
        let (lanes, mut pairs, mut work) = (S::U64s::LANES, 0, 0);
        while work < STEP
            && let Some(piece) = self.join.pieces.pop()
        {
            let (firsts, seconds) =
                (&self.firsts[piece.firsts.clone()], &self.seconds[piece.seconds.clone()]);
            work += 1000 + firsts.len() + 4 * seconds.len();
            if firsts.len().min(leaf::capacity(lanes)) * seconds.len() <= 1000 * lanes {
                // Too few to pay for a leaf's tables.
                for second in seconds {
                    pairs += firsts.iter().filter(|&first| first & second == 0).count() as u64;
                }
                work += firsts.len() * seconds.len() / lanes;
            } else if firsts.len() <= leaf::capacity(lanes) {
                pairs += self.join.leaf.count::<S::U64s>(firsts, seconds, self.bits);
            } else {
                self.split::<S::U64s>(piece);
            }
        }
        pairs
    }
}

impl Advance<'_> {
    #[inline(always)]
    fn split<V: U64s>(&mut self, mut piece: Piece) {
        let (firsts, seconds) = (piece.firsts.clone(), piece.seconds.clone());
        // Looking costs about as much as a leaf, so small pieces keep their parent's order.
        if piece.next >= self.bits as usize || firsts.len() > 6 * leaf::capacity(V::LANES) {
            let in_firsts = self.join.leaf.census::<V>(&self.firsts[firsts.clone()]);
            let in_seconds = self.join.leaf.census::<V>(&self.seconds[seconds.clone()]);
            (piece.order, piece.next) = (best_bits(&in_firsts, &in_seconds, self.bits), 0);
        }
        let bit = 1 << piece.order[piece.next];
        piece.next += 1;

        let scratch = &mut self.join.scratch;
        grow(scratch, 2 * (firsts.len() + MAX_LANES));
        let (with, without) = scratch.split_at_mut(firsts.len() + MAX_LANES);
        let with_count = select::<V>(&self.firsts[firsts.start..], firsts.len(), bit, true, with);
        let without_count =
            select::<V>(&self.firsts[firsts.start..], firsts.len(), bit, false, without);
        let middle = firsts.start + without_count;
        self.firsts[firsts.start..middle].copy_from_slice(&without[..without_count]);
        self.firsts[middle..firsts.end].copy_from_slice(&with[..with_count]);

        if with_count == 0 || without_count == 0 {
            // The bit splits nothing. Halving always ends, even where many keys are the same.
            let middle = firsts.start + firsts.len() / 2;
            self.join.pieces.push(Piece {
                firsts: firsts.start..middle,
                seconds: seconds.clone(),
                ..piece
            });
            self.join.pieces.push(Piece { firsts: middle..firsts.end, seconds, ..piece });
            return;
        }
        let start = piece.used + MAX_LANES;
        grow(self.seconds, start + seconds.len() + MAX_LANES);
        let (old, new) = self.seconds.split_at_mut(start);
        let used = start + select::<V>(&old[seconds.start..], seconds.len(), bit, false, new);
        self.join.pieces.push(Piece { firsts: firsts.start..middle, seconds, ..piece });
        self.join.pieces.push(Piece {
            firsts: middle..firsts.end,
            seconds: start..used,
            used,
            ..piece
        });
    }
}

#[inline(always)]
pub(super) fn grow(buffer: &mut Vec<u64>, length: usize) {
    if buffer.len() < length {
        buffer.resize(length, 0);
    }
}

/// The first split needs this much, and fresh memory takes a millisecond for each MiB.
async fn grow_slowly(buffer: &mut Vec<u64>, length: usize) {
    const PIECE: usize = 1 << 17;
    while buffer.len() + PIECE < length {
        grow(buffer, buffer.len() + PIECE);
        pause().await;
    }
}

/// The bits in order of the pairs that they save. One that splits the first list very unevenly is
/// worth less, since it leaves a leaf nearly empty.
#[inline(always)]
fn best_bits(in_firsts: &[u32; 64], in_seconds: &[u32; 64], bits: u32) -> [u8; 64] {
    let mut ranked = [0_u32; 64];
    for bit in 0..bits as usize {
        let share = in_firsts[bit];
        let worth = share.min(3 * (leaf::WHOLE - share)) * in_seconds[bit];
        ranked[bit] = worth << 8 | bit as u32;
    }
    ranked[..bits as usize].sort_unstable_by(|a, b| b.cmp(a));
    ranked.map(|rank| rank as u8)
}

/// Copies those of the first `count` keys that have the bit, or that lack it, and returns their number.
#[inline(always)]
fn select<V: U64s>(keys: &[u64], count: usize, bit: u64, has_bit: bool, to: &mut [u64]) -> usize {
    let (bit, flip) = (V::splat(bit), if has_bit { 0 } else { (1 << V::LANES) - 1 });
    let (whole, mut selected) = (count - count % V::LANES, 0);
    for keys in keys[..whole].chunks_exact(V::LANES) {
        let keys = V::load(keys);
        let keep = (keys & bit).nonzero() ^ flip;
        keys.store_packed(keep, &mut to[selected..]);
        selected += keep.count_ones() as usize;
    }
    let rest = V::load(&keys[whole..]);
    let keep = ((rest & bit).nonzero() ^ flip) & ((1 << (count - whole)) - 1);
    rest.store_packed(keep, &mut to[selected..]);
    selected + keep.count_ones() as usize
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Effort;
    use crate::search::Solo;

    /// No whole count of a board that needs the widest keys could be checked.
    #[test]
    fn keys_of_every_width_are_matched_as_by_trying_all_pairs() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (kernel, bits) in Kernel::available()
            .flat_map(|kernel| [8, 36, 42, 48, 52, 56].map(|bits| (kernel, bits)))
        {
            let mut keys = |count| -> Vec<u64> {
                (0..count).map(|_| (rng.u64(..) & rng.u64(..)) >> (64 - bits)).collect()
            };
            let (mut firsts, mut seconds) = (keys(4000), keys(1500));
            let pairs = firsts
                .iter()
                .map(|first| seconds.iter().filter(|&second| first & second == 0).count() as u64)
                .sum();
            let search =
                Solo::new(
                    async move { Join::new(kernel).count(&mut firsts, &mut seconds, bits).await },
                );
            Effort::default().complete(&search).unwrap();
            assert_eq!(search.take_result(), Some(pairs), "{kernel}, {bits} bits");
        }
    }
}
