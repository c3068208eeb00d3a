//! Looks positions up in the tables that are there.

use std::sync::Arc;

use arrayvec::ArrayVec;

use super::ending::Ending;
use super::score::{Score, Wdl};
use super::store::Store;
use super::table::{Table, score_with_en_passant};
use crate::chess::{Bitboard, Color, Move, Position, Square};
use crate::simd::with_bit_instructions;

/// A table that must be built first.
pub(crate) struct Missing(pub(super) Ending);

/// The most positions that are looked up together.
const TOGETHER: usize = 64;

/// A reader of the built tables. It keeps those that it has used, to take no lock for the next position, so
/// it must not be held over a pause.
pub(crate) struct Probe<'a> {
    store: &'a Store,
    most_pieces: usize,
    pub(super) used: Vec<(Ending, Arc<Table>)>,
}

impl<'a> Probe<'a> {
    pub(super) fn new(store: &'a Store, most_pieces: usize) -> Self {
        Self { store, most_pieces, used: Vec::new() }
    }

    /// `None` where the position has no score.
    #[inline]
    pub fn inquiry(&self, position: &Position) -> Option<Inquiry> {
        has_score(position, self.most_pieces).then(|| Inquiry::new(*position))
    }

    /// The scores of the first positions, up to one that allows en passant or whose table is missing.
    /// Entries are far out of the cache and the TLB. They are all found first, and then read in one tight
    /// loop, so that their misses overlap.
    pub fn scores(&mut self, positions: &[Position]) -> ArrayVec<Option<Score>, TOGETHER> {
        with_bit_instructions(
            #[inline(always)]
            || {
                let mut tables = ArrayVec::<_, TOGETHER>::new();
                for position in positions.iter().take(TOGETHER) {
                    if !has_score(position, self.most_pieces) {
                        tables.push(None);
                        continue;
                    }
                    let ending = Ending::of(&position.board);
                    match self.place_of(ending.as_stored()) {
                        Ok(place) if position.en_passant.is_none() => {
                            tables.push(Some((place, ending)))
                        }
                        _ => break,
                    }
                }
                let mut entries = ArrayVec::<_, TOGETHER>::new();
                for (position, table) in positions.iter().zip(tables) {
                    let Some((place, ending)) = table else {
                        entries.push(None);
                        continue;
                    };
                    entries.push(Some(self.used[place].1.entry(position, ending)));
                }
                entries.into_iter().map(|entry| entry.copied().map(Score)).collect()
            },
        )
    }

    /// The position must [have one](has_score).
    #[inline]
    fn score(&mut self, position: &Position) -> Result<Score, Missing> {
        score_with_en_passant(position, |position| {
            if position.is_insufficient_material() {
                return Ok(Score::DRAW);
            }
            let ending = Ending::of(&position.board);
            let place = self.place_of(ending.as_stored())?;
            Ok(Score(*self.used[place].1.entry(position, ending)))
        })
    }

    #[inline(always)]
    fn place_of(&mut self, ending: Ending) -> Result<usize, Missing> {
        if let Some(place) = self.used.iter().position(|&(other, _)| other == ending) {
            return Ok(place);
        }
        self.used.push((ending, self.store.get(ending).ok_or(Missing(ending))?));
        Ok(self.used.len() - 1)
    }
}

/// Whether tables of up to this many pieces have the position.
#[inline(always)]
fn has_score(Position { board, castling, .. }: &Position, most_pieces: usize) -> bool {
    board.occupied().len() as usize <= most_pieces
        && Color::ALL.iter().all(|&side| (board.kings() & board.side(side)).len() == 1)
        && (*castling | board.pawns() & Bitboard::BACK_RANKS).is_empty()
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
    fn new(position: Position) -> Self {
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
            found.played = Some(probe.score(after)?.wdl_for_mover());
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
