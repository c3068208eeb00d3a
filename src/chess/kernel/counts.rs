//! The legal moves of positions that are already read, counted in lanes.

use super::count::count;
use super::lanes::{Columns, View};
use crate::Kernel;
use crate::chess::Position;
use crate::simd::{Routine, Simd, U64s, Vector};

/// For up to `N` positions, each with both kings and orthodox castling rights. `N` is a multiple of eight.
pub(crate) struct Counts<const N: usize> {
    columns: Columns<N>,
    /// The number of moves, and in the highest bit whether it is check.
    outcomes: [u64; N],
}

impl<const N: usize> Counts<N> {
    pub fn new() -> Self {
        Self { columns: Columns::new(), outcomes: [0; N] }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, position: &Position) {
        self.columns.view().set(index, position);
        self.outcomes[index] = position.en_passant_count().into();
    }

    /// Counts the first few, which were set since the last count.
    pub fn count(&mut self, positions: usize, kernel: Kernel) {
        kernel.run(Count { columns: self.columns.view(), outcomes: &mut self.outcomes, positions });
    }

    /// Whether it is check, and the number of legal moves.
    #[inline(always)]
    pub fn get(&self, index: usize) -> (bool, u32) {
        (self.outcomes[index] >> 63 == 1, self.outcomes[index] as u32)
    }
}

struct Count<'a> {
    columns: View<'a>,
    outcomes: &'a mut [u64],
    positions: usize,
}

impl Routine for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        for index in (0..self.positions).step_by(S::U64s::LANES) {
            let (counted, outcomes) =
                (count(&self.columns.load::<S::U64s>(index)), &mut self.outcomes[index..]);
            ((S::U64s::load(outcomes) + counted.moves) | !counted.checkers.is_zero() << 63)
                .store(outcomes);
        }
    }
}
