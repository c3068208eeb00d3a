//! PGN: one row for each game. The main line's moves go to the worker as they are written.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2, memmem};

use super::lines::decode;
use super::records::{Splitter, Step, Window};
use super::{MAX_NESTING, Recognised, Rows, Subject};
use crate::Error;
use crate::dataset::chunk::{Cell, Column, ColumnKind, Source};
use crate::dataset::write::escape::json_string;
use crate::error::{Quoted, error};

const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

pub(super) fn recognise() -> Recognised<Box<dyn Splitter>> {
    let columns = ROSTER
        .map(Column::text)
        .into_iter()
        .chain([Column { name: "tags".into(), kind: ColumnKind::TextMap }]);
    let source = Source { columns: columns.collect(), ..Source::default() };
    Recognised { source, reader: Box::new(Pgn::default()), warnings: Vec::new() }
}

/// Whether a line is a tag, or the first moves of a game with none.
pub(super) fn starts_game(line: &str) -> bool {
    let first_move = line.strip_prefix("1.").map(str::trim_start);
    read_tag(line.as_bytes(), 0).is_some()
        || first_move.is_some_and(|text| {
            matches!(
                text.as_bytes(),
                [b'a'..=b'h', b'3' | b'4', ..] | [b'N', b'a'..=b'h', b'3', ..]
            )
        })
}

#[derive(Clone)]
struct Tag {
    name: Range<usize>,
    value: Range<usize>,
}

/// The tag that starts at `start`, and where it ends. Its value may hold quotes that are not escaped.
fn read_tag(data: &[u8], start: usize) -> Option<(Tag, usize)> {
    let skip = |from: usize, test: fn(&u8) -> bool| {
        from + data[from..].iter().take_while(|byte| test(byte)).count()
    };
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
    let name_start =
        skip(data.get(start).filter(|&&byte| byte == b'[').map(|_| start + 1)?, is_blank);
    let name = name_start..skip(name_start, |byte| {
        byte.is_ascii_alphanumeric() || b"_+#=:-".contains(byte)
    });
    let open = skip(name.end, is_blank);
    if name.is_empty() || data.get(open) != Some(&b'"') {
        return None;
    }
    let mut at = open + 1;
    loop {
        at += data[at..]
            .iter()
            .position(|byte| matches!(byte, b'"' | b'\n' | b'\r'))
            .filter(|&gap| data[at + gap] == b'"')?
            + 1;
        let close = skip(at, is_blank);
        // In `\"]` the quote ends the value only if the line ends too, as after a Windows path.
        let ends = || {
            data[at - 2] != b'\\'
                || matches!(data.get(skip(close + 1, is_blank)), None | Some(b'\n' | b'\r' | b'['))
        };
        if data.get(close) == Some(&b']') && ends() {
            return Some((Tag { name, value: open + 1..at - 1 }, close + 1));
        }
    }
}

/// The buffers of the game that is being read.
#[derive(Default)]
struct Pgn {
    tags: Vec<Tag>,
    /// Each with a space before it.
    moves: Vec<u8>,
    has_movetext: bool,
    fault: Option<Error>,
    scratch: Vec<u8>,
}

/// Bytes that end a word of movetext.
const ENDS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] =
            matches!(byte as u8, 0..=b' ' | b'{' | b'}' | b'(' | b')' | b';' | b'[' | b'$');
        byte += 1;
    }
    table
};

