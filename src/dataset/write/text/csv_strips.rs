//! Writes consecutive ordinary rows as CSV, a column at a time.
//!
//! The columns are cut into strips. For each strip, one short loop notes where its text in each row lies in a
//! common buffer. A last loop then copies those spans in order, as blocks of a fixed size.

use std::ops::Range;

use super::csv_cells::{CellWriter, is_no_formula};
use crate::chess::answer::array::ColumnType;
use crate::chess::notation::write;
use crate::chess::{Column, Run};
use crate::dataset::rows::answer::Answer;
use crate::dataset::write::columns::OurColumn;
use crate::dataset::write::layout::Slot;
use crate::simd::with_bit_instructions;
use crate::text::escape::{BLOCK, needs_no_guard};

/// A row whose only cell is empty, since an empty line would be no row.
pub(super) const EMPTY_LINE: &[u8; 2] = b"\"\"";
/// Room for nearly any FEN.
const LONG_BLOCK: usize = 3 * BLOCK;
/// One for each verdict, side and usual number of moves.
const VERDICT_NUMBERS: usize = 1024;
/// The most spans that are noted at once, so that they stay in the first-level cache.
const MOST_SPANS: usize = 1024;

/// Ordinary rows that follow each other in one run of answers: rows of a chunk, or plies of a game.
#[derive(Clone, Copy)]
pub(super) struct Consecutive<'a> {
    pub first: &'a Answer<'a>,
    pub run: &'a Run,
    pub count: usize,
}

impl<'a> Consecutive<'a> {
    pub fn of_one(first: &'a Answer<'a>) -> Option<Self> {
        let run =
            first.board.run.filter(|_| first.is_ordinary() && first.board.verdict.is_some())?;
        Some(Self { first, run, count: 1 })
    }

    /// How far the next row is from each in its chunk. The plies of a game are all of one row there.
    fn stride(self) -> usize {
        usize::from(self.first.ply.is_none())
    }

    fn in_run(self) -> Range<usize> {
        self.first.board.row..self.first.board.row + self.count
    }

    fn answer(self, offset: usize) -> Answer<'a> {
        let (first, rows) = (self.first, offset * self.stride());
        let board = self.run.ordinary(first.board.row + offset..self.in_run().end).next();
        let board = board.expect("it is one of the rows");
        Answer {
            ply: first.ply.map(|ply| ply + offset as u32),
            ..Answer::ordinary(first.number + rows as u64, first.chunk, first.index + rows, board)
        }
    }
}

/// A text in the buffer, with no delimiter after it.
#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    length: u32,
}

impl Span {
    #[inline(always)]
    fn new(start: usize, length: usize) -> Self {
        Self { start: start as u32, length: length as u32 }
    }
}

/// Neighbouring columns, and how their text is found.
struct Strip {
    columns: Range<usize>,
    kind: Kind,
}

enum Kind {
    RowNumber,
    Ply,
    /// An input's own, in a chunk whose cells need no quotes inside.
    BareCell(usize),
    /// A text of the core, such as a FEN or a move.
    Word(Column),
    /// They follow from the verdict, the side and the number of moves. So they are spelled once for each of
    /// those, where it first comes.
    OfVerdict(Box<[Option<Span>; VERDICT_NUMBERS]>),
    Spelled,
}

pub(super) struct Strips {
    strips: Vec<Strip>,
    /// It starts with `kept` bytes for the verdicts so far, and the rest is for the current rows.
    buffer: Vec<u8>,
    kept: usize,
    /// Row after row.
    spans: Vec<Span>,
}

impl Strips {
    pub fn new(slots: &[Slot], cells_are_bare: bool) -> Self {
        let kind = |slot: &Slot| match *slot {
            Slot::Ours(OurColumn::Core(Column::Row)) => Kind::RowNumber,
            Slot::Ours(OurColumn::Core(Column::Ply)) => Kind::Ply,
            Slot::Ours(OurColumn::Core(core))
                if core.kind() == ColumnType::Text && !core.is_derived() =>
            {
                Kind::Word(core)
            }
            Slot::Cell(cell) if cells_are_bare => Kind::BareCell(cell),
            _ => Kind::Spelled,
        };
        let is_of_verdict = |slot: &Slot| match *slot {
            Slot::Ours(OurColumn::Core(
                Column::Verdict | Column::SideToMove | Column::LegalMoves,
            )) => true,
            Slot::Ours(ours) => ours.is_rare(),
            _ => false,
        };
        let mut strips = Vec::<Strip>::new();
        for (column, slot) in slots.iter().enumerate() {
            match (strips.last_mut(), is_of_verdict(slot), kind(slot)) {
                (Some(Strip { columns, kind: Kind::OfVerdict(_) }), true, _)
                | (Some(Strip { columns, kind: Kind::Spelled }), false, Kind::Spelled) => {
                    columns.end += 1
                }
                (_, is_of_verdict, kind) => {
                    let kind = if is_of_verdict { Kind::OfVerdict([None; _].into()) } else { kind };
                    strips.push(Strip { columns: column..column + 1, kind });
                }
            }
        }
        Self { strips, buffer: Vec::new(), kept: 0, spans: Vec::new() }
    }

