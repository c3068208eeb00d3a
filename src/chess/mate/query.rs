//! What a mate search is asked, and what it answers.

use crate::chess::NamedMove;
use crate::spelling::spell_by_name;

/// The deepest search that can be asked for, so that a depth fits a byte.
pub(crate) const MAX_MOVES: u32 = 250;

/// Which first moves to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keys {
    /// Every first move of a shortest mate.
    #[default]
    Shortest,
    /// Every first move that mates within the limit, as a problem's soundness needs.
    All,
    /// One first move of a shortest mate.
    One,
}

impl Keys {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["shortest", "all", "one"][self as usize]
    }
}

spell_by_name!(Keys, "a choice of keys", [Keys::Shortest, Keys::All, Keys::One]);

/// What to look for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MateQuery {
    /// The most moves of the mating side, from 1 to 250.
    pub max_moves: u32,
    /// Which first moves to report.
    pub keys: Keys,
    /// Ask whether the side to move gets mated. The keys are then its longest defences.
    pub defending: bool,
}

impl MateQuery {
    /// Asks whether the side to move mates in at most this many moves.
    pub fn within(max_moves: u32) -> Self {
        Self { max_moves, keys: Keys::default(), defending: false }
    }
}

/// How a mate search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MateStatus {
    /// There is a forced mate.
    Found,
    /// It is proven that there is none within the limit.
    None,
    /// Time ran out first.
    Unknown,
}

impl MateStatus {
    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["found", "none", "unknown"][self as usize]
    }
}

spell_by_name!(MateStatus, "a mate status", {
    [MateStatus::Found, MateStatus::None, MateStatus::Unknown]
});

/// The result of a mate search. It depends on neither the threads nor the table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Mate {
    /// How the search ended.
    pub status: MateStatus,
    /// The length of the shortest mate, where one was found. 0 if the defender is mated already.
    pub mate_in: Option<u32>,
    /// It is proven that there is no mate in this many moves or fewer.
    pub none_within: u32,
    /// Sorted by their UCI names.
    pub keys: Vec<NamedMove>,
    /// A shortest mate against the longest defence.
    pub line: Vec<NamedMove>,
}
