//! Takes the chunks in order, and has each encoded once it is answered.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::encode::{Encoder, Event, Rest};
use crate::client::blocking::Client;
use crate::client::{InProcess, Reply, Ticket};
use crate::dataset::error::DatasetError;
use crate::dataset::rows::chunk::Chunk;

/// How often a slow chunk gives up the rows that are answered so far.
const TICK: Duration = Duration::from_millis(200);

/// Takes each event to the writer. It fails once no more are wanted.
pub(super) type Emit<'a> = &'a mut dyn FnMut(Event) -> Result<(), DatasetError>;

pub(super) struct Sequencer {
    pub encoder: Arc<Encoder>,
    pub client: Client,
    /// Of all the chunks so far.
    pub rows: u64,
    pub bytes: u64,
}

impl Sequencer {
    /// Takes a chunk that one thread of the pool will answer and encode.
    pub fn take_unanswered(
        &mut self,
        mut chunk: Chunk,
        worker: InProcess,
        emit: Emit,
    ) -> Result<(), DatasetError> {
        let (batches, chunk) = (std::mem::take(&mut chunk.batches), Arc::new(chunk));
        let replies = move || {
            batches.into_iter().map(|batch| Ok(worker.answer_here(batch.finish())?)).collect()
        };
        let rows =
            Rest::new(&self.encoder, &chunk, self.rows, 0..chunk.rows.len()).encode_with(replies);
        self.count(&chunk);
        emit(Event { rows: Some(rows), bytes_done: self.bytes, of_chunk: None })
    }

    /// Takes a chunk whose batches were submitted, and waits for their replies.
    pub fn take(
        &mut self,
        chunk: Chunk,
        mut tickets: Vec<Ticket>,
        emit: Emit,
    ) -> Result<(), DatasetError> {
        let (chunk, mut replies, mut rows_sent) =
            (Arc::new(chunk), Vec::with_capacity(tickets.len()), 0);
        while let Some(ticket) = tickets.get_mut(replies.len()) {
            if let Some(reply) = self.client.wait_for(TICK, &mut *ticket) {
                replies.push(reply?);
                continue;
            }
            let done = (replies.len() as f64 + ticket.progress()) / tickets.len() as f64;
            let bytes = done * chunk.bytes_read.saturating_sub(self.bytes) as f64;
            let so_far = tickets[replies.len()..].iter().map(Ticket::so_far);
            let so_far: Vec<_> = replies.iter().cloned().chain(so_far).collect();
            let mut unsent = rows_sent..chunk.rows.len();
            let ready =
                unsent.find(|&row| !chunk.is_answered(row, &so_far)).unwrap_or(chunk.rows.len());
            let event = self.event(&chunk, rows_sent..ready, so_far);
            emit(Event { bytes_done: self.bytes + bytes as u64, of_chunk: Some(done), ..event })?;
            rows_sent = ready;
        }
        let event = self.event(&chunk, rows_sent..chunk.rows.len(), replies);
        self.count(&chunk);
        emit(event)
    }

    fn event(&self, chunk: &Arc<Chunk>, rows: Range<usize>, replies: Vec<Reply>) -> Event {
        let rows = (!rows.is_empty() || chunk.rows.is_empty())
            .then(|| Rest::new(&self.encoder, chunk, self.rows, rows).encode_with(|| Ok(replies)));
        Event { rows, bytes_done: chunk.bytes_read, of_chunk: None }
    }

    fn count(&mut self, chunk: &Chunk) {
        (self.rows, self.bytes) = (self.rows + chunk.rows.len() as u64, chunk.bytes_read);
    }
}
