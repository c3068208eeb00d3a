//! Forced mates: the shortest, its keys and its main line, or a proof that there is none.
//!
//! Nothing is pruned that could lose a key. The speed comes from trying the right move first, from a
//! last ply that looks only at moves that could mate, from defences that refute many attacks at once, and
//! from a table of proven bounds. Deep mates are found by proof-number search, and then proven move by move.

mod analogy;
mod best_first;
mod checks;
mod duals;
mod findings;
mod last_move;
mod net;
mod oracle;
mod order;
mod prover;
mod query;
mod root;
mod sieve;
mod sleep;
mod solution;
mod strategy;
mod table;
#[cfg(test)]
mod tests;
mod three_mover;
mod two_mover;

use std::sync::Arc;

use super::game::turn::Turn;
use super::hash_table::Buckets;
use super::notation::write::CastlingStyle;
use super::{Game, PlayedMove, Position, Tablebase, Verdict};
use crate::base::search::{HASH_MIB, every_core};
use crate::{Effort, Error};
pub(crate) use duals::Dual;
pub(super) use last_move::can_mate;
use oracle::Oracle;
pub(crate) use query::MAX_MOVES;
pub use query::{Keys, Mate, MateQuery, MateStatus, Variation};
pub(crate) use root::MateSearch;
pub(crate) use sieve::Sieve;
pub(crate) use solution::MAX_DEFENCES;

/// Finds forced mates. It owns a hash table that all its searches share, and never needs to clear.
///
/// ```
/// use queenside::Effort;
/// use queenside::chess::{Game, MateQuery, MateSolver, Options, Verdict};
///
/// let game = Game::read("kbK5/pp6/1P6/8/8/8/8/R7 w", &Options::default())?;
/// let mate = MateSolver::default().solve(&game, MateQuery::within(3), Effort::default())?;
/// assert_eq!((mate.mate_in, mate.keys[0].san.as_str()), (Some(2), "Ra6"));
/// assert_eq!(mate.key_moves(), ["a1a6".parse()?]);
///
/// let mut position = game.position()?;
/// mate.line_moves().into_iter().try_for_each(|mv| position.play(mv))?;
/// assert_eq!(position.verdict(), Verdict::Checkmate);
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MateSolver {
    pub(crate) hash_table: Arc<Buckets>,
    tablebase: Option<Tablebase>,
}

impl MateSolver {
    /// A solver whose hash table takes at most this many bytes, and only as it fills. It has no endgame tables.
    pub fn with_memory(bytes: usize) -> Result<Self, Error> {
        Buckets::new(bytes).map(|table| Self { hash_table: table.into(), tablebase: None })
    }

    /// Uses these endgame tables where that is quicker than to search. The answers stay the same.
    #[must_use]
    pub fn with_tablebase(self, tablebase: Tablebase) -> Self {
        Self { tablebase: Some(tablebase), ..self }
    }

    /// Searches an 8 by 8 board. When the time is up, the status is [`MateStatus::Unknown`].
    pub fn solve(&self, game: &Game, query: MateQuery, effort: Effort) -> Result<Mate, Error> {
        let search = self.search(game, query)?;
        // Running out of time is part of the result.
        let _ = effort.complete(&search);
        Ok(search.result())
    }

    /// The length of the shortest mate that starts with this move, if that is at most `max_moves`.
    /// Running out of time is an error.
    pub fn mate_after(
        &self,
        played: &PlayedMove,
        max_moves: u32,
        effort: Effort,
    ) -> Result<Option<u32>, Error> {
        let Some(search) = self.search_after(&played.before, played.turn, max_moves)? else {
            return Ok(None);
        };
        effort.complete(&search).map(|()| search.result().mate_in.map(|moves| moves + 1))
    }

    /// Asks whether the opponent gets mated in one move less. `None` where the move starts no mate.
    pub(crate) fn search_after(
        &self,
        game: &Game,
        played: Turn,
        max_moves: u32,
    ) -> Result<Option<Arc<MateSearch>>, Error> {
        let may_mate =
            max_moves > 1 || max_moves == 1 && played.verdict(game) == Verdict::Checkmate;
        let query = MateQuery {
            keys: Keys::One,
            defending: true,
            ..MateQuery::within(max_moves.max(2) - 1)
        };
        let search = |start| self.search_from(start, query);
        played.after(game)?.filter(|_| may_mate).map(search).transpose()
    }

    pub(crate) fn search(&self, game: &Game, query: MateQuery) -> Result<Arc<MateSearch>, Error> {
        self.search_from(game.standard("a mate search")?, query)
    }

    fn search_from(
        &self,
        (position, style): (Position, CastlingStyle),
        query: MateQuery,
    ) -> Result<Arc<MateSearch>, Error> {
        let oracle =
            self.tablebase.as_ref().and_then(|tables| Oracle::new(tables, &position, query));
        MateSearch::new(position, style, query, Arc::clone(&self.hash_table), oracle)
    }
}

/// A solver with 32 MiB for each core, and the default [`Tablebase`].
impl Default for MateSolver {
    fn default() -> Self {
        let bytes = (HASH_MIB << 20).saturating_mul(every_core().get());
        let hash_table = Buckets::new(bytes).unwrap_or_else(|_| Buckets::smallest()).into();
        Self { hash_table, tablebase: Some(Tablebase::default()) }
    }
}
