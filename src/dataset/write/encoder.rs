//! What a format of text does. A chunk's rows are encoded with no regard to any other chunk.

use crate::dataset::answer::Answer;
use crate::dataset::chunk::Chunk;

pub(super) trait TextFormat: Send + Sync {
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

    fn encoder(&self, chunk: &Chunk) -> RowEncoder<'_>;
}

/// Appends a row of one chunk.
pub(super) type RowEncoder<'a> = Box<dyn FnMut(&Answer, &mut Vec<u8>) + 'a>;
