//! Why a move cannot be played, and the error that says so.

use crate::Error;
use crate::base::error::{Quoted, error};
use crate::base::spelling::named_enum;
use crate::chess::{Color, Coord};

pub(crate) enum Refusal {
    Unreadable,
    Illegal(Fault),
    /// The squares that it could start from.
    Ambiguous(Vec<Coord>),
    NoPromotion,
    NeedsUci,
    ForeignLetter,
}

named_enum! {
    /// Why a move is illegal.
    #[non_exhaustive]
    pub Fault, "the fault of a move" {
        /// The mover has no such piece, or none on the file, rank or square that the move names.
        NoSuchPiece = "no_such_piece",
        /// No such piece could make the move, even if its king did not matter.
        CannotReach = "cannot_reach",
        /// The mover's king would be in check afterwards.
        KingInCheck = "king_in_check",
        /// It is castling, which is not allowed here.
        CannotCastle = "cannot_castle",
    }
}

impl Fault {
    fn in_words(self) -> &'static str {
        match self {
            Self::NoSuchPiece => "has no such piece",
            Self::CannotReach => "cannot reach that square with such a piece",
            Self::KingInCheck => "would have the king in check",
            Self::CannotCastle => "cannot castle there",
        }
    }
}

impl Refusal {
    /// The error about a move of a game.
    #[cold]
    pub fn at(self, ply: usize, word: &str, mover: Color) -> Error {
        let error = self.of(word, mover);
        Error::new(error.kind(), format!("ply {ply}: {error}"))
    }

    #[cold]
    pub fn of(self, word: &str, mover: Color) -> Error {
        let place = Quoted(word);
        match self {
            Self::Unreadable => {
                error!(Malformed, "{place} is unreadable; expected a move such as e2e4 or Nf3")
            }
            Self::Illegal(fault) => error!(
                IllegalMove,
                "{place} is illegal for {}, who {}",
                mover.name(),
                fault.in_words()
            ),
            Self::Ambiguous(origins) => {
                let origins: Vec<_> = origins.iter().map(Coord::to_string).collect();
                error!(
                    IllegalMove,
                    "{place} is ambiguous: it can start from {}",
                    origins.join(" or ")
                )
            }
            Self::NoPromotion => {
                error!(IllegalMove, "{place} is ambiguous: it names no piece to promote to")
            }
            Self::ForeignLetter => error!(
                Malformed,
                "{place} has a piece letter of another language; write the English K, Q, R, B and N"
            ),
            Self::NeedsUci => {
                error!(Unsupported, "{place} is SAN, which needs an 8x8 board; write it as UCI")
            }
        }
    }
}
