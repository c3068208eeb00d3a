//! Reads moves in UCI, or in SAN as people type it. Nothing here looks at a board.

use super::words::is_space;
use crate::Error;
use crate::chess::{Color, Coord, Piece, Role};
use crate::error::{Quoted, error};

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

pub(crate) enum Token {
    Move(MoveText),
    Null,
    Unreadable,
}

/// Why a move cannot be played.
pub(crate) enum Refusal {
    Unreadable,
    Illegal,
    /// The squares that it could start from.
    Ambiguous(Vec<Coord>),
    NoPromotion,
    NeedsUci,
}

impl Refusal {
    /// The error about a move of a game.
    #[cold]
    pub fn at(self, ply: usize, word: &str, mover: Color) -> Error {
        let error = self.of(word, mover);
        Error::new(error.kind(), format!("ply {ply}: {error}"))
    }

    #[cold]
    pub fn of(self, word: &str, mover: Color) -> Error {
        let place = Quoted(word);
        match self {
            Self::Unreadable => {
                error!(Malformed, "{place} is unreadable; expected a move such as e2e4 or Nf3")
            }
            Self::Illegal => error!(IllegalMove, "{place} is illegal for {}", mover.name()),
            Self::Ambiguous(origins) => {
                let origins: Vec<_> = origins.iter().map(Coord::to_string).collect();
                error!(
                    IllegalMove,
                    "{place} is ambiguous: it can start from {}",
                    origins.join(" or ")
                )
            }
            Self::NoPromotion => {
                error!(IllegalMove, "{place} is ambiguous: it names no piece to promote to")
            }
            Self::NeedsUci => {
                error!(Unsupported, "{place} is SAN, which needs an 8x8 board; write it as UCI")
            }
        }
    }
}

/// The first word, and the text after it.
pub(crate) fn split_word(text: &str) -> (&str, &str) {
    text.split_once(|c: char| is_space(c) || c == ',').unwrap_or((text, ""))
}

/// A move without its number, and its meaning. `None` for a word such as a remark or a result.
pub(crate) fn read(word: &str) -> Option<(&str, Token)> {
    let is_dot = |c| c == '.' || c == '…';
    let after_number = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let word = if after_number.starts_with(is_dot) {
        after_number.trim_start_matches(is_dot)
    } else {
        word
    };
    let bare = word.trim_end_matches(['+', '#', '!', '?']);
    let bare = bare.strip_suffix("e.p.").or(bare.strip_suffix("ep")).unwrap_or(bare);
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let token = match bare.trim_end_matches(['+', '#']) {
        "--" | "Z0" | "0000" => Token::Null,
        "O-O" | "0-0" | "o-o" | "OO" | "00" | "O–O" | "0–0" => {
            Token::Move(MoveText::Castle(Wing::King))
        }
        "O-O-O" | "0-0-0" | "o-o-o" | "OOO" | "000" | "O–O–O" | "0–0–0" => {
            Token::Move(MoveText::Castle(Wing::Queen))
        }
        "" | "moves" | "1-0" | "0-1" | "1/2-1/2" | "½-½" | "*" => return None,
        glyph if glyph.strip_prefix('$').is_some_and(is_number) => return None,
        text => read_normal(text)
            .map_or(Token::Unreadable, |normal| Token::Move(MoveText::Normal(normal))),
    };
    Some((word, token))
}

/// Reads from the end, where the target square is the one part that every move has.
fn read_normal(text: &str) -> Option<NormalMove> {
    let (text, promotion) = split_promotion(text);
    let (rest, rank) = split_rank(text);
    let (origin, file) = split_file(rest);
    let to = Coord::new(file?.into(), rank?.into());
    let marked = origin.strip_suffix(['x', ':', '×', '-', '–']);
    let captures = marked.is_some() && !origin.ends_with(['-', '–']);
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
