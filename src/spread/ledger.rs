//! Which pieces of a count are done, and their sum. Saved to a file, it is the checkpoint.

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::error;
use crate::queens::{Cell, Count, CountQuery, Counts, Problem, Shard};
use crate::state_file::Format;

const CHECKPOINT: Format = Format { name: "queenside-checkpoint", version: 1 };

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

/// What a count is of, as a checkpoint says it.
#[derive(Serialize, Deserialize, PartialEq)]
struct Subject {
    n: u32,
    placed: Vec<[u32; 2]>,
    blocked: Vec<[u32; 2]>,
    shard: [u32; 2],
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Saved {
    problem: Subject,
    shard_scheme: String,
    pieces: u32,
    done: Vec<[u32; 2]>,
    solutions: u64,
    unique: Option<u64>,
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

    pub fn pieces(&self) -> u32 {
        self.pieces
    }

    pub fn pieces_left(&self) -> u32 {
        self.pieces - self.done.iter().map(|run| run.end - run.start).sum::<u32>()
    }

    pub fn share(&self) -> f64 {
        1.0 - f64::from(self.pieces_left()) / f64::from(self.pieces)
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

    fn subject(&self) -> Subject {
        let pairs = |cells: &[Cell]| cells.iter().map(|cell| [cell.row, cell.column]).collect();
        Subject {
            n: self.problem.n(),
            placed: pairs(self.problem.placed()),
            blocked: pairs(self.problem.blocked()),
            shard: [self.shard.index(), self.shard.count()],
        }
    }

    pub(super) fn save(&self, path: &Path) -> Result<(), String> {
        let saved = Saved {
            problem: self.subject(),
            shard_scheme: self.counts.scheme.name().into(),
            pieces: self.pieces,
            done: self.done.iter().map(|run| [run.start, run.end]).collect(),
            solutions: self.counts.solutions,
            unique: self.counts.unique,
        };
        CHECKPOINT.save(path, &saved)
    }

    /// What the file holds, if there is one. It must be of the same count.
    pub(super) fn or_saved(self, path: &Path) -> Result<Self, String> {
        match CHECKPOINT.load(path)? {
            Some(saved) => self.restore(saved).map_err(|why| format!("{} {why}", path.display())),
            None => Ok(self),
        }
    }

    #[cfg(feature = "_fuzzing")]
    pub fn or_decoded(self, bytes: &[u8]) -> Result<Self, String> {
        self.restore(CHECKPOINT.decode(bytes)?)
    }

    fn restore(self, saved: Saved) -> Result<Self, String> {
        let Saved { problem, shard_scheme, pieces, done, solutions, unique } = saved;
        if problem.n != self.problem.n() {
            return Err(format!(
                "is the checkpoint of N = {}, not {}",
                problem.n,
                self.problem.n()
            ));
        } else if problem != self.subject() || unique.is_some() != self.counts.unique.is_some() {
            return Err("is the checkpoint of a count with other flags".into());
        }
        let query = CountQuery { unique: unique.is_some(), shard: self.shard, scheme: None };
        let scheme = shard_scheme
            .parse()
            .and_then(|scheme| {
                self.problem.scheme_for(CountQuery { scheme: Some(scheme), ..query })
            })
            .map_err(|error| format!("cannot be used: {error}"))?;
        let is_sound = pieces.is_power_of_two()
            && pieces.checked_mul(self.shard.count()).is_some()
            && done.as_flattened().is_sorted_by(|a, b| a < b)
            && done.last().is_none_or(|&[_, end]| end <= pieces);
        if !is_sound {
            return Err("is damaged: its pieces do not fit together".into());
        }
        let done = done.into_iter().map(|[start, end]| start..end).collect();
        Ok(Self { pieces, done, counts: Counts { solutions, unique, scheme }, ..self })
    }
}
