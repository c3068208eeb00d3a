//! Feeds a stream of text to the splitter of its format, in bounded memory and on every core.
//!
//! What is in the buffer is cut into pieces where records most likely start, and the pieces are split
//! at once. A piece counts only if the one before it ended exactly at its start, so the rows are always
//! those that one splitter would find. A splitter sees a window of a fixed size, so whether a record is
//! too long depends neither on the threads nor on how much a read brings.

use std::io::Write;

use super::input::buffer::Buffer;
use super::input::stream::Stream;
use super::limits::{MAX_RECORD_BYTES, WINDOW_BYTES};
use super::lines;
use super::rows::{Consumer, RowSubject, Rows};
use super::splitter::{
    Found, LineSkipper, PIECE_BYTES, Recognised, Sample, Skipped, Skipper, Splitter, Step, Window,
};
use crate::Error;
use crate::base::error::error;
use crate::base::lines::count_line_ends;
use crate::dataset::pool::Pool;

/// After a wrong guess at a record's start, this many rounds are read in one piece.
const PENALTY_ROUNDS: u32 = 8;
const CUT_SHORT: &str = "the file ends inside a record";

/// Why a piece is split no further.
#[derive(PartialEq)]
enum Stop {
    /// It reached its end, or has rows enough.
    Done,
    NeedsMore,
    TooLong,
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

    stop: Stop,
}

impl<R: Rows> Piece<R> {
    fn split(&mut self, all_data: &[u8], at_end: bool) {
        while self.at < self.end && self.stop == Stop::Done && !self.rows.is_full() {
            let (data, is_full) = window(&all_data[self.at..]);
            let (at_end, line, piece_end) =
                (at_end && !is_full, self.lines, data.len().min(self.end - self.at));
            match self.splitter.split(Window { data, at_end, line, piece_end }, &mut self.rows) {
                Step::Took { bytes, lines } => {
                    (self.at, self.lines) = (self.at + bytes, line + lines)
                }
                Step::NeedsMore if is_full => self.stop = Stop::TooLong,
                Step::NeedsMore if at_end => {
                    self.stop = Stop::Damaged(CUT_SHORT.into());
                }
                Step::NeedsMore => self.stop = Stop::NeedsMore,
                Step::Damaged(why) => self.stop = Stop::Damaged(why),
            }
        }
    }
}

/// As much of the data as a format may see, and whether it could see no more.
#[inline]
fn window(data: &[u8]) -> (&[u8], bool) {
    data.get(..WINDOW_BYTES).map_or((data, false), |window| (window, true))
}

pub(super) struct Records {
    buffer: Buffer,
    splitter: Box<dyn Splitter>,
    line: u64,
    penalty: u32,
    pub(super) piece_bytes: usize,
}

