//! A move on the 8 by 8 board.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use super::square::Square;
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::spelling::{named_enum, serde_as_text};
use crate::chess::{Piece, Role};

named_enum! {
    /// The side of the board that a king castles to.
    pub CastlingSide, "a side to castle to" {
        /// Towards the h-file.
        Kingside = "kingside",
        /// Towards the a-file.
        Queenside = "queenside",
    }
}

/// A move on the 8 by 8 board. Written as UCI, and equal to any move that is written the same.
///
/// Castling is `e1g1` where king and rook start on their usual squares, and in the other cases of
/// Chess960 the king taking its rook. A [`Position`](crate::chess::Position) takes either form.
#[derive(Clone, Copy)]
#[repr(align(4))]
pub struct Move {
    pub(crate) from: Square,
    /// In any castling that was generated, the rook's square.
    pub(crate) to: Square,
    /// A move that a caller made says "pawn", until a position looks the piece up.
    pub(crate) role: Role,
    /// The role after the move, which differs only in a promotion.
    pub(crate) becomes: Role,
}

impl Move {
    /// A move between two squares. Only a position can tell whether it is legal.
    pub fn new(from: Square, to: Square, promotion: Option<Role>) -> Self {
        Self { from, to, role: Role::Pawn, becomes: promotion.unwrap_or(Role::Pawn) }
    }

    /// The square that the piece leaves.
    #[inline]
    pub fn from(self) -> Square {
        self.from
    }

    /// The square that UCI names as the target.
    #[inline]
    pub fn to(self) -> Square {
        let castles_as_usual =
            self.role == Role::King && self.from.file() == 4 && matches!(self.to.file(), 0 | 7);
        if castles_as_usual { castled_squares(self.from, self.to).0 } else { self.to }
    }

    /// What a pawn becomes.
    #[inline]
    pub fn promotion(self) -> Option<Role> {
        (self.becomes != self.role).then_some(self.becomes)
    }

    #[inline(always)]
    pub(crate) fn of(role: Role, from: Square, to: Square) -> Self {
        Self { from, to, role, becomes: role }
    }

    /// Whether it is this generated move. That is one comparison, where `==` takes several.
    #[inline(always)]
    pub(crate) fn is(self, other: Option<Self>) -> bool {
        let bytes = |mv: Self| [mv.from.0, mv.to.0, mv.role as u8, mv.becomes as u8];
        other.is_some_and(|other| bytes(self) == bytes(other))
    }

    fn spelling(self) -> (Square, Square, Option<Role>) {
        (self.from, self.to(), self.promotion())
    }
}

/// Where king and rook stand after castling.
#[inline(always)]
pub(crate) fn castled_squares(king: Square, rook: Square) -> (Square, Square) {
    let (king_file, rook_file) = if rook.file() > king.file() { (6, 5) } else { (2, 3) };
    (Square::new(king_file, king.rank()), Square::new(rook_file, king.rank()))
}

impl PartialEq for Move {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.spelling() == other.spelling()
    }
}

impl Eq for Move {}

impl Hash for Move {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.spelling().hash(state);
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.from, self.to())?;
        self.promotion().map_or(Ok(()), |role| role.letter().to_ascii_lowercase().fmt(f))
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Reads UCI. SAN needs a position: see [`Position::parse_move`](crate::chess::Position::parse_move).
impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let read = || {
            let promotion = match text.get(4..)? {
                "" => None,
                letter => Some(letter.parse::<Piece>().ok()?.role),
            };
            let (from, to) = (text.get(..2)?.parse().ok()?, text.get(2..4)?.parse().ok()?);
            let may_promote = promotion.is_none_or(|role| Role::PROMOTIONS.contains(&role));
            may_promote.then(|| Self::new(from, to, promotion))
        };
        read().ok_or_else(|| {
            error!(Malformed, "{} is not a move in UCI, such as e2e4 or a7a8q", Quoted(text))
        })
    }
}

serde_as_text!(Move);
