//! Endgame tables: the distance to mate of every position with few pieces, built in memory on demand.

mod ending;
mod exits;
mod layout;
mod retrograde;
mod score;
mod symmetry;
mod table;

use std::sync::Arc;

use super::{Bitboard, Move, Position};
use crate::Error;
use crate::base::error::error;
use ending::{Ending, MOST_PIECES};
pub use score::{Score, Wdl};
use table::{Table, score_with_en_passant};

/// Solves endings exactly. It builds an ending's table when a position first needs it, with the smaller
/// ones that the ending turns into, on the calling thread.
///
/// As in a mate search, the clocks are ignored. A position has no score if it has too many pieces, a
/// castling right, a missing king or a pawn on a back rank.
///
/// ```
/// use queenside::chess::{Position, Tablebase, Wdl};
///
/// let (mut tables, position) = (Tablebase::default(), "2K5/8/8/2k5/8/8/8/R7 w".parse::<Position>()?);
/// let score = tables.score(&position)?.unwrap();
/// assert_eq!((score.wdl(), score.dtm()), (Wdl::Win, Some(25)));
/// assert!(!tables.best_moves(&position)?.is_empty());
/// # Ok::<(), queenside::Error>(())
/// ```
pub struct Tablebase {
    most_pieces: usize,
    most_bytes: usize,
    uses: u64,
    tables: Vec<Kept>,
}

struct Kept {
    table: Arc<Table>,
    bytes: usize,
    last_use: u64,
}

/// For up to four pieces. All those tables together take about 200 MiB.
impl Default for Tablebase {
    fn default() -> Self {
        Self { most_pieces: 4, most_bytes: usize::MAX, uses: 0, tables: Vec::new() }
    }
}

impl Tablebase {
    /// For up to five pieces, in at most this many bytes. To make room, it drops the table that was used
    /// longest ago. A position whose tables cannot fit is an error, which says how much they need.
    pub fn for_five_pieces(memory: usize) -> Self {
        Self { most_pieces: MOST_PIECES, most_bytes: memory, ..Self::default() }
    }

    /// The result for the side to move, with its distance to mate.
    pub fn score(&mut self, position: &Position) -> Result<Option<Score>, Error> {
        let board = &position.board;
        let has_table = board.occupied().len() as usize <= self.most_pieces
            && board.kings().len() == 2
            && (position.castling | board.pawns() & Bitboard::BACK_RANKS).is_empty();
        let stored = |position: &Position| {
            self.table(Ending::of(&position.board).as_stored()).map(|table| table.score(position))
        };
        has_table.then(|| score_with_en_passant(position, stored)).transpose()
    }

    /// Every move that keeps the score: the fastest mates, the longest defences, or all that hold the draw.
    /// They are sorted by their UCI names. A position with no score has none.
    pub fn best_moves(&mut self, position: &Position) -> Result<Vec<Move>, Error> {
        let Some(score) = self.score(position)? else { return Ok(Vec::new()) };
        let mut best = Vec::new();
        for mv in position.legal_moves() {
            let after = self.score(&position.after(mv))?;
            best.extend((after.map(Score::for_mover) == Some(score)).then_some(mv));
        }
        best.sort_by_cached_key(Move::to_string);
        Ok(best)
    }

    fn table(&mut self, ending: Ending) -> Result<&Arc<Table>, Error> {
        let found = self.tables.iter().position(|kept| kept.table.ending == ending);
        let index = found.map_or_else(|| self.build(ending), Ok)?;
        self.uses += 1;
        self.tables[index].last_use = self.uses;
        Ok(&self.tables[index].table)
    }

    /// Returns the new table's place.
    #[cold]
    fn build(&mut self, ending: Ending) -> Result<usize, Error> {
        let needed = peak_memory(ending);
        if needed > self.most_bytes {
            let (needed, most) = (needed.div_ceil(1 << 20), self.most_bytes >> 20);
            return Err(error!(
                OverLimit,
                "the table of {ending} needs {needed} MiB, over the limit of {most} MiB"
            ));
        }
        let successors = ending.successors().into_iter().map(|next| self.table(next).cloned());
        let successors: Vec<_> = successors.collect::<Result<_, _>>()?;
        let (bytes, scratch) = retrograde::memory(ending);
        self.make_room(bytes + scratch);
        let table = Arc::new(retrograde::build(ending, &successors));
        self.tables.push(Kept { table, bytes, last_use: 0 });
        Ok(self.tables.len() - 1)
    }

    /// A table that a build is waiting to read stays.
    fn make_room(&mut self, bytes: usize) {
        self.tables.sort_unstable_by_key(|kept| kept.last_use);
        let mut total = bytes + self.tables.iter().map(|kept| kept.bytes).sum::<usize>();
        self.tables.retain(|kept| {
            let stays = total <= self.most_bytes || Arc::strong_count(&kept.table) > 1;
            total -= if stays { 0 } else { kept.bytes };
            stays
        });
    }
}

/// The most memory that is held at once to build an ending from nothing.
fn peak_memory(ending: Ending) -> usize {
    let (mut held, mut peak) = (0, 0);
    for next in ending.successors() {
        peak = peak.max(held + peak_memory(next));
        held += retrograde::memory(next).0;
    }
    let (table, scratch) = retrograde::memory(ending);
    peak.max(held + table + scratch)
}
