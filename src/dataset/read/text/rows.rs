//! Text and EPD files: a board, a game or an N on each line, or a drawn board over several.

use arrayvec::ArrayVec;

use super::line_kind::{
    Kind, bracket_depth, classify, has_second_cell, lone_side, starts_with_rank,
};
use crate::chess::Size;
use crate::chess::notation::frame;
use crate::dataset::cells::Cell;
use crate::dataset::decode::decode;
use crate::dataset::plan::Hints;
use crate::dataset::read::limits::MAX_RECORD_BYTES;
use crate::dataset::read::lines::{first_line, first_plain_line, trim};
use crate::dataset::read::looks::is_game_line;
use crate::dataset::read::pgn::CellReader;
use crate::dataset::read::rows::{Beside, Rows, Subject};
use crate::dataset::read::splitter::{Recognised, Splitter, Step, Window};
use crate::dataset::source::{Column, Source};
use crate::error::error;

#[derive(Clone)]
pub(crate) struct Text {
    size: Size,
    /// The user says that it is text, so a tab is only space.
    is_asked: bool,
}

pub(crate) fn recognise(hints: &Hints) -> Recognised<Box<dyn Splitter>> {
    let source = Source { columns: vec![Column::text("input")], ..Source::default() };
    let reader = Box::new(Text { size: hints.size, is_asked: hints.format.is_some() });
    Recognised { source, reader, warnings: Vec::new() }
}

pub(crate) fn finish_board_or_game(text: &str, line: u64, record: &[u8], rows: &mut dyn Rows) {
    let mut reader = CellReader::new(true);
    match is_game_line(text).then(|| reader.read(text)) {
        None => rows.finish(Subject::board(text.as_bytes()), line, record),
        Some(Err(error)) => rows.finish(Subject::Failed(error), line, record),
        Some(Ok(game)) => {
            let beside = Beside { comments: &game.comments, ..Beside::default() };
            let subject = Subject::Board {
                text: b"startpos",
                moves: &game.moves,
                chess960: false,
                beside: Some(&beside),
            };
            rows.finish(subject, line, record);
        }
    }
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

    /// Like [`Self::block`], for a frame and what Stockfish prints below it.
    fn frame(&self, Window { data, at_end, .. }: Window) -> Option<(usize, u64)> {
        let (mut block, mut seen, mut ranks) = ((0, 0), (0, 0), 0);
        while let Some((line, length)) = first_line(&data[seen.0..], at_end) {
            seen = (seen.0 + length, seen.1 + 1);
            let line = decode(line);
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
        at_end.then_some(block)
    }

    /// The length of this line and the next, if each lists the pieces of one side.
    fn split_list(
        Window { data, at_end, .. }: Window,
        line: &str,
        length: usize,
    ) -> Option<Option<usize>> {
        let Some(side) = lone_side(line) else { return Some(None) };
        let Some((next, next_length)) = first_line(&data[length..], at_end) else {
            return at_end.then_some(None);
        };
        Some((lone_side(trim(&decode(next))) == Some(!side)).then_some(length + next_length))
    }
}

/// Takes a run of lines that are plainly FENs, checking their encoding in one go. Without it, a file
/// of FENs takes a third to a half longer to become CSV.
fn take_fens(Window { data, line, piece_end, .. }: Window, rows: &mut dyn Rows) -> Option<Step> {
    const RUN_BYTES: usize = 4096;
    let is_fen = |line: &[u8]| {
        matches!(line, [first, .., b'!'..=b'~'] if first.is_ascii_alphanumeric())
            && starts_with_rank(line)
    };
    first_plain_line(data).filter(|(line, _)| is_fen(line))?;
    let run = &data[..piece_end.min(RUN_BYTES)];
    let run = str::from_utf8(run).or_else(|bad| str::from_utf8(&run[..bad.valid_up_to()])).ok()?;
    let (mut bytes, mut fens) = (0, ArrayVec::<_, { RUN_BYTES / 32 }>::new());
    while let Some((fen, length)) = first_plain_line(&run.as_bytes()[bytes..])
        && is_fen(fen)
        && fens.try_push((&run[bytes..bytes + fen.len()], &data[bytes..bytes + length])).is_ok()
    {
        bytes += length;
    }
    rows.boards(&fens, line);
    (bytes > 0).then_some(Step::Took { bytes, lines: fens.len() as u64 })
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
        let mut text = decode(raw);
        let kind = classify(trim(&text), self.size);
        let block = match kind {
            Kind::MatrixRow | Kind::OpenArray => self.block(window, kind),
            Kind::FrameRow => self.frame(window),
            Kind::Board => Self::split_list(window, trim(&text), bytes)
                .map(|both| both.map_or((bytes, 1), |both| (both, 2))),
            _ => Some((bytes, 1)),
        };
        let Some((bytes, lines)) = block else { return Step::NeedsMore };
        let (record, line) = (&window.data[..bytes], window.line);
        if lines > 1 {
            let block = crate::dataset::read::lines::lines(record, true)
                .map(|line| trim(&decode(line)).to_owned());
            text = block.collect::<Vec<_>>().join("\n").into();
        }
        let input = trim(&text);
        let fault = match kind {
            Kind::Nothing => return Step::Took { bytes, lines },
            Kind::MatrixRow if lines == 1 && frame::is_border(input) => {
                return Step::Took { bytes, lines };
            }
            Kind::Bits => Some("it is a row of a board drawn in zeros and ones, and no N"),
            Kind::Board if lines > 1 => {
                Some("each side has a line of its own; put both sides on one line")
            }
            Kind::Board if !self.is_asked && has_second_cell(input) => Some(
                "a tab follows the board; say --input-format tsv for a table, or text for one FEN",
            ),
            _ => None,
        };
        rows.cell(Cell::Text(input));
        match (fault, kind) {
            (Some(fault), _) => {
                rows.finish(Subject::Failed(error!(Malformed, "{fault}")), line, record)
            }
            (None, Kind::Number) => rows.finish(Subject::N(input), line, record),
            (None, Kind::Board) => finish_board_or_game(input, line, record, rows),
            (None, _) => rows.finish(Subject::board(input.as_bytes()), line, record),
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
