//! The score of every position of one ending.

use super::ending::Ending;
use super::layout::Layout;
use super::score::Score;
use crate::chess::position::board::Board;
use crate::chess::{Color, Move, Position, Role, Square};

/// The bytes of a word's scores, by the square of Black's king. That of an illegal position means nothing.
pub(super) type Row = [u8; 64];

/// By the side to move, a row for each word.
pub(super) type Block = [Vec<Row>; 2];

pub(super) struct Table {
    pub ending: Ending,
    pub layout: Layout,
    /// One that holds no position is empty.
    pub blocks: Vec<Block>,
}

impl Table {
    /// The score for each square of the two kings, White's first. The board must have the other pieces of
    /// this ending, in either colours.
    #[inline(always)]
    pub fn by_kings(&self, board: &Board, turn: Color) -> impl Fn(Square, Square) -> Score {
        let is_mirrored = Ending::of(board) != self.ending;
        let (board, turn) = if is_mirrored { (board.mirror(), !turn) } else { (*board, turn) };
        let placing = self.layout.locate(&board);
        let rows = &self.blocks[placing.block][turn as usize];
        #[inline(always)]
        move |white, black| {
            let mirror = |king: Square| Square(king.0 ^ 56);
            let (white, black) =
                if is_mirrored { (mirror(black), mirror(white)) } else { (white, black) };
            let (word, symmetry) = self.layout.word_of(placing, white);
            Score(rows[word][symmetry.square(black).index()])
        }
    }

    /// The position must be of this ending. Its right to capture en passant is ignored.
    #[inline(always)]
    pub fn score(&self, position: &Position) -> Score {
        let [white, black] =
            Color::ALL.map(|color| position.king(color).expect("both kings stand"));
        self.by_kings(&position.board, position.turn)(white, black)
    }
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
