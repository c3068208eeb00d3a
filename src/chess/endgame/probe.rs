//! Looks positions up in the tables that are there.

use std::sync::Arc;

use super::ending::Ending;
use super::score::{Score, Wdl};
use super::store::Store;
use super::table::{Table, score_with_en_passant};
use crate::chess::{Move, Position, Square};

/// A table that must be built first.
pub(crate) struct Missing(pub(super) Ending);

/// It keeps the tables that it has used, so that it takes no lock for the next position. So it is for a
/// moment's work, and must not be held over a pause.
pub(crate) struct Probe<'a> {
    store: &'a Store,
    pub(super) used: Vec<Arc<Table>>,
}

impl<'a> Probe<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, used: Vec::new() }
    }

    /// The tables must cover the position.
    #[inline]
    pub(super) fn score(&mut self, position: &Position) -> Result<Score, Missing> {
        score_with_en_passant(position, |position| {
            Ok(self.table(Ending::of(&position.board).as_stored())?.score(position))
        })
    }

    #[inline]
    fn table(&mut self, ending: Ending) -> Result<&Table, Missing> {
        if let Some(place) = self.used.iter().position(|table| table.ending == ending) {
            return Ok(&self.used[place]);
        }
        self.used.push(self.store.get(ending).ok_or(Missing(ending))?);
        Ok(&self.used[self.used.len() - 1])
    }
}

/// What the tables say about a position.
#[derive(Debug)]
pub(crate) struct Endgame {
    pub score: Score,
    /// For the same side, after its move.
    pub played: Option<Wdl>,
    /// Sorted by their UCI names.
    pub best_moves: Vec<Move>,
}

/// The questions about one position. It goes on where it stopped for a missing table, so it never needs
/// all of its tables at once.
pub(crate) struct Inquiry {
    pub position: Position,
    after_played: Option<Position>,
    /// Those that are still to be scored.
    moves: Vec<Move>,
    found: Option<Endgame>,
}

impl Inquiry {
    #[inline]
    pub(super) fn new(position: Position) -> Self {
        Self { position, after_played: None, moves: Vec::new(), found: None }
    }

    /// Also asks for the result after a move, which leads to this position.
    #[inline]
    pub fn ask_after(&mut self, after: Position) {
        self.after_played = Some(after);
    }

    pub fn ask_best_moves(&mut self) {
        self.moves = self.position.move_list().to_vec();
    }

    #[inline]
    pub fn resume(&mut self, probe: &mut Probe) -> Result<Endgame, Missing> {
        let found = match &mut self.found {
            Some(found) => found,
            none => {
                let score = probe.score(&self.position)?;
                none.insert(Endgame { score, played: None, best_moves: Vec::new() })
            }
        };
        if let Some(after) = &self.after_played {
            found.played = Some(probe.score(after)?.for_mover().wdl());
            self.after_played = None;
        }
        while let Some(&mv) = self.moves.last() {
            let is_best = probe.score(&self.position.after(mv))?.for_mover() == found.score;
            found.best_moves.extend(self.moves.pop().filter(|_| is_best));
        }
        let name = |square: Square| (square.file(), square.rank());
        found
            .best_moves
            .sort_unstable_by_key(|mv| (name(mv.from), name(mv.to), mv.becomes.letter()));
        Ok(self.found.take().expect("the position was scored"))
    }
}
