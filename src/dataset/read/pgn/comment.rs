//! Where a comment ends. The standard ends it at the first `}`, but people put braces inside.

use memchr::{memchr, memchr_iter, memchr2, memmem};

use crate::chess::notation::moves::is_move;
use crate::dataset::decode::decode;

/// How far a `}` is looked for to balance an inner `{`. It keeps the scan linear.
const LONGEST_NEST: usize = 4096;

pub(super) enum End {
    /// It is this long, with its `}`.
    Closed(usize),
    /// Its `}` is lost. Scanning goes on this far in, so that it swallows no other game.
    Lost(usize),
}

/// The length of the comment whose text starts here, with its `}`, if it holds no other brace.
#[inline(always)]
pub(super) fn plain_length(text: &[u8]) -> Option<usize> {
    memchr2(b'}', b'{', text).filter(|&length| text[length] == b'}').map(|length| length + 1)
}

/// `text` follows the `{`. `None` if more data is needed to tell.
pub(super) fn end(text: &[u8], at_end: bool) -> Option<End> {
    if let Some(length) = plain_length(text) {
        return Some(End::Closed(length));
    }
    let close = memchr(b'}', text);
    let inner = &text[..close.unwrap_or(text.len())];
    let is_certain = at_end || memchr(b'{', inner).is_some();
    if let Some(next_game) = find_event_tag(inner).filter(|_| is_certain) {
        return Some(End::Lost(next_game));
    }
    let Some(close) = close else { return at_end.then_some(End::Lost(text.len())) };

    // Each inner `{` owns a `}`, so long as there are enough of those before the next comment.
    let (near, is_all) = (
        &text[..text.len().min(close + LONGEST_NEST)],
        at_end || text.len() >= close + LONGEST_NEST,
    );
    let (mut at, mut open, mut balanced) = (close + 1, memchr_iter(b'{', inner).count(), None);
    while open > 0 && balanced.is_none() {
        let brace = memchr2(b'}', b'{', &near[at..]).map(|length| at + length);
        let gap = &near[at..brace.unwrap_or(near.len())];
        let opens_after_move = brace.is_some_and(|at| text[at] == b'{') && ends_in_move(gap);
        if opens_after_move || find_event_tag(gap).is_some() || brace.is_none() && is_all {
            break;
        }
        at = brace? + 1;
        open = if text[at - 1] == b'{' { open + 1 } else { open - 1 };
        balanced = (open == 0).then_some(at);
    }
    let end = balanced.unwrap_or(close + 1);
    // Moves just before an inner `{` are most likely the game's own, after a lost `}`.
    let before_inner = &inner[..memchr(b'{', inner).unwrap_or(0)];
    Some(if balanced.is_none() && ends_in_move(before_inner) {
        End::Lost(end)
    } else {
        End::Closed(end)
    })
}

/// Whether the last word is a move, and a move number stands among the last three.
fn ends_in_move(text: &[u8]) -> bool {
    let text = decode(&text[text.len().saturating_sub(40)..]);
    let last_words = || text.split_whitespace().rev().take(3);
    let is_numbered =
        |word: &str| word.split_once('.').is_some_and(|(number, _)| number.parse::<u16>().is_ok());
    let is_one_move = text.split_whitespace().count() == 1;
    last_words().next().is_some_and(is_move) && (is_one_move || last_words().any(is_numbered))
}

pub(super) fn find_event_tag(text: &[u8]) -> Option<usize> {
    memmem::find_iter(text, b"[Event \"")
        .find(|&at| at > 0 && matches!(text[at - 1], b'\n' | b'\r'))
}
