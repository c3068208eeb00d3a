//! Text and EPD files: a board or an N on each line, or a matrix over several.

use super::limits::MAX_RECORD_BYTES;
use super::lines::{first_line, trim};
use super::rows::{Rows, Subject};
use super::splitter::{Recognised, Splitter, Step, Window};
use crate::chess::{Piece, Size};
use crate::dataset::cells::Cell;
use crate::dataset::decode::decode;
use crate::dataset::source::{Column, Source};

#[derive(Clone)]
pub(super) struct Text {
    size: Size,
}

pub(super) fn recognise(size: Size) -> Recognised<Box<dyn Splitter>> {
    let source = Source { columns: vec![Column::text("input")], ..Source::default() };
    Recognised { source, reader: Box::new(Text { size }), warnings: Vec::new() }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// Blank, or a comment.
    Nothing,
    /// Any number, so that `-1` and `8.5` get an N's error and not a board's.
    Number,
    MatrixRow,
    /// The start of a JSON matrix that goes on below.
    OpenArray,
    Board,
}

pub(super) fn classify(line: &str, size: Size) -> Kind {
    let digits = line.trim_start_matches(['-', '+']);
    if line.is_empty() || line.starts_with('#') {
        Kind::Nothing
    } else if starts_with_rank(line.as_bytes()) {
        Kind::Board
    } else if digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    {
        Kind::Number
    } else if line.starts_with('[') {
        if bracket_depth(line) > 0 { Kind::OpenArray } else { Kind::Board }
    } else if is_matrix_row(line, size) {
        Kind::MatrixRow
    } else {
        Kind::Board
    }
}

/// Whether a slash comes as early as in a FEN. It has no branch, since ranks vary in length.
#[inline]
fn starts_with_rank(line: &[u8]) -> bool {
    line.iter().take(9).fold(false, |found, &byte| found | (byte == b'/'))
}

fn bracket_depth(line: &str) -> isize {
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
    let fillers = cells.iter().filter(|cell| matches!(cell, '.' | '-' | '_' | '*')).count();
    let pieces = cells.iter().filter(|&&cell| Piece::from_char(cell).is_some()).count();
    let strangers = cells.len() - fillers - pieces;
    is_one_row
        && size.ranks() > 1
        && cells.len() <= Size::MAX_SIDE
        && (cells.len() < size.squares() || size.files() == 1 && cells.len() == 1)
        && (strangers == 0
            || strangers * 4 <= cells.len() && (fillers > 0 || cells.len() == size.files()))
}

impl Text {
    /// The length of the block of lines that starts the data, and their number.
    fn block(&self, Window { data, at_end, .. }: Window, kind: Kind) -> Option<(usize, u64)> {
        let (mut length, mut lines, mut depth) = (0, 0, 0);
        while let Some((line, line_length)) = first_line(&data[length..], at_end) {
            let line = decode(line);
            let line = trim(&line);
            let ends_matrix = matches!(line, "w" | "W")
                || line.starts_with("moves ")
                || line.starts_with("w moves ");
            let goes_on = match kind {
                Kind::OpenArray => {
                    lines == 0
                        || line.starts_with(['[', ']', '"', '\'', 'n']) && !line.contains('/')
                }
                _ => ends_matrix || classify(line, self.size) == Kind::MatrixRow,
            };
            if !goes_on {
                return Some((length, lines));
            }
            (length, lines, depth) = (length + line_length, lines + 1, depth + bracket_depth(line));
            if if kind == Kind::OpenArray { depth <= 0 } else { ends_matrix } {
                return Some((length, lines));
            }
        }
        at_end.then_some((length, lines))
    }
}

/// Takes a run of lines that are plainly FENs, checking their encoding in one go.
fn take_fens(Window { data, line, piece_end, .. }: Window, rows: &mut dyn Rows) -> Option<Step> {
    const RUN_BYTES: usize = 4096;
    let is_fen = |line: &[u8]| {
        matches!(line, [first, .., b'!'..=b'~'] if first.is_ascii_alphanumeric())
            && starts_with_rank(line)
    };
    first_line(data, false).filter(|(line, _)| is_fen(line))?;
    let run = &data[..piece_end.min(RUN_BYTES)];
    let run = str::from_utf8(run).or_else(|bad| str::from_utf8(&run[..bad.valid_up_to()])).ok()?;
    let (mut bytes, mut lines) = (0, 0);
    while let Some((fen, length)) = first_line(&run.as_bytes()[bytes..], false)
        && is_fen(fen)
    {
        rows.cell(Cell::Text(&run[bytes..bytes + fen.len()]));
        rows.finish(Subject::board(fen), line + lines, &data[bytes..bytes + length]);
        (bytes, lines) = (bytes + length, lines + 1);
    }
    (lines > 0).then_some(Step::Took { bytes, lines })
}

impl Splitter for Text {
    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(self.clone())
    }

    fn split(&mut self, window: Window, rows: &mut dyn Rows) -> Step {
        if let Some(step) = take_fens(window, rows) {
            return step;
        }
        let Some((raw, mut bytes)) = first_line(window.data, window.at_end) else {
            return Step::NeedsMore;
        };
        let (mut text, mut lines) = (decode(raw), 1);
        let kind = classify(trim(&text), self.size);
        if let Kind::MatrixRow | Kind::OpenArray = kind {
            let Some(block) = self.block(window, kind) else { return Step::NeedsMore };
            (bytes, lines) = block;
            let block = super::lines::lines(&window.data[..bytes], true)
                .map(|line| trim(&decode(line)).to_owned());
            text = block.collect::<Vec<_>>().join("\n").into();
        }
        if kind != Kind::Nothing {
            let input = trim(&text);
            let subject = match kind {
                Kind::Number => Subject::N(input),
                _ => Subject::board(input.as_bytes()),
            };
            rows.cell(Cell::Text(input));
            rows.finish(subject, window.line, &window.data[..bytes]);
        }
        Step::Took { bytes, lines }
    }

    /// The rest of an endless matrix belongs to the same error.
    fn find_next_record(&mut self, data: &[u8]) -> Result<usize, usize> {
        let mut at = 0;
        while let Some((line, length)) = first_line(&data[at..], false) {
            if classify(trim(&decode(line)), self.size) != Kind::MatrixRow {
                return Ok(if at == 0 { length } else { at });
            }
            at += length;
            if first_line(&data[at..], false).is_none() {
                // Keep this row, so that the next look starts inside the matrix too.
                return Err(if data.len() - at > MAX_RECORD_BYTES { at } else { at - length });
            }
        }
        Err(data.len().saturating_sub(1))
    }
}
