//! What a format hands its rows to.

use std::sync::Arc;

use arrow_array::RecordBatch;

use crate::Error;
use crate::chess::notation::result::GameResult;
use crate::chess::pgn::annotation::Comments;
use crate::dataset::observer::Note;
use crate::dataset::rows::cells::{Cell, Line};
use crate::dataset::rows::source::Source;
use crate::dataset::verify::claims::Stated;

/// What a row asks.
#[derive(Debug)]
pub(in crate::dataset) enum RowSubject<'a> {
    Board {
        text: &'a [u8],
        /// What is played before the board is judged.
        moves: &'a str,
        chess960: bool,
        extras: Option<&'a RowExtras<'a>>,
    },
    N(&'a str),
    Failed(Error),
}

/// What a row holds beside its board.
#[derive(Debug, Default)]
pub(in crate::dataset) struct RowExtras<'a> {
    pub stated: Stated<'a>,
    /// The move to grade.
    pub claim: &'a str,
    pub answer_key: &'a str,
    /// One move is played before the claim, and the key may or may not start with it.
    pub key_may_start_early: bool,
    pub mate_depth: &'a str,
    /// Those of its game, where they are kept.
    pub comments: Comments<'a>,
    /// What the row states, where that is wanted.
    pub result: Option<GameResult>,
    /// The cells of a table as tags, where the output is PGN.
    pub tags: &'a str,
}

impl<'a> RowSubject<'a> {
    pub fn board(text: &'a [u8]) -> Self {
        Self::Board { text, moves: "", chess960: false, extras: None }
    }

    /// The result that a game states, beside its moves or after them.
    pub fn result(&self) -> Option<GameResult> {
        let Self::Board { text, extras, .. } = self else { return None };
        extras.and_then(|extras| extras.result).or_else(|| GameResult::at_end_of(text))
    }
}

/// The rows of one piece of an input. Each is some cells, and then `finish`.
pub(in crate::dataset) trait Rows: Send {
    /// The coming rows are those of this batch, which holds their cells.
    fn start_arrow(&mut self, _batch: RecordBatch) {}
    fn cell(&mut self, _cell: Cell) {}
    /// Any cells that are missing are null. `line` counts from 0 at the start of the piece.
    fn finish(&mut self, subject: RowSubject, line: u64, record: &[u8]);
    /// Rows on consecutive lines that each have one cell, which is a board. The lines fill the text.
    fn boards(&mut self, text: &str, lines: &[Line], first_line: u64) {
        one_by_one(self, text, lines, first_line);
    }
    /// Tells the user of something that is no row.
    fn note(&mut self, _line: u64, _note: Note) {}
    /// Whether they have a use for the input's own cells.
    fn want_cells(&self) -> bool {
        true
    }
    /// Whether they have a use for the result that a game states.
    fn want_results(&self) -> bool {
        false
    }
    /// Whether they are written as PGN.
    fn want_tags(&self) -> bool {
        false
    }
    /// Whether they take so much memory that the piece should end here.
    fn is_full(&self) -> bool {
        false
    }
}

pub(super) fn one_by_one(
    rows: &mut (impl Rows + ?Sized),
    text: &str,
    lines: &[Line],
    first_line: u64,
) {
    let mut start = 0;
    for (number, &Line { end, next }) in (first_line..).zip(lines) {
        let (board, record) = (&text[start..end as usize], &text[start..next as usize]);
        rows.cell(Cell::Text(board));
        rows.finish(RowSubject::board(board.as_bytes()), number, record.as_bytes());
        start = next as usize;
    }
}

/// Takes the pieces of the inputs, in order.
pub(in crate::dataset) trait Consumer {
    type Rows: Rows;

    fn start(&mut self, _source: Arc<Source>, _is_last: bool) {}
    /// Whether several pieces may be read at once, though some may then be thrown away.
    fn may_fork(&self) -> bool {
        true
    }
    /// An empty piece, whose rows follow those that were accepted so far. Several pieces may be open at once
    /// only where `may_fork` is true.
    fn new_rows(&self) -> Self::Rows;
    /// Each piece comes with the number of its first line. False once nobody wants more.
    fn accept(&mut self, pieces: Vec<(Self::Rows, u64)>, bytes_read: u64) -> bool;
}
