//! Text to positions and back. Reading checks only the form; legality comes later.

pub(crate) mod epd;
mod fen;
mod json;
mod matrix;
pub(crate) mod moves;
mod piece_list;
pub(crate) mod write;

use arrayvec::ArrayVec;

use super::{Color, Coord, Options, Piece, Size};
use crate::Error;
use crate::error::error;
use moves::Wing;

/// What a text states, before anything is checked against the laws.
#[derive(Debug)]
pub(crate) struct Setup<'a> {
    pub size: Size,
    pub pieces: Pieces,
    pub turn: Option<Color>,
    pub castling: ArrayVec<CastlingClaim, 4>,
    pub en_passant: Option<Coord>,
    pub clocks: Clocks,
    /// Asked for, or plain from a castling file letter.
    pub chess960: bool,
    pub lone_king: bool,
    /// The text after the word `moves`.
    pub moves: &'a str,
}

#[derive(Debug)]
pub(crate) enum Pieces {
    /// The usual start of a game. Only on 8 by 8.
    Start,
    /// Each on its own square of the board.
    Listed(Vec<(Coord, Piece)>),
}

impl Pieces {
    pub fn listed(&self) -> &[(Coord, Piece)] {
        match self {
            Self::Start => &[],
            Self::Listed(pieces) => pieces,
        }
    }
}

/// One letter of a FEN's castling field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CastlingClaim {
    pub color: Color,
    pub rook: RookClaim,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RookClaim {
    Wing(Wing),
    File(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clocks {
    /// Plies since the last capture or pawn move.
    pub halfmoves: u32,
    pub move_number: u32,
}

impl Setup<'_> {
    fn new(pieces: Pieces, options: &Options) -> Self {
        Self {
            size: options.size,
            pieces,
            turn: None,
            castling: ArrayVec::new(),
            en_passant: None,
            clocks: Clocks { halfmoves: 0, move_number: 1 },
            chess960: options.chess960,
            lone_king: false,
            moves: "",
        }
    }
}

/// Recognises the notation from the start of the text, and reads it.
pub(crate) fn read<'a>(text: &'a [u8], options: &Options) -> Result<Setup<'a>, Error> {
    let text = std::str::from_utf8(text).map_err(|invalid| {
        let at = invalid.valid_up_to();
        error!(Malformed, "byte {} (0x{:02x}) is not valid UTF-8", at + 1, text[at])
    })?;
    let text = unwrap(text);
    let text = after_word(text, "position").unwrap_or(text);
    let text = after_word(text, "fen").unwrap_or(text);
    if fen::is_fen(text, options.size) {
        return fen::read(text, options);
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
    } else {
        matrix::read(board, options)
    }?;
    Ok(Setup { moves, ..setup })
}

fn start_position<'a>(rest: &str, options: &Options) -> Result<Setup<'a>, Error> {
    if !rest.is_empty() {
        return Err(unexpected_text(rest));
    } else if options.size != Size::STANDARD {
        return Err(wrong_size(8, 8, options.size));
    }
    let claim = |color, wing| CastlingClaim { color, rook: RookClaim::Wing(wing) };
    let castling = Color::ALL
        .into_iter()
        .flat_map(|color| [claim(color, Wing::King), claim(color, Wing::Queen)]);
    Ok(Setup {
        turn: Some(Color::White),
        castling: castling.collect(),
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
    let inner =
        quotes.iter().find_map(|&(open, close)| closed.strip_prefix(open)?.strip_suffix(close));
    inner.map_or(text, trim)
}

/// An underscore counts, as in a FEN from a URL.
fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '_'
}

/// The text after its first word, if that word is this one in any case.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (first, rest) = text.split_at_checked(word.len())?;
    (first.eq_ignore_ascii_case(word) && rest.chars().next().is_none_or(is_space))
        .then(|| rest.trim_start_matches(is_space))
}

/// The text before the word `moves`, and the text after it.
fn split_moves(text: &str) -> (&str, &str) {
    let starts = text.match_indices(['m', 'M']).map(|(at, _)| at);
    let mut words = starts.filter(|&at| text[..at].chars().next_back().is_none_or(is_space));
    let split = words.find_map(|at| Some((&text[..at], after_word(&text[at..], "moves")?)));
    split.map_or((text.trim_end(), ""), |(board, moves)| (board.trim_end(), moves))
}

fn read_turn(word: &str) -> Option<Color> {
    match word {
        "w" | "W" => Some(Color::White),
        "b" | "B" => Some(Color::Black),
        _ => None,
    }
}

fn unexpected_text(text: &str) -> Error {
    let text = crate::error::Quoted(text);
    error!(
        Malformed,
        "unexpected {text} after the board; to play moves, write the word moves before them"
    )
}

fn wrong_size(files: usize, ranks: usize, expected: Size) -> Error {
    error!(
        Malformed,
        "the board is {files}x{ranks}, expected {expected}; any other size must be asked for"
    )
}

/// Checks the widths of a board's rows, top first, and names the size or the row that is wrong.
fn check_shape(widths: &[usize], size: Size) -> Result<(), Error> {
    let (files, ranks) = (size.files(), size.ranks());
    let first = widths.first().copied().unwrap_or(0);
    if widths.iter().all(|&width| width == first) && (first, widths.len()) != (files, ranks) {
        Err(wrong_size(first, widths.len(), size))
    } else if widths.len() != ranks {
        Err(error!(Malformed, "the board has {} ranks, expected {ranks}", widths.len()))
    } else if let Some(row) = widths.iter().position(|&width| width != files) {
        Err(error!(Malformed, "rank {} has {} squares, expected {files}", ranks - row, widths[row]))
    } else {
        Ok(())
    }
}

fn unexpected_symbol(symbol: char, row: usize, size: Size, expected: &str) -> Error {
    match size.ranks().checked_sub(row).filter(|&rank| rank > 0) {
        Some(rank) => error!(Malformed, "rank {rank} holds {symbol:?}, expected {expected}"),
        None => error!(Malformed, "row {} holds {symbol:?}, expected {expected}", row + 1),
    }
}
