//! What a format of text does. A chunk's rows are encoded with no regard to any other chunk.

use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::ordinary::{OrdinaryPlies, OrdinaryRows};

pub(crate) trait TextFormat: Send + Sync {
    /// What comes before the first row.
    fn header(&self) -> Vec<u8> {
        Vec::new()
    }

    /// What comes between two rows.
    fn separator(&self) -> &[u8] {
        b""
    }

    /// What comes after the last row.
    fn footer(&self) -> Vec<u8> {
        Vec::new()
    }

    fn encoder(&self, chunk: &Chunk) -> Box<dyn RowEncoder + '_>;
}

/// Appends the rows of one chunk.
pub(crate) trait RowEncoder {
    fn row(&mut self, answer: &Answer, bytes: &mut Vec<u8>);

    /// With nothing between the rows. Each format gets its own copy of this loop, in which the
    /// compiler drops what an ordinary row cannot need.
    fn ordinary(&mut self, ordinary: &OrdinaryRows, bytes: &mut Vec<u8>) {
        for answer in ordinary.answers() {
            self.row(&answer, bytes);
        }
    }

    fn ordinary_plies(&mut self, ordinary: &OrdinaryPlies, bytes: &mut Vec<u8>) {
        for answer in ordinary.answers() {
            self.row(&answer, bytes);
        }
    }
}

impl<F: FnMut(&Answer, &mut Vec<u8>)> RowEncoder for F {
    fn row(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        self(answer, bytes)
    }
}
