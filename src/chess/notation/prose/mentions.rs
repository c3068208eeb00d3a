//! The moves that a text names.
//!
//! Prose names squares as well as moves, and a square looks like a pawn's move. The words around it
//! tell them apart.

use std::borrow::Cow;

use crate::chess::Size;
use crate::chess::notation::moves::{self, MoveText, Token};

/// After one of these, or before one of the next, a square is only a place.
const BEFORE_PLACE: &str =
    "on at from to the of square squares attacks attacking defends defending controls controlling";
const AFTER_PLACE: &str = "square squares pawn knight bishop rook queen king";
/// Between a piece and its target.
const LINKS: &str = "to x takes captures times";
/// Between a piece and such a link, as in `queen moves to e2`.
const VERBS: &str = "moves move goes jumps slides steps retreats advances back";
const PIECES: [(&str, &str); 6] =
    [("king", "K"), ("queen", "Q"), ("rook", "R"), ("bishop", "B"), ("knight", "N"), ("pawn", "")];
/// Just before a move, or before a verb before it. `t` is what is left of `don't`.
const DENIALS: &str = "not t never cannot avoid except than instead neither nor";
/// No move is a longer word.
const LONGEST_WORD: usize = 24;

#[derive(Debug)]
pub(super) struct Mention {
    pub text: String,
    /// The number of words before it.
    pub place: usize,
    /// It is in several words, such as `queen to h5`.
    pub is_spoken: bool,
    pub follows_or: bool,
}

pub(super) struct Mentions {
    /// Without those that the text denies, as in `not Qxe5`.
    pub moves: Vec<Mention>,
    /// The text has nothing but moves and their numbers.
    pub is_line: bool,
}

pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let is_gap =
        |c: char| c.is_whitespace() || ",;:()[]{}<>\"'`*_$\\|~“”‘’«»—→：，。（）".contains(c);
    let trimmed = text.split(is_gap).map(|word| word.trim_end_matches(['.', '…']));
    trimmed.filter(|word| word.contains(char::is_alphanumeric))
}

/// Whether the word is one of a list that has spaces between them, in any letter case.
pub(super) fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

impl Mentions {
    pub fn of(text: &str, size: Size) -> Self {
        let mut found = Self { moves: Vec::new(), is_line: true };
        let (mut words, mut before, mut last_denied) =
            (words(text).enumerate().peekable(), [""; 3], None);
        while let Some((place, word)) = words.next() {
            let after = words.peek().map_or("", |&(_, word)| word);
            let [_, earlier, last] = before;
            if let Some((text, is_spoken)) = found.read(before, word, after, size) {
                let follows_or = last.eq_ignore_ascii_case("or");
                let is_denied = is_among(last, DENIALS)
                    || is_among(earlier, DENIALS) && is_among(last, "play playing of be")
                    || follows_or && last_denied == Some(place - 2);
                if is_denied {
                    (last_denied, found.is_line) = (Some(place), false);
                } else {
                    found.moves.push(Mention { text, place, is_spoken, follows_or });
                }
            }
            before = [earlier, last, word];
        }
        found
    }

    /// The move that ends in this word, and whether it is spoken.
    fn read(
        &mut self,
        before: [&str; 3],
        word: &str,
        after: &str,
        size: Size,
    ) -> Option<(String, bool)> {
        if word.len() > LONGEST_WORD || is_among(after, "diagonal") {
            self.is_line = false;
            return None;
        } else if let Some(castling) = spoken_castling(before[2], word) {
            return Some((castling.into(), true));
        }
        let word = with_small_squares(word);
        match moves::read(&word).filter(|_| !matches!(&*word, "00" | "000" | "OO")) {
            Some((name, Token::Move(mv))) if mv.is_on(size) && !is_square(name, &mv) => {
                Some((name.into(), false))
            }
            Some((name, Token::Move(mv))) if mv.is_on(size) => {
                self.read_square(before, name, after)
            }
            other => {
                self.is_line &= other.is_none() || word.parse::<u16>().is_ok();
                None
            }
        }
    }

    fn read_square(
        &mut self,
        before: [&str; 3],
        square: &str,
        after: &str,
    ) -> Option<(String, bool)> {
        let [earliest, earlier, last] = before;
        let is_linked = is_among(last, LINKS);
        let mover = match is_linked {
            true if is_among(earlier, VERBS) => earliest,
            true => earlier,
            false => last,
        };
        let origin = with_small_squares(mover);
        let is_en_passant_field =
            is_among(earlier, "w b") && last.chars().all(|c| "KQkq".contains(c));
        if is_among(after, AFTER_PLACE) && !is_linked
            || is_among(after, "square") && piece_letter(mover).is_none()
            || is_en_passant_field
        {
            self.is_line = false;
            None
        } else if let Some(letter) = piece_letter(mover) {
            Some((format!("{letter}{square}"), true))
        } else if is_linked && origin.len() == 2 && moves::is_move(&origin) {
            // As in `e2 to e4`, whose first square is no move of its own.
            self.moves.pop_if(|latest| latest.text.ends_with(&*origin) && latest.text.len() <= 3);
            Some((format!("{origin}{square}"), true))
        } else {
            (!is_linked && !is_among(last, BEFORE_PLACE)).then(|| (square.into(), false))
        }
    }
}

/// Squares in capitals, as in `G5` and `E2E4`, made small. Any other word stays.
fn with_small_squares(word: &str) -> Cow<'_, str> {
    match word.as_bytes() {
        [b'A'..=b'H', b'1'..=b'8']
        | [b'A'..=b'H', b'1'..=b'8', b'A'..=b'H', b'1'..=b'8', ..]
        | [b'A'..=b'H', b'1'..=b'8', b'-', b'A'..=b'H', b'1'..=b'8', ..] => {
            word.to_ascii_lowercase().into()
        }
        _ => word.into(),
    }
}

/// Such as `castle kingside` or `long castling`.
fn spoken_castling(first: &str, second: &str) -> Option<&'static str> {
    let is_castling =
        |word: &str| word.get(..5).is_some_and(|start| start.eq_ignore_ascii_case("castl"));
    let wing = if is_castling(first) { second } else { is_castling(second).then_some(first)? };
    let wings = [("kingside king-side short", "O-O"), ("queenside queen-side long", "O-O-O")];
    wings.into_iter().find(|(names, _)| is_among(wing, names)).map(|(_, castling)| castling)
}

pub(super) fn without_marks(name: &str) -> &str {
    name.trim_end_matches(['+', '#', '!', '?'])
}

fn is_square(name: &str, mv: &MoveText) -> bool {
    matches!(mv, MoveText::Normal(_))
        && without_marks(name).get(1..).is_some_and(|rank| rank.parse::<u8>().is_ok())
}

/// From its name or its letter.
fn piece_letter(word: &str) -> Option<&'static str> {
    let is_it = |(name, letter): &(&str, &str)| {
        name.eq_ignore_ascii_case(word) || !word.is_empty() && *letter == word
    };
    PIECES.into_iter().find(is_it).map(|(_, letter)| letter)
}
