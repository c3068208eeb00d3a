//! Finds the end of a record that is too long, by the rules for quotes that the parser has.

use crate::dataset::read::lines::first_line;
use crate::dataset::read::splitter::{Skipped, Skipper};

pub(crate) struct CsvSkipper {
    delimiter: u8,
    state: State,
    /// What the latest quotes hold.
    has_line_end: bool,
    has_tab: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    CellStart,
    Bare,
    Quoted,
    /// The quote closes its cell, unless another follows at once.
    AfterQuote,
    SpaceAfterQuote,
}

impl CsvSkipper {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter, state: State::CellStart, has_line_end: false, has_tab: false }
    }
}

impl Skipper for CsvSkipper {
    fn skip(&mut self, data: &[u8], at_end: bool) -> Skipped {
        use State::*;
        for (at, &byte) in data.iter().enumerate() {
            self.state = match (self.state, byte) {
                (Quoted, b'"') => AfterQuote,
                (Quoted, _) => {
                    self.has_line_end |= matches!(byte, b'\n' | b'\r');
                    self.has_tab |= byte == b'\t';
                    if self.delimiter == b'\t' && self.has_line_end && self.has_tab {
                        return Skipped::StrayQuote;
                    }
                    Quoted
                }
                (_, b'\n' | b'\r') => {
                    let line_end = first_line(&data[at..], true).map_or(1, |(_, length)| length);
                    return Skipped::Ended(at + line_end);
                }
                _ if byte == self.delimiter => {
                    (self.has_line_end, self.has_tab) = (false, false);
                    CellStart
                }
                (CellStart | AfterQuote, b'"') => Quoted,
                (CellStart, b' ') => CellStart,
                (AfterQuote | SpaceAfterQuote, b' ') => SpaceAfterQuote,
                (AfterQuote | SpaceAfterQuote, _) if self.has_line_end => {
                    return Skipped::StrayQuote;
                }
                _ => Bare,
            };
        }
        match (at_end, self.state) {
            (false, _) => Skipped::GoesOn(data.len()),
            (true, Quoted) => Skipped::StrayQuote,
            (true, _) => Skipped::Ended(data.len()),
        }
    }

    fn may_go_back(&self) -> bool {
        true
    }
}
