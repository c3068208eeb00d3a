//! Takes the moves of a game from its text, one at a time, and names the place of any fault.

use std::cell::OnceCell;

use super::rules::{CoordMove, Played, Rules};
use crate::Error;
use crate::chess::notation::marks::Marks;
use crate::chess::notation::moves::{self, MoveText, NormalMove, Token};
use crate::chess::notation::refusal::Refusal;
use crate::chess::{Coord, Role};

/// A pass has no move.
type Ply<P> = Played<P, Option<CoordMove>>;

#[derive(Debug)]
pub(crate) struct MoveReader<'a> {
    all: &'a str,
    rest: &'a str,
    has_bare_pawn_move: OnceCell<bool>,
}

impl<'a> MoveReader<'a> {
    pub fn new(all: &'a str) -> Self {
        Self { all, rest: all, has_bare_pawn_move: OnceCell::new() }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest.as_bytes()
    }

    /// The length of the text that has been read.
    pub fn offset(&self) -> usize {
        self.all.len() - self.rest.len()
    }

    /// Those of the move that was played last.
    pub fn marks(&self) -> Marks {
        marks_before(self.all, self.offset())
    }

    pub fn skip(&mut self, bytes: usize) {
        self.rest = &self.rest[bytes..];
    }

    /// Plays the next move, if it is one that the kernel knows.
    #[inline(always)]
    pub fn play_ordinary<P: Rules>(&mut self, position: &P) -> Option<Ply<P>> {
        let (Played { mv, after, resets_clock }, length) =
            position.play_one_ordinary(self.rest())?;
        self.skip(length);
        Some(Played { mv: Some(mv), after, resets_clock })
    }

    /// Plays the next move, which has `plies` before it.
    #[inline]
    pub fn play_next<P: Rules>(
        &mut self,
        position: &P,
        plies: usize,
    ) -> Option<Result<Ply<P>, Error>> {
        let (word, token) = loop {
            let word;
            (word, self.rest) = moves::split_word(Some(self.rest).filter(|rest| !rest.is_empty())?);
            if let Some(read) = moves::read(word) {
                break read;
            }
        };
        let turn = position.turn();
        let played = match token {
            Token::Move(text) if word.starts_with('P') && self.is_dutch(position, text) => {
                return Some(Err(Refusal::ForeignLetter.at(plies + 1, word, turn)));
            }
            token => position.play_token(&token),
        };
        // A foreign letter explains an earlier fault too: the French R is a king.
        let foreign =
            || moves::words(self.all).enumerate().find(|(_, word)| moves::has_foreign_letter(word));
        Some(played.map_err(|why| match foreign() {
            Some((ply, word)) => Refusal::ForeignLetter.at(ply + 1, word, turn),
            None => why.at(plies + 1, word, turn),
        }))
    }

    /// P is the Dutch knight, in a game whose pawns have no letter.
    #[cold]
    fn is_dutch(&self, position: &impl Rules, text: MoveText) -> bool {
        let MoveText::Normal(normal) = text else { return false };
        let as_knight = MoveText::Normal(NormalMove { role: Some(Role::Knight), ..normal });
        let is_square = |word: &str| word.parse::<Coord>().is_ok();
        position.play_text(&as_knight).is_ok()
            && *self.has_bare_pawn_move.get_or_init(|| moves::words(self.all).any(is_square))
    }
}

/// Those of the move whose word ends at this place, or just before it.
pub(super) fn marks_before(all: &str, end: usize) -> Marks {
    let (read, mut later) = (all[..end].trim_end_matches(moves::is_gap), &all[end..]);
    let word = read.rsplit(moves::is_gap).next().unwrap_or_default();
    while let (remark, after) = moves::split_word(later)
        && !later.is_empty()
        && moves::read(remark).is_none()
    {
        later = after;
    }
    Marks::read(word, &all[read.len() - word.len()..all.len() - later.len()])
}
