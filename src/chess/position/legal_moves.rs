//! The legal moves of a position, for callers.

use super::Position;
use super::movegen::ByPiece;
use crate::chess::{Move, Role};

/// The legal moves of a position, in no set order. It allocates nothing, and lists the moves only
/// once one is asked for, so that [`len`](Self::len) alone just counts them.
#[derive(Clone)]
pub struct LegalMoves {
    /// The position, until its moves are listed.
    unlisted: Option<Position>,
    pieces: ByPiece,
    /// How many promotions on the last piece's first target were given out.
    promotions_taken: usize,
}

impl Position {
    /// Every legal move. Each of the four promotions is one.
    #[inline]
    pub fn legal_moves(&self) -> LegalMoves {
        LegalMoves { unlisted: Some(*self), pieces: ByPiece::new(), promotions_taken: 0 }
    }
}

impl LegalMoves {
    /// The number of moves that are left.
    #[inline]
    pub fn len(&self) -> usize {
        match &self.unlisted {
            Some(position) => position.count_moves() as usize,
            None => {
                self.pieces.iter().map(|moves| moves.len() as usize).sum::<usize>()
                    - self.promotions_taken
            }
        }
    }

    /// Whether no move is left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the move is among those that are left.
    pub fn contains(&self, mv: &Move) -> bool {
        self.iter().any(|legal| legal == *mv)
    }

    /// The moves that are left, without using them up.
    #[inline]
    pub fn iter(&self) -> Self {
        self.clone()
    }
}

impl Iterator for LegalMoves {
    type Item = Move;

    #[inline]
    fn next(&mut self) -> Option<Move> {
        if let Some(position) = self.unlisted.take() {
            position.list_by_piece(&mut self.pieces);
        }
        let moves = self.pieces.last_mut()?;
        let mut mv = Move::of(moves.role, moves.from, moves.targets.first()?);
        if moves.promotes() {
            mv.becomes = Role::PROMOTIONS[self.promotions_taken % 4];
            self.promotions_taken = (self.promotions_taken + 1) % 4;
        }
        if self.promotions_taken == 0 {
            moves.targets.next();
            if moves.targets.is_empty() {
                self.pieces.pop();
            }
        }
        Some(mv)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let len = self.len();
        (len, Some(len))
    }

    #[inline]
    fn count(self) -> usize {
        self.len()
    }
}

impl ExactSizeIterator for LegalMoves {}

impl std::iter::FusedIterator for LegalMoves {}

impl IntoIterator for &LegalMoves {
    type Item = Move;
    type IntoIter = LegalMoves;

    fn into_iter(self) -> LegalMoves {
        self.iter()
    }
}

impl std::fmt::Debug for LegalMoves {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self).finish()
    }
}
