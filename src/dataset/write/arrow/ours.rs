//! Our own columns of some answers, as Arrow arrays.

use arrow_array::{ArrayRef, new_null_array};
use arrow_schema::ArrowError;

use super::span::Span;
use super::typed::{data_type, to_arrow};
use crate::chess::Column;
use crate::chess::answer::array::Array;
use crate::chess::answer::value::Scratch;
use crate::dataset::write::columns::OurColumn;
use crate::dataset::write::value::Value;

pub(super) struct OurArrays<'a> {
    /// Spans that are neighbours in a run, with their number of rows. They are copied together.
    groups: Vec<(&'a [Span<'a>], usize)>,
    pub rows: usize,
    are_ordinary: bool,
}

impl<'a> OurArrays<'a> {
    pub fn new(spans: &'a [Span<'a>]) -> Self {
        let rows = |spans: &[Span]| spans.iter().map(|span| span.rows).sum();
        let groups =
            spans.chunk_by(Span::is_continued_by).map(|group| (group, rows(group))).collect();
        Self {
            groups,
            rows: rows(spans),
            are_ordinary: spans.iter().all(|span| span.first.is_ordinary()),
        }
    }

    pub fn build(&self, column: OurColumn) -> Result<ArrayRef, ArrowError> {
        if column.is_rare() && self.are_ordinary {
            return Ok(new_null_array(&data_type(column.kind()), self.rows));
        }
        let of_run = column.core().filter(|_| !column.is_of_file());
        let row_bytes = of_run
            .filter(|core| !core.is_derived())
            .map_or(0, |core| core.declaration().usual_bytes);
        let (mut array, mut scratch) =
            (Array::with_capacity(column.kind(), self.rows, row_bytes), Scratch::default());
        for &(group, rows) in &self.groups {
            if let Some(core) = of_run {
                let board = group[0].first.board_for(core);
                match board.run {
                    Some(run) => run.append_to(&mut array, core, board.row..board.row + rows),
                    None => array.push_nulls(rows),
                }
                continue;
            }
            for span @ Span { first, rows } in group {
                if column == OurColumn::Core(Column::Row) {
                    array.extend_numbers((0..*rows).map(|step| first.number as i64 + step as i64));
                } else if column.is_rare() && first.is_ordinary() {
                    array.push_nulls(*rows);
                } else {
                    span.for_each(|answer| {
                        array.push(column.value(answer, &mut scratch).and_then(Value::into_ours))
                    });
                }
            }
        }
        to_arrow(array)
    }
}