impl Pgn {
    /// Reads one game, and returns its length. `None` if it goes on past the data.
    fn scan(&mut self, data: &[u8], at_end: bool) -> Option<usize> {
        self.tags.clear();
        self.moves.clear();
        (self.has_movetext, self.fault) = (false, None);
        let line_end = |from: usize| {
            memchr2(b'\n', b'\r', &data[from..])
                .map(|length| from + length)
                .or(at_end.then_some(data.len()))
        };
        let (mut at, mut depth, mut has_result, mut previous_tag_end) = (0, 0_usize, false, 0);
        while let Some(&byte) = data.get(at) {
            match byte {
                0..=b' ' => at += 1,
                b'{' => match self.comment_end(data, at, at_end)? {
                    Ok(end) => at = end,
                    Err(next_game) => return Some(next_game),
                },
                b';' => at = line_end(at)?,
                b'%' if at == 0 || matches!(data[at - 1], b'\n' | b'\r') => at = line_end(at)?,
                0xef if data[at..].starts_with(b"\xef\xbb\xbf") => at += 3,
                _ if has_result => return Some(at),
                b'[' => {
                    let tag = read_tag(data, at);
                    // The whole line must be here before a tag is called bad, or taken to end in `\"]`.
                    let end = line_end(at)?;
                    match tag {
                        Some((tag, _))
                            if self.has_movetext
                                || self.starts_another(data, &tag, &data[previous_tag_end..at]) =>
                        {
                            break;
                        }
                        Some((tag, end)) => {
                            self.tags.push(tag);
                            (at, previous_tag_end) = (end, end);
                        }
                        None => {
                            let text = decode(&data[at..end]);
                            self.fail(|| {
                                error!(
                                    Malformed,
                                    "{} is not a tag such as [Event \"name\"]",
                                    Quoted(&text)
                                )
                            });
                            at = end;
                        }
                    }
                }
                b'(' => {
                    (at, depth, self.has_movetext) = (at + 1, depth + 1, true);
                    if depth > MAX_NESTING {
                        self.fail(|| {
                            error!(
                                OverLimit,
                                "variations are nested over the limit of {MAX_NESTING} levels"
                            )
                        });
                    }
                }
                b')' if depth > 0 => (at, depth) = (at + 1, depth - 1),
                b')' | b'}' => {
                    self.fail(|| error!(Malformed, "a {:?} closes nothing", char::from(byte)));
                    at += 1;
                }
                _ => {
                    let length = 1 + data[at + 1..]
                        .iter()
                        .take_while(|&&byte| !ENDS_WORD[usize::from(byte)])
                        .count();
                    self.has_movetext = true;
                    has_result = depth == 0 && self.take_word(&data[at..at + length]);
                    at += length;
                }
            }
        }
        if depth > 0 {
            self.fail(|| error!(Malformed, "a variation is never closed"));
        }
        (at < data.len() || at_end).then_some(at)
    }

    /// Keeps the word if it is a move. True if it is a result.
    #[inline]
    fn take_word(&mut self, mut word: &[u8]) -> bool {
        if !word[0].is_ascii_alphabetic() {
            let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let dots = word[digits..].iter().take_while(|&&byte| byte == b'.').count();
            if dots > 0 || (digits == word.len() && word[0] != b'0') {
                word = &word[digits + dots..];
            }
            match word {
                [] | [b'$', ..] => return false,
                b"1-0" | b"0-1" | b"1/2-1/2" | b"*" | b"1/2" | b"0-0-1" | b"\xc2\xbd-\xc2\xbd" => {
                    return true;
                }
                // A judgement such as `+-` or `!?`, set off by a space.
                _ if word != b"--" && !word.iter().any(u8::is_ascii_alphanumeric) => return false,
                _ => {}
            }
        }
        self.moves.push(b' ');
        self.moves.extend_from_slice(word);
        false
    }

    /// `Ok` with the end of the comment at `start`, or `Err` with the start of the next game where it
    /// is never closed. Without this a lost `}` would swallow the games that follow.
    #[inline]
    fn comment_end(
        &mut self,
        data: &[u8],
        start: usize,
        at_end: bool,
    ) -> Option<Result<usize, usize>> {
        let rest = &data[start + 1..];
        let brace = memchr2(b'}', b'{', rest);
        if let Some(length) = brace.filter(|&length| rest[length] == b'}') {
            return Some(Ok(start + length + 2));
        }
        let next_game = find_event_tag(&rest[..brace.unwrap_or(rest.len())])
            .filter(|_| brace.is_some() || at_end);
        if let (None, Some(length)) = (next_game, memchr(b'}', rest)) {
            return Some(Ok(start + length + 2));
        }
        self.fail(|| error!(Malformed, "a comment is never closed"));
        next_game.map(|length| start + 1 + length).or(at_end.then_some(data.len())).map(Err)
    }

