//! What the text of a move says beside the move: `x`, `+`, `#`, and its judgement.

use super::moves::{self, MoveText, Token};
use super::nags::Nags;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Marks {
    pub capture: bool,
    pub check: bool,
    pub mate: bool,
    pub nags: Nags,
}

impl Marks {
    /// Of one word that reads as a move. `remarks` is that word with any signs that follow it.
    pub fn read(word: &str, remarks: &str) -> Self {
        let token = moves::read(word).map_or(Token::Unreadable, |(_, token)| token);
        Self::of(word, &token, remarks)
    }

    /// Of a word that has been read already.
    pub fn of(word: &str, token: &Token, remarks: &str) -> Self {
        const MARKS: [char; 4] = ['+', '#', '!', '?'];
        // An evaluation such as `+-` or `=+` has a plus too.
        const IN_EVALUATIONS: [char; 5] = ['-', '=', '/', '–', '−'];
        let (bare, rest) = word.split_at(word.find(MARKS).unwrap_or(word.len()));
        let (mut marks, after) = rest.split_at(rest.len() - rest.trim_start_matches(MARKS).len());
        if after.starts_with(IN_EVALUATIONS) {
            marks = marks.strip_suffix('+').unwrap_or(marks);
        }
        Self {
            capture: matches!(token, Token::Move(MoveText::Normal(normal)) if normal.captures),
            check: marks.contains('+') && !bare.ends_with(IN_EVALUATIONS),
            mate: marks.contains('#'),
            nags: Nags::read(remarks),
        }
    }
}
