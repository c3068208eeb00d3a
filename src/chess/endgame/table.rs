//! The score of every position of one ending.

use std::hint::select_unpredictable;

use super::ending::Ending;
use super::layout::{Layout, Placing};
use super::score::Score;
use super::symmetry::Symmetry;
use crate::chess::position::board::Board;
use crate::chess::types::bitboard::BITS_AS_BYTES;
use crate::chess::{Bitboard, Color, Move, Position, Role, Square};

/// The bytes of a word's scores, by the square of Black's king. That of an illegal position means nothing.
pub(super) type Row = [u8; 64];

/// By the side to move, a row for each word of a part.
pub(super) type Rows = [Vec<Row>; 2];

pub(super) struct Table {
    pub ending: Ending,
    pub layout: Layout,
    /// Block after block. A part that holds no position is empty.
    pub parts: Vec<Rows>,
}

impl Table {
    /// The scores for these squares of Black's king, which the board lacks. It must have the other pieces
    /// of this ending, in either colours.
    #[inline(always)]
    pub fn row(&self, board: &Board, turn: Color, kings: Bitboard) -> Row {
        let (mut scores, white) = ([0; 64], board.king(Color::White).expect("White's king stands"));
        if Ending::of(board) == self.ending {
            let (row, symmetry) = self.stored_row(self.layout.locate(board), white, turn);
            if symmetry == Symmetry::NONE {
                return *row;
            }
            for king in kings {
                scores[king.index()] = row[symmetry.square(king).index()];
            }
        } else {
            let (placing, mirror) =
                (self.layout.locate(&board.mirror()), |king: Square| Square(king.0 ^ 56));
            for king in kings {
                let (row, symmetry) = self.stored_row(placing, mirror(king), !turn);
                scores[king.index()] = row[symmetry.square(mirror(white)).index()];
            }
        }
        scores
    }

    /// The position must be of this ending. Its right to capture en passant is ignored.
    #[inline(always)]
    pub fn score(&self, position: &Position) -> Score {
        Score(*self.entry(position, Ending::of(&position.board)))
    }

    /// The byte of a position, which has this ending in its own colours.
    #[inline(always)]
    pub fn entry(&self, &Position { board, turn, .. }: &Position, ending: Ending) -> &u8 {
        let is_mirrored = ending != self.ending;
        let board = select_unpredictable(is_mirrored, board.mirror(), board);
        let turn = select_unpredictable(is_mirrored, !turn, turn);
        let [white, black] = Color::ALL.map(|color| board.king(color).expect("both kings stand"));
        let (row, symmetry) = self.stored_row(self.layout.locate(&board), white, turn);
        &row[symmetry.square(black).index()]
    }

    /// With what turns Black's king into its place there.
    #[inline(always)]
    fn stored_row(&self, placing: Placing, white_king: Square, turn: Color) -> (&Row, Symmetry) {
        let (word, symmetry) = self.layout.word_of(placing, white_king);
        let (part, place) = self.layout.split(word);
        (&self.parts[placing.block * self.layout.parts() + part][turn as usize][place], symmetry)
    }
}

/// All ones in the bytes of these squares, and zero in the rest.
#[inline(always)]
pub(super) fn mask_of(kings: Bitboard) -> Row {
    let of_rank =
        |rank: u8| (0xff * u64::from_le_bytes(BITS_AS_BYTES[usize::from(rank)])).to_le_bytes();
    bytemuck::cast(kings.0.to_le_bytes().map(of_rank))
}

/// The score of a position that may allow en passant, given the scores of those that do not.
pub(super) fn score_with_en_passant<E>(
    position: &Position,
    mut stored: impl FnMut(&Position) -> Result<Score, E>,
) -> Result<Score, E> {
    let Some(target) = position.en_passant else { return stored(position) };
    let capturers = position.en_passant_capturers(target);
    // With no other move, the stored score could be that of a stalemate.
    let has_others = position.count_moves() > capturers.len();
    let mut best = if has_others { stored(position)? } else { Score::MATED };
    for from in capturers {
        best = best.max(stored(&position.after(Move::of(Role::Pawn, from, target)))?.for_mover());
    }
    Ok(best)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn en_passant_is_optional_unless_it_is_the_only_move() {
        let score = |fen: &str| {
            // The stored position is a draw, and the capture loses.
            let stored =
                |position: &Position| Ok::<_, ()>(position.turn.pick(Score(u8::MAX), Score::DRAW));
            score_with_en_passant(&fen.parse().unwrap(), stored).unwrap().dtm()
        };
        assert_eq!(score("7k/8/6Q1/8/Pp6/1K6/8/8 b - a3"), Some(-2));
        assert_eq!(score("7k/8/5K2/8/Pp6/1Q6/8/8 b - a3"), None);
    }
}
