//! Tells what a damaged tag line leaves behind from the start of the moves. Taken for movetext, a stray
//! comma after a tag would end the game's tags, and the next tag would start another game.

use memchr::memchr_iter;

use super::latin_1::decode;
use super::tag::starts_tag;
use crate::chess::notation::moves;
use crate::chess::notation::signs::result_length;

/// Text that stands where a game has had no movetext yet.
pub(super) struct Stray<'a> {
    /// Up to the next tag, or else to the end of its line.
    pub text: &'a [u8],
    /// What comes next: that tag, or the next line that is not blank.
    pub next: &'a [u8],
    /// A tag, or part of one, stands before it on its line.
    pub follows_tag: bool,
}

impl Stray<'_> {
    /// `header_goes_on` says that the next tag belongs to the same game.
    pub fn is_debris(&self, header_goes_on: bool) -> bool {
        let text = decode(self.text);
        let is_move = |word: &str| moves::is_move(word) || moves::has_foreign_letter(word);
        if self.text.starts_with(b"{") {
            let is_alone = self.follows_tag && self.text.trim_ascii() == b"{";
            !self.text.contains(&b'}') && (header_goes_on || is_alone || lost_bracket(self.text))
        } else if moves::words(&text).next().is_some_and(is_move) && !self.text.ends_with(b"\"]") {
            false
        } else if header_goes_on || self.has_part_of_tag() {
            true
        } else if result_length(self.text).is_some() {
            let starts_moves = moves::words(&decode(self.next)).next().is_some_and(is_move);
            self.follows_tag && (starts_moves || self.next.starts_with(b"1."))
        } else {
            let has_number = || text.contains(|c: char| c.is_ascii_digit()) && text.contains('.');
            self.follows_tag && !has_number() && !moves::words(&text).any(is_move)
        }
    }

    /// A quote with a bracket, outside any comment.
    pub fn has_part_of_tag(&self) -> bool {
        let outside = self.text.split(|&byte| byte == b'{').next().unwrap_or_default();
        outside.contains(&b'"') && (outside.contains(&b']') || outside.contains(&b'['))
    }
}

/// Where the first tag on the line starts, outside any comment that closes there.
pub(super) fn find_tag(line: &[u8]) -> Option<usize> {
    let from = line.iter().rposition(|&byte| byte == b'}').filter(|_| line.starts_with(b"{"));
    memchr_iter(b'[', line).find(|&at| Some(at) > from && starts_tag(&line[at..]))
}

/// Whether the line is a tag with a `{` before its bracket, or in place of it.
pub(super) fn lost_bracket(line: &[u8]) -> bool {
    let Some(rest) = line.strip_prefix(b"{") else { return false };
    let name = rest.strip_prefix(b"[").unwrap_or(rest);
    let letters = name.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    letters > 0 && name[letters..].starts_with(b" \"") && name.trim_ascii_end().ends_with(b"\"]")
}
