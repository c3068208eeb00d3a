//! What a board's text states.

use arrayvec::ArrayVec;

use super::moves::Wing;
use crate::chess::{Color, Coord, Options, Piece, Size};

/// What a text states, before anything is checked against the laws.
#[derive(Debug)]
pub(crate) struct Setup<'a> {
    pub size: Size,
    pub pieces: Pieces,
    pub turn: Option<Color>,
    pub castling: ArrayVec<CastlingClaim, 4>,
    /// The text has no castling field, and each right that could hold is assumed.
    pub assumes_castling: bool,
    pub en_passant: Option<Coord>,
    pub clocks: Clocks,
    /// Asked for, or plain from a castling file letter.
    pub chess960: bool,
    pub lone_king: bool,
    /// The text after the word `moves`.
    pub moves: &'a str,
}

#[derive(Debug)]
pub(crate) enum Pieces {
    /// The usual start of a game. Only on 8 by 8.
    Start,
    /// Each on its own square of the board.
    Listed(Vec<(Coord, Piece)>),
}

impl Pieces {
    pub fn listed(&self) -> &[(Coord, Piece)] {
        match self {
            Self::Start => &[],
            Self::Listed(pieces) => pieces,
        }
    }
}

/// One letter of a FEN's castling field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CastlingClaim {
    pub color: Color,
    pub rook: RookClaim,
}

impl CastlingClaim {
    /// `KQkq`.
    pub fn all() -> impl Iterator<Item = Self> {
        let claim = |color, wing| Self { color, rook: RookClaim::Wing(wing) };
        Color::ALL
            .into_iter()
            .flat_map(move |color| [claim(color, Wing::King), claim(color, Wing::Queen)])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RookClaim {
    Wing(Wing),
    File(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clocks {
    /// Plies since the last capture or pawn move.
    pub halfmoves: u32,
    pub move_number: u32,
}

impl Setup<'_> {
    /// It no longer borrows its text.
    pub(super) fn without_moves<'b>(self) -> Setup<'b> {
        let Self { size, pieces, turn, castling, assumes_castling, en_passant, .. } = self;
        let Self { clocks, chess960, lone_king, .. } = self;
        Setup {
            size,
            pieces,
            turn,
            castling,
            assumes_castling,
            en_passant,
            clocks,
            chess960,
            lone_king,
            moves: "",
        }
    }

    pub fn new(pieces: Pieces, options: &Options) -> Self {
        Self {
            size: options.size,
            pieces,
            turn: None,
            castling: ArrayVec::new(),
            assumes_castling: options.assume_castling,
            en_passant: None,
            clocks: Clocks::START,
            chess960: options.chess960,
            lone_king: false,
            moves: "",
        }
    }
}

impl Clocks {
    pub const START: Self = Self { halfmoves: 0, move_number: 1 };

    /// After a move of this side. A capture or a pawn move resets the halfmove clock.
    #[inline(always)]
    pub fn after(self, mover: Color, resets: bool) -> Self {
        Self {
            halfmoves: if resets { 0 } else { self.halfmoves.saturating_add(1) },
            move_number: self.move_number.saturating_add(mover.pick(0, 1)),
        }
    }

    /// After `plies` moves. The last `quiet` moves of the game were neither captures nor pawn moves.
    pub fn after_many(self, first_mover: Color, plies: usize, quiet: usize) -> Self {
        let add =
            |clock: u32, more: usize| clock.saturating_add(more.try_into().unwrap_or(u32::MAX));
        Self {
            halfmoves: if quiet >= plies { add(self.halfmoves, plies) } else { add(0, quiet) },
            move_number: add(self.move_number, (plies + first_mover.pick(0, 1)) / 2),
        }
    }
}