    pub fn write(&mut self, rows: Consecutive, cells: &mut CellWriter, bytes: &mut Vec<u8>) {
        let most = MOST_SPANS.div_ceil(self.strips.len());
        self.write_some(Consecutive { count: rows.count.min(most), ..rows }, cells, bytes);
        for offset in (most..rows.count).step_by(most) {
            let (first, count) = (&rows.answer(offset), most.min(rows.count - offset));
            self.write_some(Consecutive { first, count, ..rows }, cells, bytes);
        }
    }

    fn write_some(&mut self, rows: Consecutive, cells: &mut CellWriter, bytes: &mut Vec<u8>) {
        let (Self { strips, buffer, kept, spans }, mut cells_at) = (self, None);
        let width = strips.len();
        spans.resize(rows.count * width, Span::default());
        buffer.truncate(*kept);
        for (index, Strip { columns, kind }) in strips.iter_mut().enumerate() {
            if let Kind::OfVerdict(known) = kind {
                let spell = |offset| spell(cells, columns, &rows.answer(offset), buffer);
                note_verdicts(rows, known, spell, spans[index..].chunks_mut(width));
            }
        }
        *kept = buffer.len();
        for (index, Strip { columns, kind }) in strips.iter().enumerate() {
            let places = spans[index..].chunks_mut(width);
            let is_noted = match *kind {
                Kind::OfVerdict(_) => true,
                Kind::RowNumber => note_numbers(rows.first.number, rows.stride(), buffer, places),
                Kind::Ply => {
                    rows.first.ply.is_some_and(|ply| note_numbers(ply.into(), 1, buffer, places))
                }
                Kind::BareCell(cell) => note_cells(rows, cell, &mut cells_at, buffer, places),
                Kind::Word(column) => note_words(rows, column, buffer, places),
                Kind::Spelled => false,
            };
            if !is_noted {
                spans[index] = spell(cells, columns, rows.first, buffer);
                for offset in 1..rows.count {
                    spans[offset * width + index] =
                        spell(cells, columns, &rows.answer(offset), buffer);
                }
            }
        }
        if width == 1 {
            let empty = Span::new(buffer.len(), EMPTY_LINE.len());
            buffer.extend_from_slice(EMPTY_LINE);
            spans.iter_mut().filter(|span| span.length == 0).for_each(|span| *span = empty);
        }
        buffer.extend_from_slice(&[0; LONG_BLOCK]);
        with_bit_instructions(
            #[inline(always)]
            || join(buffer, spans, width, cells.delimiter, bytes),
        );
    }
}

/// For each row, its spans from that of one strip on.
type Places<'a> = std::slice::ChunksMut<'a, Span>;

fn spell(
    cells: &mut CellWriter,
    columns: &Range<usize>,
    answer: &Answer,
    buffer: &mut Vec<u8>,
) -> Span {
    let start = buffer.len();
    cells.write(columns.clone(), answer, buffer);
    Span::new(start, buffer.len() - start - 1)
}

fn note_verdicts(
    rows: Consecutive,
    known: &mut [Option<Span>; VERDICT_NUMBERS],
    mut spell: impl FnMut(usize) -> Span,
    places: Places,
) {
    for (offset, (board, place)) in rows.run.ordinary(rows.in_run()).zip(places).enumerate() {
        let (verdict, side) = (
            board.verdict.map_or(0, |v| v as usize),
            board.side_to_move.map_or(0, |side| side as usize),
        );
        place[0] = match known.get_mut(8 * board.legal_moves as usize + 2 * verdict + side) {
            Some(span) => *span.get_or_insert_with(|| spell(offset)),
            None => spell(offset),
        };
    }
}

