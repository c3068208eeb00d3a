//! Feeds a stream of text to the splitter of its format, in bounded memory and on every core.
//!
//! What is in the buffer is cut into pieces where records most likely start, and the pieces are split
//! at once. A piece counts only if the one before it ended exactly at its start, so the rows are always
//! those that one splitter would find.

use std::io::{ErrorKind, Read};

use super::input::stream::Stream;
use super::limits::MAX_RECORD_BYTES;
use super::lines;
use super::rows::{Consumer, Rows, Subject};
use super::splitter::{Found, Recognised, Sample, Splitter, Step, Window};
use crate::dataset::pool::Pool;
use crate::error::error;

const PIECE_BYTES: usize = 256 << 10;
/// After a wrong guess at a record's start, this many rounds are read in one piece.
const PENALTY_ROUNDS: u32 = 8;

struct Buffer {
    stream: Stream,
    bytes: Vec<u8>,
    /// The part that was read and is not used yet.
    start: usize,
    end: usize,
    at_end: bool,
    /// A failure to read, which is reported after the data before it is used.
    failure: Option<String>,
}

impl Buffer {
    fn data(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Reads once, so that rows from a slow pipe are answered as they come.
    fn fill(&mut self, most: usize) {
        self.bytes.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        self.bytes.resize(self.bytes.len().max(self.end + most), 0);
        match self.stream.read(&mut self.bytes[self.end..self.end + most]) {
            Ok(count) => (self.end, self.at_end) = (self.end + count, count == 0),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => self.failure = Some(cause.to_string()),
        }
    }
}

/// Why a piece is split no further.
#[derive(PartialEq)]
enum Stop {
    /// It reached its end, or has rows enough.
    Done,
    NeedsMore,
    Damaged(String),
}

struct Piece<R> {
    splitter: Box<dyn Splitter>,
    rows: R,
    start: usize,
    end: usize,
    /// How far it is split, in the data and in its own lines.
    at: usize,
    lines: u64,
    /// It is inside a record that is too long.
    skipping: bool,
    stop: Stop,
}

impl<R: Rows> Piece<R> {
    fn split(&mut self, all_data: &[u8], at_end: bool) {
        while self.at < self.end && self.stop == Stop::Done && !self.rows.is_full() {
            let (data, line, piece_end) = (&all_data[self.at..], self.lines, self.end - self.at);
            let step = if self.skipping {
                let found = self.splitter.find_next_record(data);
                self.skipping = found.is_err();
                match found {
                    Err(_) if at_end => Step::took(data),
                    Err(0) => Step::NeedsMore,
                    Ok(length) | Err(length) => Step::took(&data[..length]),
                }
            } else {
                self.splitter.split(Window { data, at_end, line, piece_end }, &mut self.rows)
            };
            match step {
                Step::Took { bytes, lines } => {
                    (self.at, self.lines) = (self.at + bytes, line + lines)
                }
                Step::NeedsMore if data.len() > MAX_RECORD_BYTES && !self.skipping => {
                    let limit = format!("the limit of {MAX_RECORD_BYTES} bytes (4 MiB)");
                    let error = error!(OverLimit, "the record is over {limit}");
                    self.rows.finish(Subject::Failed(error), line, b"");
                    self.skipping = true;
                }
                Step::NeedsMore if at_end => {
                    self.stop = Stop::Damaged("the file ends inside a record".into());
                }
                Step::NeedsMore => self.stop = Stop::NeedsMore,
                Step::Damaged(why) => self.stop = Stop::Damaged(why),
            }
        }
    }
}

pub(super) struct Records {
    buffer: Buffer,
    splitter: Box<dyn Splitter>,
    line: u64,
    skipping: bool,
    penalty: u32,
    pub(super) piece_bytes: usize,
}

impl Records {
    pub fn recognise(
        stream: Stream,
        recognise: impl Fn(Sample) -> Found,
    ) -> Result<Recognised<Self>, String> {
        let mut buffer =
            Buffer { stream, bytes: Vec::new(), start: 0, end: 0, at_end: false, failure: None };
        loop {
            buffer.fill(PIECE_BYTES);
            let is_all = buffer.at_end || buffer.failure.is_some() || buffer.end > MAX_RECORD_BYTES;
            let sample = Sample { data: buffer.data(), at_end: buffer.at_end, is_all };
            let found = recognise(sample).map_err(|why| buffer.failure.clone().unwrap_or(why))?;
            if let Some(found) = found {
                buffer.start = found.source.preamble.len();
                let line = 1 + lines::count_line_ends(&found.source.preamble);
                let (skipping, penalty, piece_bytes) = (false, 0, PIECE_BYTES);
                return Ok(found.map(|splitter| Self {
                    buffer,
                    splitter,
                    line,
                    skipping,
                    penalty,
                    piece_bytes,
                }));
            }
        }
    }

    /// False if the consumer wanted no more.
    pub fn read(
        mut self,
        consumer: &mut impl Consumer,
        pool: &Pool,
        bytes_read: &dyn Fn() -> u64,
    ) -> Result<bool, String> {
        loop {
            let mut stop = Stop::Done;
            while stop == Stop::Done && !self.buffer.data().is_empty() {
                let rows;
                (rows, stop) = self.split_round(consumer, pool);
                if !consumer.accept(rows, bytes_read()) {
                    return Ok(false);
                }
            }
            if let Stop::Damaged(why) = stop {
                return Err(format!("line {}: {why}", self.line));
            } else if let Some(why) = self.buffer.failure {
                return Err(format!("{why}, near line {}", self.line));
            } else if self.buffer.at_end {
                return self.splitter.check_end().map(|()| true);
            }
            self.buffer.fill(PIECE_BYTES * pool.threads());
        }
    }

    /// Returns the rows of each piece that counts, with its first line, and why the last one stopped.
    fn split_round<C: Consumer>(
        &mut self,
        consumer: &C,
        pool: &Pool,
    ) -> (Vec<(C::Rows, u64)>, Stop) {
        let (data, at_end) = (self.buffer.data(), self.buffer.at_end);
        let may_fork = self.penalty == 0 && !self.skipping && consumer.may_fork();
        let count =
            if may_fork { data.len().div_ceil(self.piece_bytes).min(pool.threads()) } else { 1 };
        self.penalty = self.penalty.saturating_sub(1);

        let (mut pieces, mut start) = (Vec::new(), 0);
        for left in (1..=count).rev() {
            let rest = &data[start..];
            let guess = (left > 1).then(|| self.splitter.guess_record(rest, rest.len() / left));
            let end = start + guess.flatten().unwrap_or(rest.len());
            let (splitter, rows, skipping) =
                (self.splitter.fork(), consumer.new_rows(), self.skipping);
            pieces.push(Piece {
                splitter,
                rows,
                start,
                end,
                at: start,
                lines: 0,
                skipping,
                stop: Stop::Done,
            });
            start = end;
            if end == data.len() {
                break;
            }
        }
        pool.for_each(&mut pieces, |piece| piece.split(data, at_end));

        let (mut rows, mut at, mut stop) = (Vec::new(), 0, Stop::Done);
        for piece in pieces {
            if piece.start != at || self.skipping && at > 0 || stop != Stop::Done {
                self.penalty = PENALTY_ROUNDS;
                break;
            }
            rows.push((piece.rows, self.line));
            (self.splitter, self.skipping) = (piece.splitter, piece.skipping);
            (at, stop, self.line) = (piece.at, piece.stop, self.line + piece.lines);
        }
        self.buffer.start += at;
        (rows, stop)
    }
}
