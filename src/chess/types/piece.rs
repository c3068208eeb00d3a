//! Colours, roles and pieces.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::spelling::{serde_as_text, spell_by_name};

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Color {
    /// Moves first, and up the board.
    White,
    /// Moves down the board.
    Black,
}

impl Color {
    /// White, then Black.
    pub const ALL: [Self; 2] = [Self::White, Self::Black];

    /// `white` or `black`.
    pub fn name(self) -> &'static str {
        self.pick("white", "black")
    }

    #[inline(always)]
    pub(crate) fn pick<T>(self, white: T, black: T) -> T {
        match self {
            Self::White => white,
            Self::Black => black,
        }
    }
}

spell_by_name!(Color, "a colour", Color::ALL);

impl Not for Color {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.pick(Self::Black, Self::White)
    }
}

/// A kind of piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Role {
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
}

impl Role {
    /// From the pawn to the king.
    pub const ALL: [Self; 6] =
        [Self::Pawn, Self::Knight, Self::Bishop, Self::Rook, Self::Queen, Self::King];
    pub(crate) const PROMOTIONS: [Self; 4] = [Self::Queen, Self::Rook, Self::Bishop, Self::Knight];

    /// The name in lower case.
    pub fn name(self) -> &'static str {
        ["pawn", "knight", "bishop", "rook", "queen", "king"][self as usize]
    }

    /// The letter in upper case.
    pub fn letter(self) -> char {
        ['P', 'N', 'B', 'R', 'Q', 'K'][self as usize]
    }

    pub(crate) fn slides(self) -> bool {
        matches!(self, Self::Bishop | Self::Rook | Self::Queen)
    }
}

spell_by_name!(Role, "a kind of piece", Role::ALL);

/// A piece of one side. Written as its FEN letter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the names say it")]
pub struct Piece {
    pub color: Color,
    pub role: Role,
}

impl Piece {
    /// Reads a FEN letter or a chess glyph.
    #[inline]
    pub(crate) const fn from_char(symbol: char) -> Option<Self> {
        let role = match symbol {
            'P' | 'p' | '♙' | '♟' => Role::Pawn,
            'N' | 'n' | '♘' | '♞' => Role::Knight,
            'B' | 'b' | '♗' | '♝' => Role::Bishop,
            'R' | 'r' | '♖' | '♜' => Role::Rook,
            'Q' | 'q' | '♕' | '♛' => Role::Queen,
            'K' | 'k' | '♔' | '♚' => Role::King,
            _ => return None,
        };
        let color =
            if matches!(symbol, 'A'..='Z' | '♔'..='♙') { Color::White } else { Color::Black };
        Some(Self { color, role })
    }

    /// The FEN letter: upper case for White.
    pub fn letter(self) -> char {
        let letter = self.role.letter();
        self.color.pick(letter, letter.to_ascii_lowercase())
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}

impl FromStr for Piece {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let piece = text.parse().ok().and_then(Self::from_char);
        piece.ok_or_else(|| error!(Malformed, "{} is not a piece such as N or q", Quoted(text)))
    }
}

serde_as_text!(Piece);
