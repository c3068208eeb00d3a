//! What a cell or a line looks like.

use crate::ErrorKind;
use crate::chess::{Game, Options, Size};

/// Whether the text is a board, be it an illegal one or one with an illegal move.
pub(super) fn is_board(text: &str, size: Size) -> bool {
    Game::read(text, &Options { size, ..Options::default() })
        .map_or_else(|error| error.kind() != ErrorKind::Malformed, |_| true)
}

/// Like [`is_board`], but a FEN with a fault counts, and a lone word or square does not.
pub(super) fn looks_like_board(text: &str, size: Size) -> bool {
    let placement = text.split_whitespace().next().unwrap_or_default();
    let is_fen_like = placement.matches('/').count() >= 5
        && placement.chars().all(|c| c == '/' || c.is_alphanumeric());
    is_fen_like
        || (text.len() >= 7 && is_board(text, size) && !is_uci_line(text) && !looks_like_san(text))
}

/// A line such as `Nf3 Nc6` can be read as a list of pieces, but a real list has a king of each side.
fn looks_like_san(text: &str) -> bool {
    text.split_whitespace()
        .all(|word| word.len() <= 3 && word.ends_with(|c: char| c.is_ascii_digit()))
        && !text.contains('k')
}

pub(super) fn is_uci_line(text: &str) -> bool {
    text.split_whitespace().all(|word| matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'a'..=b'h', b'1'..=b'8', rest @ ..] if rest.len() <= 1))
}
