//! CSV and TSV.

use std::sync::Arc;

use super::csv_cells::CellWriter;
use super::csv_strips::{Consecutive, EMPTY_LINE, Strips};
use super::encoder::{RowEncoder, TextFormat};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::ordinary::{OrdinaryPlies, OrdinaryRows};
use crate::dataset::write::layout::{Layout, Values};
use crate::text::escape::csv_cell;

pub(crate) struct Csv {
    pub layout: Arc<Layout>,
    pub delimiter: u8,
}

/// Each cell is followed by a delimiter, and the last of them becomes the line's end.
fn end_line(bytes: &mut Vec<u8>) {
    bytes.pop();
    bytes.push(b'\n');
}

impl TextFormat for Csv {
    fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, _) in &self.layout.columns {
            csv_cell(&mut bytes, name, self.delimiter);
            bytes.push(self.delimiter);
        }
        end_line(&mut bytes);
        bytes
    }

    fn encoder(&self, chunk: &Chunk) -> Box<dyn RowEncoder + '_> {
        let (values, delimiter) = (Values::new(&self.layout, &chunk.source), self.delimiter);
        let strips =
            Strips::new(&values.slots, chunk.arrow.is_none() && chunk.cells.are_bare(delimiter));
        Box::new(Lines { strips, cells: CellWriter { values, scratch: Vec::new(), delimiter } })
    }
}

struct Lines {
    strips: Strips,
    cells: CellWriter,
}

impl RowEncoder for Lines {
    fn row(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        if let Some(rows) = Consecutive::of_one(answer) {
            return self.strips.write(rows, &mut self.cells, bytes);
        }
        let start = bytes.len();
        self.cells.write(0..self.cells.values.slots.len(), answer, bytes);
        if bytes.len() == start + 1 {
            bytes.splice(start..start, *EMPTY_LINE);
        }
        end_line(bytes);
    }

    fn ordinary(&mut self, ordinary: &OrdinaryRows, bytes: &mut Vec<u8>) {
        self.add_run(ordinary.answers().next(), ordinary.rows.len(), bytes);
    }

    fn ordinary_plies(&mut self, ordinary: &OrdinaryPlies, bytes: &mut Vec<u8>) {
        self.add_run(ordinary.answers().next(), ordinary.plies.len(), bytes);
    }
}

impl Lines {
    fn add_run(&mut self, first: Option<Answer>, count: usize, bytes: &mut Vec<u8>) {
        let first = first
            .as_ref()
            .and_then(Consecutive::of_one)
            .expect("a run starts with an ordinary row");
        self.strips.write(Consecutive { count, ..first }, &mut self.cells, bytes);
    }
}
