//! Gathers the rows that a format finds into chunks, and their tasks into batches.

use std::sync::Arc;
use std::time::Duration;

use arrow_array::RecordBatch;

use super::Play;
use crate::Error;
use crate::dataset::chunk::{Cell, Cells, Check, Chunk, Framing, Place, Row, Source, Task};
use crate::dataset::verify::Claim;
use crate::dataset::{OutputFormat, Plan};
use crate::error::error;
use crate::queens::read_n;
use crate::wire::{BatchWriter, Limits, proto};

/// A chunk ends once its cells or any batch take this much.
const CHUNK_BYTES: usize = 384 << 10;
/// A count from this N on gets a chunk of its own, so that the rows around it do not wait.
const SLOW_N: u32 = 15;
/// How long one check of `--verify` may take, unless the user says.
const VERIFY_TIME: Duration = Duration::from_secs(10);

/// What a row asks.
#[derive(Debug)]
pub(in crate::dataset) enum Subject<'a> {
    /// `moves` is the row's moves column.
    Board {
        text: &'a [u8],
        moves: &'a str,
        chess960: bool,
    },
    N(&'a str),
    Failed(Error),
}

impl<'a> Subject<'a> {
    pub fn board(text: &'a [u8]) -> Self {
        Self::Board { text, moves: "", chess960: false }
    }
}

/// Where a format puts its rows: some cells, and then `finish`.
pub(in crate::dataset) trait Rows {
    fn start(&mut self, _source: Arc<Source>, _is_last: bool) {}
    /// The coming rows are those of this batch.
    fn start_arrow(&mut self, _batch: RecordBatch) {}
    fn cell(&mut self, _cell: Cell) {}
    /// Any cells that are missing are null.
    fn finish(&mut self, subject: Subject, line: u64, record: &[u8]);
    /// Passes on the rows so far. False once nobody wants more.
    fn flush(&mut self, bytes_read: u64) -> bool;
}

/// How rows become tasks.
pub(in crate::dataset) struct Recipe {
    request: proto::EvaluateRequest,
    play: Option<Play>,
    /// The deepest mate and the deepest perft that are checked.
    verify: Option<(u32, u32)>,
    keeps_records: bool,
    max_rows: usize,
    max_message_bytes: u32,
    /// Rows that an interrupted run has written.
    skip: u64,
}

impl Recipe {
    pub fn new(plan: &Plan, limits: Limits, skip: u64) -> Self {
        let max_rows = if plan.verify.is_some() { 64 } else { plan.questions.boards_per_batch() };
        Self {
            request: plan.questions.to_request(plan.time_limit),
            play: plan.hints.play,
            verify: plan
                .verify
                .map(|depth| (depth.min(limits.max_mate_moves), depth.min(limits.max_perft_depth))),
            keeps_records: std::iter::once(&plan.output)
                .chain(&plan.rejects)
                .any(|to| to.format == OutputFormat::Original),
            max_rows: max_rows.min(limits.max_batch_tasks as usize),
            max_message_bytes: limits.max_message_bytes,
            skip,
        }
    }

    fn request_for(&self, purpose: Purpose) -> proto::EvaluateRequest {
        let mut request = self.request.clone();
        let options = request.board_options.get_or_insert_default();
        options.chess960 |= purpose.chess960;
        if let Some(test) = purpose.test {
            (options.include_fen, options.explain, options.mate, options.perft_depth) =
                (false, false, None, None);
            match test {
                Test::Perft(depth) => options.perft_depth = Some(depth),
                Test::Mate(max_moves, defending) => {
                    options.mate = Some(proto::MateSearch { max_moves, defending, keys: 0 })
                }
            }
            request.task_timeout = request.task_timeout.or(VERIFY_TIME.try_into().ok());
        }
        request
    }
}

/// What sets one of a chunk's batches apart.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Purpose {
    chess960: bool,
    test: Option<Test>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Test {
    Perft(u32),
    Mate(u32, bool),
}

