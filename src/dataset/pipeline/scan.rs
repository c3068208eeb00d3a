//! Hands the rows to a caller as Arrow batches, in place of writing them.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use arrow_array::RecordBatch;

use super::Pipeline;
use super::encode::{EncodedRows, parts_of};
use super::stages::Stages;
use crate::chess::training::Encoding;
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
    /// The files, with each folder replaced by those in it.
    pub fn files(&self) -> Vec<PathBuf> {
        self.inputs.paths().into_iter().flatten().map(Into::into).collect()
    }

    /// The names of all the inputs' columns, tags and keys.
    pub fn input_names(&self) -> BTreeSet<String> {
        let mut names: BTreeSet<_> = self.plan.hints.late_names.iter().cloned().collect();
        for source in self.inputs.sources() {
            names.extend(
                source.all_columns().map(|column| &column.name).chain(&source.inner_names).cloned(),
            );
        }
        names
    }

    /// With an encoding, the rows also have their samples. The plan must then keep the games' lines.
    pub fn scan(
        self,
        client: &Client,
        encoding: Option<Encoding>,
        caller: &dyn Scanned,
    ) -> Result<Tally, DatasetError> {
        let Self { plan, inputs, .. } = self;
        let layout = Layout::new(plan, &inputs.sources(), &mut |warning| caller.warn(&warning))?;
        let (layout, pool) = (Arc::new(layout), Pool::start(plan.threads)?);
        let (format, schema) = Format::in_memory(&layout, encoding);
        let hand_on = |batch| {
            let batch = with_nearest_types(batch);
            batch.map(|batch| caller.take(batch)).map_err(|cause| file_error!("{cause}"))
        };
        hand_on(RecordBatch::new_empty(schema))?;

        let events =
            Stages::new(plan, inputs, (&layout, vec![format.into()]), client, pool, 0).spawn();
        let (mut total, mut shown) = (Tally::default(), Notes::default());
        let mut room = plan.filter.limit.unwrap_or(u64::MAX);
        while caller.is_wanted() {
            if room == 0 {
                return Ok(total);
            }
            let rows = match events.receiver.recv_timeout(Duration::from_millis(20)) {
                Ok(event) => event?.rows,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return Ok(total),
            };
            for encoded in parts_of(rows, &mut room).take_while(|_| caller.is_wanted()) {
                let EncodedRows { parts, tally, notes, .. } = encoded?;
                // A training loop may run for days, or stop before the end.
                if encoding.is_some() && total.errors == 0 {
                    tally.first_error.as_ref().inspect(|error| caller.warn(error));
                }
                total.append(tally);
                shown.show(notes, caller);
                parts.into_iter().flatten().filter_map(Part::into_batch).try_for_each(hand_on)?;
            }
        }
        Err(DatasetError::ClosedPipe)
    }
}
