//! Cuts text into the words that every notation shares.

use crate::chess::Color;

/// An underscore counts, as in a FEN from a URL.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '_'
}

/// The text after its first word, if that word is this one in any case.
pub(super) fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && rest.chars().next().is_none_or(is_space))
        .then(|| rest.trim_start_matches(is_space))
}

/// The text before the word `moves`, and the text after it.
pub(super) fn split_moves(text: &str) -> (&str, &str) {
    let starts = text.match_indices(['m', 'M']).map(|(at, _)| at);
    let mut words = starts.filter(|&at| text[..at].chars().next_back().is_none_or(is_space));
    let split = words.find_map(|at| Some((&text[..at], after_word(&text[at..], "moves")?)));
    split.map_or((text.trim_end(), ""), |(board, moves)| (board.trim_end(), moves))
}

pub(super) fn read_turn(word: &str) -> Option<Color> {
    match word {
        "w" | "W" => Some(Color::White),
        "b" | "B" => Some(Color::Black),
        _ => None,
    }
}

/// The first field, which a `;` ends too, and the text from the next.
pub(super) fn split_field(text: &str) -> (&str, &str) {
    let (field, rest) = text.split_at(text.find(|c| is_space(c) || c == ';').unwrap_or(text.len()));
    (field, rest.trim_start_matches(is_space))
}

/// The cells of a row. A variation selector only says how to draw the glyph before it.
pub(super) fn cells(row: &str) -> impl Iterator<Item = char> {
    row.chars().filter(|&c| !c.is_whitespace() && !matches!(c, ',' | '\u{fe0e}' | '\u{fe0f}'))
}
