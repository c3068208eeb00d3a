//! Follows a game's move numbers, which settle what its punctuation leaves in doubt.

use super::latin_1::decode;
use crate::chess::notation::moves;

/// A ply as its number names it: twice the number, and one more for Black.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NumberedPly(usize);

impl NumberedPly {
    /// From a text that starts such as `12. e4`, `12... e5` or `12. ... e5`.
    pub fn read(text: &[u8]) -> Option<Self> {
        let digits = text.iter().take(5).take_while(|byte| byte.is_ascii_digit()).count();
        let number: usize = str::from_utf8(&text[..digits]).ok()?.parse().ok()?;
        let (rest, ellipsis) = (&text[digits..], "…".as_bytes());
        let after_dot = rest.strip_prefix(b".").or(rest.starts_with(ellipsis).then_some(rest))?;
        let after_dot = after_dot.trim_ascii_start();
        let is_blacks = after_dot.starts_with(b".") || after_dot.starts_with(ellipsis);
        Some(Self(2 * number + usize::from(is_blacks)))
    }

    pub const fn white(number: usize) -> Self {
        Self(2 * number)
    }

    pub fn after(self, plies: usize) -> Self {
        Self(self.0 + plies)
    }
}

#[derive(Default)]
pub(crate) struct Numbering {
    /// Unless the first move has no number.
    pub first: Option<NumberedPly>,
    /// How much of the moves is counted, and the plies in that.
    counted: (usize, usize),
}

impl Numbering {
    /// The ply that follows these moves, which have only grown since the last call.
    pub fn next(&mut self, moves: &[u8]) -> Option<NumberedPly> {
        let (first, (bytes, plies)) = (self.first?, self.counted);
        self.counted = (moves.len(), plies + moves::words(&decode(&moves[bytes..])).count());
        Some(first.after(self.counted.1))
    }
}
