//! What a line of a text file is.

use crate::chess::notation::epd::is_opcode;
use crate::chess::notation::{epd_operations, frame, matrix};
use crate::chess::{Piece, Size};
use crate::dataset::read::looks::{is_board, is_game_line};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Blank, a comment or a heading.
    Nothing,
    /// Any number, so that `-1` and `8.5` get an N's error and not a board's.
    Number,
    Bits,
    MatrixRow,
    /// A row of a board that is printed in a frame.
    FrameRow,
    /// The start of a JSON matrix that goes on below.
    OpenArray,
    /// The `id` or `epd` line of a record of a perft suite.
    PerftRecord,
    /// Or a game.
    Board,
}

pub(crate) fn classify(line: &str, size: Size) -> Kind {
    let digits = line.trim_start_matches(['-', '+']);
    if line.is_empty() || line.starts_with('#') {
        Kind::Nothing
    } else if matches!(perft_field(line), Some(("id" | "epd", _))) {
        Kind::PerftRecord
    } else if starts_with_rank(line.as_bytes())
        && line.starts_with(|c: char| c.is_ascii_alphanumeric())
        || line.starts_with(';') && is_game_line(line)
    {
        Kind::Board
    } else if is_bits(line) {
        Kind::Bits
    } else if digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        Kind::Number
    } else if line.starts_with('[') && bracket_depth(line) > 0 {
        Kind::OpenArray
    } else if !line.starts_with('[')
        && !starts_with_rank(line.as_bytes())
        && is_matrix_row(line, size)
    {
        Kind::MatrixRow
    } else if frame::row(line).is_some_and(|(squares, _)| squares.chars().count() == size.files()) {
        Kind::FrameRow
    } else if is_heading(line, size) {
        Kind::Nothing
    } else {
        Kind::Board
    }
}

/// The name and the value of a line such as `perft 2 400`.
pub(crate) fn perft_field(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(' ')?;
    // A table's header may start with the same words.
    let is_field = match name {
        "id" | "perft" => !value.contains([',', ';', '|', '\t']),
        _ => name == "epd" && value.contains('/'),
    };
    is_field.then(|| (name, value.trim()))
}

/// Whether a slash comes as early as in a FEN. It has no branch, since ranks vary in length.
#[inline]
pub(crate) fn starts_with_rank(line: &[u8]) -> bool {
    let has_slash = |head: &[u8]| head.iter().fold(false, |found, &byte| found | (byte == b'/'));
    line.first_chunk::<9>().map_or_else(|| has_slash(line), |head| has_slash(head))
}

pub(crate) fn bracket_depth(line: &str) -> isize {
    line.matches('[').count() as isize - line.matches(']').count() as isize
}

/// One row, not a whole matrix. A row with a typing error still counts, so that its block is one error.
fn is_matrix_row(line: &str, size: Size) -> bool {
    let row = line.split_once(" moves ").map_or(line, |(row, _)| row);
    let row = row.strip_suffix(" w").or(row.strip_suffix(" b")).unwrap_or(row);
    let is_mark = |c: &char| !matches!(c, '\u{fe0e}' | '\u{fe0f}');
    let words: Vec<&str> =
        row.split([' ', '\t', ',']).filter(|word| !word.is_empty()).take(64).collect();
    let is_one_row =
        words.len() == 1 || words.iter().all(|word| word.chars().filter(is_mark).count() == 1);
    let cells: Vec<char> =
        words.iter().flat_map(|word| word.chars()).filter(is_mark).take(64).collect();
    let fillers = cells.iter().filter(|&&cell| matrix::is_filler(cell)).count();
    let pieces = cells.iter().filter(|&&cell| Piece::from_char(cell).is_some()).count();
    let strangers = cells.len() - fillers - pieces;
    is_one_row
        && size.ranks() > 1
        && cells.len() <= Size::MAX_SIDE
        && (cells.len() < size.squares() || size.files() == 1 && cells.len() == 1)
        && (strangers == 0
            || strangers * 4 <= cells.len() && (fillers > 0 || cells.len() == size.files()))
}

/// A rule, or words that are set off as a heading or a remark. Plain words stay an error.
fn is_heading(line: &str, size: Size) -> bool {
    let is_rule = |c: char| matches!(c, '-' | '=' | '*' | '~' | '_' | '+' | '/' | '─'..='╿');
    let is_set_off = line.chars().take(2).filter(|&c| is_rule(c)).count() == 2
        || line.starts_with([';', '%'])
        || line.ends_with(':')
        || line.starts_with('[')
            && line.ends_with(']')
            && !line.contains(['"', '\'', ','])
            && line.matches('/').count() < 3;
    // A mistyped matrix has pieces, and at most one other letter.
    let letters = || line.chars().filter(|&c| c.is_alphabetic() || Piece::from_char(c).is_some());
    let is_prose = || {
        letters().filter(|&c| Piece::from_char(c).is_none()).count() > 1
            || letters().next().is_none()
    };
    is_set_off && is_prose() && !is_board(line, size)
        || frame::is_files(line) && line.len() >= size.files()
}

/// A row of an N-Queens solution, which is no N.
fn is_bits(line: &str) -> bool {
    let bits = line.bytes().filter(|byte| matches!(byte, b'0' | b'1')).count();
    let words = line.split(' ').count();
    bits >= 4
        && (bits == line.len() && line.starts_with('0') || bits == words && line.len() < 2 * words)
}

/// Whether a tab follows a FEN that is written with spaces. The number after it may be anything.
pub(crate) fn has_second_cell(line: &str) -> bool {
    let Some((fen, rest)) = line.split_once('\t') else { return false };
    let mut words = rest.trim().split(' ');
    let first = words.next().unwrap_or_default();
    let are_clocks = first.parse::<u32>().is_ok()
        && words.next().is_some_and(|word| word.parse::<u32>().is_ok());
    // Among EPD's operations, a tab is space.
    let has_operations = epd_operations(fen).any(|(opcode, _)| is_opcode(opcode));
    let is_epd = has_operations && (!fen.trim_end().ends_with(';') || line.ends_with(';'));
    starts_with_rank(fen.as_bytes())
        && !is_epd
        && fen.trim().contains(' ')
        && !are_clocks
        && !is_opcode(first)
        && !first.starts_with(';')
        && first != "moves"
}

/// The one side whose pieces the line lists: true for White.
pub(crate) fn lone_side(line: &str) -> Option<bool> {
    let line = line.to_ascii_lowercase();
    let is_only = |side, other| line.starts_with(side) && !line.contains(other);
    is_only("white", "black").then_some(true).or(is_only("black", "white").then_some(false))
}
