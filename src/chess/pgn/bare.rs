//! Games that are only moves, with no tags, numbers or results.

use super::latin_1::decode;
use crate::base::lines::first_line;
use crate::chess::Position;
use crate::chess::notation::moves;

/// How many of the first two moves can be played from the usual start.
pub(crate) fn opening_plies(moves: &str) -> usize {
    let mut position = Position::default();
    let mut play = |word: &&str| position.parse_move(word).and_then(|mv| position.play(mv)).is_ok();
    moves::words(moves).take(2).take_while(&mut play).count()
}

/// They have only a blank line between them. This cuts the data there,
/// and says whether it then ends. `None` asks for more data.
#[inline]
pub(crate) fn without_next_bare_game(data: &[u8], at_end: bool) -> Option<(&[u8], bool)> {
    /// It keeps the search linear where games do end in results.
    const LONGEST_GAME: usize = 4096;
    if !data[0].is_ascii_alphabetic() {
        return Some((data, at_end));
    }
    let near = &data[..data.len().min(LONGEST_GAME)];
    let (mut at, mut follows_blank) = (0, false);
    while let Some((line, length)) = first_line(&near[at..], at_end && data.len() < LONGEST_GAME) {
        if follows_blank && opening_plies(&decode(line)) > 0 {
            return Some((&data[..at], true));
        } else if line.iter().any(|byte| b"[{(.*\"".contains(byte)) {
            return Some((data, at_end));
        }
        (at, follows_blank) = (at + length, line.trim_ascii().is_empty());
    }
    (at_end || near.len() == LONGEST_GAME).then_some((data, at_end))
}
