//! Reads FEN and EPD, with care for every odd form. Ordinary FENs go to the kernel first.

use super::faults::{check_shape, unexpected_symbol, unexpected_text, wrong_size};
use super::moves::Wing;
use super::setup::{CastlingClaim, Pieces, RookClaim, Setup};
use super::words::{after_word, read_turn, split_field};
use super::{epd, frame, piece_list};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::{Color, Coord, Options, Piece, Size};

/// Digits mean FEN. A full board has none, but has FEN's later fields.
pub(super) fn is_fen(text: &str, size: Size) -> bool {
    let mut words = text.split_whitespace();
    let first = words.next().unwrap_or_default();
    if first.starts_with('[')
        || first.starts_with("startpos")
        || after_word(text, "startpos").is_some()
    {
        false
    } else if first.bytes().any(|byte| byte.is_ascii_digit()) {
        first.contains('/')
            || size.ranks() == 1
            || !piece_list::is_piece_list(text)
                && text.lines().next().and_then(frame::row).is_none()
    } else {
        first.split('/').count() == size.ranks()
            && first.chars().all(|c| c == '/' || Piece::from_char(c).is_some())
            && words.next().and_then(read_turn).is_some()
            && words.next().is_some_and(|word| word == "-" || word.len() > 1)
    }
}

pub(super) fn read<'a>(text: &'a str, options: &Options) -> Result<Setup<'a>, Error> {
    let (placement, rest) = split_field(text);
    let pieces = match dashed(placement, options.size) {
        Some(ranks) => read_placement(&ranks.replace('-', "/"), options.size)?,
        None => read_placement(placement, options.size)?,
    };
    let mut setup = Setup::new(Pieces::Listed(pieces), options);
    let rest = read_fields(rest, &mut setup)?;
    if let Some(moves) = after_word(rest, "moves") {
        setup.moves = moves.trim_end_matches(';');
    } else if epd::is_operations(rest) {
        epd::apply(rest, &mut setup)?;
    } else if !rest.is_empty() {
        return Err(unexpected_text(rest));
    }
    Ok(setup)
}

/// Reads the fields after the placement, and returns the text that follows them.
fn read_fields<'a>(mut rest: &'a str, setup: &mut Setup) -> Result<&'a str, Error> {
    for field in
        [Field::Turn, Field::Castling, Field::EnPassant, Field::Halfmoves, Field::MoveNumber]
    {
        let (word, after) = split_field(rest);
        if word.is_empty() || !field.read(word, setup)? {
            break;
        }
        setup.assumes_castling &= field != Field::Castling;
        rest = after;
    }
    Ok(rest)
}

/// The text after a line's fields. Only its place tells an en passant square from an opcode, `c3`.
pub(super) fn after_fields(line: &str) -> &str {
    let rest = split_field(line).1;
    read_fields(rest, &mut Setup::new(Pieces::Start, &Options::default())).unwrap_or(rest)
}

/// Ranks that are split by dashes, as in the name of an image, without that name's extension.
fn dashed(placement: &str, size: Size) -> Option<&str> {
    let is_extension = |text: &str| {
        ["jpeg", "jpg", "png", "gif", "svg", "webp"]
            .iter()
            .any(|known| text.eq_ignore_ascii_case(known))
    };
    let ranks = placement
        .rsplit_once('.')
        .filter(|(_, rest)| is_extension(rest))
        .map_or(placement, |(ranks, _)| ranks);
    (!ranks.contains('/') && ranks.split('-').count() == size.ranks()).then_some(ranks)
}

fn read_placement(text: &str, size: Size) -> Result<Vec<(Coord, Piece)>, Error> {
    let mut pieces = Vec::with_capacity(32);
    let long_numbers = size.files() > 9;
    let result = read_ranks(text, size, long_numbers, &mut pieces)
        .and_then(|widths| check_shape(&widths, size));
    // A wide board's numbers read differently, so look again before blaming a rank.
    if result.is_err()
        && !long_numbers
        && let Ok(widths) = read_ranks(text, size, true, &mut Vec::new())
        && (10..=Size::MAX_SIDE).contains(&widths[0])
        && widths.iter().all(|&width| width == widths[0])
    {
        return Err(wrong_size(widths[0], widths.len(), size));
    }
    result.map(|()| pieces)
}

