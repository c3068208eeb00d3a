//! The first records of a table of text: what splits their cells, and which is the header.

use std::ops::Range;

use crate::chess::notation::moves;
use crate::dataset::options::{Hints, InputFormat};
use crate::dataset::read::csv::record::{Parsed, Parser};
use crate::dataset::read::lines::trim;
use crate::dataset::read::looks::{is_board, is_game, looks_like_board};
use crate::dataset::read::splitter::{SAMPLE_RECORDS, Sample};
use crate::dataset::read::table::fit::{has_ranks, is_number};
use crate::dataset::read::table::names::task_role;
use crate::dataset::read::table::roles::Role;
use crate::queens::MAX_COUNTED;
use crate::text::is_missing;

/// The first records that are not blank.
pub(super) struct Head<'a> {
    pub delimiter: u8,
    pub records: Vec<Record>,
    hints: &'a Hints,
}

pub(super) struct Record {
    /// In the sample.
    pub bytes: Range<usize>,
    pub cells: Vec<String>,
}

impl Record {
    fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(String::as_str).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    fn has(&self, test: impl Fn(&str) -> bool) -> bool {
        self.filled().any(|(_, cell)| test(cell))
    }
}

/// By the index of a record. Those before it are a title.
#[derive(Clone, Copy)]
pub(super) enum Start {
    /// It names the column of the tasks.
    NamedHeader(usize),
    OtherHeader(usize),
    Row(usize),
}

impl<'a> Head<'a> {
    /// With the delimiter that sets off a header's name, sets off a board or a game, and makes even,
    /// wide rows. `None` asks for a longer sample: while a quoted cell is open, its delimiter has no
    /// record to be judged by.
    pub fn read(sample: Sample, hints: &'a Hints) -> Option<Self> {
        let delimiters = match hints.delimiter {
            Some(asked) => vec![asked.0],
            None if hints.format == Some(InputFormat::Tsv) => vec![b'\t'],
            None => b"|;\t,".into(),
        };
        let heads = delimiters.into_iter().map(|delimiter| Self::split(sample, delimiter, hints));
        heads.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(Self::merit)
    }

    fn split(sample: Sample, delimiter: u8, hints: &'a Hints) -> Option<Self> {
        let (mut parser, mut records, mut at) =
            (Parser::new(delimiter, sample.data), Vec::new(), 0);
        while records.len() < SAMPLE_RECORDS
            && at < sample.data.len()
            && let Parsed::Record(length) | Parsed::BadQuote(length) =
                parser.parse(&sample.data[at..], sample.is_all)
        {
            let cells = parser.cells(&sample.data[at..at + length]);
            let cells = cells.iter().map(|cell| trim(&cell).to_owned()).collect();
            records.extend(
                Some(Record { bytes: at..at + length, cells })
                    .filter(|record| record.has(|_| true)),
            );
            at += length;
        }
        let is_complete = records.len() == SAMPLE_RECORDS || sample.is_all;
        is_complete.then_some(Self { delimiter, records, hints })
    }

    fn merit(&self) -> impl Ord + use<> {
        let named = (0..self.records.len()).find(|&index| self.names_tasks(index));
        let mut widths: Vec<_> = self.records.iter().map(|record| record.cells.len()).collect();
        widths.sort_unstable();
        let usual_width = widths.get(widths.len() / 2).copied().unwrap_or(0);
        // Under a header of one column, an EPD line's semicolons are no delimiters.
        let fits_header = named.map(|index| self.records[index].cells.len() >= usual_width);
        let is_task = |cell: &str| is_board(cell, self.hints.size) || is_game(cell);
        let has_task = self.records.iter().any(|record| record.has(is_task));
        let is_even = usual_width > 1 && widths.iter().all(|&width| width == usual_width);
        (named.is_some(), fits_header, has_task, is_even, usual_width)
    }

