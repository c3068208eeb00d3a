//! The samples of a training loop, as three more columns of a scan's rows.
//!
//! Each column is a list, with an item for each position of the row that has a played move. A row is
//! a whole game, or else one ply. A pass has no action, and so gives no sample.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, Float32Array, Int16Array, LargeListArray, RecordBatch, UInt64Array,
};
use arrow_buffer::OffsetBuffer;
use arrow_schema::{ArrowError, Field, Schema};

use super::span::Span;
use crate::chess::notation::result::GameResult;
use crate::chess::training::{Encoding, Samples, Timeline};
use crate::dataset::rows::chunk::{Chunk, KeptLine};

pub(super) struct Sampler {
    encoding: Encoding,
    /// The number of samples in each row.
    counts: Vec<usize>,
    words: Vec<u64>,
    actions: Vec<i16>,
    results: Vec<f32>,
}

impl Sampler {
    /// Each span is one row, which is a ply where the rows `are_plies`.
    pub fn of_rows(encoding: Encoding, chunk: &Chunk, spans: &[Span], are_plies: bool) -> Self {
        let most = if are_plies {
            spans.len()
        } else {
            chunk.lines.iter().map(|kept| kept.line.moves.len()).sum()
        };
        let mut sampler = Self {
            encoding,
            counts: Vec::with_capacity(spans.len()),
            words: Vec::with_capacity(most * Samples::width(encoding.has_history())),
            actions: Vec::with_capacity(most),
            results: Vec::with_capacity(most),
        };
        for rows in spans.chunk_by(|span, next| span.first.index == next.first.index) {
            let Ok(place) = chunk.lines.binary_search_by_key(&rows[0].first.index, |kept| kept.row)
            else {
                sampler.counts.extend(rows.iter().map(|_| 0));
                continue;
            };
            let kept = &chunk.lines[place];
            let mut timeline = Timeline::new(kept.line.start, kept.line.style);
            for Span { first: row, .. } in rows {
                let one_ply = row.ply.map_or(0..0, |ply| ply as usize..ply as usize + 1);
                sampler.add_row(
                    kept,
                    &mut timeline,
                    if are_plies { one_ply } else { 0..usize::MAX },
                );
            }
        }
        sampler
    }

    /// Plays the game on to the end of these plies, and adds their samples.
    fn add_row(&mut self, kept: &KeptLine, timeline: &mut Timeline, plies: Range<usize>) {
        let (before, for_white) = (self.actions.len(), kept.result.and_then(score_for_white));
        let moves = kept.line.moves.iter().enumerate().take(plies.end);
        for (ply, noted) in moves.skip(timeline.plies() as usize) {
            if let Some(mv) = noted.mv.filter(|_| ply >= plies.start) {
                let sample = timeline.sample();
                timeline.pack(self.encoding.has_history(), &mut self.words);
                self.actions.push(self.encoding.action(&sample, mv).index() as i16);
                let sign = sample.position.turn().pick(1, -1);
                self.results.push(for_white.map_or(f32::NAN, |score| f32::from(sign * score)));
            }
            timeline.play(noted.mv);
        }
        self.counts.push(self.actions.len() - before);
    }

    /// Adds the packed positions, the actions and the results after the columns of the rows.
    pub fn append_to(self, rows: RecordBatch) -> Result<RecordBatch, ArrowError> {
        let (schema, mut columns, _) = rows.into_parts();
        let mut fields = schema.fields().to_vec();
        let lists: [(_, ArrayRef, _); 3] = [
            (
                "samples",
                Arc::new(UInt64Array::from(self.words)),
                Samples::width(self.encoding.has_history()),
            ),
            ("actions", Arc::new(Int16Array::from(self.actions)), 1),
            ("results", Arc::new(Float32Array::from(self.results)), 1),
        ];
        for (name, items, width) in lists {
            let offsets = OffsetBuffer::from_lengths(self.counts.iter().map(|count| count * width));
            let item = Field::new_list_field(items.data_type().clone(), false);
            let list = LargeListArray::try_new(item.into(), offsets, items, None)?;
            fields.push(Field::new(name, list.data_type().clone(), false).into());
            columns.push(Arc::new(list));
        }
        RecordBatch::try_new(Schema::new(fields).into(), columns)
    }
}

fn score_for_white(result: GameResult) -> Option<i8> {
    match result {
        GameResult::Win(winner) | GameResult::Forfeit(winner) => Some(winner.pick(1, -1)),
        GameResult::Draw => Some(0),
        GameResult::Contradictory => None,
    }
}