impl Records {
    pub fn recognise(
        stream: Stream,
        recognise: impl Fn(Sample) -> Found,
    ) -> Result<Recognised<Self>, String> {
        let mut buffer = Buffer::new(stream);
        loop {
            buffer.fill(PIECE_BYTES);
            let (data, is_full) = window(buffer.data());
            let at_end = buffer.at_end && !is_full;
            let sample =
                Sample { data, at_end, is_all: at_end || is_full || buffer.failure.is_some() };
            let found = recognise(sample).map_err(|why| buffer.failure.clone().unwrap_or(why))?;
            if let Some(found) = found {
                buffer.consume(found.source.preamble.len());
                let line = 1 + count_line_ends(&found.source.preamble);
                let (penalty, piece_bytes) = (0, PIECE_BYTES);
                return Ok(found.map(|splitter| Self {
                    buffer,
                    splitter,
                    line,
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
                // The long record's row is made only now, since new rows must follow accepted ones.
                if stop == Stop::TooLong {
                    let (mut row, line) = (consumer.new_rows(), self.line);
                    let error =
                        self.skip_record().map_err(|why| format!("line {}: {why}", self.line))?;
                    row.finish(RowSubject::Failed(error), 0, b"");
                    if !consumer.accept(vec![(row, line)], bytes_read()) {
                        return Ok(false);
                    }
                    stop = Stop::Done;
                }
            }
            if let Stop::Damaged(why) = stop {
                return Err(format!("line {}: {why}", self.line));
            } else if let Some(why) = &self.buffer.failure {
                return Err(format!("{why}, near line {}", self.line));
            } else if self.buffer.at_end {
                return self.splitter.check_end().map(|()| true);
            }
            self.buffer.fill(self.splitter.bytes_at_once() * pool.threads());
        }
    }

    /// Passes over a record that fills the window, and returns the error that is its row.
    fn skip_record(&mut self) -> Result<Error, String> {
        let over_limit =
            error!(OverLimit, "the record is over the limit of {MAX_RECORD_BYTES} bytes (4 MiB)");
        let data = window(self.buffer.data()).0;
        let has_short_line = lines::first_line(data, false).is_some();
        if self.pass_over(&mut *self.splitter.skipper(data))? {
            return Ok(over_limit);
        }
        self.pass_over(&mut LineSkipper)?;
        Ok(if has_short_line { error!(Malformed, "a quote is never closed") } else { over_limit })
    }

    /// False if the skipper met a stray quote, and nothing was passed over.
    fn pass_over(&mut self, skipper: &mut dyn Skipper) -> Result<bool, String> {
        let no_room = |cause| format!("cannot keep a long record in a temporary file: {cause}");
        let mut kept =
            skipper.may_go_back().then(tempfile::tempfile).transpose().map_err(no_room)?;
        let mut lines = 0;
        loop {
            let (data, at_end) = (self.buffer.data(), self.buffer.at_end);
            let (length, has_ended) = match skipper.skip(data, at_end) {
                Skipped::Ended(length) => (length, true),
                Skipped::GoesOn(_) if at_end => return Err(CUT_SHORT.into()),
                Skipped::GoesOn(length) => (length, false),
                Skipped::StrayQuote => {
                    let kept = kept.expect("it said that it may go back");
                    return self.buffer.put_back(kept).map(|()| false).map_err(no_room);
                }
            };

            lines += count_line_ends(&data[..length]);
            kept.iter_mut()
                .try_for_each(|file| file.write_all(&data[..length]))
                .map_err(no_room)?;
            self.buffer.consume(length);
            if has_ended {
                self.line += lines;
                return Ok(true);
            } else if let Some(why) = &self.buffer.failure {
                return Err(why.clone());
            }
            self.buffer.fill(PIECE_BYTES);
        }
    }

    /// Returns the rows of each piece that counts, with its first line, and why the last one stopped.
    fn split_round<C: Consumer>(
        &mut self,
        consumer: &C,
        pool: &Pool,
    ) -> (Vec<(C::Rows, u64)>, Stop) {
        let (data, at_end) = (self.buffer.data(), self.buffer.at_end);
        let may_fork = self.penalty == 0 && consumer.may_fork();
        let count =
            if may_fork { data.len().div_ceil(self.piece_bytes).min(pool.threads()) } else { 1 };
        self.penalty = self.penalty.saturating_sub(1);

        let (mut pieces, mut start) = (Vec::new(), 0);
        for left in (1..=count).rev() {
            let rest = &data[start..];
            let guess = (left > 1).then(|| self.splitter.guess_record(rest, rest.len() / left));
            let end = start + guess.flatten().unwrap_or(rest.len());
            let (splitter, rows) = (self.splitter.fork(), consumer.new_rows());
            pieces.push(Piece {
                splitter,
                rows,
                start,
                end,
                at: start,
                lines: 0,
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
            if piece.start != at || stop != Stop::Done {
                self.penalty = PENALTY_ROUNDS;
                break;
            }
            rows.push((piece.rows, self.line));
            self.splitter = piece.splitter;
            (at, stop, self.line) = (piece.at, piece.stop, self.line + piece.lines);
        }
        self.buffer.consume(at);
        (rows, stop)
    }
}
