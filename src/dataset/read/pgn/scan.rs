//! Finds where a game ends, and its tags and the moves of its main line.

use memchr::{memchr, memchr2, memmem};

use super::tag::Tag;
use crate::Error;
use crate::dataset::decode::decode;
use crate::dataset::read::limits::MAX_NESTING;
use crate::dataset::read::lines::count_line_ends;
use crate::error::{Quoted, error};

/// Each tag may be compared with all before it.
const MAX_TAGS: usize = 256;

/// The game that was scanned last. Its buffers serve for the next.
#[derive(Default)]
pub(super) struct Scanner {
    pub tags: Vec<Tag>,
    /// Each with a space before it.
    pub moves: Vec<u8>,
    pub has_movetext: bool,
    pub fault: Option<Error>,
}

/// Bytes that end a word of movetext.
static ENDS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] =
            matches!(byte as u8, 0..=b' ' | b'{' | b'}' | b'(' | b')' | b';' | b'[' | b'$');
        byte += 1;
    }
    table
};

impl Scanner {
    /// Reads one game, and returns its length. `None` if it goes on past the data.
    pub fn scan(&mut self, data: &[u8], at_end: bool) -> Option<usize> {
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
                    let tag = Tag::read_plain(data, at).or_else(|| Tag::read(data, at));
                    match tag {
                        // Only what follows shows whether a tag ends in `\"]`.
                        Some((_, end)) if !at_end && data[end..].trim_ascii_start().is_empty() => {
                            return None;
                        }
                        Some((tag, _))
                            if self.has_movetext
                                || self.starts_another(data, &tag, &data[previous_tag_end..at]) =>
                        {
                            break;
                        }
                        Some((tag, end)) => {
                            self.add_tag(tag);
                            (at, previous_tag_end) = (end, end);
                        }
                        None => {
                            let end = line_end(at)?;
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
                    if depth == 0
                        && let Some(end) = self.take_plain_plies(data, at)
                    {
                        at = end;
                        continue;
                    }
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

    /// Takes a run of plies that are a number, a move and a comment, or some of those.
    /// Moves vary too much in length for a branch, so each is measured and copied as eight bytes.
    fn take_plain_plies(&mut self, data: &[u8], start: usize) -> Option<usize> {
        let mut at = start;
        while let Some(ply) = data[at..].first_chunk::<16>() {
            let digits = ply[..4].iter().take_while(|byte| byte.is_ascii_digit()).count();
            let number = match ply[digits..] {
                [b'.', b'.', b'.', ..] => digits + 3,
                [b'.', ..] => digits + 1,
                _ => 0,
            };
            let before = number + usize::from(ply[number] == b' ');
            let word = &ply[before..before + 8];
            let ends = (word.iter().rev())
                .fold(0, |ends, &byte| ends << 1 | u32::from(ENDS_WORD[usize::from(byte)]));
            if ends == 0 || !word[0].is_ascii_alphabetic() {
                break;
            }
            let length = ends.trailing_zeros() as usize;
            let kept = self.moves.len() + 1 + length;
            self.moves.push(b' ');
            self.moves.extend_from_slice(word);
            self.moves.truncate(kept);
            at += before + length;
            if let [b' ', b'{', comment @ ..] = &data[at..]
                && let Some(length) = plain_comment(comment)
            {
                at += length + 3;
            }
            at += usize::from(matches!(data.get(at), Some(b' ' | b'\n')));
        }
        self.has_movetext |= at > start;
        (at > start).then_some(at)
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
        if let Some(length) = plain_comment(rest) {
            return Some(Ok(start + length + 2));
        }
        let brace = memchr(b'{', rest);
        let next_game = find_event_tag(&rest[..brace.unwrap_or(rest.len())])
            .filter(|_| brace.is_some() || at_end);
        if next_game.is_none()
            && let Some(length) = memchr(b'}', rest)
        {
            return Some(Ok(start + length + 2));
        }
        self.fail(|| error!(Malformed, "a comment is never closed"));
        next_game.map(|length| start + 1 + length).or(at_end.then_some(data.len())).map(Err)
    }

    #[inline]
    fn add_tag(&mut self, tag: Tag) {
        if self.tags.len() < MAX_TAGS {
            self.tags.push(tag);
        } else {
            self.fail(|| error!(OverLimit, "the game is over the limit of {MAX_TAGS} tags"));
        }
    }

    /// Whether a tag starts a new game, though the one before has no movetext.
    fn starts_another(&self, data: &[u8], tag: &Tag, gap: &[u8]) -> bool {
        let name = &data[tag.name.clone()];
        let after_blank_line = gap.len() > 1 && count_line_ends(gap) > 1;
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
}

/// The length of the comment whose text starts here, if it holds no other brace.
#[inline(always)]
fn plain_comment(text: &[u8]) -> Option<usize> {
    memchr2(b'}', b'{', text).filter(|&length| text[length] == b'}')
}

pub(super) fn find_event_tag(text: &[u8]) -> Option<usize> {
    memmem::find_iter(text, b"[Event \"")
        .find(|&at| at > 0 && matches!(text[at - 1], b'\n' | b'\r'))
}
