//! Rows that were read, with the batches that will answer them.

use std::sync::Arc;

use arrow_array::RecordBatch;

use super::cells::{Cell, Cells};
use super::input_row::InputRow;
use super::source::{Framing, Source};
use crate::Error;
use crate::chess::MainLine;
use crate::chess::notation::result::GameResult;
use crate::chess::pgn::annotation::Comments;
use crate::client::Reply;
use crate::dataset::observer::Note;
use crate::dataset::verify::claims::Claim;
use crate::wire::BatchBuilder;

/// Where a task's answer will be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub batch: u32,
    pub index: u32,
}

#[derive(Debug)]
pub(crate) enum RowTask {
    Board(Place),
    Queens(Place),
    /// The row could not be sent.
    Failed(Error),
    /// Its own cells fail a test of `--where`, or it is another shard's.
    LeftOut,
    /// Only its [`KeptLine`] is wanted, so no worker sees it.
    Replayed,
}

#[derive(Debug)]
pub(crate) struct ChunkRow {
    /// Where the record starts: its line, or in Parquet its row, after the chunk's `first_line`.
    pub line: u64,
    pub task: RowTask,
    /// Where its entries end in the chunk's `checks`, `comments` and `records`.
    pub checks_end: u32,
    pub comments_end: u32,
    pub record_end: u32,
}

/// An answer that a row states, and the task that tests it, unless it is too deep or needs none.
#[derive(Debug)]
pub(crate) struct Check {
    pub claim: Claim,
    pub place: Option<Place>,
}

/// What an output of PGN needs of a row.
#[derive(Debug)]
pub(crate) struct KeptGame {
    /// Its start and its moves.
    pub board: Vec<u8>,
    pub chess960: bool,
    pub result: Option<GameResult>,
    /// Those from a table's cells, packed as [`Tags`](super::cells::Tags).
    pub tags: String,
}

/// What the samples of a training loop need of a row.
#[derive(Debug)]
#[cfg_attr(not(feature = "python"), expect(dead_code))]
pub(crate) struct KeptLine {
    pub row: usize,
    pub line: MainLine,
    pub result: Option<GameResult>,
}

/// The rows whose result was to be checked, by whether they state one.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct ResultCount {
    pub stated: u64,
    pub missing: u64,
}

impl ResultCount {
    pub fn add(&mut self, is_stated: bool) {
        self.append(Self { stated: is_stated.into(), missing: (!is_stated).into() });
    }

    pub fn append(&mut self, more: Self) {
        (self.stated, self.missing) = (self.stated + more.stated, self.missing + more.missing);
    }
}

/// Consecutive rows of one source.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    pub source: Arc<Source>,
    pub first_line: u64,
    pub rows: Vec<ChunkRow>,
    /// One for each of the source's columns, for each row, unless `arrow` holds them.
    pub cells: Cells,
    pub checks: Vec<Check>,
    /// The comments of each game, where the output wants them.
    pub comments: String,
    /// One for each row, where the output wants them.
    pub games: Vec<Option<KeptGame>>,
    /// In the order of their rows, where the output wants them.
    pub lines: Vec<KeptLine>,
    pub results: ResultCount,
    /// What the user should know, each with its line.
    pub notes: Vec<(u64, Note)>,
    /// The records as they were read, where the output wants them.
    pub records: Vec<u8>,
    /// The rows, where they came from Parquet.
    pub arrow: Option<RecordBatch>,
    /// Rows with other options, such as Chess960 games among standard ones, are in other batches.
    pub batches: Vec<BatchBuilder>,
    /// How many bytes of all the inputs were read with this chunk.
    pub bytes_read: u64,
}

impl Chunk {
    #[inline(always)]
    pub fn cell(&self, row: usize, column: usize) -> Cell<'_> {
        self.input_row(row).cell(column)
    }

    #[inline(always)]
    pub fn input_row(&self, row: usize) -> InputRow<'_> {
        InputRow { source: &self.source, cells: &self.cells, arrow: self.arrow.as_ref(), row }
    }

    /// The file and the line of a row, for a message.
    pub fn place_of(&self, row: usize) -> String {
        self.place_of_line(self.rows[row].line)
    }

    pub fn place_of_line(&self, line: u64) -> String {
        let unit = if self.source.framing == Framing::Parquet { "row" } else { "line" };
        format!("{}, {unit} {}", self.source.name, self.first_line + line)
    }

    /// Whether the replies, which may be incomplete, hold all that the row waits for.
    pub fn is_answered(&self, row: usize, replies: &[Reply]) -> bool {
        let has_board =
            |place: Place| replies[place.batch as usize].has_board(place.index as usize);
        self.checks(row).iter().filter_map(|check| check.place).all(has_board)
            && match self.rows[row].task {
                RowTask::Board(place) => has_board(place),
                RowTask::Queens(place) => {
                    replies[place.batch as usize].has_queens(place.index as usize)
                }
                RowTask::Failed(_) | RowTask::LeftOut | RowTask::Replayed => true,
            }
    }

    pub fn comments(&self, row: usize) -> Comments<'_> {
        Comments(&self.comments[self.range(row, |row| row.comments_end)])
    }

    pub fn record(&self, row: usize) -> &[u8] {
        &self.records[self.range(row, |row| row.record_end)]
    }

    #[inline]
    pub fn checks(&self, row: usize) -> &[Check] {
        &self.checks[self.range(row, |row| row.checks_end)]
    }

    #[inline]
    fn range(&self, row: usize, end: impl Fn(&ChunkRow) -> u32) -> std::ops::Range<usize> {
        row.checked_sub(1).map_or(0, |before| end(&self.rows[before])) as usize
            ..end(&self.rows[row]) as usize
    }
}
