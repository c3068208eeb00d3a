//! Text and EPD files: a board, a game or an N on each line, or a drawn board over several.

use super::fens::take_fens;
use super::line_kind::{Kind, bracket_depth, classify, has_second_cell, lone_side, perft_field};
use crate::base::error::error;
use crate::chess::Size;
use crate::chess::notation::frame;
use crate::chess::pgn::annotation::Comments;
use crate::dataset::encoding::not_utf8;
use crate::dataset::observer::Note;
use crate::dataset::options::Hints;
use crate::dataset::read::limits::MAX_RECORD_BYTES;
use crate::dataset::read::lines::{first_line, trim};
use crate::dataset::read::looks::is_game_line;
use crate::dataset::read::pgn::{CellReader, STRAY_BRACE};
use crate::dataset::read::rows::{RowExtras, RowSubject, Rows};
use crate::dataset::read::splitter::{
    LineSkipper, Recognised, Skipped, Skipper, Splitter, Step, Window,
};
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::source::{InputColumn, Source};
use crate::query::Spelling;

#[derive(Clone)]
pub(crate) struct Text {
    size: Size,
    /// The user says that it is text, so a tab is only space.
    is_asked: bool,
    spelling: Spelling,
}

pub(crate) fn recognise(hints: &Hints) -> Recognised<Box<dyn Splitter>> {
    let source = Source { columns: vec![InputColumn::text("input")], ..Source::default() };
    let reader = Box::new(Text {
        size: hints.size,
        is_asked: hints.format.is_some(),
        spelling: hints.spelling,
    });
    Recognised { source, reader, warnings: Vec::new() }
}

pub(crate) fn finish_board_or_game(text: &str, line: u64, record: &[u8], rows: &mut dyn Rows) {
    let mut reader = CellReader::new(true);
    match is_game_line(text).then(|| reader.read(text)) {
        None => rows.finish(RowSubject::board(text.as_bytes()), line, record),
        Some(Err(error)) => rows.finish(RowSubject::Failed(error), line, record),
        Some(Ok(game)) => {
            if game.has_stray_brace {
                rows.note(line, Note::OnRow(STRAY_BRACE.into()));
            }
            let extras = RowExtras {
                comments: Comments(&game.comments),
                result: game.result,
                ..RowExtras::default()
            };
            let subject = RowSubject::Board {
                text: b"startpos",
                moves: &game.moves,
                chess960: false,
                extras: Some(&extras),
            };
            rows.finish(subject, line, record);
        }
    }
}

impl Text {
    /// The length of the block of lines that starts the data, and their number.
    fn block(&self, Window { data, at_end, .. }: Window, kind: Kind) -> Option<(usize, u64)> {
        let (mut length, mut lines, mut depth) = (0, 0, 0);
        while let Some((line, line_length)) = next_line(&data[length..], at_end)? {
            let line = String::from_utf8_lossy(line);
            let line = trim(&line);
            if lines > 0 && !self.goes_on(kind, line) {
                break;
            }
            (length, lines, depth) = (length + line_length, lines + 1, depth + bracket_depth(line));
            if if kind == Kind::OpenArray { depth <= 0 } else { ends_matrix(line) } {
                break;
            }
        }
        Some((length, lines))
    }

    /// Whether the line belongs to a block of this kind that is above it.
    fn goes_on(&self, kind: Kind, line: &str) -> bool {
        match kind {
            Kind::OpenArray => line.starts_with(['[', ']', '"', '\'', 'n']) && !line.contains('/'),
            Kind::MatrixRow => ends_matrix(line) || classify(line, self.size) == Kind::MatrixRow,
            _ => false,
        }
    }

    /// Like [`Self::block`], for a frame and what Stockfish prints below it.
    fn frame(&self, Window { data, at_end, .. }: Window) -> Option<(usize, u64)> {
        let (mut block, mut seen, mut ranks) = ((0, 0), (0, 0), 0);
        while let Some((line, length)) = next_line(&data[seen.0..], at_end)? {
            seen = (seen.0 + length, seen.1 + 1);
            let line = String::from_utf8_lossy(line);
            let line = trim(&line);
            let is_row = ranks < self.size.ranks() && frame::row(line).is_some();
            let is_note = ["Fen:", "Key:", "Checkers:"].iter().any(|name| line.starts_with(name));
            let is_frame = is_row || frame::is_border(line) || frame::is_files(line);
            if is_note || is_frame && seen.1 == block.1 + 1 {
                (block, ranks) = (seen, ranks + usize::from(is_row));
            } else if !line.is_empty() || seen.1 > block.1 + 1 {
                return Some(block);
            }
        }
        Some(block)
    }

    /// The length of this line and the next, if each lists the pieces of one side.
    fn split_list(
        Window { data, at_end, .. }: Window,
        line: &str,
        length: usize,
    ) -> Option<Option<usize>> {
        let Some(side) = lone_side(line) else { return Some(None) };
        let Some((next, next_length)) = next_line(&data[length..], at_end)? else {
            return Some(None);
        };
        Some(
            (lone_side(trim(&String::from_utf8_lossy(next))) == Some(!side))
                .then_some(length + next_length),
        )
    }
}

/// The line that may go on with a block, unless there is none or it is over the limit by itself.
/// The outer `None` asks for more data.
fn next_line(data: &[u8], at_end: bool) -> Option<Option<(&[u8], usize)>> {
    match data.get(..MAX_RECORD_BYTES + "\r\n".len()) {
        Some(longest) => Some(first_line(longest, false)),
        None => first_line(data, at_end).map(Some).or(at_end.then_some(None)),
    }
}

