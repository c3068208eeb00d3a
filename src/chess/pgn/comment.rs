//! Where a comment ends. The standard ends it at the first `}`, but people put braces inside.

use memchr::{memchr_iter, memchr2, memchr3_iter};

use super::latin_1::decode;
use super::numbering::NumberedPly;
use crate::chess::notation::moves::is_move;

/// How far a `}` is looked for to balance an inner `{`, in bytes, braces and depth. They keep the scan
/// linear.
const LONGEST_NEST: usize = 4096;
const MOST_BRACES: usize = 32;
const DEEPEST_NEST: usize = 4;

pub(crate) enum End {
    /// It is this long, with its `}`.
    Closed(usize),
    /// By the standard it is this long. But moves stand just before an inner `{`, and may be the
    /// game's own after a lost `}`. The ply is the last of them, where they have a number.
    Doubtful(usize, Option<NumberedPly>),
    /// Its `}` is lost. Scanning goes on this far in, so that it swallows no other game.
    Lost(usize),
}

/// The length of the comment whose text starts here, with its `}`, if it holds no other brace.
#[inline(always)]
pub(crate) fn ordinary_length(text: &[u8]) -> Option<usize> {
    memchr2(b'}', b'{', text).filter(|&length| text[length] == b'}').map(|length| length + 1)
}

/// `text` follows the `{`. `None` if more data is needed to tell.
pub(crate) fn end(text: &[u8], at_end: bool) -> Option<End> {
    if let Some(length) = ordinary_length(text) {
        return Some(End::Closed(length));
    }
    let (mut first_inner, mut open, mut next_game) = (None, 0, None);
    for at in memchr3_iter(b'}', b'{', b'[', text) {
        match text[at] {
            b'}' => return end_of_nest(text, at_end, first_inner?, open, at),
            b'{' => (first_inner, open) = (first_inner.or(Some(at)), open + 1),
            _ => next_game = next_game.or(is_event_tag(text, at).then_some(at)),
        }
        if let Some(next_game) = next_game.filter(|_| open > 0) {
            return Some(End::Lost(next_game));
        }
    }
    at_end.then_some(End::Lost(next_game.unwrap_or(text.len())))
}

/// Each of the `open` inner braces owns a `}`, so long as there are enough before the next comment.
fn end_of_nest(
    text: &[u8],
    at_end: bool,
    first_inner: usize,
    mut open: usize,
    first_close: usize,
) -> Option<End> {
    let near = &text[..text.len().min(first_close + LONGEST_NEST)];
    let is_all = at_end || near.len() == first_close + LONGEST_NEST;
    let mut at = first_close + 1;
    for _ in 0..MOST_BRACES {
        let brace = memchr2(b'}', b'{', &near[at..]).map(|length| at + length);
        let gap = &near[at..brace.unwrap_or(near.len())];
        let opens_after_move = brace.is_some_and(|at| text[at] == b'{') && last_move(gap).is_some();
        if opens_after_move || find_event_tag(gap).is_some() || brace.is_none() && is_all {
            break;
        }
        at = brace? + 1;
        open = if text[at - 1] == b'{' { open + 1 } else { open - 1 };
        if open == 0 {
            return Some(End::Closed(at));
        } else if open > DEEPEST_NEST {
            break;
        }
    }
    let length = first_close + 1;
    Some(
        last_move(&text[..first_inner])
            .map_or(End::Closed(length), |ply| End::Doubtful(length, ply)),
    )
}

/// Where the last word is a move that stands alone, or has a move number among the last three words.
/// In that case it comes with its ply.
fn last_move(text: &[u8]) -> Option<Option<NumberedPly>> {
    let text = text.trim_ascii_end();
    let text = decode(Some(&text[text.len().saturating_sub(40)..]).filter(|end| end.len() > 1)?);
    let words = || text.split_whitespace().rev();
    words().next().filter(|word| is_move(word))?;
    let numbered = words().take(3).enumerate().find_map(|(later, word)| {
        let plies = later + usize::from(is_move(word));
        Some(NumberedPly::read(word.as_bytes())?.after(plies - 1))
    });
    (numbered.is_some() || words().count() == 1).then_some(numbered)
}

fn is_event_tag(text: &[u8], at: usize) -> bool {
    matches!(text[..at], [.., b'\n' | b'\r']) && text[at..].starts_with(b"[Event \"")
}

pub(crate) fn find_event_tag(text: &[u8]) -> Option<usize> {
    memchr_iter(b'[', text).find(|&at| is_event_tag(text, at))
}
