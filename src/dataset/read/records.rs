//! Feeds a stream of text to the splitter of its format, in bounded memory.

use std::io::{ErrorKind, Read};

use super::stream::Stream;
use super::{Hints, MAX_RECORD_BYTES, Recognised, Rows, Subject, lines, sniff};
use crate::error::error;

const READ_BYTES: usize = 256 << 10;

/// What a splitter made of the start of the data.
pub(super) enum Step {
    /// It used these bytes, which hold this many line ends.
    Took { bytes: usize, lines: u64 },
    /// The record goes on past the data.
    NeedsMore,
    /// Nothing after this can be trusted.
    Damaged(String),
}

impl Step {
    pub fn took(bytes: &[u8]) -> Self {
        Self::Took { bytes: bytes.len(), lines: lines::count_line_ends(bytes) }
    }
}

/// The data that a splitter is to take its next record from.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    /// Never empty.
    pub data: &'a [u8],
    /// No more data follows.
    pub at_end: bool,
    /// The number of the line that the data starts on.
    pub line: u64,
}

pub(super) trait Splitter: Send {
    /// Adds the rows that it takes, each on the line that it starts on.
    fn split(&mut self, window: Window, rows: &mut dyn Rows) -> Step;

    /// Inside a record that is too long: `Ok` with where the next starts, or `Err` with how much to
    /// drop before looking again.
    fn find_next_record(&mut self, data: &[u8]) -> Result<usize, usize> {
        lines::first_line(data, false).map(|(_, length)| length).ok_or(data.len().saturating_sub(1))
    }

    /// Called when all the data is used.
    fn check_end(&self) -> Result<(), String> {
        Ok(())
    }
}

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
    fn fill(&mut self) {
        self.bytes.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        self.bytes.resize(self.bytes.len().max(self.end + READ_BYTES), 0);
        match self.stream.read(&mut self.bytes[self.end..self.end + READ_BYTES]) {
            Ok(count) => (self.end, self.at_end) = (self.end + count, count == 0),
            Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
            Err(cause) => self.failure = Some(cause.to_string()),
        }
    }
}

pub(super) struct Records {
    buffer: Buffer,
    splitter: Box<dyn Splitter>,
    line: u64,
}

impl Records {
    pub fn recognise(stream: Stream, hints: &Hints) -> Result<Recognised<Self>, String> {
        let mut buffer =
            Buffer { stream, bytes: Vec::new(), start: 0, end: 0, at_end: false, failure: None };
        loop {
            buffer.fill();
            let is_all = buffer.at_end || buffer.failure.is_some() || buffer.end > MAX_RECORD_BYTES;
            let sample = sniff::Sample { data: buffer.data(), at_end: buffer.at_end, is_all };
            let found = sniff::recognise(sample, hints)
                .map_err(|why| buffer.failure.clone().unwrap_or(why))?;
            if let Some(found) = found {
                buffer.start = found.source.preamble.len();
                let line = 1 + lines::count_line_ends(&found.source.preamble);
                return Ok(found.map(|splitter| Self { buffer, splitter, line }));
            }
        }
    }

    pub fn read(self, rows: &mut dyn Rows, bytes_read: &dyn Fn() -> u64) -> Result<(), String> {
        let Self { mut buffer, mut splitter, mut line } = self;
        let mut skipping = false;
        loop {
            while buffer.start < buffer.end {
                let (data, at_end) = (buffer.data(), buffer.at_end);
                let step = if skipping {
                    let found = splitter.find_next_record(data);
                    skipping = found.is_err();
                    match found {
                        Err(_) if at_end => Step::took(data),
                        Err(0) => break,
                        Ok(length) | Err(length) => Step::took(&data[..length]),
                    }
                } else {
                    splitter.split(Window { data, at_end, line }, rows)
                };
                match step {
                    Step::Took { bytes, lines } => {
                        (buffer.start, line) = (buffer.start + bytes, line + lines)
                    }
                    Step::NeedsMore if data.len() > MAX_RECORD_BYTES => {
                        let error = error!(
                            OverLimit,
                            "the record is over the limit of {MAX_RECORD_BYTES} bytes (4 MiB)"
                        );
                        rows.finish(Subject::Failed(error), line, b"");
                        skipping = true;
                    }
                    Step::NeedsMore if at_end => {
                        return Err(format!("line {line}: the file ends inside a record"));
                    }
                    Step::NeedsMore => break,
                    Step::Damaged(why) => return Err(format!("line {line}: {why}")),
                }
            }
            if let Some(why) = buffer.failure {
                return Err(format!("{why}, near line {line}"));
            } else if buffer.at_end {
                return splitter.check_end();
            } else if !rows.flush(bytes_read()) {
                return Ok(());
            }
            buffer.fill();
        }
    }
}
