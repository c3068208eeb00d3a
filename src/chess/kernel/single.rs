//! Reads one ordinary FEN, for a caller that has no other to put in the lanes beside it.
//!
//! A vector of one board is all latency. So after the kernel's parser this looks at single squares,
//! and only for what would make the board illegal or change its rights. It finds no oddity or draw.

use super::fen::{self, Fields};
use crate::Kernel;
use crate::chess::{Bitboard, Color, Position, Role};
use crate::simd::{Routine, Simd};

/// `None` where the careful code must answer.
#[inline]
pub(crate) fn read_single(text: &[u8], kernel: Kernel) -> Option<Position> {
    kernel.run(ReadSingle(text))
}

struct ReadSingle<'a>(&'a [u8]);

impl Routine for ReadSingle<'_> {
    type Output = Option<Position>;

    #[inline(always)]
    fn run<S: Simd>(self) -> Option<Position> {
        let (board, end) = fen::placement::<S>(self.0);
        let Fields { turn, castling, stepped_over } = fen::fields(self.0, end?.into())?;
        let (mut has_kings, mut may_castle) = (true, Bitboard::EMPTY);
        for color in Color::ALL {
            let (own, home) = (board.side(color), Bitboard::relative_rank(color, 0));
            let king = board.kings() & own;
            has_kings &= king.len() == 1;
            let Bitboard(king) = king & home & Bitboard::file(4);
            may_castle |= board.role(Role::Rook) & own & Bitboard(king << 3 | king >> 4);
        }
        if !has_kings || (castling & !may_castle).is_any() || board.checkers(!turn).is_any() {
            return None;
        }
        let position = Position { board, castling, turn, ..Position::EMPTY };
        stepped_over.map_or(Some(position), |square| fen::after_step_over(position, square))
    }
}
