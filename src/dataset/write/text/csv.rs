//! CSV and TSV.
//!
//! Most of an ordinary row's columns follow from its verdict, side and number of moves. So each run of
//! such columns is spelled once for each of those, and then copied.

use std::ops::Range;
use std::sync::Arc;

use super::encoder::{RowEncoder, TextFormat};
use crate::chess::answer::array::ColumnType;
use crate::chess::notation::write;
use crate::chess::{self, Column};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::write::columns::OurColumn;
use crate::dataset::write::layout::{Layout, Slot, Values};
use crate::dataset::write::value::Value;
use crate::text::escape::{BLOCK, bare_csv_cell, csv_cell, is_bare_csv, put_start, put_word};
use crate::text::values::write_quoted_attacks;

pub(crate) struct Csv {
    pub layout: Arc<Layout>,
    pub delimiter: u8,
}

/// Each cell is followed by a delimiter, and the last of them becomes the line's end.
fn end_line(bytes: &mut Vec<u8>) {
    bytes.pop();
    bytes.push(b'\n');
}

impl TextFormat for Csv {
    fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, _) in &self.layout.columns {
            csv_cell(&mut bytes, name, self.delimiter);
            bytes.push(self.delimiter);
        }
        end_line(&mut bytes);
        bytes
    }

    fn encoder(&self, chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        let (values, delimiter) = (Values::new(&self.layout, &chunk.source), self.delimiter);
        let steps = steps(
            &values.slots,
            chunk.arrow.is_none() && is_bare_csv(chunk.cells.text(), delimiter),
        );
        Box::new(Lines { steps, cells: CellWriter { values, scratch: Vec::new(), delimiter } })
    }
}

struct Lines {
    steps: Vec<Step>,
    cells: CellWriter,
}

impl RowEncoder for Lines {
    #[inline(always)]
    fn row(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        let (Self { steps, cells }, start) = (self, bytes.len());
        match verdict_number(answer) {
            Some(verdict) => {
                for step in steps {
                    step.write(cells, answer, verdict, bytes);
                }
            }
            None => cells.write(0..cells.values.slots.len(), answer, bytes),
        }
        // An empty line would be no row.
        if bytes.len() == start + 1 {
            bytes.splice(start..start, *b"\"\"");
        }
        end_line(bytes);
    }
}

const VERDICT_NUMBERS: usize = 1024;

/// A number for the verdict, the side and the number of moves of an ordinary row.
#[inline(always)]
fn verdict_number(answer: &Answer) -> Option<usize> {
    let board = &answer.board;
    let number =
        8 * board.legal_moves as usize + 2 * board.verdict? as usize + board.side_to_move? as usize;
    (answer.is_ordinary() && number < VERDICT_NUMBERS).then_some(number)
}

/// Some columns of an ordinary row.
enum Step {
    RowNumber(Hundreds),
    /// An input's own, in a chunk whose cells need no quotes inside.
    BareCell {
        cell: usize,
        column: usize,
    },
    Ply,
    /// A text of the core, such as a FEN or a move.
    Word(Column, usize),
    Spelled(Range<usize>),
    /// With their text for each verdict number, once that has come.
    Copied {
        columns: Range<usize>,
        spans: Box<[(u32, u32); VERDICT_NUMBERS]>,
        texts: Vec<u8>,
    },
}

fn steps(slots: &[Slot], are_bare: bool) -> Vec<Step> {
    let is_copied = |slot: &Slot| match *slot {
        Slot::Ours(OurColumn::Core(Column::Verdict | Column::SideToMove | Column::LegalMoves)) => {
            true
        }
        Slot::Ours(ours) => ours.is_rare(),
        _ => false,
    };
    let mut end = 0;
    let step = |run: &[Slot]| {
        let columns = end..end + run.len();
        end = columns.end;
        match run[0] {
            Slot::Ours(OurColumn::Core(Column::Row)) => Step::RowNumber(Hundreds::default()),
            Slot::Ours(OurColumn::Core(Column::Ply)) => Step::Ply,
            Slot::Ours(OurColumn::Core(core))
                if core.kind() == ColumnType::Text && !core.is_derived() =>
            {
                Step::Word(core, columns.start)
            }
            Slot::Cell(cell) if are_bare => Step::BareCell { cell, column: columns.start },
            _ if is_copied(&run[0]) => {
                Step::Copied { columns, spans: [(0, 0); VERDICT_NUMBERS].into(), texts: Vec::new() }
            }
            _ => Step::Spelled(columns),
        }
    };
    slots.chunk_by(|a, b| is_copied(a) && is_copied(b)).map(step).collect()
}

