//! From chunks that wait for their replies to parts that wait to be written.

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, SyncSender};
use std::time::Duration;

use crate::client::blocking::Client;
use crate::client::{Reply, Ticket};
use crate::dataset::answer::Answer;
use crate::dataset::chunk::Chunk;
use crate::dataset::error::DatasetError;
use crate::dataset::observer::MAX_NOTES;
use crate::dataset::plan::Filter;
use crate::dataset::pool::{Pool, Promise};
use crate::dataset::stretch::Stretch;
use crate::dataset::tally::Tally;
use crate::dataset::write::{Format, Part, PartBuilder};

/// How often a slow chunk gives up the rows that are answered so far.
const TICK: Duration = Duration::from_millis(200);

/// Consecutive rows, encoded for each output.
pub(super) struct Encoded {
    pub parts: Vec<Option<Part>>,
    pub tally: Tally,
    pub notes: Vec<String>,
}

/// Any rows that are ready, and how far into the inputs the run is.
pub(super) struct Event {
    pub rows: Option<Promise<io::Result<Encoded>>>,
    pub bytes_done: u64,
    /// How much of a slow chunk is done.
    pub of_chunk: Option<f64>,
}

pub(super) struct Encoder {
    /// For the kept rows, and then any for the rejects.
    pub formats: Vec<Arc<Format>>,
    pub filter: Filter,
    pub plies: bool,
}

impl Encoder {
    /// `rows_before` is the number of rows in all earlier chunks.
    fn encode(
        &self,
        chunk: &Chunk,
        mut rows: Range<usize>,
        replies: &[Reply],
        rows_before: u64,
    ) -> io::Result<Encoded> {
        let mut builders: Vec<_> = self.formats.iter().map(|format| format.start(chunk)).collect();
        let notes = chunk.notes.iter().filter(|_| rows.start == 0);
        let notes = notes.map(|(line, note)| format!("{}: {note}", chunk.place_of_line(*line)));
        let (mut tally, mut notes) = (Tally::default(), notes.collect::<Vec<_>>());
        let keeps_every_row = !self.plies && self.filter.classes().next().is_none();
        while let Some(index) = rows.next() {
            let number = rows_before + 1 + index as u64;
            if keeps_every_row
                && let Some(stretch) = Stretch::starting(number, chunk, index..rows.end, replies)
            {
                tally.add_stretch(&stretch);
                builders[0].add_stretch(&stretch);
                rows.start = stretch.rows.end;
                continue;
            }
            tally.rows += 1;
            if self.plies {
                self.add_game(
                    Answer::plies(number, chunk, index, replies),
                    &mut builders,
                    &mut tally,
                );
                continue;
            }
            let answer = Answer::new(number, chunk, index, replies);
            let kept = answer.passes(&self.filter);
            tally.add(&answer, kept);
            if let Some(objection) =
                answer.verified.as_ref().and_then(|verified| verified.objection())
                && notes.len() <= MAX_NOTES
            {
                notes.push(format!("{}: it claims {objection}", chunk.place_of(index)));
            }
            if let Some(builder) = builders.get_mut(usize::from(!kept)) {
                builder.add(answer);
            }
        }
        let parts =
            builders.into_iter().map(|builder| builder.finish()).collect::<Result<_, _>>()?;
        Ok(Encoded { parts, tally, notes })
    }

    /// An output of original records takes a game once: if any ply is kept, or among the rejects if none is.
    fn add_game<'a>(
        &self,
        plies: impl Iterator<Item = Answer<'a>>,
        builders: &mut [PartBuilder<'a>],
        tally: &mut Tally,
    ) {
        let (mut samples, kept_before) = ([None, None], tally.kept);
        for answer in plies {
            let kept = answer.passes(&self.filter);
            tally.plies += 1;
            tally.add(&answer, kept);
            let output = usize::from(!kept);
            match builders.get_mut(output) {
                Some(_) if self.formats[output].is_original => samples[output] = Some(answer),
                Some(builder) => builder.add(answer),
                None => {}
            }
        }
        let output = usize::from(tally.kept == kept_before);
        samples[output].take().into_iter().for_each(|answer| builders[output].add(answer));
    }
}

pub(super) struct Sequencer {
    pub encoder: Arc<Encoder>,
    pub client: Client,
    pub pool: Pool,
    pub events: SyncSender<Result<Event, DatasetError>>,
    /// The rows of all the chunks so far.
    pub rows: u64,
}

impl Sequencer {
    pub fn run(
        mut self,
        chunks: Receiver<Result<(Chunk, Vec<Ticket>), DatasetError>>,
    ) -> Result<(), DatasetError> {
        let mut bytes_done = 0;
        for next in chunks {
            let (chunk, tickets) = next?;
            let chunk = Arc::new(chunk);
            self.pass_on(&chunk, tickets, bytes_done)?;
            (self.rows, bytes_done) = (self.rows + chunk.rows.len() as u64, chunk.bytes_read);
        }
        Ok(())
    }

    fn pass_on(
        &self,
        chunk: &Arc<Chunk>,
        mut tickets: Vec<Ticket>,
        bytes_before: u64,
    ) -> Result<(), DatasetError> {
        let (mut replies, mut rows_sent) = (Vec::with_capacity(tickets.len()), 0);
        while let Some(ticket) = tickets.get_mut(replies.len()) {
            if let Some(reply) = self.client.wait_for(TICK, &mut *ticket) {
                replies.push(reply?);
                continue;
            }
            let done = (replies.len() as f64 + ticket.progress()) / tickets.len() as f64;
            let bytes = done * chunk.bytes_read.saturating_sub(bytes_before) as f64;
            let so_far = tickets[replies.len()..].iter().map(Ticket::so_far);
            let so_far: Vec<_> = replies.iter().cloned().chain(so_far).collect();
            let mut unsent = rows_sent..chunk.rows.len();
            let ready =
                unsent.find(|&row| !chunk.is_answered(row, &so_far)).unwrap_or(chunk.rows.len());
            self.send(chunk, rows_sent..ready, so_far, (bytes_before + bytes as u64, Some(done)))?;
            rows_sent = ready;
        }
        self.send(chunk, rows_sent..chunk.rows.len(), replies, (chunk.bytes_read, None))
    }

    fn send(
        &self,
        chunk: &Arc<Chunk>,
        rows: Range<usize>,
        replies: Vec<Reply>,
        (bytes_done, of_chunk): (u64, Option<f64>),
    ) -> Result<(), DatasetError> {
        let (encoder, chunk, before) = (Arc::clone(&self.encoder), Arc::clone(chunk), self.rows);
        let rows = (!rows.is_empty() || chunk.rows.is_empty())
            .then(|| self.pool.spawn(move || encoder.encode(&chunk, rows, &replies, before)));
        self.events
            .send(Ok(Event { rows, bytes_done, of_chunk }))
            .map_err(|_| DatasetError::ClosedPipe)
    }
}
