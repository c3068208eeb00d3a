//! Decides the format of a text.

use super::header::{Head, Start};
use super::json::is_json;
use crate::chess::notation::epd::is_opcode as is_epd_opcode;
use crate::chess::notation::signs::result_length;
use crate::chess::notation::{epd_operations, moves};
use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::read::lines::{lines, trim};
use crate::dataset::read::looks::{is_board, is_game, is_game_line, looks_like_board};
use crate::dataset::read::pgn;
use crate::dataset::read::splitter::{SAMPLE_RECORDS, Sample};
use crate::dataset::read::text::line_kind::{Kind, classify, has_second_cell};

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// `None` asks for a longer sample.
pub(super) fn decide(sample: Sample, name: &str, hints: &Hints) -> Option<InputFormat> {
    use InputFormat::{Csv, Json, Pgn, Text};
    if hints.format.is_some() {
        return hints.format;
    } else if is_json(sample.data, hints.size) {
        return Some(Json);
    }
    let (filled, named) = (filled_lines(sample, hints), by_extension(name));
    let is_table = hints.wants_table() || hints.describes_csv();
    let Some(first) = filled.first() else {
        return sample.is_all.then_some(if is_table { Csv } else { Text });
    };
    let may_open_tag =
        first.strip_prefix('[').is_some_and(|name| name.chars().all(char::is_alphanumeric));
    if pgn::starts_game(first) && !is_game_row(first)
        || pgn::starts_tag(sample.data.trim_ascii_start())
    {
        Some(Pgn)
    } else if named == Some(Pgn) && filled.len() < SAMPLE_RECORDS && !sample.is_all {
        None
    } else if named == Some(Pgn) && has_games_of_several_lines(&filled) {
        Some(Pgn)
    } else if !is_table && named != Some(Csv) && !may_open_tag && is_task(first, hints) {
        // A person may be typing, so this one line decides at once.
        Some(Text)
    } else if filled.len() < SAMPLE_RECORDS && !sample.is_all {
        None
    } else if hints.describes_csv() || has_named_header(sample, hints)? {
        Some(Csv)
    } else {
        Some(by_lines(&filled, named, hints))
    }
}

/// Whether the lines can stand in a file of FENs as they are.
pub(super) fn lists_boards(sample: Sample, hints: &Hints) -> bool {
    let is_other =
        |line: &String| is_game_line(line) || classify(line, hints.size) == Kind::PerftRecord;
    !filled_lines(sample, hints).iter().any(is_other)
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

/// `None` asks for a longer sample.
fn has_named_header(sample: Sample, hints: &Hints) -> Option<bool> {
    let head = Head::read(sample, hints)?;
    let Start::NamedHeader(index) = head.start() else { return Some(false) };
    // A row of a matrix may have a knight among its cells.
    let line = String::from_utf8_lossy(&sample.data[head.records[index].bytes.clone()]);
    Some(!is_task(trim(&line), hints))
}

/// Files are misnamed all the time, so an extension holds only where the lines do not belie it.
fn by_lines(filled: &[String], named: Option<InputFormat>, hints: &Hints) -> InputFormat {
    use InputFormat::{Csv, Pgn, Text};
    let any = |test: &dyn Fn(&str) -> bool| filled.iter().any(|line| test(line));
    let tasks = filled.iter().filter(|line| is_task(line, hints)).count();
    let table_rows =
        filled.iter().filter(|line| !is_task(line, hints) && has_task_cell(line, hints));
    let has_game = any(&pgn::starts_game);
    // Under a header, a column of games has lines that could start a PGN.
    let is_table = if has_game { named == Some(Csv) } else { hints.wants_table() };
    if table_rows.count() > tasks || is_table {
        Csv
    } else if tasks > 0 || !has_game && any(&|line| looks_like_board(line, hints.size)) {
        Text
    } else if has_game {
        Pgn
    } else if named == Some(Pgn) && !any(&|line| line.starts_with('[') || line.starts_with("1.")) {
        Text
    } else {
        named.unwrap_or(Text)
    }
}

/// Whether the lines are PGN, though the first is neither a tag nor a numbered move. They are not where
/// each is a game of its own.
fn has_games_of_several_lines(filled: &[String]) -> bool {
    let has_result = |line: &String| {
        line.rsplit(' ').next().is_some_and(|word| result_length(word.as_bytes()).is_some())
    };
    let goes_on = |line: &String| {
        !is_game_line(line) && moves::words(line).next().is_some_and(moves::is_move)
    };
    let has_some_results = filled.iter().any(has_result) && !filled.iter().all(has_result);
    filled.iter().any(|line| pgn::starts_tag(line.as_bytes()))
        || is_game_line(&filled[0])
            && !filled[0].starts_with(';')
            && (has_some_results || filled.iter().any(goes_on))
}

/// Whether a game is only the first cell of a line, as in `1. e4 e5,Alder,Birch`.
fn is_game_row(line: &str) -> bool {
    let is_other = |cell: &str| moves::words(cell).next().is_some_and(|word| !moves::is_move(word));
    line.starts_with("1.")
        && !line.contains(['{', ';'])
        && line.split(DELIMITERS).skip(1).any(is_other)
}

/// The first lines that are not blank, a comment or a heading.
fn filled_lines(sample: Sample, hints: &Hints) -> Vec<String> {
    // A line that fills the window is judged by its start.
    let all = lines(sample.data, sample.is_all)
        .map(|line| trim(&String::from_utf8_lossy(line)).to_owned());
    all.filter(|line| classify(line, hints.size) != Kind::Nothing).take(SAMPLE_RECORDS).collect()
}

/// With numbers it is PGN, and with a cell that is no move it is a row of a table.
fn is_unnumbered_game(line: &str) -> bool {
    let starts_with_move = |cell: &str| cell.split_whitespace().next().is_none_or(moves::is_move);
    let mut cells = line.strip_prefix(";1.").unwrap_or(line).split(DELIMITERS);
    !line.starts_with('1') && cells.all(starts_with_move)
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
                    || is_game(cell) && (!pgn::starts_game(line) || is_game_row(line))
            })
    })
}
