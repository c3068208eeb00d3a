//! What a game needs from a position, so that one game serves boards of every size.

pub(crate) mod census;
pub(crate) mod grid;
pub(crate) mod standard;

use arrayvec::ArrayVec;

use super::main_line::MainLine;
use crate::chess::notation::Setup;
use crate::chess::notation::moves::{MoveText, Token};
use crate::chess::notation::refusal::{Fault, Refusal};
use crate::chess::{Color, Coord, Flags, Move, Oddity, Piece, Role, Size};
use census::Census;

/// A legal move, in both notations.
#[derive(Clone, Debug, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct NamedMove {
    /// Such as `g1f3`. Castling is `e1g1`, or in Chess960 the king taking its rook.
    pub uci: String,
    /// Such as `Nf3`. Empty on a board that is not 8 by 8.
    pub san: String,
    /// The move itself, unless the names came from another process or the board is not 8 by 8.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub(crate) generated: Option<Move>,
}

impl NamedMove {
    /// The move, to play on a [`Position`](crate::chess::Position). `None` if a square is off the 8 by 8 board.
    pub fn to_move(&self) -> Option<Move> {
        self.generated.or_else(|| self.uci.parse().ok())
    }
}

impl PartialEq for NamedMove {
    fn eq(&self, other: &Self) -> bool {
        self.uci == other.uci && self.san == other.san
    }
}

/// A king can be attacked along eight lines and by eight knights.
pub(crate) type Checkers = ArrayVec<(Coord, Role), 16>;

/// A move on a board of any size. In castling, `to` is the rook.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CoordMove {
    pub from: Coord,
    pub to: Coord,
    pub promotion: Option<Role>,
}

impl CoordMove {
    /// The square between its two, if it goes as a pawn's double step does.
    #[inline(always)]
    pub fn stepped_over(self) -> Option<Coord> {
        let Self { from, to, .. } = self;
        ((from.file() == to.file()) & (from.rank().abs_diff(to.rank()) == 2))
            .then(|| Coord::new(to.file(), (from.rank() + to.rank()) / 2))
    }
}

/// What a move led to.
pub(crate) struct Played<P, M = CoordMove> {
    pub mv: M,
    pub after: P,
    /// It was a capture or a pawn move.
    pub resets_clock: bool,
}

/// What the moves so far have left behind.
#[derive(Debug)]
pub(crate) struct History<P> {
    /// The positions since the last capture or pawn move: no earlier one can come again.
    pub recent: Vec<P>,
    pub plies: usize,
}

impl<P> History<P> {
    #[inline(always)]
    pub fn note(&mut self, before: P, resets_clock: bool) {
        self.recent.push(before);
        // A factor, because captures come too irregularly for a branch.
        self.recent.truncate(self.recent.len() * usize::from(!resets_clock));
        self.plies += 1;
    }
}

/// A position, with the laws that move its pieces. Equal positions repeat each other.
pub(crate) trait Rules: Clone + PartialEq {
    /// The pieces alone, with White to move.
    fn arrange(setup: &Setup) -> Self;
    /// The same pieces, with the other side to move.
    fn pass(&self) -> Self;
    /// Takes the castling and en passant rights that can hold, and notes the rest as oddities.
    /// Returns whether the en passant square could follow a double step.
    fn claim_rights(&mut self, setup: &Setup, oddities: &mut Flags<Oddity>) -> bool;

    fn size(&self) -> Size;
    fn turn(&self) -> Color;
    fn piece_on(&self, coord: Coord) -> Option<Piece>;
    fn census(&self) -> Census;
    fn king_of(&self, color: Color) -> Option<Coord>;
    fn checkers_of(&self, color: Color) -> Checkers;
    fn move_count(&self) -> u32;

    fn is_in_check(&self) -> bool {
        !self.checkers_of(self.turn()).is_empty()
    }

    fn play_text(&self, text: &MoveText) -> Result<Played<Self>, Refusal>;

    /// A pass has no move.
    #[inline]
    fn play_token(&self, token: &Token) -> Result<Played<Self, Option<CoordMove>>, Refusal> {
        match token {
            Token::Move(text) => {
                (self.play_text(text)).map(|Played { mv, after, resets_clock }| Played {
                    mv: Some(mv),
                    after,
                    resets_clock,
                })
            }
            Token::Null if !self.is_in_check() => {
                Ok(Played { mv: None, after: self.pass(), resets_clock: false })
            }
            Token::Null => Err(Refusal::Illegal(Fault::KingInCheck)),
            Token::Unreadable => Err(Refusal::Unreadable),
        }
    }

    /// A shortcut that may play some of the moves that start the text. It returns their length.
    fn play_ordinary(
        &mut self,
        _text: &[u8],
        _history: &mut History<Self>,
        _line: Option<&mut MainLine>,
    ) -> usize {
        0
    }

    /// Adds a move from this position to a main line, which only the 8 by 8 board has.
    fn note_move(&self, _mv: Option<CoordMove>, _line: &mut MainLine) {}

    /// The same for one move.
    fn play_one_ordinary(&self, _text: &[u8]) -> Option<(Played<Self>, usize)> {
        None
    }
}
