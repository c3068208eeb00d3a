//! The moves in a cell of a table or on a line of text: movetext, a whole game, or a list.

use std::borrow::Cow;

use super::latin_1::decode;
use super::scan::Scanner;
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::notation::moves;
use crate::chess::notation::result::GameResult;

#[derive(Default)]
pub(crate) struct CellReader {
    scanner: Scanner,
    pub keeps_tags: bool,
}

/// Its buffers are not worth copying.
impl Clone for CellReader {
    fn clone(&self) -> Self {
        Self { keeps_tags: self.keeps_tags, ..Self::new(self.scanner.keeps_comments) }
    }
}

#[derive(Default)]
pub(crate) struct CellGame<'a> {
    /// The main line, with no numbers or comments.
    pub moves: Cow<'a, str>,
    /// A game with tags says itself where it starts: at its `fen`, or else at the usual start.
    pub has_tags: bool,
    pub fen: String,
    pub variant: String,
    pub comments: String,
    /// Each name with its value, where they are kept.
    pub tags: Vec<(String, String)>,
    pub result: Option<GameResult>,
    pub has_stray_brace: bool,
}

impl CellReader {
    pub fn new(keeps_comments: bool) -> Self {
        Self { scanner: Scanner::new(keeps_comments), keeps_tags: false }
    }

    pub fn read<'a>(&'a mut self, cell: &'a str) -> Result<CellGame<'a>, Error> {
        let cell = cell.strip_prefix("moves ").unwrap_or(cell);
        let text = unlisted(cell);
        let (data, scanner) = (text.as_bytes(), &mut self.scanner);
        scanner.is_cell = true;
        let length = scanner.scan(data, true).unwrap_or(data.len());
        if let Some(fault) = scanner.fault.take() {
            return Err(fault);
        }
        if data[length..].windows(2).any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8'])) {
            let (before, after) = text.split_at(text.floor_char_boundary(length));
            return Err(if scanner.is_game() {
                error!(Malformed, "the game has ended, but {} follows", Quoted(after.trim()))
            } else {
                error!(Malformed, "{} stands before the moves, and is none", Quoted(before.trim()))
            });
        }
        let tag = |name| scanner.tag(data, name).unwrap_or_default();
        let has_tags = !scanner.tags.is_empty();
        let is_understood =
            has_tags || scanner.has_result || scanner.has_number || text.trim().is_empty();
        // What holds no game at all goes to the worker as it is, which names the fault.
        let moves = if scanner.moves.is_empty() && !is_understood {
            cell.into()
        } else {
            decode(scanner.moves.trim_ascii_start())
        };
        Ok(CellGame {
            moves,
            has_tags,
            fen: tag("FEN"),
            variant: tag("Variant"),
            comments: scanner.comments(data),
            tags: scanner
                .tags
                .iter()
                .filter(|_| self.keeps_tags)
                .map(|tag| (decode(&data[tag.name.clone()]).into(), tag.text(data).into()))
                .collect(),
            result: scanner.result(data),
            has_stray_brace: scanner.stray_brace.is_some(),
        })
    }
}

/// The items of a list as JSON, Python, NumPy or PostgreSQL writes it. Any other text stays.
fn unlisted(cell: &str) -> Cow<'_, str> {
    let is_punctuation = |c: char| "[](){}'\",".contains(c);
    let is_list = matches!(cell.as_bytes(), [b'[', .., b']'] | [b'(', .., b')'] | [b'{', .., b'}'])
        && {
            let mut words = cell.split(|c: char| is_punctuation(c) || c.is_whitespace());
            words
                .find(|word| !word.is_empty())
                .is_none_or(|first| moves::is_move(first) || first == "1.")
        };
    if is_list { cell.replace(is_punctuation, " ").into() } else { cell.into() }
}
