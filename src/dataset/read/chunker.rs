//! Gathers the rows that a format finds into chunks, and their tasks into batches.

use std::borrow::Cow;
use std::sync::Arc;

use arrow_array::RecordBatch;

use super::batching::{Batching, Purpose, Test};
use super::extract::{claim_in, key_after_move, last_answer};
use super::rows::{Consumer, RowExtras, RowSubject, Rows, one_by_one};
use crate::base::error::error;
use crate::chess::MainLine;
use crate::chess::notation::result::GameResult;
use crate::chess::notation::with_moves;
use crate::dataset::observer::{MAX_NOTES, Note};
use crate::dataset::rows::cells::{Cell, Cells, Line};
use crate::dataset::rows::chunk::{Check, Chunk, ChunkRow, KeptGame, KeptLine, Place, RowTask};
use crate::dataset::rows::input_row::InputRow;
use crate::dataset::rows::source::{Framing, Source};
use crate::dataset::verify::claims::{self, Stated};
use crate::queens::read_n;
use crate::query::Limits;
use crate::wire::{BatchBuilder, proto};
use crate::{Error, ErrorKind};

/// A chunk ends once it takes this much memory, and a piece once its chunks take this much.
const CHUNK_BYTES: usize = 768 << 10;
const PIECE_BYTES: usize = 8 << 20;
/// A count from this N on ends its chunk, so that slow counts spread over the workers.
const SLOW_N: u32 = 15;

/// Hands each chunk to `submit`, until that returns false.
pub(in crate::dataset) struct Chunker<F> {
    batching: Arc<Batching>,
    submit: F,
    source: Arc<Source>,
    is_last_source: bool,
    /// Rows that an interrupted run has written.
    skip: u64,
    /// The rows so far. It is right only where they are read piece by piece, as for a shard.
    rows_read: u64,
    bytes_read: u64,
    /// The latest chunk's rows, and its cells' number and bytes, as a guess at the next.
    latest: [usize; 3],
    latest_batch_bytes: usize,
}

impl<F> Chunker<F> {
    pub fn new(batching: Batching, skip: u64, submit: F) -> Self {
        let (batching, source) = (Arc::new(batching), Arc::default());
        Self {
            batching,
            submit,
            source,
            is_last_source: true,
            skip,
            rows_read: 0,
            bytes_read: 0,
            latest: [0; 3],
            latest_batch_bytes: 0,
        }
    }
}

impl<F: FnMut(Chunk) -> bool> Consumer for Chunker<F> {
    type Rows = Chunks;

    fn start(&mut self, source: Arc<Source>, is_last: bool) {
        (self.source, self.is_last_source) = (source, is_last);
    }

    fn may_fork(&self) -> bool {
        self.skip == 0 && self.batching.shard.is_none()
    }

    fn new_rows(&self) -> Chunks {
        Chunks {
            batching: Arc::clone(&self.batching),
            done: Vec::new(),
            done_bytes: 0,
            task_bytes: 0,
            game_bytes: 0,
            left_out: 0,
            chunk: new_chunk(&self.source, self.latest),
            purposes: Vec::new(),
            arrow: None,
            is_last_source: self.is_last_source,
            skip: self.skip,
            rows_read: self.rows_read,
            latest_batch_bytes: self.latest_batch_bytes,
        }
    }

    fn accept(&mut self, pieces: Vec<(Chunks, u64)>, bytes_read: u64) -> bool {
        let mut chunks = Vec::new();
        for (mut piece, first_line) in pieces {
            piece.cut();
            (self.skip, self.rows_read) = (piece.skip, piece.rows_read);
            chunks.extend(piece.done.into_iter().map(|chunk| Chunk { first_line, ..chunk }));
        }
        let (before, count) = (std::mem::replace(&mut self.bytes_read, bytes_read), chunks.len());
        self.latest = chunks.first().map_or(self.latest, extent);
        self.latest_batch_bytes =
            chunks.first().and_then(|chunk| chunk.batches.first()).map_or(0, BatchBuilder::len);
        (1..).zip(chunks).all(|(number, chunk)| {
            let bytes_read = before + bytes_read.saturating_sub(before) * number / count as u64;
            (self.submit)(Chunk { bytes_read, ..chunk })
        })
    }
}

fn extent(chunk: &Chunk) -> [usize; 3] {
    [chunk.rows.len(), chunk.cells.len(), chunk.cells.bytes()]
}

fn new_chunk(source: &Arc<Source>, like: [usize; 3]) -> Chunk {
    let [rows, cells, bytes] = like.map(|count| count + count / 8);
    let (rows, cells) = (Vec::with_capacity(rows), Cells::with_capacity(bytes, cells));
    Chunk { source: Arc::clone(source), rows, cells, ..Chunk::default() }
}

