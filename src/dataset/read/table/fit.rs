//! Whether a cell fits a role. A column's name gives it a role only if its cells do.

use super::roles::Role;
use crate::chess::Size;
use crate::chess::notation::moves;
use crate::chess::pgn::variant::is_known_variant;
use crate::dataset::read::looks::{is_board, looks_like_board};
use crate::dataset::read::pgn::CellReader;
use crate::dataset::verify::claims::mate_length;

pub(crate) fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

impl Role {
    /// A cell with a fault fits, so long as it is plainly meant for the role.
    pub fn fits(self, text: &str, size: Size) -> bool {
        match self {
            Self::Board => looks_like_board(text, size) || has_ranks(text) || is_board(text, size),
            Self::N => is_number(text),
            Self::Moves | Self::Line | Self::BestMove => starts_with_move(text),
            Self::Variant | Self::DoubtfulVariant => is_known_variant(text),
            Self::Squares => may_be_squares(text),
            Self::MateIn => mate_length(text).is_some(),
            Self::Claim | Self::AnswerKey | Self::MateDepth => true,
        }
    }
}

/// Whether it starts as a FEN does, though ranks may be missing.
pub(crate) fn has_ranks(text: &str) -> bool {
    let placement = text.split_whitespace().next().unwrap_or_default();
    placement.matches('/').count() > 2
        && placement
            .split('/')
            .all(|rank| rank.len() <= 12 && rank.chars().all(char::is_alphanumeric))
}

fn starts_with_move(text: &str) -> bool {
    let mut reader = CellReader::default();
    let is_game = |moves: &str| {
        moves::words(moves)
            .next()
            .is_some_and(|word| moves::is_move(word) || moves::has_foreign_letter(word))
    };
    !is_number(text)
        && reader
            .read(text)
            .map_or_else(|_| is_game(text), |game| game.has_tags || is_game(&game.moves))
}

/// Whole numbers or names of squares in any punctuation, or a drawn board.
fn may_be_squares(text: &str) -> bool {
    let words = || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let is_square = |word: &str| {
        let number = word.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(word);
        number.parse::<u16>().is_ok()
    };
    let is_drawn = text.contains(['Q', 'q', 'X', 'x', '#', '1', '♕', '♛'])
        && words().all(|word| word.chars().all(|c| "QqXxOo01n".contains(c)));
    let is_date = words().any(|word| word.len() == 4 && word.starts_with("20"));
    let is_fraction = text.contains('.') && is_number(text) && !text.ends_with(".0");
    !is_date && !is_fraction && (words().any(is_square) || is_drawn && text.len() > 3)
}
