//! Hands the rows to a caller as Arrow batches, in place of writing them.

use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use arrow_array::RecordBatch;

use super::encode::{EncodedRows, parts_of};
use super::{Pipeline, start_stages};
use crate::client::blocking::Client;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::observer::{Notes, Observer};
use crate::dataset::pool::Pool;
use crate::dataset::tally::Tally;
use crate::dataset::write::{Format, Layout, Part, with_nearest_types};

/// Takes the batches of a scan.
pub(crate) trait Scanned: Observer {
    /// The first has the schema, and no row. This may wait until there is room.
    fn take(&self, batch: RecordBatch);
    /// The scan ends soon after this turns false.
    fn is_wanted(&self) -> bool;
}

impl Pipeline<'_> {
    pub fn scan(self, client: &Client, caller: &dyn Scanned) -> Result<Tally, DatasetError> {
        let Self { plan, inputs, .. } = self;
        let layout = Layout::new(plan, &inputs.sources(), &mut |warning| caller.warn(&warning))?;
        let (layout, pool) = (Arc::new(layout), Pool::start(plan.threads)?);
        let (format, schema) = Format::in_memory(&layout);
        let hand_on = |batch| {
            let batch = with_nearest_types(batch);
            batch.map(|batch| caller.take(batch)).map_err(|cause| file_error!("{cause}"))
        };
        hand_on(RecordBatch::new_empty(schema))?;

        let (events, _dispatcher) =
            start_stages(plan, inputs, (&layout, vec![format.into()]), client, pool, 0);
        let (mut total, mut shown) = (Tally::default(), Notes::default());
        let mut room = plan.filter.limit.unwrap_or(u64::MAX);
        while caller.is_wanted() {
            if room == 0 {
                return Ok(total);
            }
            let rows = match events.recv_timeout(Duration::from_millis(20)) {
                Ok(event) => event?.rows,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(total),
            };
            for encoded in parts_of(rows, &mut room).take_while(|_| caller.is_wanted()) {
                let EncodedRows { parts, tally, notes, .. } = encoded?;
                total.append(tally);
                shown.show(notes, caller);
                parts.into_iter().flatten().filter_map(Part::into_batch).try_for_each(hand_on)?;
            }
        }
        Err(DatasetError::ClosedPipe)
    }
}
