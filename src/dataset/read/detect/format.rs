//! Decides the format of an input: by `--input-format`, then by its extension, then by its content.

use crate::chess::notation::epd::is_opcode as is_epd_opcode;
use crate::chess::notation::{epd_operations, moves};
use crate::dataset::decode::decode;
use crate::dataset::plan::{Hints, InputFormat};
use crate::dataset::read::csv;
use crate::dataset::read::lines::{lines, trim};
use crate::dataset::read::looks::{is_board, is_game, is_game_line, looks_like_board};
use crate::dataset::read::pgn;
use crate::dataset::read::splitter::{Found, SAMPLE_RECORDS, Sample};
use crate::dataset::read::table::names::is_known_name;
use crate::dataset::read::text;
use crate::dataset::read::text::line_kind::{Kind, classify, has_second_cell};

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// Parquet is known by its first bytes, whatever its name.
pub(crate) fn allow_parquet(hints: &Hints) -> Result<(), String> {
    match hints.format {
        None | Some(InputFormat::Parquet) => Ok(()),
        Some(_) => Err("it is Parquet, not text".into()),
    }
}

pub(crate) fn recognise(sample: Sample, name: &str, hints: &Hints) -> Found {
    if sample.data.get(257..263).is_some_and(|magic| matches!(magic, b"ustar\0" | b"ustar "))
        && sample.data[..257].contains(&0)
    {
        return Err("it is a tar archive; unpack it, and name the folder".into());
    }
    let named = by_extension(name);
    let format = match (hints.format, sniff(sample, named, hints)) {
        (Some(asked), _) => asked,
        (None, Sniffed::TooLittle) => return Ok(None),
        // Files are misnamed all the time, so an extension holds unless the content belies it.
        (None, Sniffed::Plainly(seen)) => seen,
        (None, Sniffed::Unclear) => named.unwrap_or(InputFormat::Text),
    };
    match format {
        InputFormat::Text | InputFormat::Epd if hints.wants_table() => {
            let advice = "--input-format csv reads it as a table";
            Err(format!(
                "it is text with no columns, so --play, --grade and the column flags do not apply; {advice}"
            ))
        }
        InputFormat::Text | InputFormat::Epd => {
            let mut found = text::rows::recognise(hints);
            found.source.lists_boards =
                !filled_lines(sample, hints).iter().any(|line| is_game_line(line));
            Ok(Some(found))
        }
        InputFormat::Csv | InputFormat::Tsv => csv::rows::recognise(sample, hints),
        InputFormat::Json | InputFormat::Jsonl => super::json::recognise(sample, hints),
        InputFormat::Pgn => pgn::recognise(sample, hints),
        InputFormat::Parquet => Err("it is not Parquet, which starts with PAR1".into()),
    }
}

fn by_extension(name: &str) -> Option<InputFormat> {
    let name = name.to_ascii_lowercase();
    let mut extensions = name.rsplit('.').take(name.matches('.').count());
    match extensions.find(|extension| !matches!(*extension, "gz" | "zst" | "zstd" | "bz2"))? {
        "fen" | "txt" | "epd" => Some(InputFormat::Text),
        "csv" | "tsv" => Some(InputFormat::Csv),
        "json" | "jsonl" | "ndjson" => Some(InputFormat::Json),
        "pgn" => Some(InputFormat::Pgn),
        "parquet" | "pq" => Some(InputFormat::Parquet),
        _ => None,
    }
}

enum Sniffed {
    TooLittle,
    Plainly(InputFormat),
    Unclear,
}

fn sniff(sample: Sample, named: Option<InputFormat>, hints: &Hints) -> Sniffed {
    use InputFormat::{Csv, Json, Pgn, Text};
    if hints.format.is_some() {
        return Sniffed::Unclear;
    } else if super::json::is_json(sample.data, hints.size) {
        return Sniffed::Plainly(Json);
    }
    let filled = filled_lines(sample, hints);
    match filled.first() {
        None if sample.is_all => {
            return Sniffed::Plainly(if hints.wants_table() { Csv } else { Text });
        }
        None => return Sniffed::TooLittle,
        Some(first) if pgn::starts_game(first) => return Sniffed::Plainly(Pgn),
        // A person may be typing, so a first line that is a task decides at once.
        Some(first) if !hints.wants_table() && first != "[" && is_task(first, hints) => {
            return Sniffed::Plainly(Text);
        }
        Some(_) if filled.len() < SAMPLE_RECORDS && !sample.is_all => return Sniffed::TooLittle,
        Some(_) => {}
    }
    let tasks = filled.iter().filter(|line| is_task(line, hints)).count();
    let has_header = filled.iter().any(|line| {
        line.split(DELIMITERS).any(|cell| {
            is_known_name(cell.trim().trim_matches('"'), hints)
                && (cell.len() > 1 || !is_task(line, hints))
        })
    });
    let table_rows =
        filled.iter().filter(|line| !is_task(line, hints) && has_task_cell(line, hints));
    let has_game = filled.iter().any(|line| pgn::starts_game(line));
    // Under a header, a column of games has lines that could start a PGN.
    let is_table = if has_game { named == Some(Csv) } else { hints.wants_table() };
    if has_header || table_rows.count() > tasks || is_table {
        Sniffed::Plainly(Csv)
    } else if tasks > 0 || filled.iter().any(|line| looks_like_board(line, hints.size)) && !has_game
    {
        Sniffed::Plainly(Text)
    } else if has_game {
        Sniffed::Plainly(Pgn)
    } else if named == Some(Pgn)
        && !filled.iter().any(|line| line.starts_with('[') || line.starts_with("1."))
    {
        Sniffed::Plainly(Text)
    } else {
        Sniffed::Unclear
    }
}

/// The first lines that are not blank, a comment or a heading.
fn filled_lines(sample: Sample, hints: &Hints) -> Vec<String> {
    // A line that fills the window is judged by its start.
    let all = lines(sample.data, sample.is_all).map(|line| trim(&decode(line)).to_owned());
    all.filter(|line| classify(line, hints.size) != Kind::Nothing).take(SAMPLE_RECORDS).collect()
}

/// With numbers it is PGN, and with a cell that is no move it is a row of a table.
fn is_unnumbered_game(line: &str) -> bool {
    let starts_with_move = |cell: &str| cell.split_whitespace().next().is_none_or(moves::is_move);
    !line.starts_with('1') && line.split(DELIMITERS).all(starts_with_move)
}

/// Whether a text file could hold this line.
fn is_task(line: &str, hints: &Hints) -> bool {
    match classify(line, hints.size) {
        // `n` alone is a header rather than a knight.
        Kind::MatrixRow => {
            !line.split(',').any(|cell| cell.eq_ignore_ascii_case("n"))
                || line.len() >= hints.size.files()
        }
        Kind::Board if is_game_line(line) => is_unnumbered_game(line),
        Kind::Board => {
            is_board(line, hints.size) && !is_semicolon_row(line) && !has_second_cell(line)
        }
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

fn has_task_cell(line: &str, hints: &Hints) -> bool {
    let is_epd = epd_operations(line).any(|(opcode, _)| is_epd_opcode(opcode));
    DELIMITERS.into_iter().any(|delimiter| {
        let mut cells = line.split(delimiter).map(|cell| cell.trim().trim_matches('"'));
        line.contains(delimiter)
            && !is_epd
            && cells.any(|cell| {
                looks_like_board(cell, hints.size) && is_board(cell, hints.size)
                    || is_game(cell) && !pgn::starts_game(line)
            })
    })
}
