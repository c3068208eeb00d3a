//! The fast road for ordinary positions: text to boards and moves, and boards to move counts.
//!
//! It answers only what it is sure of. Whatever is rare, odd or wrong is left to the careful code,
//! so no error message and no rare rule is written twice.

mod count;
mod counts;
mod fen;
mod games;
mod idle;
mod lanes;
mod leaves;
#[cfg(any(feature = "python", test))]
mod move_sets;
mod null_move;
#[cfg(target_arch = "x86_64")]
mod placement_avx2;
#[cfg(target_arch = "x86_64")]
mod placement_avx512;
mod ranks;
mod replay;
mod screen;
#[cfg(feature = "python")]
mod single;
mod tolls;
mod word;

use std::ops::Range;

use super::position::Position;
use super::position::board::Board;
use super::{Color, Flags, Report, Verdict};
use crate::Kernel;
use crate::simd::{Routine, Simd, U64s, Vector};
pub(crate) use counts::Counts;
use fen::Fields;
pub(crate) use fen::ordinary_clocks;
pub(crate) use games::{Replayed, Replayer};
use lanes::{Boards, Columns};
pub(crate) use leaves::LeafCounter;
#[cfg(feature = "python")]
pub(crate) use move_sets::MoveSets;
pub(crate) use ranks::WriteRanks;
pub(crate) use replay::{MoveRun, replay, replay_one};
#[cfg(feature = "python")]
pub(crate) use single::read_single;

/// The kernel's answers for a block of up to `N` texts. `N` is a multiple of eight.
pub(crate) struct Verdicts<const N: usize> {
    columns: Columns<N>,
    /// The number of legal moves, and the flags below.
    outcomes: [u64; N],
}

const MOVES: u64 = 0xffff;
const IN_CHECK: u64 = 1 << 16;
const BLACK: u64 = 1 << 17;
const ANSWERED: u64 = 1 << 18;

impl<const N: usize> Verdicts<N> {
    pub fn new() -> Self {
        Self { columns: Columns::new(), outcomes: [0; N] }
    }

    /// The positions that it reads go into `positions`, as far as that has room.
    pub fn judge(&mut self, texts: &[&[u8]], positions: &mut [Position], kernel: Kernel) {
        let (columns, outcomes) = (self.columns.view(), &mut self.outcomes);
        judge_bytes(Judge { columns, outcomes, texts, positions }, kernel);
    }

    /// `None` where the careful code must answer.
    #[inline]
    pub fn report(&self, index: usize) -> Option<Report> {
        (self.outcomes[index] & ANSWERED != 0).then(|| report(self.outcomes[index]))
    }

    /// The reports from the start of the range on, up to the first that is missing.
    #[inline]
    pub fn reports(&self, range: Range<usize>) -> Reports<'_> {
        let outcomes = &self.outcomes[range];
        if outcomes.iter().fold(ANSWERED, |all, outcome| all & outcome) != 0 {
            return Reports(outcomes);
        }
        let answered = outcomes.iter().take_while(|&outcome| outcome & ANSWERED != 0).count();
        Reports(&outcomes[..answered])
    }
}

/// Those of consecutive boards, none of which has a draw or an oddity.
#[derive(Clone, Copy)]
pub(crate) struct Reports<'a>(&'a [u64]);

impl Reports<'_> {
    pub fn first(self, count: usize) -> Self {
        Self(&self.0[..count])
    }

    #[inline(always)]
    pub fn iter(self) -> impl ExactSizeIterator<Item = Report> {
        self.0.iter().map(|&outcome| report(outcome))
    }
}

#[inline(always)]
fn report(outcome: u64) -> Report {
    // The outcome is tested as 32 bits, so that a vectorised loop takes twice as many reports at once.
    let has = |flag: u64| outcome as u32 & flag as u32 != 0;
    let legal_moves = outcome as u32 & MOVES as u32;
    Report {
        verdict: Verdict::new(has(IN_CHECK), legal_moves),
        side_to_move: if has(BLACK) { Color::Black } else { Color::White },
        legal_moves,
        draws: Flags::default(),
        oddities: Flags::default(),
        lone_king: false,
    }
}

#[inline(never)]
fn judge_bytes(judge: Judge, kernel: Kernel) {
    kernel.run(judge);
}

struct Judge<'a> {
    columns: lanes::View<'a>,
    outcomes: &'a mut [u64],
    texts: &'a [&'a [u8]],
    positions: &'a mut [Position],
}

impl Routine for Judge<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self) {
        // Two short loops, so that the CPU has several boards under way at once.
        for ((text, board), end) in
            self.texts.iter().zip(&mut *self.columns.boards).zip(&mut *self.outcomes)
        {
            let read = fen::placement::<S>(text);
            (*board, *end) = (read.0.0, read.1.map_or(u64::MAX, u64::from));
        }
        for (index, text) in self.texts.iter().enumerate() {
            let end = std::mem::take(&mut self.outcomes[index]) as usize;
            if fen::fields(text, end).and_then(|fields| self.keep(index, fields)).is_none() {
                // An empty board has no kings, so the screen turns it away.
                self.columns.boards[index] = [0; 4];
            }
        }
        for index in (0..self.texts.len()).step_by(S::U64s::LANES) {
            let outcomes = &mut self.outcomes[index..];
            let black = self.columns.black::<S::U64s>(index) & S::U64s::splat(BLACK);
            (S::U64s::load(outcomes) + (judge_lanes(&self.columns.load::<S::U64s>(index)) | black))
                .store(outcomes);
        }
    }
}

impl Judge<'_> {
    #[inline(always)]
    fn keep(
        &mut self,
        index: usize,
        Fields { turn, castling, stepped_over }: Fields,
    ) -> Option<()> {
        self.columns.set_rest(index, turn, castling);
        let position = || Position {
            board: Board(self.columns.boards[index]),
            castling,
            turn,
            ..Position::EMPTY
        };
        if let Some(square) = stepped_over {
            let position = fen::after_step_over(position(), square)?;
            self.outcomes[index] = position.en_passant_count().into();
            self.positions.get_mut(index).into_iter().for_each(|kept| *kept = position);
        } else if let Some(kept) = self.positions.get_mut(index) {
            *kept = position();
        }
        Some(())
    }
}

#[inline(always)]
fn judge_lanes<V: U64s>(boards: &Boards<V>) -> V {
    let counted @ count::Counted { moves, checkers, .. } = count::count(boards);
    let ordinary = screen::unusual(boards, &counted).is_zero();
    moves | (V::splat(IN_CHECK) & !checkers.is_zero()) | (V::splat(ANSWERED) & ordinary)
}
