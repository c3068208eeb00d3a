//! What a cell or a line looks like.

use super::pgn::{CellReader, opening_plies};
use crate::chess::{Game, Options, Size};

/// See [`Game::is_board`].
pub(super) fn is_board(text: &str, size: Size) -> bool {
    Game::is_board(text, &Options { size, ..Options::default() })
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

/// Whether the text is a game: it has tags, or its first two moves are legal from the usual start.
pub(super) fn is_game(text: &str) -> bool {
    let mut reader = CellReader::default();
    let Ok(game) = reader.read(text) else { return false };
    let opening = opening_plies(&game.moves);
    game.has_tags && text.contains('"') || opening == 2 || opening == 1 && text.starts_with("1.")
}

/// Like [`is_game`], for a line that is meant as a task. Only `Nf3 Ke1` may also be a list of pieces.
pub(super) fn is_game_line(line: &str) -> bool {
    match line.as_bytes() {
        _ if line.bytes().take(9).any(|byte| byte == b'/') => false,
        // Transcripts for language models mark each game so. `;1. Openings` is a heading.
        [b';', b'1', b'.', next, ..] => *next != b' ' || is_game(line),
        [b'a'..=b'h', b'1'..=b'8', ..] => opening_plies(line) > 0 || is_game(line),
        [b'N' | b'1' | 0xe2, ..] => is_game(line),
        _ => false,
    }
}

pub(super) fn is_legal_line(board: &str, moves: &str) -> bool {
    let is_legal =
        |moves: &str| Game::read(format!("{board} moves {moves}"), &Options::default()).is_ok();
    CellReader::default().read(moves).is_ok_and(|game| is_legal(&game.moves))
}