/// All but the last two digits are written anew only where they change.
fn note_numbers(first: u64, stride: usize, buffer: &mut Vec<u8>, places: Places) -> bool {
    /// Room for any number.
    const SLOT: usize = 24;
    if stride == 0 || places.len() == 1 {
        let start = buffer.len();
        write::number(first, buffer);
        places.for_each(|place| place[0] = Span::new(start, buffer.len() - start));
        return true;
    }
    let (start, mut digits, mut length) = (buffer.len(), [0; SLOT], 0);
    let (mut hundreds, mut rest) = (first / 100, (first % 100) as u8);
    buffer.resize(start + places.len() * SLOT, 0);
    let slots = buffer[start..].as_chunks_mut::<SLOT>().0.iter_mut();
    for ((place, slot), at) in places.zip(slots).zip((start..).step_by(SLOT)) {
        if rest == 100 || at == start {
            (hundreds, rest) = (hundreds + u64::from(rest / 100), rest % 100);
            let mut text = itoa::Buffer::new();
            let text = text.format(hundreds).trim_start_matches('0').as_bytes();
            digits[..text.len()].copy_from_slice(text);
            length = text.len().min(SLOT - 2);
        }
        *slot = digits;
        slot[length..][..2].copy_from_slice(&[b'0' + rest / 10, b'0' + rest % 10]);
        let zero = usize::from(length == 0 && rest < 10);
        (place[0], rest) = (Span::new(at + zero, length + 2 - zero), rest + 1);
    }
    true
}

/// False if one of the cells is not plain text. `copied` is where the rows' cells lie, once they are in the buffer.
fn note_cells(
    rows: Consecutive,
    column: usize,
    copied: &mut Option<usize>,
    buffer: &mut Vec<u8>,
    places: Places,
) -> bool {
    let (cells, width) = (&rows.first.chunk.cells, rows.first.chunk.source.columns.len());
    let (first, step) = (rows.first.index * width, rows.stride() * width);
    let all =
        cells.range(first).start..cells.range(first + (rows.count - 1) * step + width - 1).end;
    let text = cells.text().as_bytes();
    let at = *copied.get_or_insert_with(|| {
        buffer.extend_from_slice(&text[all.clone()]);
        buffer.len() - all.len()
    });
    let mut are_plain = true;
    for (offset, place) in places.enumerate() {
        let index = first + offset * step + column;
        let range = cells.range(index);
        place[0] = Span::new(at + range.start - all.start, range.len());
        are_plain &= needs_no_guard(&text[range]);
    }
    are_plain
}

/// False if the run lacks the column, or a spreadsheet might run one of the words.
fn note_words(rows: Consecutive, column: Column, buffer: &mut Vec<u8>, places: Places) -> bool {
    let Some((text, offsets)) =
        rows.first.board.array(column).and_then(|array| array.texts(rows.in_run()))
    else {
        return false;
    };
    let (at, base, mut are_plain) = (buffer.len(), offsets[0] as usize, true);
    buffer.extend_from_slice(&text[base..offsets[rows.count] as usize]);
    for (pair, place) in offsets.windows(2).zip(places) {
        let (start, end) = (pair[0] as usize, pair[1] as usize);
        place[0] = Span::new(at + start - base, end - start);
        are_plain &= start == end || is_no_formula(text[start]);
    }
    are_plain
}

/// Appends lines of `width` spans each. The buffer ends in a long block of spare bytes.
#[inline(always)]
fn join(buffer: &[u8], spans: &[Span], width: usize, delimiter: u8, bytes: &mut Vec<u8>) {
    let (start, total) =
        (bytes.len(), spans.iter().map(|span| span.length as usize + 1).sum::<usize>());
    bytes.resize(start + total + LONG_BLOCK, 0);
    let (out, mut at) = (&mut bytes[start..], 0);
    for line in spans.chunks_exact(width) {
        for span in line {
            let (from, length) = (span.start as usize, span.length as usize);
            let (text, room) = (&buffer[from..from + LONG_BLOCK], &mut out[at..at + LONG_BLOCK]);
            if length < BLOCK {
                room[..BLOCK].copy_from_slice(&text[..BLOCK]);
                room[length] = delimiter;
            } else if length < LONG_BLOCK {
                room.copy_from_slice(text);
                room[length] = delimiter;
            } else {
                out[at..at + length].copy_from_slice(&buffer[from..from + length]);
                out[at + length] = delimiter;
            }
            at += length + 1;
        }
        out[at - 1] = b'\n';
    }
    bytes.truncate(start + total);
}