pub(in crate::dataset) struct Chunker<'a> {
    recipe: Recipe,
    submit: &'a mut dyn FnMut(Chunk) -> bool,
    chunk: Chunk,
    /// One for each of the chunk's batches.
    purposes: Vec<Purpose>,
    /// The rows of the current Parquet batch that are in no earlier chunk.
    arrow: Option<RecordBatch>,
    is_last_source: bool,
    wanted: bool,
    scratch: Vec<u8>,
}

impl<'a> Chunker<'a> {
    pub fn new(recipe: Recipe, submit: &'a mut dyn FnMut(Chunk) -> bool) -> Self {
        let (chunk, purposes, scratch) = Default::default();
        Self {
            recipe,
            submit,
            chunk,
            purposes,
            arrow: None,
            is_last_source: true,
            wanted: true,
            scratch,
        }
    }

    /// The batch that has room for a task of this many bytes.
    #[inline]
    fn batch_for(
        &mut self,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<(u32, &mut BatchWriter), Error> {
        // A task's tag and length take up to five bytes.
        let (limit, bytes) = (self.recipe.max_message_bytes, bytes + 5);
        let latest = self.purposes.iter().rposition(|&other| other == purpose);
        let index = match latest
            .filter(|&index| self.chunk.batches[index].len() + bytes <= limit as usize)
        {
            Some(index) => index,
            None => {
                let batch = BatchWriter::new(
                    &self.recipe.request_for(purpose),
                    self.chunk.cells.bytes().max(4096),
                );
                Limits::check(
                    "the row's length in bytes is",
                    batch.len() + bytes,
                    "max_message_bytes",
                    limit,
                )?;
                self.chunk.batches.push(batch);
                self.purposes.push(purpose);
                self.purposes.len() - 1
            }
        };
        Ok((index as u32, &mut self.chunk.batches[index]))
    }

    #[inline]
    fn add_board(&mut self, text: &[u8], moves: &str, purpose: Purpose) -> Result<Place, Error> {
        let mut joined = std::mem::take(&mut self.scratch);
        joined.clear();
        if !moves.is_empty() {
            joined.extend([text, b" moves ", moves.as_bytes()].into_iter().flatten());
        }
        let text = if moves.is_empty() { text } else { &joined };
        let place = self.batch_for(purpose, text.len()).map(|(index, batch)| {
            batch.add_board(text);
            Place { batch: index, index: batch.boards as u32 - 1 }
        });
        self.scratch = joined;
        place
    }

    fn add_queens(&mut self, n: u32) -> Result<Place, Error> {
        let (index, batch) = self.batch_for(Purpose::default(), 8)?;
        batch.add_queens(&proto::QueensTask { n: Some(n), ..Default::default() });
        Ok(Place { batch: index, index: batch.queens as u32 - 1 })
    }

    /// Adds a task for each answer that the row states.
    fn add_checks(
        &mut self,
        text: &[u8],
        moves: &str,
        chess960: bool,
        (max_mate, max_perft): (u32, u32),
    ) {
        let (cells, width) = (&self.chunk.cells, self.chunk.source.columns.len());
        let puzzle = Claim::in_puzzle(
            moves,
            (cells.len() - width..cells.len()).map(|index| cells.get(index).as_str()),
        );
        let first = if puzzle.is_some() { first_move(moves) } else { "" };
        for claim in
            puzzle.map_or_else(|| Claim::in_epd(&super::lines::decode(text)), |claim| vec![claim])
        {
            let test = match claim {
                Claim::Perft { depth, .. } => (depth <= max_perft).then_some(Test::Perft(depth)),
                Claim::Mate { moves, defending, .. } => {
                    (moves <= max_mate).then_some(Test::Mate(moves, defending))
                }
            };
            let place =
                test.and_then(|_| self.add_board(text, first, Purpose { chess960, test }).ok());
            self.chunk.checks.push(Check { claim, place });
        }
    }

    /// Ends the chunk. Cells that belong to no row yet move on to the next.
    fn cut(&mut self) {
        let (rows, width) = (self.chunk.rows.len(), self.chunk.source.columns.len());
        if rows == 0 {
            return;
        }
        let cells = &self.chunk.cells;
        let mut next = Chunk {
            source: Arc::clone(&self.chunk.source),
            rows: Vec::with_capacity(rows),
            cells: Cells::with_capacity(cells.bytes(), cells.len()),
            bytes_read: self.chunk.bytes_read,
            ..Chunk::default()
        };
        (rows * width..cells.len()).for_each(|index| next.cells.push(cells.get(index)));
        self.chunk.arrow = self.take_arrow(rows);
        self.purposes.clear();
        let full = std::mem::replace(&mut self.chunk, next);
        self.wanted = self.wanted && (self.submit)(full);
    }

    fn take_arrow(&mut self, rows: usize) -> Option<RecordBatch> {
        let batch = self.arrow.take()?;
        self.arrow = Some(batch.slice(rows, batch.num_rows() - rows));
        Some(batch.slice(0, rows))
    }
}

impl Rows for Chunker<'_> {
    fn start(&mut self, source: Arc<Source>, is_last: bool) {
        (self.chunk.source, self.is_last_source, self.arrow) = (source, is_last, None);
    }

