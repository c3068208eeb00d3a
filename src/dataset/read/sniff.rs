//! Tells a format from the first lines of a text.

use super::columns::{is_board, is_known_name, looks_like_board};
use super::lines::{decode, lines, trim};
use super::records::Splitter;
use super::text::{Kind, classify};
use super::{Hints, InputFormat, Recognised, delimited, json, pgn, text};
use crate::chess::{epd_operations, is_epd_opcode};

/// How many records a format looks at. The number is fixed, so that the result does not depend on
/// how much a read happens to bring.
pub(super) const SAMPLE_RECORDS: usize = 30;

/// The start of an input.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub data: &'a [u8],
    /// It is the whole input.
    pub at_end: bool,
    /// No more can be had, so a format must decide.
    pub is_all: bool,
}

/// `None` asks for a longer sample.
pub(super) type Found = Result<Option<Recognised<Box<dyn Splitter>>>, String>;

pub(super) fn recognise(sample: Sample, hints: &Hints) -> Found {
    let as_text = || {
        if hints.names_a_column() || hints.play.is_some() {
            return Err("it is text with no columns, so --play and the column flags do not apply; --input-format csv reads it as a table".into());
        }
        Ok(Some(text::recognise(hints.size)))
    };
    match hints.format {
        Some(InputFormat::Text | InputFormat::Epd | InputFormat::Parquet) => return as_text(),
        Some(InputFormat::Csv | InputFormat::Tsv) => return delimited::recognise(sample, hints),
        Some(InputFormat::Json | InputFormat::Jsonl) => return json::recognise(sample, hints),
        Some(InputFormat::Pgn) => return Ok(Some(pgn::recognise())),
        None if json::is_json(sample.data, hints.size) => return json::recognise(sample, hints),
        None => {}
    }

    let all_lines = lines(sample.data, sample.at_end).map(decode);
    let filled = all_lines.filter(|line| classify(trim(line), hints.size) != Kind::Nothing);
    let filled: Vec<_> = filled.take(SAMPLE_RECORDS).map(|line| trim(&line).to_owned()).collect();
    let wants_table = hints.names_a_column() || hints.play.is_some();
    match filled.first() {
        None if sample.is_all => return Ok(Some(text::recognise(hints.size))),
        None => return Ok(None),
        Some(first) if pgn::starts_game(first) => return Ok(Some(pgn::recognise())),
        // A person may be typing, so a first line that is a task decides at once.
        Some(first) if !wants_table && first != "[" && is_task(first, hints) => return as_text(),
        Some(_) if filled.len() < SAMPLE_RECORDS && !sample.is_all => return Ok(None),
        Some(_) => {}
    }
    let tasks = filled.iter().filter(|line| is_task(line, hints)).count();
    let has_header = filled.iter().any(|line| {
        line.split([',', ';', '\t', '|']).any(|cell| {
            is_known_name(cell.trim().trim_matches('"'), hints)
                && (cell.len() > 1 || !is_task(line, hints))
        })
    });
    let has_board_cells =
        filled.iter().filter(|line| !is_task(line, hints) && has_board_cell(line, hints)).count()
            > tasks;
    if has_header
        || has_board_cells
        || (wants_table && !filled.iter().any(|line| pgn::starts_game(line)))
    {
        delimited::recognise(sample, hints)
    } else if filled.iter().any(|line| pgn::starts_game(line)) && tasks == 0 {
        Ok(Some(pgn::recognise()))
    } else {
        as_text()
    }
}

/// Whether a text file could hold this line.
fn is_task(line: &str, hints: &Hints) -> bool {
    match classify(line, hints.size) {
        // `n` alone is a header rather than a knight.
        Kind::MatrixRow => {
            !line.split(',').any(|cell| cell.eq_ignore_ascii_case("n"))
                || line.len() >= hints.size.files()
        }
        Kind::Board => is_board(line, hints.size) && !is_semicolon_row(line),
        _ => true,
    }
}

/// `FEN;1500;abc` can be read as EPD, but has no operation, and is a row of a table.
fn is_semicolon_row(line: &str) -> bool {
    line.contains(';')
        && !line.ends_with(';')
        && !line.contains("; ")
        && !epd_operations(line).any(|(opcode, _)| is_epd_opcode(opcode))
}

fn has_board_cell(line: &str, hints: &Hints) -> bool {
    let is_epd = epd_operations(line).any(|(opcode, _)| is_epd_opcode(opcode));
    [',', ';', '\t', '|'].into_iter().any(|delimiter| {
        let mut cells = line.split(delimiter).map(|cell| cell.trim().trim_matches('"'));
        line.contains(delimiter)
            && !is_epd
            && cells.any(|cell| looks_like_board(cell, hints.size) && is_board(cell, hints.size))
    })
}
