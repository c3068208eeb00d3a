//! Our own columns of some answers, as Arrow arrays. Each kind of source has its own loop.

use std::sync::Arc;

use arrow_array::builder::NullBufferBuilder;
use arrow_array::{ArrayRef, Int64Array, StringArray, new_null_array};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType};

use super::builder::Builder;
use super::span::Span;
use super::typed::{gather, to_arrow};
use crate::chess::{Color, Verdict};
use crate::dataset::write::columns::{Getter, OutputColumn, Source, Type};

/// No word of a [`Source::Word`] is longer.
const WORD_BYTES: usize = 16;

pub(super) struct OurArrays<'a> {
    spans: &'a [Span<'a>],
    pub rows: usize,
    /// The rows that have no verdict.
    nulls: Option<NullBuffer>,
    are_ordinary: bool,
}

impl<'a> OurArrays<'a> {
    pub fn new(spans: &'a [Span<'a>]) -> Self {
        let (mut nulls, mut are_ordinary) = (NullBufferBuilder::new(0), true);
        for Span { first, rows, .. } in spans {
            are_ordinary &= first.is_ordinary();
            match first.board.verdict.and(first.board.side_to_move) {
                Some(_) => nulls.append_n_non_nulls(*rows),
                None => nulls.append_n_nulls(*rows),
            }
        }
        Self { spans, rows: nulls.len(), nulls: nulls.finish(), are_ordinary }
    }

    pub fn build(
        &self,
        column: &OutputColumn,
        data_type: &DataType,
    ) -> Result<ArrayRef, ArrowError> {
        match column.source {
            Source::Core(core) => to_arrow(gather(core, self.spans, self.rows), data_type),
            Source::Word(get) => self.words(get),
            Source::MoveCount => Ok(self.numbers(self.nulls.clone(), |span, out| {
                span.for_each_board(|board| out.push(board.legal_moves.into()));
            })),
            Source::RowNumber => Ok(self.numbers(None, |span, out| {
                out.extend((0..span.rows as i64).map(|step| span.first.number as i64 + step));
            })),
            Source::Detail(_) if self.are_ordinary => Ok(new_null_array(data_type, self.rows)),
            Source::Detail(get) => {
                self.row_by_row(column.kind, get, |span| !span.first.is_ordinary())
            }
            Source::Row(get) => self.row_by_row(column.kind, get, |_| true),
        }
    }

    /// Each is copied as a block of a fixed size, of which the next overwrites some.
    fn words(&self, get: fn(Verdict, Color) -> &'static str) -> Result<ArrayRef, ArrowError> {
        let mut words = [[([0; WORD_BYTES], 0); 2]; 4];
        for verdict in Verdict::ALL {
            for side in Color::ALL {
                let (word, (block, length)) =
                    (get(verdict, side), &mut words[verdict as usize][side as usize]);
                block[..word.len()].copy_from_slice(word.as_bytes());
                *length = word.len();
            }
        }
        let longest = words.as_flattened().iter().map(|&(_, length)| length).max().unwrap_or(0);
        let (mut text, mut offsets) =
            (vec![0; longest * self.rows + WORD_BYTES], vec![0; self.rows + 1]);
        let (room, mut ends, mut end) = (&mut text[..], offsets[1..].iter_mut(), 0);
        for span in self.spans {
            span.for_each_board(
                #[inline(always)]
                |board| {
                    if let (Some(verdict), Some(side)) = (board.verdict, board.side_to_move) {
                        let (block, length) = &words[verdict as usize][side as usize];
                        room[end..][..WORD_BYTES].copy_from_slice(block);
                        end += length;
                    }
                    *ends.next().expect("each row has an offset") = end as i32;
                },
            );
        }
        // The table that holds it may live long.
        let (offsets, text) = (OffsetBuffer::new(offsets.into()), text[..end].to_vec());
        Ok(Arc::new(StringArray::try_new(offsets, text.into(), self.nulls.clone())?))
    }

    fn numbers(
        &self,
        nulls: Option<NullBuffer>,
        append: impl Fn(&Span, &mut Vec<i64>),
    ) -> ArrayRef {
        let mut numbers = Vec::with_capacity(self.rows);
        self.spans.iter().for_each(|span| append(span, &mut numbers));
        Arc::new(Int64Array::new(numbers.into(), nulls))
    }

    fn row_by_row(
        &self,
        kind: Type,
        get: Getter,
        may_have_values: fn(&Span) -> bool,
    ) -> Result<ArrayRef, ArrowError> {
        let (mut builder, mut nulls) = (Builder::ours(kind), 0);
        let (mut text, mut scratch) = (String::new(), Vec::new());
        for span in self.spans {
            if !may_have_values(span) {
                nulls += span.rows;
                continue;
            }
            span.try_for_each(|answer| {
                text.clear();
                let Some(value) = get(answer, &mut text) else {
                    nulls += 1;
                    return Ok(());
                };
                builder.append_nulls(std::mem::take(&mut nulls))?;
                builder.append(value, &mut scratch)
            })?;
        }
        builder.append_nulls(nulls)?;
        Ok(builder.finish(self.rows))
    }
}
