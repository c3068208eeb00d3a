//! Runs a plan: reads ahead on one thread, and writes the answers in order on this one.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use super::answer::Answer;
use super::chunk::Chunk;
use super::read::{Chunker, Inputs, Recipe};
use super::resume::{Journal, Mark};
use super::write::{Layout, Output};
use super::{DatasetError, Plan, Tally};
use crate::client::blocking::Client;
use crate::client::{Dispatcher, Ticket};

/// How often the place to resume from is saved.
const SAVE_EVERY: Duration = Duration::from_secs(1);
/// The most chunks that are read ahead.
const WINDOW: std::ops::RangeInclusive<usize> = 12..=64;

/// Shows a run to its user.
pub(crate) trait Observer {
    fn warn(&self, message: &str);
    /// `share` is of all the input, where its size is known.
    fn advance(&self, rows: u64, share: Option<f64>);
    /// Runs something that writes to the terminal.
    fn make_room(&self, write: &mut dyn FnMut());
}

/// A plan whose inputs are recognised, and which is ready for a fleet.
pub(crate) struct Run<'a> {
    plan: &'a Plan,
    inputs: Inputs,
    journal: Option<Journal>,
    mark: Mark,
}

type Pending = Result<(Chunk, Vec<Ticket>), DatasetError>;

impl<'a> Run<'a> {
    /// Finds every fault that can be found without writing anything.
    pub fn prepare(
        plan: &'a Plan,
        resume: bool,
        observer: &dyn Observer,
    ) -> Result<Self, DatasetError> {
        let inputs =
            Inputs::open(&plan.inputs, &plan.hints, &mut |warning| observer.warn(&warning))?;
        super::write::check_destinations(plan, &inputs.paths())?;
        let journal = Journal::for_plan(plan, &inputs.paths(), resume)?;
        let mark = match &journal {
            Some(journal) if resume => journal.load()?.inspect(|mark| {
                observer.warn(&format!("resuming after row {}", mark.tally.rows));
            }),
            _ => None,
        };
        Ok(Self { plan, inputs, journal, mark: mark.unwrap_or_default() })
    }

    /// Returns the tally of what was written, also where the run ends early.
    pub fn complete(
        self,
        client: &Client,
        observer: &dyn Observer,
    ) -> (Tally, Result<(), DatasetError>) {
        let mut tally = self.mark.tally.clone();
        let outcome = self.drive(client, observer, &mut tally);
        (tally, outcome)
    }

    fn drive(
        self,
        client: &Client,
        observer: &dyn Observer,
        tally: &mut Tally,
    ) -> Result<(), DatasetError> {
        let Self { plan, inputs, journal, mark } = self;
        let layout = Arc::new(Layout::new(plan, &inputs.sources()));
        if let Some(journal) = journal.as_ref().filter(|_| mark.tally.rows == 0) {
            journal.remove();
        }
        let rows_before = [tally.kept, tally.rows - tally.kept];
        let destinations =
            std::iter::once(&plan.output).chain(&plan.rejects).zip(rows_before).enumerate();
        let outputs = destinations.map(|(index, (destination, rows))| {
            Output::open(
                destination,
                &layout,
                mark.lengths.get(index).map(|&length| (length, rows)),
            )
        });
        let outputs = outputs.collect::<Result<_, _>>()?;
        let total_bytes = inputs.total_bytes();
        let mut writer = Writer {
            plan,
            outputs,
            journal,
            tally,
            observer,
            total_bytes,
            bytes_done: 0,
            saved: Instant::now(),
        };

        let dispatcher = Arc::new(client.inner.dispatcher());
        let recipe = Recipe::new(plan, client.limits(), writer.tally.rows);
        let chunks = read_ahead(inputs, recipe, Arc::clone(&dispatcher), client.threads());
        let outcome = chunks.iter().try_for_each(|pending| {
            pending.and_then(|(chunk, tickets)| writer.write(client, &chunk, tickets))
        });
        writer.finish(outcome)
    }
}

