//! How boards are read.

use crate::Kernel;
use crate::chess::{Color, Size};

/// How boards are read. Start from `Options::default()` and set the fields that you need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Whose turn it is where a board does not say.
    pub side_to_move: Option<Color>,
    /// Whose turn it is where nothing says and nobody is in check. Without it, that is the only
    /// side with a king, or else White. A mate problem wants White.
    pub usual_side: Option<Color>,
    /// Let a board whose text has no castling field castle wherever king and rook are at home, as a
    /// mate problem may.
    pub assume_castling: bool,
    /// Read `KQkq` as the outermost rooks, write rights as file letters, and castle by taking the rook.
    pub chess960: bool,
    /// Refuse a position that has any oddity.
    pub strict: bool,
    /// Read every upper-case `K` as White's, also in a matrix with no black piece.
    pub literal_colors: bool,
    /// A board of any other size is an error.
    pub size: Size,
    /// The instruction set to use.
    pub kernel: Kernel,
}

impl Options {
    /// With the conventions of chess problems for what a board's text leaves out.
    pub(crate) fn for_problems(self) -> Self {
        Self { usual_side: Some(Color::White), assume_castling: true, ..self }
    }

    /// These options, with Chess960 turned on if the game's own record asks for it.
    #[cfg(feature = "service")]
    pub(crate) fn for_game(self, is_chess960: bool) -> Self {
        Self { chess960: self.chess960 | is_chess960, ..self }
    }
}
