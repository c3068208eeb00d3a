//! Answered rows to an Arrow batch. A Parquet input's own columns are handed on as they are.

mod builder;
#[cfg(feature = "python")]
pub(crate) mod nearest;
mod ours;
#[cfg(feature = "python")]
mod samples;
mod span;
pub(crate) mod typed;

use std::collections::HashMap;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, Field, Schema, SchemaRef};

use super::choice::Origin;
use super::layout::{Layout, Slot, Values};
use super::pandas;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::rows::source::{ColumnKind, InputColumn, PANDAS};
use builder::Builder;
use ours::OurArrays;
pub(super) use span::Span;

pub(crate) struct Batches {
    layout: Arc<Layout>,
    pub schema: SchemaRef,
    /// The rows also get their [samples](samples) in this encoding.
    #[cfg(feature = "python")]
    pub encoding: Option<crate::chess::training::Encoding>,
}

impl Batches {
    pub fn new(layout: Arc<Layout>) -> Self {
        let field = |(name, origin): &(String, Origin)| match origin {
            Origin::Theirs(InputColumn { kind: ColumnKind::Arrow(copied), .. }) => {
                Field::clone(&copied.field).with_name(name).with_nullable(true)
            }
            Origin::Theirs(column) => {
                Field::new(name, Builder::theirs(&column.kind).data_type(), true)
            }
            Origin::Ours(column) => Field::new(name, typed::data_type(column.kind()), true),
        };
        let fields = layout.columns.iter().map(field).collect();
        let notes = pandas::notes(&layout, &fields, None).map(|notes| (PANDAS.to_owned(), notes));
        let schema = Arc::new(Schema::new_with_metadata(fields, HashMap::from_iter(notes)));
        Self {
            layout,
            schema,
            #[cfg(feature = "python")]
            encoding: None,
        }
    }

    /// Builds it column by column, from the answers of one chunk.
    pub(super) fn build(&self, chunk: &Chunk, spans: &[Span]) -> Result<RecordBatch, ArrowError> {
        let (mut values, mut scratch) = (Values::new(&self.layout, &chunk.source), Vec::new());
        let ours = OurArrays::new(spans);
        let arrays = self.layout.columns.iter().enumerate().map(|(column, (_, origin))| {
            let mut builder = match origin {
                Origin::Ours(column) => return ours.build(*column),
                Origin::Theirs(theirs) => Builder::theirs(&theirs.kind),
            };
            if let (Builder::Copied(_), &Slot::Cell(cell), Some(batch)) =
                (&builder, &values.slots[column], &chunk.arrow)
            {
                return take(batch.column(cell), spans, ours.rows);
            }
            let mut outcome = Ok(());
            for span in spans {
                span.for_each(|answer| {
                    if let Err(error) = builder.append(values.get(column, answer), &mut scratch) {
                        outcome = Err(error);
                    }
                });
            }
            outcome?;
            Ok(builder.finish(ours.rows))
        });
        let batch =
            RecordBatch::try_new(Arc::clone(&self.schema), arrays.collect::<Result<_, _>>()?);
        #[cfg(feature = "python")]
        if let Some(encoding) = self.encoding {
            let are_plies = self.layout.questions.plies;
            return samples::Sampler::of_rows(encoding, chunk, spans, are_plies).append_to(batch?);
        }
        batch
    }
}

/// These rows of an array. Where they are one run, that is a slice of it.
fn take(array: &ArrayRef, spans: &[Span], rows: usize) -> Result<ArrayRef, ArrowError> {
    let runs = spans.chunk_by(|span, next| span.indexes().end == next.indexes().start);
    let runs: Vec<_> =
        runs.map(|run| (run[0].first.index, run.iter().map(|span| span.rows).sum())).collect();
    if let [(start, length)] = runs[..] {
        return Ok(array.slice(start, length));
    }
    let data = array.to_data();
    let mut taken = arrow_data::transform::MutableArrayData::new(vec![&data], false, rows);
    runs.into_iter().try_for_each(|(start, length)| taken.try_extend(0, start, start + length))?;
    Ok(arrow_array::make_array(taken.freeze()))
}