/// Collects the pieces that are on the board, and returns the width of each rank.
fn read_ranks(
    text: &str,
    size: Size,
    long_numbers: bool,
    pieces: &mut Vec<(Coord, Piece)>,
) -> Result<Vec<usize>, Error> {
    let mut widths = Vec::with_capacity(size.ranks());
    // The squares before the number being read, and that number.
    let (mut file, mut number) = (0_usize, 0_usize);
    for symbol in text.strip_suffix('/').unwrap_or(text).chars().chain(['/']) {
        let row = widths.len();
        if let Some(digit) = symbol.to_digit(10).filter(|_| long_numbers && number > 0) {
            number = number.saturating_mul(10).saturating_add(digit as usize);
            continue;
        }
        file = file.saturating_add(std::mem::take(&mut number));
        if let Some(piece) = Piece::from_char(symbol) {
            if file < size.files() && row < size.ranks() {
                pieces.push((Coord::new(file, size.ranks() - 1 - row), piece));
            }
            file = file.saturating_add(1);
        } else if symbol == '/' {
            widths.push(std::mem::take(&mut file));
        } else if let '1'..='9' = symbol {
            number = symbol as usize - '0' as usize;
        } else {
            return Err(unexpected_symbol(
                symbol,
                row,
                size,
                "a piece letter or a number of empty squares",
            ));
        }
    }
    Ok(widths)
}

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Turn,
    Castling,
    EnPassant,
    Halfmoves,
    MoveNumber,
}

impl Field {
    /// False where the word is not this field, but may start the operations or the moves.
    fn read(self, word: &str, setup: &mut Setup) -> Result<bool, Error> {
        // A word processor turns the dash into a longer one.
        let is_dash = matches!(word, "-" | "–" | "—");
        let is_number =
            word.trim_start_matches(['-', '+']).starts_with(|c: char| c.is_ascii_digit())
                && word.bytes().skip(1).all(|byte| byte.is_ascii_digit());
        let (name, expected, read) = match self {
            Self::Turn => {
                ("side to move", "w or b", read_turn(word).map(|turn| setup.turn = Some(turn)))
            }
            Self::Castling | Self::EnPassant if is_dash => return Ok(true),
            Self::Castling => {
                ("castling field", "- or letters such as KQkq", read_castling(word, setup))
            }
            Self::EnPassant => {
                let square = word
                    .to_ascii_lowercase()
                    .parse()
                    .ok()
                    .filter(|&coord| setup.size.contains(coord));
                (
                    "en passant field",
                    "- or a square",
                    square.map(|coord| setup.en_passant = Some(coord)),
                )
            }
            Self::Halfmoves | Self::MoveNumber if !is_number => return Ok(false),
            Self::Halfmoves => return epd::read_halfmoves(word, setup).map(|()| true),
            Self::MoveNumber => return epd::read_move_number(word, setup).map(|()| true),
        };
        match read {
            Some(()) => Ok(true),
            None if word.eq_ignore_ascii_case("moves") || epd::is_opcode(word) => Ok(false),
            None => Err(error!(Malformed, "the {name} is {}, expected {expected}", Quoted(word))),
        }
    }
}

fn read_castling(word: &str, setup: &mut Setup) -> Option<()> {
    let mut claims = arrayvec::ArrayVec::new();
    for letter in word.bytes() {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let rook = match letter.to_ascii_lowercase() {
            b'k' => RookClaim::Wing(Wing::King),
            b'q' => RookClaim::Wing(Wing::Queen),
            file @ b'a'..=b'z' if usize::from(file - b'a') < setup.size.files() => {
                RookClaim::File(file - b'a')
            }
            // Some programs pad the field, as in `KQ--`.
            b'-' if word.len() <= 4 => continue,
            _ => return None,
        };
        let claim = CastlingClaim { color, rook };
        if claims.contains(&claim) {
            return None;
        }
        claims.try_push(claim).ok()?;
    }
    setup.chess960 |= claims.iter().any(|claim| matches!(claim.rook, RookClaim::File(_)));
    setup.castling = claims;
    Some(())
}