/// Like [`Text::block`], for an `id` line, an `epd` line and the `perft` lines below them.
fn perft_record(Window { data, at_end, .. }: Window) -> Option<(usize, u64)> {
    let (mut block, mut seen, mut has_position) = ((0, 0), (0, 0), false);
    while let Some((line, length)) = next_line(&data[seen.0..], at_end)? {
        seen = (seen.0 + length, seen.1 + 1);
        let line = String::from_utf8_lossy(line);
        match (perft_field(trim(&line)), has_position) {
            (Some(("id", _)), _) if seen.1 == 1 => block = seen,
            (Some(("epd", _)), false) | (Some(("perft", _)), true) => {
                (block, has_position) = (seen, true)
            }
            _ if trim(&line).is_empty() || line.starts_with('#') => {}
            _ => break,
        }
    }
    Some(block)
}

/// A record of a perft suite as one line of EPD. One with no position stays as it is.
fn as_epd(record: &str) -> String {
    let part = |line| match perft_field(line)? {
        ("epd", position) => Some(position.trim_end_matches(';').to_owned()),
        ("perft", count) => Some(format!(" ;D{count}")),
        _ => None,
    };
    Some(record.lines().filter_map(part).collect::<String>())
        .filter(|epd| !epd.is_empty())
        .unwrap_or(record.into())
}

fn ends_matrix(line: &str) -> bool {
    matches!(line, "w" | "W") || line.starts_with("moves ") || line.starts_with("w moves ")
}

impl Splitter for Text {
    fn fork(&self) -> Box<dyn Splitter> {
        Box::new(self.clone())
    }

    fn split(&mut self, window: Window, rows: &mut dyn Rows) -> Step {
        if let Some(step) = take_fens(window, rows) {
            return step;
        }
        let Some((raw, bytes)) = first_line(window.data, window.at_end) else {
            return Step::NeedsMore;
        };
        let mut text = String::from_utf8_lossy(raw);
        let kind = classify(trim(&text), self.size);
        let block = match kind {
            _ if bytes > MAX_RECORD_BYTES => Some((bytes, 1)),
            Kind::MatrixRow | Kind::OpenArray => self.block(window, kind),
            Kind::FrameRow => self.frame(window),
            Kind::PerftRecord => perft_record(window),
            Kind::Board => Self::split_list(window, trim(&text), bytes)
                .map(|both| both.map_or((bytes, 1), |both| (both, 2))),
            _ => Some((bytes, 1)),
        };
        let Some((bytes, lines)) = block else { return Step::NeedsMore };
        let (record, line) = (&window.data[..bytes], window.line);
        if lines > 1 {
            let block = crate::dataset::read::lines::lines(record, true)
                .map(|line| trim(&String::from_utf8_lossy(line)).to_owned());
            text = block.collect::<Vec<_>>().join("\n").into();
        }
        let input = trim(&text);
        let fault = match kind {
            Kind::Nothing => return Step::Took { bytes, lines },
            Kind::MatrixRow if lines == 1 && frame::is_border(input) => {
                return Step::Took { bytes, lines };
            }
            Kind::Bits => Some("it is a row of a board drawn in zeros and ones, and no N".into()),
            Kind::Board if lines > 1 => {
                Some("each side has a line of its own; put both sides on one line".into())
            }
            Kind::Board if !self.is_asked && has_second_cell(input) => Some(format!(
                "a tab follows the board; say {} tsv for a table, or text for one FEN",
                self.spelling.of("input_format")
            )),
            _ => None,
        };
        rows.cell(Cell::Text(input));
        match (fault, kind) {
            _ if str::from_utf8(record).is_err() => {
                rows.finish(RowSubject::Failed(not_utf8(self.spelling)), line, record)
            }
            (Some(fault), _) => {
                rows.finish(RowSubject::Failed(error!(Malformed, "{fault}")), line, record)
            }
            (None, Kind::PerftRecord) => {
                rows.finish(RowSubject::board(as_epd(input).as_bytes()), line, record)
            }
            (None, Kind::Number) => rows.finish(RowSubject::N(input), line, record),
            (None, Kind::Board) => finish_board_or_game(input, line, record, rows),
            (None, _) => rows.finish(RowSubject::board(input.as_bytes()), line, record),
        }
        Step::Took { bytes, lines }
    }

    fn skipper(&self, data: &[u8]) -> Box<dyn Skipper> {
        match next_line(data, false).flatten() {
            Some((line, _)) => {
                let kind = classify(trim(&String::from_utf8_lossy(line)), self.size);
                Box::new(BlockSkipper { text: self.clone(), kind, is_first: true })
            }
            None => Box::new(LineSkipper),
        }
    }
}

/// All the lines of an endless matrix belong to the same error.
struct BlockSkipper {
    text: Text,
    kind: Kind,
    is_first: bool,
}

impl Skipper for BlockSkipper {
    fn skip(&mut self, data: &[u8], at_end: bool) -> Skipped {
        let mut at = 0;
        while let Some(line) = next_line(&data[at..], at_end) {
            match line {
                Some((line, length))
                    if self.is_first
                        || self.text.goes_on(self.kind, trim(&String::from_utf8_lossy(line))) =>
                {
                    (at, self.is_first) = (at + length, false);
                }
                _ => return Skipped::Ended(at),
            }
        }
        Skipped::GoesOn(at)
    }
}