    /// Only the records above the first that could be a row can be a title or the header.
    pub fn start(&self) -> Start {
        if self.hints.no_header {
            return Start::Row(0);
        } else if self.hints.header_line.is_some() {
            return Start::OtherHeader(0);
        }
        let all = || 0..self.records.len();
        let first_task = all().find(|&index| self.records[index].has(|cell| self.is_task(cell)));
        let above = || 0..first_task.unwrap_or(self.records.len());
        // A name whose cells all have a fault still marks the header.
        let has_name = |&index: &usize| {
            self.records[index]
                .has(|cell| self.may_be_name(index, cell) && task_role(cell, self.hints).is_some())
                && !self.is_like_rows(index)
        };
        let named =
            above().find(|&index| self.names_tasks(index)).or_else(|| above().find(has_name));
        if let Some(header) = named.filter(|&header| !self.has_n_above(header)) {
            return Start::NamedHeader(header);
        }
        // A title fills one cell, where the rows fill more.
        let is_wide = |index: usize| self.records[index].filled().count() > 1;
        let has_titles = all().any(is_wide);
        match above().find(|&index| !has_titles || is_wide(index) || self.is_like_rows(index)) {
            Some(first) if !self.is_like_rows(first) && !self.records[first].has(is_number) => {
                Start::OtherHeader(first)
            }
            first => Start::Row(first.or(first_task).unwrap_or(0)),
        }
    }

    /// A board or a game, be it a faulty one.
    fn is_task(&self, cell: &str) -> bool {
        let is_numbered_move = cell.starts_with(|c: char| c.is_ascii_digit())
            && cell.contains('.')
            && Role::Moves.fits(cell, self.hints.size);
        looks_like_board(cell, self.hints.size)
            || has_ranks(cell)
            || is_game(cell)
            || is_numbered_move
    }

    /// The filled cells under one of a record's, but for those of any repeat of the record.
    fn below(&self, index: usize, column: usize) -> impl Iterator<Item = &str> + Clone {
        let later = self.records[index + 1..].iter();
        let others = later.filter(move |record| record.cells != self.records[index].cells);
        others
            .filter_map(move |record| record.cells.get(column))
            .map(String::as_str)
            .filter(|cell| !is_missing(cell))
    }

    /// Whether the record has a name for tasks, which the cells below it fit.
    fn names_tasks(&self, index: usize) -> bool {
        self.records[index].filled().any(|(column, name)| {
            task_role(name, self.hints).is_some_and(|role| {
                let mut below = self.below(index, column).peekable();
                below.peek().is_none() && self.may_be_name(index, name)
                    || below.any(|cell| role.fits(cell, self.hints.size))
            })
        })
    }

    /// Where no cell below bears it out. One letter is as likely a cell, such as the N of a Y/N column.
    fn may_be_name(&self, index: usize, cell: &str) -> bool {
        (cell.len() > 1 || index == 0) && !self.records[index].has(is_number)
    }

    /// Whether a record above this header has an N where the header says that the rows do.
    fn has_n_above(&self, header: usize) -> bool {
        let names = self.records[header].filled();
        let mut columns = names.filter(|(_, name)| task_role(name, self.hints) == Some(Role::N));
        let is_n = |cell: &String| cell.parse().is_ok_and(|n: u32| n <= MAX_COUNTED);
        columns.any(|(column, _)| {
            self.records[..header].iter().any(|record| record.cells.get(column).is_some_and(is_n))
        })
    }

    /// Whether a record with no task is a row all the same: half of its cells are like those below
    /// them, or it has a move or a gap where those have their tasks.
    fn is_like_rows(&self, index: usize) -> bool {
        let record = &self.records[index];
        let is_alike = |&(column, cell): &(usize, &str)| {
            self.below(index, column)
                .any(|other| other == cell || is_number(other) && is_number(cell))
        };
        let is_full = record.filled().count() + 1 == record.cells.len() && record.cells.len() > 2;
        let has_faulty_task = record.cells.iter().enumerate().any(|(column, cell)| {
            let is_move = cell.starts_with("1.")
                || cell.contains(' ') && moves::words(cell).next().is_some_and(moves::is_move);
            (is_move || is_full && is_missing(cell))
                && self.below(index, column).any(|other| self.is_task(other))
        });
        2 * record.filled().filter(is_alike).count() >= record.filled().count() || has_faulty_task
    }
}
