//! Looks further into the inputs for a tag or a key that their first records lack.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use super::inputs::Inputs;
use super::rows::{Consumer, RowSubject, Rows};
use super::table::nested::for_each_member;
use crate::dataset::error::DatasetError;
use crate::dataset::pool::Pool;
use crate::dataset::rows::cells::Cell;

/// A name that is mistyped must still be refused within a second or so.
const MAX_BYTES: u64 = 64 << 20;

/// Those of the names that some record has, as it spells them.
pub(in crate::dataset) fn find_names(
    inputs: Inputs,
    sought: &[String],
    threads: NonZeroUsize,
) -> Result<Vec<String>, DatasetError> {
    let mut search = Search { sought, found: BTreeSet::new(), last_cell: Vec::new(), bytes: 0 };
    // The run itself reports a damaged file, after its good rows.
    let _ = inputs.read(&mut search, &Pool::start(threads)?);
    Ok(search.found.into_iter().collect())
}

struct Search<'a> {
    sought: &'a [String],
    found: BTreeSet<String>,
    /// The names that were found in the row's latest cell. Only its last holds tags or other keys.
    last_cell: Vec<String>,
    /// Of the records, once they are inflated.
    bytes: u64,
}

impl Rows for Search<'_> {
    fn cell(&mut self, cell: Cell) {
        self.last_cell.clear();
        let mut note = |name: &str| {
            if self.sought.iter().any(|sought| sought.eq_ignore_ascii_case(name)) {
                self.last_cell.push(name.into());
            }
        };
        match cell {
            Cell::Tags(tags) => tags.iter().for_each(|(name, _)| note(name)),
            _ => _ = for_each_member(cell, |name, _| note(name)),
        }
    }

    fn finish(&mut self, _: RowSubject, _: u64, record: &[u8]) {
        self.found.extend(self.last_cell.drain(..));
        self.bytes += record.len() as u64;
    }
}

impl Consumer for Search<'_> {
    type Rows = Self;

    fn new_rows(&self) -> Self {
        Self { sought: self.sought, found: BTreeSet::new(), last_cell: Vec::new(), bytes: 0 }
    }

    fn accept(&mut self, pieces: Vec<(Self, u64)>, bytes_read: u64) -> bool {
        for (piece, _) in pieces {
            self.found.extend(piece.found);
            self.bytes += piece.bytes;
        }
        let is_found =
            |name: &String| self.found.iter().any(|found| found.eq_ignore_ascii_case(name));
        self.bytes.max(bytes_read) < MAX_BYTES && !self.sought.iter().all(is_found)
    }
}