/// The chunks of one piece.
pub(in crate::dataset) struct Chunks {
    batching: Arc<Batching>,
    done: Vec<Chunk>,
    done_bytes: usize,
    /// Of the chunk's boards and moves.
    task_bytes: usize,
    /// Of the games or the moves that it keeps.
    game_bytes: usize,
    /// Of its rows.
    left_out: usize,
    chunk: Chunk,
    /// One for each of the chunk's batches.
    purposes: Vec<Purpose>,
    /// The rows of the current Parquet batch that are in no earlier chunk.
    arrow: Option<RecordBatch>,
    is_last_source: bool,
    skip: u64,
    rows_read: u64,
    /// As a guess at the length of the next.
    latest_batch_bytes: usize,
}

impl Chunks {
    /// The batch that has room for a task of this many bytes.
    #[inline(always)]
    fn batch_for(
        &mut self,
        purpose: Purpose,
        bytes: usize,
    ) -> Result<(u32, &mut BatchBuilder), Error> {
        // A task's tag and length take up to five bytes.
        let (limit, bytes) = (self.batching.limits.max_message_bytes as usize, bytes + 5);
        let latest = self.purposes.iter().rposition(|&other| other == purpose);
        let index = match latest.filter(|&index| self.chunk.batches[index].len() + bytes <= limit) {
            Some(index) => index,
            None => self.start_batch(purpose, bytes)?,
        };
        Ok((index as u32, &mut self.chunk.batches[index]))
    }

    #[cold]
    fn start_batch(&mut self, purpose: Purpose, bytes: usize) -> Result<usize, Error> {
        let capacity = if self.purposes.is_empty() { self.latest_batch_bytes * 9 / 8 } else { 0 };
        let batch = self.batching.batch_for(purpose, capacity.max(4096));
        let limit = self.batching.limits.max_message_bytes;
        Limits::check(
            "the row's length in bytes is",
            batch.len() + bytes,
            "max_message_bytes",
            limit,
        )?;
        self.chunk.batches.push(batch);
        self.purposes.push(purpose);
        Ok(self.purposes.len() - 1)
    }

    #[inline(always)]
    fn add_board(
        &mut self,
        text: &[u8],
        moves: &str,
        [claim, key]: [Option<&str>; 2],
        purpose: Purpose,
    ) -> Result<Place, Error> {
        let text = &*with_moves(text, moves);
        let framed = |moves: Option<&str>| moves.map_or(0, |moves| moves.len() + 5);
        let (index, batch) = self.batch_for(purpose, text.len() + framed(claim) + framed(key))?;
        let board = batch.add_board(text) as u32;
        claim.into_iter().for_each(|claim| batch.add_played(claim.as_bytes()));
        key.into_iter().for_each(|key| batch.add_answer_key(key.as_bytes()));
        Ok(Place { batch: index, index: board })
    }

    #[inline(always)]
    fn add_row(
        &mut self,
        text: &[u8],
        moves: &str,
        chess960: bool,
        extras: Option<&RowExtras>,
    ) -> Result<Place, Error> {
        if self.batching.verify.is_some() {
            self.add_checks(
                text,
                moves,
                chess960,
                extras.map(|extras| extras.stated).unwrap_or_default(),
            );
        }
        let (mut claim, mut mate_depth) = (self.batching.grades.then_some(""), None);
        let said = extras.and_then(|extras| last_answer(extras.claim));
        if let Some(extras) = extras {
            mate_depth = self.batching.mate_depth(extras.mate_depth)?;
            claim = claim.map(|_| {
                claim_in(said.as_deref().unwrap_or(extras.claim), self.batching.extract.as_ref())
            });
            self.chunk.comments += extras.comments.0;
        }
        let key = self.batching.has_keys.then(|| match extras {
            Some(extras) if extras.key_may_start_early => {
                let options = self.batching.questions.options.for_game(chess960);
                key_after_move(&with_moves(text, moves), &options, extras.answer_key).into()
            }
            _ => Cow::from(extras.map_or("", |extras| extras.answer_key)),
        });
        self.task_bytes += text.len() + moves.len();
        let with_result = self.batching.sends_results().then(|| {
            let result = extras.and_then(|extras| extras.result);
            self.chunk.results.add(result.or_else(|| GameResult::at_end_of(text)).is_some());
            Some(format!("{moves} {}", result?.words()))
        });
        let with_result = with_result.flatten();
        self.add_board(
            text,
            with_result.as_deref().unwrap_or(moves),
            [claim, key.as_deref()],
            Purpose { chess960, mate_depth, test: None },
        )
    }

