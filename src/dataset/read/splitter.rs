//! What a format of text does: it is recognised from a sample, and then splits off record after record.

use super::lines;
use super::rows::Rows;
use crate::base::lines::count_line_ends;
use crate::dataset::rows::source::Source;

/// How many records a format looks at. The number is fixed, so that the result does not depend on
/// how much a read happens to bring.
pub(super) const SAMPLE_RECORDS: usize = 30;

/// What a thread splits at once. With the rows that are made of it, it about fills a core's cache.
pub(super) const PIECE_BYTES: usize = 256 << 10;

/// The start of an input.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub data: &'a [u8],
    /// It is the whole input.
    pub at_end: bool,
    /// No more can be had, so a format must decide.
    pub is_all: bool,
}

/// What recognising an input found.
pub(super) struct Recognised<R> {
    pub source: Source,
    pub reader: R,
    pub warnings: Vec<String>,
}

impl<R> Recognised<R> {
    pub fn map<T>(self, wrap: impl FnOnce(R) -> T) -> Recognised<T> {
        Recognised { source: self.source, reader: wrap(self.reader), warnings: self.warnings }
    }
}

/// `None` asks for a longer sample.
pub(super) type Found = Result<Option<Recognised<Box<dyn Splitter>>>, String>;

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
        Self::Took { bytes: bytes.len(), lines: count_line_ends(bytes) }
    }
}

/// The data that a splitter is to take its next record from.
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    /// Never empty.
    pub data: &'a [u8],
    /// No more data follows.
    pub at_end: bool,
    /// The line that the data starts on.
    pub line: u64,
    /// A record that starts this far in, or further, belongs to the next piece.
    pub piece_end: usize,
}

/// What a splitter makes of a window must not change when the window is longer.
pub(super) trait Splitter: Send {
    /// Adds the rows that it takes, each on the line that it starts on.
    fn split(&mut self, window: Window, rows: &mut dyn Rows) -> Step;

    /// A splitter for a later piece, which starts at [`Self::guess_record`].
    fn fork(&self) -> Box<dyn Splitter>;

    /// How much to read for each thread.
    fn bytes_at_once(&self) -> usize {
        PIECE_BYTES
    }

    /// Where a record most likely starts, after `from`. One starts at 0. A wrong guess costs only
    /// time, so long as the splitter carries nothing from one record to the next.
    fn guess_record(&self, data: &[u8], from: usize) -> Option<usize> {
        lines::first_line(&data[from..], false).map(|(_, length)| from + length)
    }

    /// What finds the end of the record that starts the data, and is too long to be split.
    fn skipper(&self, _data: &[u8]) -> Box<dyn Skipper> {
        Box::new(LineSkipper)
    }

    /// Called when all the data is used.
    fn check_end(&self) -> Result<(), String> {
        Ok(())
    }
}

/// Passes over one record in bounded memory. Where it ends must not depend on how the data is cut.
pub(super) trait Skipper {
    fn skip(&mut self, data: &[u8], at_end: bool) -> Skipped;

    /// Whether it may come to [`Skipped::StrayQuote`], so that all it passes over must be kept.
    fn may_go_back(&self) -> bool {
        false
    }
}

pub(super) enum Skipped {
    /// The record ends this far into the data.
    Ended(usize),
    /// This much is passed over, and the record goes on.
    GoesOn(usize),
    /// The quote that made it long is never closed, so the record is only its first line.
    StrayQuote,
}

/// For a record that is one line.
pub(super) struct LineSkipper;

impl Skipper for LineSkipper {
    fn skip(&mut self, data: &[u8], at_end: bool) -> Skipped {
        match lines::first_line(data, at_end) {
            Some((_, length)) => Skipped::Ended(length),
            None if at_end => Skipped::Ended(0),
            None => Skipped::GoesOn(data.len().saturating_sub(1)),
        }
    }
}
