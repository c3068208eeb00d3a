//! Reads a list of pieces, such as `white Ke1 R(5,3) black Ke8`.

use super::setup::{Pieces, Setup};
use super::words::read_turn;
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::{Color, Coord, Options, Piece, Role, Size};

pub(super) fn is_piece_list(text: &str) -> bool {
    words(text).next().is_some_and(|word| {
        read_color(word).is_some()
            || read_piece(word).is_some_and(|(_, place)| read_place(place).is_some())
    })
}

pub(super) fn read<'a>(text: &str, options: &Options) -> Result<Setup<'a>, Error> {
    let mut pieces: Vec<(Coord, Piece)> = Vec::new();
    let (mut side, mut turn) = (None, None);
    let mut words = words(text).peekable();
    while let Some(word) = words.next() {
        if let Some(color) = read_color(word) {
            side = Some(color);
        } else if words.peek().is_none() && read_turn(word).is_some() {
            turn = read_turn(word);
        } else {
            let (coord, piece) = read_entry(word, side, options.size).map_err(|why| {
                error!(Malformed, "piece {} is {}, {why}", pieces.len() + 1, Quoted(word))
            })?;
            if pieces.iter().any(|&(taken, _)| taken == coord) {
                return Err(error!(IllegalPosition, "two pieces stand on {coord}"));
            }
            pieces.push((coord, piece));
        }
    }
    Ok(Setup { turn, ..Setup::new(Pieces::Listed(pieces), options) })
}

/// Splits at spaces and punctuation, but not inside parentheses.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    let is_gap = move |c: char| {
        inside = (inside || c == '(') && c != ')';
        !inside && (c.is_whitespace() || matches!(c, ',' | ';' | ':'))
    };
    text.split(is_gap).filter(|word| !word.is_empty())
}

fn read_color(word: &str) -> Option<Color> {
    Color::ALL.into_iter().find(|color| word.eq_ignore_ascii_case(color.name()))
}

/// Under a colour word that word decides; elsewhere the letter's case does.
fn read_entry(word: &str, side: Option<Color>, size: Size) -> Result<(Coord, Piece), String> {
    let named = read_piece(word).and_then(|(piece, place)| Some((piece, read_place(place)?)));
    let bare_pawn = || Some((Piece { color: side?, role: Role::Pawn }, read_place(word)?));
    let (piece, (file, rank)) =
        named.or_else(bare_pawn).ok_or("expected one such as Re3 or R(5,3)")?;
    if !(1..=size.files()).contains(&file) || !(1..=size.ranks()).contains(&rank) {
        return Err(format!("which is off the {size} board"));
    }
    Ok((Coord::new(file - 1, rank - 1), Piece { color: side.unwrap_or(piece.color), ..piece }))
}

fn read_piece(word: &str) -> Option<(Piece, &str)> {
    let mut symbols = word.chars();
    let piece = Piece::from_char(match symbols.next()? {
        'S' => 'N',
        's' => 'n',
        symbol => symbol,
    })?;
    Some((piece, symbols.as_str().trim_start_matches(['\u{fe0e}', '\u{fe0f}'])))
}

/// File and rank, from 1, out of `e3` or `(5,3)`.
fn read_place(text: &str) -> Option<(usize, usize)> {
    if let Some(pair) = text.strip_prefix('(') {
        let (file, rank) = pair.strip_suffix(')')?.split_once(',')?;
        return Some((file.trim().parse().ok()?, rank.trim().parse().ok()?));
    }
    let file = text.bytes().next().filter(u8::is_ascii_alphabetic)?.to_ascii_lowercase() - b'a';
    let rank = Some(&text[1..]).filter(|rank| !rank.starts_with('+'))?.parse().ok()?;
    Some((usize::from(file) + 1, rank))
}