impl Step {
    #[inline(always)]
    fn write(
        &mut self,
        cells: &mut CellWriter,
        answer: &Answer,
        verdict: usize,
        bytes: &mut Vec<u8>,
    ) {
        match self {
            Self::RowNumber(hundreds) => {
                hundreds.write(answer.number, bytes);
                bytes.push(cells.delimiter);
            }
            &mut Self::BareCell { cell, column } => match answer.chunk.cell(answer.index, cell) {
                Cell::Text(text) => {
                    bare_csv_cell(bytes, text, cells.delimiter);
                    bytes.push(cells.delimiter);
                }
                _ => cells.write(column..column + 1, answer, bytes),
            },
            Self::Ply => {
                answer.ply.inspect(|&ply| write::number(ply, bytes));
                bytes.push(cells.delimiter);
            }
            &mut Self::Word(core, column) => {
                match answer
                    .board
                    .array(core)
                    .and_then(|array| array.text_onwards(answer.board.row))
                {
                    Some((text @ [first, ..], length @ 1..)) if is_no_formula(*first) => {
                        put_start(bytes, text, length);
                        bytes.push(cells.delimiter);
                    }
                    _ => cells.write(column..column + 1, answer, bytes),
                }
            }
            Self::Spelled(columns) => cells.write(columns.clone(), answer, bytes),
            Self::Copied { columns, spans, texts } => {
                let (start, end) = &mut spans[verdict];
                if *end == 0 {
                    *start = texts.len() as u32;
                    cells.write(columns.clone(), answer, texts);
                    *end = texts.len() as u32;
                    texts.extend([0; BLOCK]);
                }
                put_start(bytes, &texts[*start as usize..], (*end - *start) as usize);
            }
        }
    }
}

/// All but the last two digits of the latest row number, which the next will likely share.
#[derive(Default)]
struct Hundreds {
    value: u64,
    digits: [u8; BLOCK],
    length: usize,
}

impl Hundreds {
    #[inline(always)]
    fn write(&mut self, number: u64, bytes: &mut Vec<u8>) {
        let (value, rest) = (number / 100, (number % 100) as u8);
        if value == 0 {
            return write::number(rest, bytes);
        } else if value != self.value {
            let mut buffer = itoa::Buffer::new();
            let digits = buffer.format(value).as_bytes();
            self.digits[..digits.len()].copy_from_slice(digits);
            (self.value, self.length) = (value, digits.len());
        }
        put_start(bytes, &self.digits, self.length);
        bytes.extend_from_slice(&[b'0' + rest / 10, b'0' + rest % 10]);
    }
}

/// For the first character of a text of ours, which needs no quotes.
fn is_no_formula(first: u8) -> bool {
    first >= b'0' && first != b'='
}

struct CellWriter {
    values: Values,
    scratch: Vec<u8>,
    delimiter: u8,
}

impl CellWriter {
    fn write(&mut self, columns: Range<usize>, answer: &Answer, bytes: &mut Vec<u8>) {
        let Self { values, scratch, delimiter } = self;
        for column in columns {
            match values.find(column, answer) {
                None | Some(Value::Cell(Cell::Null | Cell::Text(""))) => {}
                Some(Value::Cell(Cell::Text(text))) => csv_cell(bytes, text, *delimiter),
                Some(Value::Cell(Cell::Tags(tags))) if *delimiter == b',' && tags.are_plain() => {
                    bytes.push(b'"');
                    tags.write_plain(b"\"\"", bytes);
                    bytes.push(b'"');
                }
                Some(Value::Plain(word @ [first, ..])) if is_no_formula(*first) => {
                    put_word(bytes, word)
                }
                Some(Value::Ours(chess::Value::Words(words)))
                    if words.first_character().is_some_and(is_no_formula) =>
                {
                    words.join(b" ", bytes)
                }
                Some(Value::Ours(chess::Value::MoveIds(ids))) => write::numbers(ids, b' ', bytes),
                Some(Value::Ours(chess::Value::Attacks(attacks))) if *delimiter == b',' => {
                    write_quoted_attacks(attacks, bytes)
                }
                Some(Value::Ours(chess::Value::Number(number))) => write::signed(number, bytes),
                Some(value) => csv_cell(bytes, value.to_text(scratch), *delimiter),
            }
            bytes.push(*delimiter);
        }
    }
}