    fn add_queens(&mut self, n: u32) -> Result<Place, Error> {
        let (index, batch) = self.batch_for(Purpose::default(), 8)?;
        let task = batch.add_queens(&proto::QueensTask { n: Some(n), ..Default::default() });
        Ok(Place { batch: index, index: task as u32 })
    }

    /// Adds a task for each answer that the row states.
    #[inline(never)]
    fn add_checks(&mut self, text: &[u8], played: &str, chess960: bool, stated: Stated) {
        let Some((max_mate, max_perft)) = self.batching.verify else { return };
        let options = self.batching.questions.options.for_game(chess960);
        // The row of a longer board is an error.
        if text.len() + played.len() > self.batching.limits.max_board_bytes as usize {
            return;
        }
        for claim in claims::of_row(&String::from_utf8_lossy(text), played, stated, options) {
            let test = match claim.test {
                claims::Test::Perft { depth, .. } if depth <= max_perft => Some(Test::Perft(depth)),
                claims::Test::Mate { moves, defending, .. } if moves <= max_mate => {
                    Some(Test::Mate { moves, defending })
                }
                _ => None,
            };
            let place = test.and_then(|_| {
                self.add_board(
                    &claim.board,
                    "",
                    [None; 2],
                    Purpose { chess960, test, mate_depth: None },
                )
                .ok()
            });
            self.chunk.checks.push(Check { claim, place });
        }
    }

    fn keep_game(&mut self, subject: &RowSubject) {
        let &RowSubject::Board { text, moves, chess960, extras } = subject else {
            return self.chunk.games.push(None);
        };
        let (board, tags) =
            (with_moves(text, moves).into_owned(), extras.map_or("", |extras| extras.tags));
        let result = subject.result();
        self.game_bytes += board.len() + tags.len();
        self.chunk.games.push(Some(KeptGame { board, chess960, result, tags: tags.into() }));
    }

    /// Plays a game while its text is in the cache, and keeps its moves up to the fault that it returns.
    fn keep_line(&mut self, subject: &RowSubject) -> Result<(), Error> {
        let &RowSubject::Board { text, moves, chess960, .. } = subject else { return Ok(()) };
        let board = with_moves(text, moves);
        let options = self.batching.questions.options.for_game(chess960);
        let (end, line, _) = MainLine::read_to_fault(&board, &options, false)?;
        self.game_bytes += size_of_val(&line.moves[..]);
        self.chunk.lines.push(KeptLine {
            row: self.chunk.rows.len(),
            line,
            result: subject.result(),
        });
        end.map(drop)
    }

    /// The one that is being read.
    fn current_row(&self) -> InputRow<'_> {
        InputRow { arrow: self.arrow.as_ref(), ..self.chunk.input_row(self.chunk.rows.len()) }
    }

    /// Whether the row that is being read is another shard's, or its cells fail their test. It is an
    /// error if the test cannot read one of them.
    #[inline]
    fn leaves_out(&self, subject: &RowSubject) -> Result<bool, Error> {
        if self.batching.shard.is_some_and(|shard| self.rows_read % shard.count != shard.index) {
            return Ok(true);
        }
        let Some(test) = &self.batching.selecting.input_test else { return Ok(false) };
        let row = self.current_row();
        Ok(match subject {
            // The cells of a damaged record may be the wrong ones, and it may have swallowed others.
            RowSubject::Failed(error) => {
                error.kind() == ErrorKind::Unsupported && test(row) == Ok(Some(false))
            }
            _ => test(row)? != Some(true),
        })
    }

    fn bytes(&self) -> usize {
        let chunk = &self.chunk;
        chunk.cells.bytes()
            + chunk.records.len()
            + chunk.comments.len()
            + self.game_bytes
            + chunk.batches.iter().map(BatchBuilder::len).sum::<usize>()
    }

    fn is_chunk_full(&self) -> bool {
        self.chunk.rows.len() - self.left_out >= self.batching.max_rows
            || self.task_bytes >= self.batching.max_task_bytes
            || self.bytes() >= CHUNK_BYTES
    }

    fn cut(&mut self) {
        if self.chunk.rows.is_empty() && self.chunk.notes.is_empty() {
            return;
        }
        self.chunk.arrow = self.take_arrow(self.chunk.rows.len());
        self.done_bytes += self.bytes() + size_of::<Chunk>();
        self.purposes.clear();
        (self.task_bytes, self.game_bytes, self.left_out) = (0, 0, 0);
        let next = new_chunk(&self.chunk.source, [0; 3]);
        self.done.push(std::mem::replace(&mut self.chunk, next));
    }

    fn take_arrow(&mut self, rows: usize) -> Option<RecordBatch> {
        let batch = self.arrow.take()?;
        self.arrow = Some(batch.slice(rows, batch.num_rows() - rows));
        Some(batch.slice(0, rows))
    }
}