    /// Whether a tag starts a new game, though the one before has no movetext.
    fn starts_another(&self, data: &[u8], tag: &Tag, gap: &[u8]) -> bool {
        let name = &data[tag.name.clone()];
        let after_blank_line = gap.len() > 1 && super::lines::count_line_ends(gap) > 1;
        let is_repeat = || self.tags.iter().any(|earlier| data[earlier.name.clone()] == *name);
        !self.tags.is_empty()
            && if name == b"Event" {
                after_blank_line || is_repeat()
            } else {
                after_blank_line && is_repeat()
            }
    }

    #[cold]
    fn fail(&mut self, error: impl FnOnce() -> Error) {
        self.fault.get_or_insert_with(error);
    }

    fn add_row(&mut self, game: &[u8], line: u64, rows: &mut dyn Rows) {
        let mut roster: [Option<Cow<str>>; 7] = Default::default();
        let (mut fen, mut variant) = (None, None);
        let others = &mut self.scratch;
        others.clear();
        for tag in &self.tags {
            let (name, value) = (&game[tag.name.clone()], unescape(&game[tag.value.clone()]));
            if let Some(index) =
                ROSTER.iter().position(|known| name.eq_ignore_ascii_case(known.as_bytes()))
            {
                roster[index] = Some(value);
                continue;
            }
            others.extend_from_slice(if others.is_empty() { b"{\"" } else { b",\"" });
            others.extend_from_slice(name);
            others.extend_from_slice(b"\":");
            json_string(others, &value);
            if name.eq_ignore_ascii_case(b"FEN") {
                fen = Some(value).filter(|fen| !fen.trim().is_empty());
            } else if name.eq_ignore_ascii_case(b"Variant") {
                variant = Some(value);
            }
        }
        roster.iter().for_each(|value| rows.cell(value.as_deref().map_or(Cell::Null, Cell::Text)));
        if !others.is_empty() {
            others.push(b'}');
            rows.cell(Cell::Json(&decode(others)));
        }

        let board = &mut self.scratch;
        board.clear();
        board.extend_from_slice(fen.as_deref().unwrap_or("startpos").as_bytes());
        if !self.moves.is_empty() {
            board.extend_from_slice(b" moves");
            board.extend_from_slice(&self.moves);
        }
        let subject = match (variant.as_deref().map_or(Ok(false), is_chess960), self.fault.take()) {
            (Err(error), _) | (_, Some(error)) => Subject::Failed(error),
            (Ok(chess960), None) => Subject::Board { text: board, moves: "", chess960 },
        };
        rows.finish(subject, line, game);
    }
}

fn find_event_tag(text: &[u8]) -> Option<usize> {
    memmem::find_iter(text, b"[Event \"")
        .find(|&at| at > 0 && matches!(text[at - 1], b'\n' | b'\r'))
}

fn unescape(value: &[u8]) -> Cow<'_, str> {
    let text = decode(value);
    if value.contains(&b'\\') {
        text.replace("\\\"", "\"").replace("\\\\", "\\").into()
    } else {
        text
    }
}

fn is_chess960(variant: &str) -> Result<bool, Error> {
    let name: String = variant
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect();
    match name.as_str() {
        "" | "standard" | "chess" | "normal" | "classical" | "fromposition" => Ok(false),
        "chess960" | "960" | "frc" | "freestyle" | "wildfr" | "fullchess" => Ok(true),
        _ if name.starts_with("fischer") || name.starts_with("fisher") => Ok(true),
        _ => Err(error!(
            Unsupported,
            "the variant {} is neither standard chess nor Chess960",
            Quoted(variant)
        )),
    }
}

impl Splitter for Pgn {
    fn split(&mut self, Window { data, at_end, line }: Window, rows: &mut dyn Rows) -> Step {
        let space = data.len() - data.trim_ascii_start().len();
        if space > 0 && (at_end || space < data.len()) {
            return Step::took(&data[..space]);
        }
        let Some(length) = self.scan(data, at_end) else { return Step::NeedsMore };
        if !self.tags.is_empty() || self.has_movetext || self.fault.is_some() {
            self.add_row(&data[..length], line, rows);
        }
        Step::took(&data[..length])
    }

    fn find_next_record(&mut self, data: &[u8]) -> Result<usize, usize> {
        find_event_tag(data).ok_or(data.len().saturating_sub("\n[Event \"".len()))
    }
}
