//! Writes the parts in order, and saves the place to resume from.

use std::sync::mpsc::RecvTimeoutError;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::encode::{EncodedRows, Event, parts_of};
use super::stages::Stages;
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::observer::{Notes, Observer};
use crate::dataset::resume::{Journal, Mark};
use crate::dataset::tally::Tally;
use crate::dataset::write::Output;

const SAVE_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Writer<'a> {
    /// The kept rows' output, and then any for the rejects.
    outputs: Vec<Output>,
    journal: Option<Journal>,
    tally: &'a mut Tally,
    observer: &'a dyn Observer,
    total_bytes: Option<u64>,
    notes: Notes,
    /// How many more rows the output takes.
    room: u64,
    /// When the latest save began, and the rows that it covers.
    saved: (Instant, u64),
    /// A save waits for the disk on a thread of its own, while the rows flow on.
    saving: Option<JoinHandle<Result<(), DatasetError>>>,
}

impl<'a> Writer<'a> {
    pub fn new(
        outputs: Vec<Output>,
        journal: Option<Journal>,
        tally: &'a mut Tally,
        observer: &'a dyn Observer,
        total_bytes: Option<u64>,
        limit: Option<u64>,
    ) -> Self {
        let room = limit.unwrap_or(u64::MAX).saturating_sub(outputs[0].rows());
        let saved = (Instant::now(), tally.rows);
        Self {
            outputs,
            journal,
            tally,
            observer,
            total_bytes,
            notes: Notes::default(),
            room,
            saved,
            saving: None,
        }
    }

    pub fn run(mut self, stages: Stages) -> Result<(), DatasetError> {
        match self.write_all(stages).and(self.await_save()).and_then(|()| self.complete()) {
            Ok(()) => Ok(()),
            Err(error) => {
                self.abandon(&error);
                Err(error)
            }
        }
    }

    fn write_all(&mut self, stages: Stages) -> Result<(), DatasetError> {
        // The journal shows a later run that the partial file is ours.
        self.save()?;
        if stages.need_no_thread() {
            let mut is_full = false;
            let outcome = stages.run(&mut |event| {
                is_full = !self.take(Some(event))?;
                if is_full { Err(DatasetError::ClosedPipe) } else { Ok(()) }
            });
            return if is_full { Ok(()) } else { outcome };
        }
        let events = stages.spawn();
        loop {
            let event = match events.receiver.recv_timeout(SAVE_EVERY / 4) {
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
                received => received.ok().transpose()?,
            };
            if !self.take(event)? {
                return Ok(());
            }
        }
    }

    /// Writes the event, if one has come, and saves where that is due. False once the output is full.
    fn take(&mut self, event: Option<Event>) -> Result<bool, DatasetError> {
        event.map_or(Ok(()), |event| self.write(event))?;
        if self.room == 0 || self.saving.as_ref().is_some_and(|saving| !saving.is_finished()) {
            return Ok(self.room > 0);
        } else if self.saved.0.elapsed() >= SAVE_EVERY && self.saved.1 < self.tally.rows {
            self.save()?;
        } else if let Some(file) = self.outputs.iter_mut().find_map(Output::file_to_sync) {
            // Otherwise every core would stand idle at the end, while the disk takes it all.
            self.await_save()?;
            self.saving = Some(std::thread::spawn(move || sync(&file)));
        }
        Ok(true)
    }

    fn write(&mut self, Event { rows, bytes_done, of_chunk }: Event) -> Result<(), DatasetError> {
        for encoded in parts_of(rows, &mut self.room) {
            let EncodedRows { parts, tally, notes, .. } = encoded?;
            for (output, part) in self.outputs.iter_mut().zip(parts) {
                part.map_or(Ok(()), |part| output.write(part, self.observer))?;
            }
            self.tally.append(tally);
            self.notes.show(notes, self.observer);
        }
        let share = self.total_bytes.map(|total| bytes_done as f64 / total.max(1) as f64);
        self.observer.advance(self.tally.rows, share, of_chunk);
        Ok(())
    }

    fn save(&mut self) -> Result<(), DatasetError> {
        self.await_save()?;
        self.saved = (Instant::now(), self.tally.rows);
        let Some(journal) = self.journal.clone() else { return Ok(()) };
        let (lengths, files): (_, Vec<_>) =
            self.outputs.iter_mut().map(Output::settle).collect::<Result<_, _>>()?;
        let mark = Mark {
            tally: self.tally.clone(),
            lengths,
            rows: self.outputs.iter().map(Output::rows).collect(),
        };
        self.saving = Some(std::thread::spawn(move || {
            files.iter().flatten().try_for_each(|file| sync(file))?;
            journal.save(mark)
        }));
        Ok(())
    }

    fn await_save(&mut self) -> Result<(), DatasetError> {
        let outcome = self.saving.take().map_or(Ok(Ok(())), JoinHandle::join);
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }

    fn complete(&mut self) -> Result<(), DatasetError> {
        self.outputs.iter_mut().try_for_each(Output::seal)?;
        self.outputs.iter_mut().try_for_each(Output::publish)?;
        self.journal.iter().for_each(Journal::remove);
        self.outputs.iter().for_each(Output::tidy);
        Ok(())
    }

    fn abandon(mut self, error: &DatasetError) {
        // A save that is under way holds the files open.
        let _ = self.await_save();
        // Only a lost fleet is worth resuming from here; the last saved mark serves for the rest.
        let resumable = matches!(error, DatasetError::Client(_))
            && self.journal.is_some()
            && self.save().and_then(|()| self.await_save()).is_ok();
        let as_it_is = resumable || self.outputs.iter().any(Output::is_damaged);
        let has_rows = self.tally.rows > 0;
        for output in self.outputs {
            if let Some(warning) = output.abandon(has_rows, as_it_is) {
                self.observer.warn(&warning);
            }
        }
        if !has_rows {
            self.journal.iter().for_each(Journal::remove);
        }
    }
}

fn sync(file: &std::fs::File) -> Result<(), DatasetError> {
    file.sync_data().map_err(|cause| file_error!("cannot put the output on the disk: {cause}"))
}
