//! Forced mates: the shortest, its keys and its main line, or a proof that there is none.
//!
//! Nothing is pruned that could lose a key. The speed comes from trying the right move first, from a
//! last ply that looks only at moves that could mate, and from a table of proven bounds.

mod checks;
mod last_move;
mod order;
mod prover;
mod root;
mod table;

use std::sync::Arc;

use super::{Game, NamedMove};
use crate::search::every_core;
use crate::spelling::spell_by_name;
use crate::{Effort, Error};
pub(crate) use root::MateSearch;
use table::Table;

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

/// Finds forced mates. It owns a hash table that all its searches share, and never needs to clear.
///
/// ```
/// use queenside::Effort;
/// use queenside::chess::{Game, MateQuery, MateSolver, Options};
///
/// let game = Game::read("kbK5/pp6/1P6/8/8/8/8/R7 w", &Options::default())?;
/// let mate = MateSolver::default().solve(&game, MateQuery::within(3), Effort::default())?;
/// assert_eq!((mate.mate_in, mate.keys[0].san.as_str()), (Some(2), "Ra6"));
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MateSolver(Arc<Table>);

impl MateSolver {
    /// The default size of the table, in MiB for each thread.
    pub(crate) const MIB_PER_THREAD: usize = 32;

    /// A solver whose table takes at most this many bytes, and only as it fills.
    pub fn with_memory(bytes: usize) -> Result<Self, Error> {
        Table::new(bytes).map(|table| Self(Arc::new(table)))
    }

    /// Searches an 8 by 8 board. When the time is up, the status is [`MateStatus::Unknown`].
    pub fn solve(&self, game: &Game, query: MateQuery, effort: Effort) -> Result<Mate, Error> {
        let search = self.search(game, query)?;
        // Running out of time is part of the result.
        let _ = effort.complete(&search);
        Ok(search.result())
    }

    pub(crate) fn search(&self, game: &Game, query: MateQuery) -> Result<Arc<MateSearch>, Error> {
        let (position, style) = game.standard("a mate search")?;
        MateSearch::new(position, style, query, Arc::clone(&self.0))
    }
}

/// A solver with 32 MiB for each core.
impl Default for MateSolver {
    fn default() -> Self {
        let bytes = (Self::MIB_PER_THREAD << 20).saturating_mul(every_core().get());
        Self::with_memory(bytes).unwrap_or_else(|_| Self(Arc::new(Table::smallest())))
    }
}
