//! Measures a ply as programs write it: a number, a move and a comment, or some of those.
//!
//! Their lengths vary too much for a branch. So each kind of byte becomes a mask, in which a carry
//! runs over a whole word at once.

use std::ops::Range;

use super::comment;
use crate::simd::{places, places_of};

/// The bytes that end a word of movetext, beside spaces and control characters.
pub(super) const PUNCTUATION: [u8; 7] = *b"{}();[$";

/// The place of the move that the text starts with, after any blanks and any number. It has two to
/// seven bytes, and starts within the first nine. `None` too at move 1, which may start another game.
#[inline(always)]
pub(super) fn ordinary_move(text: &[u8; 16]) -> Option<Range<usize>> {
    let past = |run: u32, from: u32| (run + from) & !run;
    let (blanks, dots) = (places(text, 0..=b' '), places_of(text, b'.'));
    let number = past(blanks, 1);
    let after_digits = past(places(text, b'0'..=b'9'), number);
    let first = past(blanks, past(dots, after_digits));
    let ends = PUNCTUATION.iter().fold(blanks, |ends, &byte| ends | places_of(text, byte));
    let start = first.trailing_zeros() as usize;
    let length = (ends >> start).trailing_zeros() as usize;
    let is_move_one = places_of(text, b'1') & number & dots >> 1 != 0;
    let has_dots = after_digits & (dots | number) != 0;
    (start <= 8 && (2..8).contains(&length) && text[start].is_ascii_alphabetic())
        .then_some(start..start + length)
        .filter(|_| has_dots && !is_move_one)
}

/// Where the `}` is of a comment that opens at `open`, if it holds no other brace. No brace may come
/// before it.
///
/// A short one is found from the start of the ply, so the next ply need not wait for this one's move
/// to be measured.
#[inline(always)]
pub(super) fn comment_end(ply: &[u8], open: usize) -> Option<usize> {
    if let Some(near) = ply.first_chunk::<32>() {
        let close = places_of(near, b'}').trailing_zeros() as usize;
        let inner = places_of(near, b'{') >> open >> 1;
        if close < 32 && open + inner.trailing_zeros() as usize >= close {
            return Some(close);
        }
    }
    comment::ordinary_length(&ply[open + 1..]).map(|length| open + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_move_after_a_whole_number_is_ordinary() {
        for (text, expected) in [
            ("e4 e5", Some("e4")),
            (" 12. Nbxd2+ {", Some("Nbxd2+")),
            ("\r\n100...\nO-O-O#$1", None),
            ("100...\r\nO-O-O#$1", Some("O-O-O#")),
            ("11.exd8=Q+(", Some("exd8=Q+")),
            ("... e5)", Some("e5")),
            (" 1. e4", None),
            ("1... e5", None),
            ("12 e4", None),
            ("12e4", None),
            ("2. N 3.", None),
            ("2. Nb1xd2+!", None),
            ("2. 0-0", None),
            ("2. {text}", None),
            ("", None),
        ] {
            let padded = format!("{text:16}");
            let place = ordinary_move(padded.as_bytes().first_chunk().unwrap());
            assert_eq!(place.map(|place| &padded[place]), expected, "{text:?}");
        }
    }

    #[test]
    fn a_comment_of_any_length_ends_at_its_brace_unless_it_has_another() {
        for length in 0..40 {
            let text = "x".repeat(length);
            for after in ["", " e5 { the comment on the next move }", "{"] {
                let end = |text: &str| comment_end(format!("e4 {{{text}}}{after}").as_bytes(), 3);
                assert_eq!(end(&text), Some(4 + length));
                assert_eq!(end(&format!("{text}{{")), None);
                assert_eq!(end(&format!("{{{text}")), None);
            }
        }
    }
}
