//! Finds the end of a game that is too long: its result, or else the start of the next game.

use crate::chess::notation::signs::result_length;
use crate::chess::pgn::tag::starts_tag;
use crate::dataset::read::splitter::{Skipped, Skipper};

/// Enough to know a result, or a tag by its name.
const LOOKAHEAD: usize = 64;

#[derive(Default)]
pub(super) struct PgnSkipper {
    inside: Inside,
    has_movetext: bool,
    previous: u8,
}

#[derive(Clone, Copy, Default)]
enum Inside {
    #[default]
    Nothing,
    Comment,
    LineComment,
    Tag,
}

impl Skipper for PgnSkipper {
    fn skip(&mut self, data: &[u8], at_end: bool) -> Skipped {
        let mut end = if at_end { data.len() } else { data.len().saturating_sub(LOOKAHEAD) };
        end -= usize::from(!at_end && data[..end].ends_with(b"\r"));
        for (at, &byte) in data[..end].iter().enumerate() {
            let ahead = &data[at..data.len().min(at + LOOKAHEAD)];
            let previous = std::mem::replace(&mut self.previous, byte);
            let starts_line = matches!(previous, b'\n' | b'\r');
            self.inside = match (self.inside, byte) {
                // The comment's end was lost.
                (Inside::Comment, b'[') if starts_line && ahead.starts_with(b"[Event \"") => {
                    return Skipped::Ended(at);
                }
                (Inside::Comment, b'}') | (Inside::LineComment | Inside::Tag, b'\n' | b'\r') => {
                    Inside::Nothing
                }
                (Inside::Tag, b']') if previous == b'"' => Inside::Nothing,
                (Inside::Nothing, b'{') => Inside::Comment,
                (Inside::Nothing, b';') => Inside::LineComment,
                (Inside::Nothing, b'[') if starts_tag(ahead) && self.has_movetext => {
                    return Skipped::Ended(at);
                }
                (Inside::Nothing, b'[') if starts_tag(ahead) => Inside::Tag,
                (Inside::Nothing, b'!'..) => {
                    let starts_word = previous <= b' ' || matches!(previous, b'}' | b')');
                    if let Some(length) = starts_word.then(|| result_length(ahead)).flatten() {
                        return Skipped::Ended(at + length);
                    } else if starts_line && self.has_movetext && ahead.starts_with(b"1. ") {
                        return Skipped::Ended(at);
                    }
                    self.has_movetext = true;
                    Inside::Nothing
                }
                (inside, _) => inside,
            };
        }
        if at_end { Skipped::Ended(end) } else { Skipped::GoesOn(end) }
    }
}
