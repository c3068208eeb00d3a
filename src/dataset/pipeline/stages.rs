//! The stages before the writer, and the threads that they run on.
//!
//! 1. The reader has the pool parse the inputs, and submits each chunk's batches.
//! 2. The sequencer waits for the replies in order, and has the pool encode and compress each chunk.
//!
//! Rows that need no analysis need no waiting either, where the worker is in this process. The pool then
//! answers each chunk as it encodes it, and the two stages share a thread.
//!
//! The threads are not joined: the reader may be blocked on a terminal that has nothing to say.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};

use super::encode::{Encoder, Event};
use super::sequencer::{Emit, Sequencer};
use crate::client::blocking::Client;
use crate::client::{Dispatcher, InProcess, Ticket};
use crate::dataset::error::{DatasetError, file_error};
use crate::dataset::plan::Plan;
use crate::dataset::pool::Pool;
use crate::dataset::read::{Batching, Chunker, Inputs, Selecting};
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::write::{Format, Layout};

/// The most chunks that are read ahead.
const WINDOW: std::ops::RangeInclusive<usize> = 12..=64;

pub(super) struct Stages {
    reader: Reader,
    sequencer: Sequencer,
    /// Set where the pool answers the boards.
    worker: Option<InProcess>,
}

struct Reader {
    inputs: Inputs,
    batching: Batching,
    pool: Pool,
    rows_done: u64,
    dispatcher: Arc<Dispatcher>,
}

/// The events of stages that have threads of their own. They end once this is dropped.
pub(super) struct Events {
    pub receiver: mpsc::Receiver<Result<Event, DatasetError>>,
    /// Without it, the last batches would be cancelled when the reader ends.
    _dispatcher: Arc<Dispatcher>,
}

impl Stages {
    /// For the rows after `rows_done`.
    pub fn new(
        plan: &Plan,
        inputs: Inputs,
        (layout, formats): (&Arc<Layout>, Vec<Arc<Format>>),
        client: &Client,
        pool: Pool,
        rows_done: u64,
    ) -> Self {
        let encoder = Arc::new(Encoder {
            formats,
            layout: Arc::clone(layout),
            filter: plan.filter.clone(),
            plies: layout.questions.plies,
            keeps_lines: plan.hints.keeps_lines,
            pool: pool.clone(),
        });
        let selecting = Selecting {
            input_test: layout.selection.input_test(),
            conditions: layout.selection.for_worker(),
            first_match: layout.selection.worker_stops_at_first,
            reads_cells: layout.reads_cells(),
        };
        let batching = Batching::new(plan, layout.questions, selecting, client.limits());
        let dispatcher = Arc::new(client.inner.dispatcher());
        let needs_no_analysis = layout.questions.costs().next().is_none() && plan.verify.is_none();
        Self {
            worker: dispatcher.in_process().filter(|_| needs_no_analysis),
            reader: Reader { inputs, batching, pool, rows_done, dispatcher },
            sequencer: Sequencer { encoder, client: client.clone(), rows: rows_done, bytes: 0 },
        }
    }

    /// Whether one thread can take each piece from the input to the output, and no other is allowed.
    pub fn need_no_thread(&self) -> bool {
        self.worker.is_some() && self.reader.pool.threads() == 1
    }

    /// Runs both on this thread, which waits for each chunk that the worker must answer.
    pub fn run(self, emit: Emit) -> Result<(), DatasetError> {
        let Self { reader, mut sequencer, worker } = self;
        let dispatcher = Arc::clone(&reader.dispatcher);
        guarded(|| {
            reader.read(&mut |mut chunk| match &worker {
                Some(worker) if chunk.batches.iter().all(|batch| !batch.has_queens()) => {
                    sequencer.take_unanswered(chunk, worker.clone(), emit)
                }
                _ => {
                    let tickets = submit(&mut chunk, &dispatcher);
                    sequencer.take(chunk, tickets, emit)
                }
            })
        })
    }

    pub fn spawn(self) -> Events {
        let (sender, receiver) = mpsc::sync_channel(2 * self.reader.pool.threads());
        let events = Events { receiver, _dispatcher: Arc::clone(&self.reader.dispatcher) };
        if self.worker.is_some() {
            spawn_stage("read", sender, |emit| self.run(emit));
            return events;
        }
        let (Self { reader, mut sequencer, .. }, dispatcher) =
            (self, Arc::clone(&events._dispatcher));
        let window = (4 * sequencer.client.threads()).clamp(*WINDOW.start(), *WINDOW.end());
        let (chunk_sender, chunks) = mpsc::sync_channel(window);
        spawn_stage("read", chunk_sender, move |send| {
            reader.read(&mut |mut chunk| {
                let tickets = submit(&mut chunk, &dispatcher);
                send((chunk, tickets))
            })
        });
        spawn_stage("order", sender, move |emit| {
            chunks.into_iter().try_for_each(|next| {
                next.and_then(|(chunk, tickets)| sequencer.take(chunk, tickets, emit))
            })
        });
        events
    }
}

impl Reader {
    /// Ends at the first error of `take`.
    fn read(
        self,
        take: &mut dyn FnMut(Chunk) -> Result<(), DatasetError>,
    ) -> Result<(), DatasetError> {
        let mut taken = Ok(());
        let submit = |chunk| {
            taken = take(chunk);
            taken.is_ok()
        };
        let read =
            self.inputs.read(&mut Chunker::new(self.batching, self.rows_done, submit), &self.pool);
        taken.and(read)
    }
}

fn submit(chunk: &mut Chunk, dispatcher: &Dispatcher) -> Vec<Ticket> {
    chunk.batches.drain(..).map(|batch| dispatcher.submit(batch.finish())).collect()
}

/// A panic would otherwise look like the end of the input.
fn guarded(stage: impl FnOnce() -> Result<(), DatasetError>) -> Result<(), DatasetError> {
    catch_unwind(AssertUnwindSafe(stage))
        .unwrap_or_else(|_| Err(file_error!("reading the input failed")))
}

/// Starts a stage that sends its results to the next, and then any failure.
fn spawn_stage<T: Send + 'static>(
    name: &str,
    next: mpsc::SyncSender<Result<T, DatasetError>>,
    stage: impl FnOnce(&mut dyn FnMut(T) -> Result<(), DatasetError>) -> Result<(), DatasetError>
    + Send
    + 'static,
) {
    let thread = std::thread::Builder::new().name(name.into()).spawn(move || {
        let mut send = |result| next.send(Ok(result)).map_err(|_| DatasetError::ClosedPipe);
        if let Err(error) = guarded(|| stage(&mut send)) {
            let _ = next.send(Err(error));
        }
    });
    thread.expect("the client has just found room for threads");
}
