//! Text to positions. Reading checks only the form; legality comes later.

pub(crate) mod epd;
mod faults;
mod fen;
pub(crate) mod frame;
mod json;
pub(crate) mod marks;
pub(crate) mod matrix;
pub(crate) mod moves;
pub(crate) mod nags;
mod piece_list;
pub(crate) mod prose;
pub(crate) mod refusal;
pub(crate) mod result;
mod setup;
pub(crate) mod signs;
mod words;
pub(crate) mod write;

use std::borrow::Cow;

use super::{Color, Options, Size};
use crate::Error;
use crate::base::error::error;
use faults::{unexpected_text, wrong_size};
pub(crate) use setup::{CastlingClaim, Clocks, Pieces, RookClaim, Setup};
use words::{after_word, is_space, split_moves};

/// Nearly every game starts so.
pub(crate) const START_WITH_MOVES: &str = "startpos moves ";

/// Recognises the notation from the start of the text, and reads it.
pub(crate) fn read<'a>(text: &'a [u8], options: &Options) -> Result<Setup<'a>, Error> {
    let text = std::str::from_utf8(text).map_err(|invalid| {
        let at = invalid.valid_up_to();
        error!(Malformed, "byte {} (0x{:02x}) is not valid UTF-8", at + 1, text[at])
    })?;
    let text = unwrap(text);
    if let Some(moves) = text.strip_prefix(START_WITH_MOVES) {
        let moves = moves.trim_end_matches(';').trim_start_matches(is_space);
        return Ok(Setup { moves, ..start_position("", options)? });
    }
    let text = after_word(text, "position").unwrap_or(text);
    let text = after_word(text, "fen").or(after_word(text, "fen:")).unwrap_or(text);
    if fen::is_fen(text, options.size) {
        return fen::read(text, options);
    } else if let Some(rest) = text.strip_prefix("startpos").filter(|rest| epd::follow_start(rest))
    {
        let mut setup = start_position("", options)?;
        return epd::apply(rest, &mut setup).map(|()| setup);
    }
    let (board, moves) = split_moves(text.trim_end_matches(';'));
    let setup = if board.is_empty() {
        Err(error!(
            Malformed,
            "the board is empty; expected a FEN, a matrix, a piece list or startpos"
        ))
    } else if let Some(rest) = after_word(board, "startpos") {
        start_position(rest, options)
    } else if piece_list::is_piece_list(board) {
        piece_list::read(board, options)
    } else if let Some(unframed) = frame::unframe(board) {
        let unframed = unframed?;
        if fen::is_fen(unframed.trim(), options.size) {
            fen::read(unframed.trim(), options).map(Setup::without_moves)
        } else {
            matrix::read(unframed.trim(), options)
        }
    } else {
        matrix::read(board, options)
    }?;
    Ok(Setup { moves, ..setup })
}

/// The text of a board, with moves to play from it.
pub(crate) fn with_moves<'a>(board: &'a [u8], moves: &str) -> Cow<'a, [u8]> {
    if moves.is_empty() {
        board.into()
    } else {
        [board, b" moves ", moves.as_bytes()].concat().into()
    }
}

/// The opcode and the operands of each operation in a whole EPD line.
pub(crate) fn epd_operations(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let line = unwrap(line);
    let line = after_word(line, "position").unwrap_or(line);
    epd::operations(fen::after_fields(after_word(line, "fen").unwrap_or(line)))
}

fn start_position<'a>(rest: &str, options: &Options) -> Result<Setup<'a>, Error> {
    if !rest.is_empty() {
        return Err(unexpected_text(rest));
    } else if options.size != Size::STANDARD {
        return Err(wrong_size(8, 8, options.size));
    }
    Ok(Setup {
        turn: Some(Color::White),
        castling: CastlingClaim::all().collect(),
        assumes_castling: false,
        ..Setup::new(Pieces::Start, options)
    })
}

/// Drops what copying leaves around a board: space, NULs, a byte order mark and quotes.
fn unwrap(text: &str) -> &str {
    fn trim(text: &str) -> &str {
        text.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}')
    }
    let text = trim(text);
    let closed = trim(text.trim_end_matches(';'));
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”'), ('`', '`')];
    // Python shows a python-chess board as `Board('...')`.
    let closed =
        closed.strip_prefix("Board(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(closed);
    let inner =
        quotes.iter().find_map(|&(open, close)| closed.strip_prefix(open)?.strip_suffix(close));
    inner.map_or(text, trim)
}
