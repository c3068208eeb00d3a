//! What a mate search is asked, and what it answers.

use crate::base::spelling::named_enum;
use crate::chess::{Move, NamedMove};

/// The deepest search that can be asked for, so that a depth fits a byte.
pub(crate) const MAX_MOVES: u32 = 250;

named_enum! {
    /// Which first moves to report.
    #[derive(Default)]
    #[non_exhaustive]
    pub Keys, "a choice of keys" {
        /// Every first move of a shortest mate.
        #[default]
        Shortest = "shortest",
        /// Every first move that mates within the limit, as a problem's soundness needs.
        All = "all",
        /// One first move of a shortest mate.
        One = "one",
    }
}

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
    /// Stop at the first proof of a mate, which need not be the shortest. `keys` is then ignored.
    #[cfg_attr(feature = "serde", serde(default))]
    pub any_mate: bool,
    /// Also give every variation of the mate.
    #[cfg_attr(feature = "serde", serde(default))]
    pub solution: bool,
    /// With `solution`, give those variations as moves too.
    #[cfg_attr(feature = "serde", serde(default))]
    pub variations: bool,
}

impl MateQuery {
    /// Asks whether the side to move mates in at most this many moves.
    pub fn within(max_moves: u32) -> Self {
        let (keys, defending, any_mate, solution, variations) = Default::default();
        Self { max_moves, keys, defending, any_mate, solution, variations }
    }
}

named_enum! {
    /// How a mate search ended.
    pub MateStatus, "a mate status" {
        /// There is a forced mate. With `any_mate`, only its `mate_within` is known.
        Found = "found",
        /// It is proven that there is none within the limit.
        None = "none",
        /// Time ran out first. The other fields hold what is known.
        Unknown = "unknown",
    }
}

/// The result of a mate search. It depends on neither the threads nor the table, unless time ran
/// out, or any mate was asked for.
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
    /// Sorted by their UCI names. With no `mate_in`, the first move of any proof.
    pub keys: Vec<NamedMove>,
    /// A shortest mate against the longest defence. With no `mate_in`, one line of any proof.
    pub line: Vec<NamedMove>,
    /// It is proven that there is a mate in this many moves or fewer.
    #[cfg_attr(feature = "serde", serde(default))]
    pub mate_within: Option<u32>,
    /// PGN movetext in SAN, if it was asked for: one attacking move at each turn, every legal defence
    /// as a variation, and checkmate at every leaf.
    #[cfg_attr(feature = "serde", serde(default))]
    pub solution: Option<String>,
    /// There is no `solution` because it would have over 50,000 defences.
    #[cfg_attr(feature = "serde", serde(default))]
    pub solution_is_over_limit: bool,
    /// The solution's defences, if they were asked for. Each comes before those that follow its answer.
    #[cfg_attr(feature = "serde", serde(default))]
    pub variations: Vec<Variation>,
}

/// One defence in a mate's solution, and the attacker's answer to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Variation {
    /// The number of defences that were played before this one.
    pub depth: u32,
    /// The defender's move.
    pub defence: NamedMove,
    /// The attacker's move.
    pub answer: NamedMove,
}

impl Mate {
    /// The `keys`, as moves that a [`Position`](crate::chess::Position) plays.
    pub fn key_moves(&self) -> Vec<Move> {
        self.keys.iter().map_while(NamedMove::to_move).collect()
    }

    /// The `line`, in the same form.
    pub fn line_moves(&self) -> Vec<Move> {
        self.line.iter().map_while(NamedMove::to_move).collect()
    }

    pub(crate) fn unknown(none_within: u32) -> Self {
        let (mate_in, keys, line, mate_within, solution, variations) = Default::default();
        let status = MateStatus::Unknown;
        Self {
            status,
            mate_in,
            none_within,
            keys,
            line,
            mate_within,
            solution,
            solution_is_over_limit: false,
            variations,
        }
    }
}
