//! Sets up a position without text.

use super::Position;
use crate::Error;
use crate::base::error::error;
use crate::chess::game::history::GameState;
use crate::chess::notation::{CastlingClaim, Pieces, RookClaim, Setup};
use crate::chess::{Bitboard, Color, Options, Piece, Square};

/// Pieces and rights that may not make a legal position yet. The default is an empty board.
///
/// ```
/// use queenside::chess::{Color, File, Piece, PositionBuilder, Rank, Role, Square};
///
/// let piece = |color, role| Piece { color, role };
/// let position = PositionBuilder::default()
///     .piece(Square::E1, piece(Color::White, Role::King))
///     .piece(Square::H1, piece(Color::White, Role::Rook))
///     .piece((File::E, Rank::Eighth).into(), piece(Color::Black, Role::King))
///     .castling_rights(Square::H1.bit())
///     .build()?;
/// assert_eq!(position.to_string(), "4k3/8/8/8/8/8/8/4K2R w K - 0 1");
/// # Ok::<(), queenside::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct PositionBuilder(Position);

impl Default for PositionBuilder {
    fn default() -> Self {
        Self(Position::EMPTY)
    }
}

impl From<Position> for PositionBuilder {
    fn from(position: Position) -> Self {
        Self(position)
    }
}

impl PositionBuilder {
    /// Puts a piece on the square, in place of any other. `None` empties the square.
    pub fn piece(self, square: Square, piece: impl Into<Option<Piece>>) -> Self {
        let emptied = self.0.board.without(square.bit());
        let board = piece.into().map_or(emptied, |piece| emptied.with(square, piece));
        Self(Position { board, ..self.0 })
    }

    /// The side to move.
    pub fn turn(self, turn: Color) -> Self {
        Self(Position { turn, ..self.0 })
    }

    /// The rooks that may still castle, as in Chess960 too.
    pub fn castling_rights(self, castling: Bitboard) -> Self {
        Self(Position { castling, ..self.0 })
    }

    /// The square that a pawn has just stepped over.
    pub fn en_passant(self, square: impl Into<Option<Square>>) -> Self {
        Self(Position { en_passant: square.into(), ..self.0 })
    }

    /// The plies since the last capture or pawn move, and the move number.
    pub fn clocks(self, halfmove_clock: u16, move_number: u16) -> Self {
        Self(Position { clocks: [halfmove_clock, move_number.max(1)], ..self.0 })
    }

    /// It fails where the position's FEN would be refused, and where a right cannot hold.
    pub fn build(self) -> Result<Position, Error> {
        let (draft, options) = (self.0, Options { chess960: true, ..Options::default() });
        let pieces = draft.pieces().map(|(square, piece)| (square.into(), piece)).collect();
        let claim = |rook: Square| CastlingClaim {
            color: if rook.rank() == 0 { Color::White } else { Color::Black },
            rook: RookClaim::File(rook.file() as u8),
        };
        let setup = Setup {
            turn: Some(draft.turn),
            castling: draft.castling.take(4).map(claim).collect(),
            en_passant: draft.en_passant.map(Into::into),
            ..Setup::new(Pieces::Listed(pieces), &options)
        };
        let position = GameState::<Position>::new(&setup, &options)?.position;
        if let Some(rook) = (draft.castling ^ position.castling).first() {
            return Err(error!(IllegalPosition, "no rook on {rook} can castle"));
        }
        match draft.en_passant.filter(|&square| !position.may_follow_step_over(square)) {
            Some(square) => {
                Err(error!(IllegalPosition, "no pawn can just have stepped over {square}"))
            }
            None => Ok(Position { clocks: draft.clocks, ..position }),
        }
    }
}