/// The thread is not joined: it may be blocked on a terminal that has nothing to say.
fn read_ahead(
    inputs: Inputs,
    recipe: Recipe,
    dispatcher: Arc<Dispatcher>,
    threads: usize,
) -> mpsc::Receiver<Pending> {
    let (sender, receiver) =
        mpsc::sync_channel((4 * threads).clamp(*WINDOW.start(), *WINDOW.end()));
    std::thread::spawn(move || {
        let mut submit = |mut chunk: Chunk| {
            let tickets = chunk.batches.drain(..).map(|batch| dispatcher.submit(batch)).collect();
            sender.send(Ok((chunk, tickets))).is_ok()
        };
        // A panic would otherwise look like the end of the input.
        let read =
            std::panic::AssertUnwindSafe(|| inputs.read(&mut Chunker::new(recipe, &mut submit)));
        let outcome = std::panic::catch_unwind(read)
            .unwrap_or_else(|_| Err(super::file_error!("reading the input failed")));
        if let Err(error) = outcome {
            let _ = sender.send(Err(error));
        }
    });
    receiver
}

struct Writer<'a> {
    plan: &'a Plan,
    /// The kept rows' output, and then any for the rejects.
    outputs: Vec<Output>,
    journal: Option<Journal>,
    tally: &'a mut Tally,
    observer: &'a dyn Observer,
    total_bytes: Option<u64>,
    bytes_done: u64,
    saved: Instant,
}

impl Writer<'_> {
    fn write(
        &mut self,
        client: &Client,
        chunk: &Chunk,
        tickets: Vec<Ticket>,
    ) -> Result<(), DatasetError> {
        let mut replies = Vec::with_capacity(tickets.len());
        let count = tickets.len() as f64;
        for (done, mut ticket) in tickets.into_iter().enumerate() {
            replies.push(loop {
                match client.wait_for(Duration::from_millis(100), &mut ticket) {
                    Some(reply) => break reply?,
                    None => self.show(chunk, (done as f64 + ticket.progress()) / count),
                }
            });
        }
        for index in 0..chunk.rows.len() {
            let answer = Answer::new(self.tally.rows + 1, chunk, index, &replies);
            let kept = self.plan.filter.keeps(&answer);
            self.tally.add(&answer, kept);
            if let Some(output) = self.outputs.get_mut(usize::from(!kept)) {
                output.add(&answer);
            }
        }
        for output in &mut self.outputs {
            output.end_chunk(chunk, self.observer)?;
        }
        self.show(chunk, 1.0);
        self.bytes_done = chunk.bytes_read;
        if self.saved.elapsed() >= SAVE_EVERY { self.save() } else { Ok(()) }
    }

    fn show(&self, chunk: &Chunk, part: f64) {
        let bytes =
            self.bytes_done as f64 + part * chunk.bytes_read.saturating_sub(self.bytes_done) as f64;
        self.observer
            .advance(self.tally.rows, self.total_bytes.map(|total| bytes / total.max(1) as f64));
    }

    fn save(&mut self) -> Result<(), DatasetError> {
        if let Some(journal) = &self.journal {
            let lengths = self.outputs.iter_mut().map(Output::settle).collect::<Result<_, _>>()?;
            journal.save(Mark { tally: self.tally.clone(), lengths })?;
        }
        self.saved = Instant::now();
        Ok(())
    }

    fn finish(mut self, outcome: Result<(), DatasetError>) -> Result<(), DatasetError> {
        let Err(error) = outcome else {
            self.outputs.into_iter().try_for_each(Output::complete)?;
            self.journal.iter().for_each(Journal::remove);
            return Ok(());
        };
        // Only a lost fleet is worth resuming from here; the last saved mark serves for the rest.
        let resumable = matches!(error, DatasetError::Client(_))
            && self.journal.is_some()
            && self.save().is_ok();
        let damaged_output = self.outputs.iter().any(Output::is_damaged);
        for output in self.outputs {
            if let Some(path) = output.abandon(resumable || damaged_output, self.tally.rows > 0) {
                self.observer.warn(&format!(
                    "the output is not complete; the rows so far are in {}",
                    path.display()
                ));
            }
        }
        if self.tally.rows == 0 {
            self.journal.iter().for_each(Journal::remove);
        }
        Err(error)
    }
}