    fn start_arrow(&mut self, batch: RecordBatch) {
        self.cut();
        self.arrow = Some(batch);
    }

    #[inline]
    fn cell(&mut self, cell: Cell) {
        self.chunk.cells.push(cell);
    }

    fn finish(&mut self, subject: Subject, line: u64, record: &[u8]) {
        if self.recipe.skip > 0 {
            self.recipe.skip -= 1;
            self.chunk.cells.truncate(0);
            self.take_arrow(1);
            return;
        }
        while self.chunk.cells.len() < (self.chunk.rows.len() + 1) * self.chunk.source.columns.len()
        {
            self.chunk.cells.push(Cell::Null);
        }
        let mut is_slow = false;
        let task = match subject {
            Subject::Board { text: b"", .. } => Err(error!(Malformed, "the row has no board")),
            Subject::Board { text, moves, chess960 } => {
                if let Some(depths) = self.recipe.verify {
                    self.add_checks(text, moves, chess960, depths);
                }
                let moves = match self.recipe.play {
                    None => "",
                    Some(Play::First) => first_move(moves),
                    Some(Play::All) => moves,
                };
                self.add_board(text, moves, Purpose { chess960, test: None }).map(Task::Board)
            }
            Subject::N(text) => read_n(text).and_then(|n| {
                is_slow = n >= SLOW_N;
                if is_slow {
                    self.cut();
                }
                self.add_queens(n).map(Task::Queens)
            }),
            Subject::Failed(error) => Err(error),
        };

        let chunk = &mut self.chunk;
        if self.recipe.keeps_records {
            chunk.records.extend_from_slice(record);
            // The next file's first record must not join this one's last.
            if !self.is_last_source
                && chunk.source.framing == Framing::Lines
                && !matches!(record, [] | [.., b'\n' | b'\r'])
            {
                chunk.records.push(b'\n');
            }
        }
        let (checks_end, record_end) = (chunk.checks.len() as u32, chunk.records.len() as u32);
        chunk.rows.push(Row {
            line,
            task: task.unwrap_or_else(Task::Failed),
            checks_end,
            record_end,
        });
        let bytes = chunk.cells.bytes()
            + chunk.records.len()
            + chunk.batches.first().map_or(0, BatchWriter::len);
        if is_slow || chunk.rows.len() >= self.recipe.max_rows || bytes >= 2 * CHUNK_BYTES {
            self.cut();
        }
    }

    fn flush(&mut self, bytes_read: u64) -> bool {
        self.chunk.bytes_read = bytes_read;
        self.cut();
        self.wanted
    }
}

/// The moves up to the end of the first, which may follow a move number.
fn first_move(moves: &str) -> &str {
    let start = moves.find(|c: char| c.is_alphabetic() || c == '-').unwrap_or(0);
    &moves
        [..moves[start..].find([' ', ',', '\t', '\n']).map_or(moves.len(), |length| start + length)]
}
