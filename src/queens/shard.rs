//! The ways of cutting a count into units, and the units into shards.
//!
//! A scheme's name promises which solutions are in which shard, for good: checkpoints and mixed fleets
//! depend on it. Any change to the numbering of units needs a new name.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::spelling::serde_as_text;

/// A way of cutting a count. It depends on neither the kernel nor the threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Scheme {
    /// By the columns of the top half, for half boards that meet in the middle. Needs an empty board
    /// with N from 4, and gives no unique count.
    Halves,
    /// By the four queens on the border. Needs an empty board.
    Border,
    /// By the queens of the first empty rows. Gives no unique count.
    Rows,
    /// As `Halves` for an odd N, where each unit has every place of the middle row's queen.
    Fans,
}

impl Scheme {
    /// The name on the wire, such as `halves-1`.
    pub fn name(self) -> &'static str {
        ["halves-1", "border-1", "rows-1", "fans-1"][self as usize]
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = [Self::Halves, Self::Border, Self::Rows, Self::Fans]
            .into_iter()
            .find(|scheme| scheme.name() == name);
        known.ok_or_else(|| {
            error!(Unsupported, "the shard scheme {} is not known here", Quoted(name))
        })
    }
}

/// One of some disjoint parts of a count, which add up to the whole. Written as `index/count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only shard of one.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// The index is from 0.
    pub fn new(index: u32, count: u32) -> Result<Self, Error> {
        if index >= count {
            return Err(error!(
                Malformed,
                "shard {index}/{count} is out of range: the index is from 0, and under the count"
            ));
        }
        Ok(Self { index, count })
    }

    /// From 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// The number of shards.
    pub fn count(self) -> u32 {
        self.count
    }

    /// One of `parts` shards that add up to this one. Their count must fit 32 bits.
    pub(crate) fn part(self, part: u32, parts: u32) -> Self {
        Self { index: self.index * parts + part, count: self.count * parts }
    }

    /// Its stretch of the [`shuffled`] units.
    pub(super) fn stretch(self, units: u64) -> Range<u64> {
        let bound =
            |index: u32| (u128::from(units) * u128::from(index) / u128::from(self.count)) as u64;
        bound(self.index)..bound(self.index + 1)
    }
}

/// A permutation of the units that mixes heavy and light ones, so that shards are alike and progress
/// is even. The multiplier is a prime over any number of units.
pub(super) fn shuffled(place: u64, units: u64) -> u64 {
    (u128::from(place) * 0x9e37_79b9_7f4a_7c55 % u128::from(units)) as u64
}

/// The factor that turns a unit into its place, modulo `units`, by Euclid's extended algorithm.
pub(super) fn unshuffler(units: u64) -> u64 {
    let (mut remainders, mut factors) = ((units as i64, shuffled(1, units) as i64), (0, 1));
    while remainders.1 != 0 {
        let times = remainders.0 / remainders.1;
        let step = |(older, newer): (i64, i64)| (newer, older - times * newer);
        (remainders, factors) = (step(remainders), step(factors));
    }
    factors.0.rem_euclid(units as i64) as u64
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text.split_once('/').map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count))) => Self::new(index, count),
            _ => Err(error!(Malformed, "{} is not a shard such as 0/8", Quoted(text))),
        }
    }
}

serde_as_text!(Scheme);
serde_as_text!(Shard);
