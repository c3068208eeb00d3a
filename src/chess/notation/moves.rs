//! Reads moves in UCI, or in SAN as people type it. Nothing here looks at a board.

use super::signs;
use super::words::is_space;
use crate::chess::{Coord, Piece, Role, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wing {
    King,
    Queen,
}

/// What the text of a move says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MoveText {
    Castle(Wing),
    Normal(NormalMove),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NormalMove {
    /// Unknown only where the whole origin is given, as in UCI.
    pub role: Option<Role>,
    pub from_file: Option<u8>,
    pub from_rank: Option<u8>,
    pub captures: bool,
    pub to: Coord,
    pub promotion: Option<Role>,
}

impl MoveText {
    /// Whether the board has the squares that it names.
    pub fn is_on(&self, size: Size) -> bool {
        let Self::Normal(NormalMove { from_file, from_rank, to, .. }) = *self else { return true };
        size.contains(to)
            && size
                .contains(Coord::new(from_file.unwrap_or(0).into(), from_rank.unwrap_or(0).into()))
    }
}

pub(crate) enum Token {
    Move(MoveText),
    Null,
    Unreadable,
}

/// What stands between moves. Web pages put characters of no width there.
pub(crate) fn is_gap(c: char) -> bool {
    is_space(c) || matches!(c, ',' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
}

/// The first word, and the text after it.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    let ascii = text.bytes().take_while(|&byte| byte.is_ascii_graphic() && byte != b',').count();
    let (word, rest) = match text.as_bytes().get(ascii) {
        Some(b' ') => (&text[..ascii], &text[ascii + 1..]),
        _ => text.split_once(is_gap).unwrap_or((text, "")),
    };
    if word.ends_with('N')
        && word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.') == "N"
    {
        // In `N f3` it may be a knight as well as a novelty, so the two stay one unreadable word.
        let next = rest.trim_start_matches(is_gap);
        if next.starts_with(|c: char| c.is_ascii_lowercase()) {
            return text
                .split_at(text.len() - next.len() + next.find(is_gap).unwrap_or(next.len()));
        }
    }
    (word, rest)
}

/// Each word that is meant as a move, without its number.
pub(crate) fn words(mut text: &str) -> impl Iterator<Item = &str> {
    let all = std::iter::from_fn(move || {
        let word;
        (word, text) = split_word(Some(text).filter(|text| !text.is_empty())?);
        Some(word)
    });
    all.filter_map(|word| Some(read(word)?.0))
}

/// Whether the word reads as a move, be it a legal one or not.
pub(crate) fn is_move(word: &str) -> bool {
    matches!(read(word), Some((_, Token::Move(_) | Token::Null)))
}

/// A move without its number, and its meaning. `None` for a word such as a remark or a result.
pub(crate) fn read(word: &str) -> Option<(&str, Token)> {
    // Most words are an ordinary move, with nothing to take off.
    if let [b'A'..=b'Z' | b'a'..=b'z', .., b'1'..=b'8'] = word.as_bytes()
        && let Some(normal) = read_normal(word)
    {
        return Some((word, Token::Move(MoveText::Normal(normal))));
    }
    let is_dot = |c| c == '.' || c == '…';
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let word =
        if after_number.starts_with(is_dot) && signs::result_length(word.as_bytes()).is_none() {
            after_number.trim_start_matches(is_dot)
        } else {
            word
        };
    let bare = word.trim_end_matches(['+', '#', '!', '?']);
    let token = match read_bare(bare)? {
        Token::Unreadable => read_bare(signs::without_signs(word))?,
        _ if bare.ends_with('N') && !signs::promotes_to_knight(bare) => {
            read_bare(signs::without_signs(word))?
        }
        token => token,
    };
    Some((word, token))
}

fn read_bare(word: &str) -> Option<Token> {
    Some(match word {
        "--" | "<>" | "Z0" | "0000" | "@@@@" => Token::Null,
        "O-O" | "OO" | "00" => Token::Move(MoveText::Castle(Wing::King)),
        "O-O-O" | "OOO" | "000" => Token::Move(MoveText::Castle(Wing::Queen)),
        // The oldest clients write `moves` a second time where they add a column of them.
        "" | "moves" => return None,
        _ => (read_normal(word).map(MoveText::Normal).or_else(|| read_castling(word)))
            .map_or(Token::Unreadable, Token::Move),
    })
}

/// With letters or zeros, and any dash that print has.
fn read_castling(word: &str) -> Option<MoveText> {
    let mut rings = word.split(signs::DASHES);
    let count =
        rings.try_fold(0, |count, ring| matches!(ring, "O" | "0" | "o").then_some(count + 1));
    match count? {
        2 => Some(MoveText::Castle(Wing::King)),
        3 => Some(MoveText::Castle(Wing::Queen)),
        _ => None,
    }
}

/// Whether the word would be a move, but for a piece letter that English does not have.
pub(crate) fn has_foreign_letter(word: &str) -> bool {
    let word = word.trim_end_matches(['+', '#', '!', '?']);
    let is_foreign =
        |c: char| c.is_alphabetic() && !c.is_ascii_lowercase() && read_role(c).is_none();
    let (moved, promoted) =
        (word.trim_start_matches(is_foreign), word.trim_end_matches(is_foreign));
    let letters = word.chars().count() - moved.chars().count();
    !is_move(word)
        && ((1..=2).contains(&letters) && is_move(&format!("N{moved}"))
            || promoted != word && is_move(&format!("{promoted}Q")))
}

/// Reads from the end, where the target square is the one part that every move has.
fn read_normal(text: &str) -> Option<NormalMove> {
    let (text, promotion) = split_promotion(text);
    let (rest, rank) = split_rank(text);
    let (origin, file) = split_file(rest);
    let to = Coord::new(file?.into(), rank?.into());
    let captured = origin.strip_suffix(['x', ':', '×']);
    let (captures, marked) = (captured.is_some(), captured.or(origin.strip_suffix(signs::DASHES)));
    let (rest, from_rank) = split_rank(marked.unwrap_or(origin));
    let (letter, from_file) = split_file(rest);
    let normal =
        |role, from_file| Some(NormalMove { role, from_file, from_rank, captures, to, promotion });

    let mut symbols = letter.trim_end_matches(['\u{fe0e}', '\u{fe0f}']).chars();
    match (symbols.next(), symbols.next(), from_file) {
        (Some(symbol), None, _) => normal(Some(read_role(symbol)?), from_file),
        (None, _, Some(_)) if from_rank.is_some() => normal(None, from_file),
        // A lone lower-case letter is a pawn's file if a pawn could come from there, else a piece.
        (None, _, Some(file)) if file > 7 || (file == 1 && to.file() != 0 && to.file() != 2) => {
            normal(Some(read_role(char::from(b'a' + file))?), None)
        }
        (None, ..) => normal(Some(Role::Pawn), from_file),
        (Some(_), Some(_), _) => None,
    }
}

fn read_role(symbol: char) -> Option<Role> {
    if symbol == 'S' {
        Some(Role::Knight)
    } else {
        Piece::from_char(symbol).map(|piece| piece.role)
    }
}

/// Takes `=Q`, `Q`, `q`, `/Q` or `(Q)` off the end.
fn split_promotion(text: &str) -> (&str, Option<Role>) {
    let mut symbols = text.strip_suffix(')').unwrap_or(text).chars();
    match symbols.next_back().and_then(read_role).filter(|role| Role::PROMOTIONS.contains(role)) {
        Some(role) => {
            (symbols.as_str().strip_suffix(['=', '/', '(']).unwrap_or(symbols.as_str()), Some(role))
        }
        None => (text, None),
    }
}

fn split_rank(text: &str) -> (&str, Option<u8>) {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit());
    match text[rest.len()..].parse::<u8>() {
        Ok(rank @ 1..=26) => (rest, Some(rank - 1)),
        _ => (text, None),
    }
}

fn split_file(text: &str) -> (&str, Option<u8>) {
    match text.bytes().next_back() {
        Some(file @ b'a'..=b'z') => (&text[..text.len() - 1], Some(file - b'a')),
        _ => (text, None),
    }
}
