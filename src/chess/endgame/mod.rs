//! Endgame tables: the distance to mate of every position with few pieces, built in memory on demand.

mod block;
mod build;
mod ending;
mod exits;
mod layout;
mod probe;
mod retrograde;
mod score;
mod shelf;
mod store;
mod symmetry;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use super::{Move, Position};
use crate::Error;
use crate::base::search::without_pausing;
use ending::Ending;
pub(crate) use ending::MOST_PIECES;
use layout::Layout;
pub(crate) use probe::{Endgame, Inquiry, Missing, Probe};
pub use score::{Score, Wdl};
pub(crate) use shelf::Lent;
pub(crate) use store::{Budget, Store};

/// The most pieces of a table, unless five are asked for.
pub(crate) const USUAL_PIECES: usize = 4;
/// The values of the setting `table_pieces`. With two, no table is ever built.
#[cfg(feature = "_wire")]
pub(crate) const TABLE_PIECES: std::ops::RangeInclusive<u32> = 2..=MOST_PIECES as u32;

/// Solves endings exactly. It builds an ending's table when a position first needs it, with those that the
/// ending turns into. Its clones share the tables, and threads that wait for one build it together.
///
/// As in a mate search, the clocks are ignored. A position has no score if it has too many pieces, a
/// castling right, a missing king or a pawn on a back rank.
///
/// ```
/// use queenside::chess::{Position, Tablebase, Wdl};
///
/// let (tables, position) = (Tablebase::default(), "2K5/8/8/2k5/8/8/8/R7 w".parse::<Position>()?);
/// let score = tables.score(&position)?.unwrap();
/// assert_eq!((score.wdl(), score.dtm()), (Wdl::Win, Some(25)));
/// assert!(!tables.best_moves(&position)?.is_empty());
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone)]
pub struct Tablebase {
    pub(crate) most_pieces: usize,
    pub(crate) store: Arc<Store>,
}

/// For up to four pieces. All those tables together take about 200 MiB.
impl Default for Tablebase {
    fn default() -> Self {
        Self { most_pieces: USUAL_PIECES, ..Self::for_five_pieces(usize::MAX) }
    }
}

impl std::fmt::Debug for Tablebase {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Tables of up to {} pieces", self.most_pieces)
    }
}

impl Tablebase {
    /// For up to five pieces, in at most this many bytes. To make room, it drops the table that was used
    /// longest ago. A position whose tables cannot fit is an error, which says how much they need.
    pub fn for_five_pieces(memory: usize) -> Self {
        let source = "that tables may have".into();
        Self::new(MOST_PIECES, Budget { bytes: memory, source, lent: Box::new(Lent::default) })
    }

    /// The result for the side to move, with its distance to mate.
    pub fn score(&self, position: &Position) -> Result<Option<Score>, Error> {
        let found = self.inquiry(position).map(|inquiry| without_pausing(self.answer(inquiry)));
        Ok(found.transpose()?.map(|endgame| endgame.score))
    }

    /// Every move that keeps the score: the fastest mates, the longest defences, or all that hold the draw.
    /// They are sorted by their UCI names. A position with no score has none.
    pub fn best_moves(&self, position: &Position) -> Result<Vec<Move>, Error> {
        let Some(mut inquiry) = self.inquiry(position) else { return Ok(Vec::new()) };
        inquiry.ask_best_moves();
        Ok(without_pausing(self.answer(inquiry))?.best_moves)
    }

    pub(crate) fn new(most_pieces: usize, budget: Budget) -> Self {
        Self { most_pieces: most_pieces.min(MOST_PIECES), store: Store::new(budget).into() }
    }

    /// `None` where the position has no score.
    #[inline]
    pub(crate) fn inquiry(&self, position: &Position) -> Option<Inquiry> {
        self.probe().inquiry(position)
    }

    pub(crate) fn probe(&self) -> Probe<'_> {
        Probe::new(&self.store, self.most_pieces)
    }

    /// Builds whatever tables that takes.
    pub(crate) async fn answer(&self, mut inquiry: Inquiry) -> Result<Endgame, Error> {
        let mut newest = None;
        loop {
            let mut probe = self.probe();
            probe.used.extend(newest);
            let Missing(ending) = match inquiry.resume(&mut probe) {
                Ok(endgame) => return Ok(endgame),
                Err(missing) => missing,
            };
            drop(probe);
            newest = Some((ending, self.store.obtain(ending).await?));
        }
    }

    /// Roughly how many of a search's steps take as long as to build the position's tables from nothing.
    pub(crate) fn steps_to_build(position: &Position) -> usize {
        const WORDS_PER_STEP: usize = 64;
        let layout = Layout::of(Ending::of(&position.board));
        // Each pawn brings four more tables.
        layout.blocks() * layout.words() * 5_usize.pow(position.board.pawns().len())
            / WORDS_PER_STEP
    }

    /// The share that is built of the position's own table.
    pub(crate) fn progress(&self, position: &Position) -> f64 {
        self.store.progress(Ending::of(&position.board).as_stored())
    }
}
