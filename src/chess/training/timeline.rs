//! A game as it is played forwards, with its repetitions counted as pgx counts them.
//!
//! pgx differs from the laws in one way. The position after a pawn's double step is never repeated,
//! even where no capture en passant was possible in it.

use super::sample::{History, Sample};
use crate::chess::game::past::{self, HISTORY, LONG_PAST};
use crate::chess::notation::Clocks;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Move, Position, Snapshot};
use crate::simd::prefetch;

/// A repetition is looked for among this many plies, which are as many as a game of pgx has.
const LOOKBACK: usize = 512;

pub(crate) struct Timeline {
    now: Moment,
    /// The latest is the last. Those that no later position needs are dropped now and then.
    earlier: Vec<Moment>,
    /// A Bloom filter of the positions since the last capture or pawn move. Among thousands of games
    /// `earlier` is seldom in the cache, and this nearly always saves reading it.
    reversible: [u64; 8],
    style: CastlingStyle,
    pub(super) clocks: Clocks,
    plies: u32,
    /// How often the current position has stood, this time included.
    pub(super) repetitions: u32,
}

#[derive(Clone, Copy)]
struct Moment {
    position: Position,
    follows_double_step: bool,
    is_repeated: bool,
}

impl Timeline {
    pub fn new((position, clocks): (Position, Clocks), style: CastlingStyle) -> Self {
        let now = Moment { position, follows_double_step: false, is_repeated: false };
        let (earlier, reversible) = (Vec::with_capacity(LONG_PAST + HISTORY), [0; _]);
        let mut timeline =
            Self { now, earlier, reversible, style, clocks, plies: 0, repetitions: 1 };
        timeline.add_to_filter();
        timeline
    }

    pub fn of_snapshot(snapshot: &Snapshot) -> Self {
        let mut positions: Vec<_> = snapshot.latest_first().collect();
        let start = *positions.pop().expect("there is a current position");
        let mut timeline = Self::new((start, Clocks::START), snapshot.style);
        positions.into_iter().rev().for_each(|&position| timeline.push(position));
        Self { clocks: snapshot.clocks(), plies: snapshot.plies(), ..timeline }
    }

    pub fn to_snapshot(&self) -> Snapshot {
        Snapshot::of_positions(self.latest_first(), self.clocks, self.style).with_plies(self.plies)
    }

    /// The number of moves that led here.
    pub fn plies(&self) -> u32 {
        self.plies
    }

    #[inline(always)]
    pub fn sample(&self) -> Sample {
        Sample { position: self.now.position, style: self.style }
    }

    /// Appends the current position, in the form of [`Samples`](super::Samples).
    #[inline(always)]
    pub fn pack(&self, with_history: bool, out: &mut Vec<u64>) {
        self.sample().pack(out);
        if with_history {
            let moment = |age: usize| self.earlier.iter().chain([&self.now]).nth_back(age);
            let board = |age| moment(age).map_or(Board::default(), |moment| moment.position.board);
            let history = History {
                earlier: std::array::from_fn(|before| board(1 + before)),
                are_repeated: std::array::from_fn(|age| {
                    moment(age).is_some_and(|moment| moment.is_repeated)
                }),
                halfmoves: self.clocks.halfmoves,
                plies: self.plies,
            };
            history.pack(out);
        }
    }

    /// Starts to fetch the memory that the next move will write.
    #[inline(always)]
    pub(super) fn prefetch(&mut self) {
        self.earlier.spare_capacity_mut().iter().take(2).for_each(prefetch);
    }

    /// Plays a move that was generated here, or with `None` a pass.
    #[inline(always)]
    pub fn play(&mut self, mv: Option<Move>) {
        self.push(past::after(&self.now.position, mv));
    }

    #[inline(always)]
    fn push(&mut self, position: Position) {
        let before = self.now.position;
        let resets_clock = past::resets_clock(&before, &position);
        if (self.earlier.len() >= LONG_PAST) & resets_clock {
            self.forget();
        }
        self.earlier.push(self.now);
        let follows_double_step = past::stepped_over(&before, &position).is_some();
        self.now = Moment { position, follows_double_step, is_repeated: false };
        self.clocks = self.clocks.after(before.turn(), resets_clock);
        (self.plies, self.repetitions) = (self.plies.saturating_add(1), 1);
        self.reversible = self.reversible.map(|word| Bitboard(word).only_if(!resets_clock).0);
        if self.add_to_filter() {
            self.find_repetitions();
        }
    }

    /// Adds the current position, and returns whether it may have been there already.
    #[inline(always)]
    fn add_to_filter(&mut self) -> bool {
        let hash = self.now.position.occupied().0.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (word, bit) = (&mut self.reversible[(hash >> 61) as usize], 1 << (hash >> 55 & 63));
        std::mem::replace(word, *word | bit) & bit != 0
    }

    #[cold]
    fn find_repetitions(&mut self) {
        let reversible = (self.clocks.halfmoves as usize).min(LOOKBACK);
        for other in self.earlier.iter_mut().rev().take(reversible) {
            if other.position == self.now.position && !other.follows_double_step {
                (other.is_repeated, self.now.is_repeated) = (true, true);
                self.repetitions += 1;
            }
        }
    }

    #[cold]
    fn forget(&mut self) {
        let unneeded = 1 + self.earlier.len() - past::needed(self.latest_first());
        self.earlier.drain(..unneeded);
    }

    fn latest_first(&self) -> impl Iterator<Item = &Position> + Clone {
        self.earlier.iter().chain([&self.now]).rev().map(|moment| &moment.position)
    }
}
