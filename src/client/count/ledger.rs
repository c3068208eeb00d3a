//! Which pieces of a count are done, and their sum.

use std::ops::Range;

use super::sizer::QUICK_QUEENS;
use crate::Error;
use crate::base::error::error;
use crate::queens::{Count, CountQuery, Counts, Problem, Shard};

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    problem: Problem,
    /// The part of the whole count that the pieces add up to.
    shard: Shard,
    /// A power of two.
    pieces: u32,
    /// In order, and never touching.
    done: Vec<Range<u32>>,
    counts: Counts,
}

impl Ledger {
    pub fn new(problem: &Problem, query: CountQuery) -> Result<Self, Error> {
        let scheme = problem.scheme_for(query)?;
        // Finer than the scheme's units is of no use, and a shard's count has 32 bits.
        let shards = query.shard.count();
        let units = Count::units(problem, scheme).div_ceil(shards.into());
        let pieces = units.next_power_of_two().min(1 << (u32::MAX / shards).ilog2()) as u32;
        let counts = Counts { solutions: 0, unique: query.unique.then_some(0), scheme };
        Ok(Self { problem: problem.clone(), shard: query.shard, pieces, done: Vec::new(), counts })
    }

    pub fn problem(&self) -> &Problem {
        &self.problem
    }

    pub fn shard(&self) -> Shard {
        self.shard
    }

    pub fn done(&self) -> &[Range<u32>] {
        &self.done
    }

    pub fn pieces(&self) -> u32 {
        self.pieces
    }

    pub fn pieces_left(&self) -> u32 {
        self.pieces - self.done.iter().map(|run| run.end - run.start).sum::<u32>()
    }

    pub fn share(&self) -> f64 {
        1.0 - f64::from(self.pieces_left()) / f64::from(self.pieces)
    }

    /// Whether nothing is counted yet, on a board that is too large to be counted at once.
    pub(super) fn may_have_no_solution(&self) -> bool {
        !self.problem.is_plain()
            && self.done.is_empty()
            && self.problem.missing_queens() > QUICK_QUEENS
    }

    pub fn is_complete(&self) -> bool {
        self.pieces_left() == 0
    }

    /// The sum of the pieces that are done.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The run's length is a power of two, and divides its start.
    pub(super) fn shard_of(&self, run: &Range<u32>) -> Shard {
        let length = run.end - run.start;
        self.shard.part(run.start / length, self.pieces / length)
    }

    /// The first pieces that are neither done nor `busy`.
    pub fn first_gap(&self, busy: impl Iterator<Item = Range<u32>>) -> Option<Range<u32>> {
        let mut taken: Vec<_> = busy.chain(self.done.iter().cloned()).collect();
        taken.sort_by_key(|run| run.start);
        let starts = std::iter::once(0).chain(taken.iter().map(|run| run.end));
        let ends = taken.iter().map(|run| run.start).chain([self.pieces]);
        starts.zip(ends).map(|(start, end)| start..end).find(|gap| !gap.is_empty())
    }

    pub(super) fn add(&mut self, run: Range<u32>, more: Counts) -> Result<(), Error> {
        let Counts { solutions, unique, scheme } = self.counts;
        let sum = || {
            let unique = match unique {
                Some(unique) => Some(unique.checked_add(more.unique?)?),
                None => None,
            };
            let solutions = solutions.checked_add(more.solutions)?;
            (scheme == more.scheme).then_some(Counts { solutions, unique, scheme })
        };
        self.counts =
            sum().ok_or_else(|| error!(Internal, "a worker's shard does not fit the others"))?;
        self.done.insert(self.done.partition_point(|done| done.start < run.start), run);
        self.done.dedup_by(|next, previous| {
            let touches = previous.end == next.start;
            if touches {
                previous.end = next.end;
            }
            touches
        });
        Ok(())
    }

    /// The same count, with these runs of `pieces` done. `None` if they do not fit together.
    pub fn restored(self, pieces: u32, done: &[[u32; 2]], counts: Counts) -> Option<Self> {
        let is_sound = pieces.is_power_of_two()
            && pieces.checked_mul(self.shard.count()).is_some()
            && done.as_flattened().is_sorted_by(|a, b| a < b)
            && done.last().is_none_or(|&[_, end]| end <= pieces);
        let done = done.iter().map(|&[start, end]| start..end).collect();
        is_sound.then_some(Self { pieces, done, counts, ..self })
    }
}
