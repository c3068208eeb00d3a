//! Turns keys of 64 bits into keys of 32, by moving the live bits of their high words to where the low
//! words have dead ones.

use arrayvec::ArrayVec;

/// The keys that are narrowed at once.
const BLOCK: usize = 512;

/// Some bits of the high word that go the same way.
#[derive(Clone, Copy, Default)]
struct Move {
    bits: u32,
    rotation: u32,
}

impl Move {
    #[inline(always)]
    fn apply(self, high: u32) -> u32 {
        (high & self.bits).rotate_left(self.rotation)
    }
}

pub(super) struct Narrowing {
    /// The live bits of a narrow key. It has no others.
    pub live: u32,
    staying: u32,
    moves: ArrayVec<Move, 32>,
}

impl Narrowing {
    /// At most 32 bits are live.
    #[inline(always)]
    pub fn new(live: u64) -> Self {
        let (staying, mut moves) = (live as u32, ArrayVec::new());
        let (mut high, mut free) = ((live >> 32) as u32, !staying);
        while high != 0 {
            let landing = |rotation| high.rotate_left(rotation) & free;
            let ranks = (0..32).map(|rotation| landing(rotation).count_ones() << 5 | rotation);
            let rotation = ranks.fold(0, u32::max) % 32;
            let landed = landing(rotation);
            moves.push(Move { bits: landed.rotate_right(rotation), rotation });
            (high, free) = (high ^ landed.rotate_right(rotation), free ^ landed);
        }
        Self { live: !free, staying, moves }
    }

    #[inline(always)]
    pub fn apply(&self, wide: &[u64], narrow: &mut [u32]) {
        let (first, mut highs) = (self.moves.first().copied().unwrap_or_default(), [0; BLOCK]);
        for (wide, narrow) in wide.chunks(BLOCK).zip(narrow.chunks_mut(BLOCK)) {
            for ((&key, narrowed), high) in wide.iter().zip(&mut *narrow).zip(&mut highs) {
                *high = (key >> 32) as u32;
                *narrowed = key as u32 & self.staying | first.apply(*high);
            }
            for step in self.moves.iter().skip(1) {
                for (narrowed, &high) in narrow.iter_mut().zip(&highs) {
                    *narrowed |= step.apply(high);
                }
            }
        }
    }
}