impl Rows for Chunks {
    fn start_arrow(&mut self, batch: RecordBatch) {
        self.arrow = Some(batch);
    }

    #[inline]
    fn cell(&mut self, cell: Cell) {
        if self.batching.keeps_cells {
            self.chunk.cells.push(cell);
        }
    }

    fn finish(&mut self, subject: RowSubject, line: u64, record: &[u8]) {
        if self.skip > 0 {
            self.skip -= 1;
            self.chunk.cells.clear();
            self.take_arrow(1);
            return;
        }
        while self.batching.keeps_cells
            && self.arrow.is_none()
            && self.chunk.cells.len()
                < (self.chunk.rows.len() + 1) * self.chunk.source.columns.len()
        {
            self.chunk.cells.push(Cell::Null);
        }
        let mut is_slow = false;
        let (is_left_out, subject) = match self.leaves_out(&subject) {
            Ok(is_left_out) => (is_left_out, subject),
            Err(error) => (false, RowSubject::Failed(error)),
        };
        if self.batching.keeps_games {
            self.keep_game(&subject);
        }
        self.rows_read += 1;
        let keeps_line = self.batching.keeps_lines && !is_left_out;
        let replay = if keeps_line { self.keep_line(&subject) } else { Ok(()) };
        let task = match subject {
            _ if is_left_out => {
                self.left_out += 1;
                Ok(RowTask::LeftOut)
            }
            RowSubject::Board { text: b"", .. } => Err(error!(Malformed, "the row has no board")),
            RowSubject::Board { text, moves, .. }
                if keeps_line && !self.batching.questions.plies =>
            {
                self.task_bytes += text.len() + moves.len();
                replay.map(|()| RowTask::Replayed)
            }
            RowSubject::Board { text, moves, chess960, extras } => {
                self.add_row(text, moves, chess960, extras).map(RowTask::Board)
            }
            RowSubject::N(_) if self.batching.questions.plies || self.batching.keeps_lines => {
                Err(error!(Unsupported, "an N has no plies"))
            }
            RowSubject::N(text) => read_n(text).and_then(|n| {
                is_slow = n >= SLOW_N;
                self.add_queens(n).map(RowTask::Queens)
            }),
            RowSubject::Failed(error) => Err(error),
        };

        let chunk = &mut self.chunk;
        if self.batching.keeps_records {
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
        chunk.rows.push(ChunkRow {
            line,
            task: task.unwrap_or_else(RowTask::Failed),
            checks_end,
            comments_end: chunk.comments.len() as u32,
            record_end,
        });
        if is_slow || self.is_chunk_full() {
            self.cut();
        }
    }

    /// Where they all fit one batch and ask nothing else, their text is copied whole.
    fn boards(&mut self, text: &str, lines: &[Line], first_line: u64) {
        let is_simple = self.skip == 0
            && self.batching.sends_only_boards()
            && self.chunk.rows.len() + lines.len() <= self.batching.max_rows;
        let bytes = text.len() + 5 * lines.len();
        let Some(Ok((batch, builder))) =
            is_simple.then(|| self.batch_for(Purpose::default(), bytes))
        else {
            return one_by_one(self, text, lines, first_line);
        };
        let ends = lines.iter().map(|line| [line.end, line.next]);
        let (indexes, chunk) = (builder.add_boards(text.as_bytes(), ends), &mut self.chunk);
        if self.batching.keeps_cells {
            chunk.cells.push_lines(text, lines);
        }
        chunk.rows.extend(indexes.enumerate().map(|(offset, index)| {
            let (line, task) =
                (first_line + offset as u64, RowTask::Board(Place { batch, index: index as u32 }));
            ChunkRow { line, task, checks_end: 0, comments_end: 0, record_end: 0 }
        }));
        if self.is_chunk_full() {
            self.cut();
        }
    }

    fn note(&mut self, line: u64, note: Note) {
        if self.skip == 0
            && (self.chunk.notes.len() <= MAX_NOTES + 1 || matches!(note, Note::Once(_)))
        {
            self.chunk.notes.push((line, note));
        }
    }

    #[inline]
    fn want_cells(&self) -> bool {
        self.batching.keeps_cells
    }

    #[inline]
    fn want_results(&self) -> bool {
        self.batching.sends_results() || self.batching.keeps_games || self.batching.keeps_lines
    }

    #[inline]
    fn want_tags(&self) -> bool {
        self.batching.keeps_games
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.done_bytes >= PIECE_BYTES
    }
}
