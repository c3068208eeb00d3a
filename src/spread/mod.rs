//! One N-Queens count, spread over a fleet.
//!
//! Shards nest: `1/4` is `2/8` and `3/8` together. So the count is a row of small equal pieces, and any
//! aligned run of them is a shard. Runs grow or shrink until one takes about two seconds, whatever
//! the problem and the workers, and a run that times out goes back to be sent in smaller ones.

mod ledger;

use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::client::{ClientError, Fleet, Ticket};
use crate::error::error;
use crate::queens::{CountQuery, Counts, Problem};
use crate::wire::{BatchWriter, convert, proto};
use crate::{Error, ErrorKind};
pub(crate) use ledger::Ledger;

const SHARD_TIME: Duration = Duration::from_secs(2);
const SAVE_EVERY: Duration = Duration::from_secs(2);
/// With no more queens than this to place, a count is sent whole.
const QUICK_QUEENS: u32 = 16;

#[derive(Debug)]
pub(crate) enum CountError {
    /// This count has no answer, but another may.
    Task(Error),
    /// The checkpoint cannot be read or written.
    Checkpoint(String),
    Client(ClientError),
}

/// How far a count is.
pub(crate) struct Outlook {
    pub share: f64,
    /// Unknown until some of it was counted in this run.
    pub seconds_left: Option<f64>,
}

pub(crate) struct Spread<'a> {
    pub fleet: &'a Fleet,
    pub problem: &'a Problem,
    pub query: CountQuery,
    pub checkpoint: Option<&'a Path>,
    pub time_limit: Option<Duration>,
}

/// A run of pieces that a worker has.
struct Sent {
    pieces: Range<u32>,
    ticket: Ticket,
    at: Instant,
}

impl Spread<'_> {
    /// A ledger with nothing counted, or the checkpoint's.
    pub fn open(&self) -> Result<Ledger, CountError> {
        let fresh = Ledger::new(self.problem, self.query).map_err(CountError::Task)?;
        let Some(path) = self.checkpoint else { return Ok(fresh) };
        let ledger = fresh.or_saved(path).map_err(CountError::Checkpoint)?;
        self.save(&ledger).map(|()| ledger)
    }

    pub fn count(
        &self,
        mut ledger: Ledger,
        mut watch: impl FnMut(Outlook),
    ) -> Result<Counts, CountError> {
        let outcome = self.fill(&mut ledger, &mut watch);
        outcome.and(self.save(&ledger)).map(|()| ledger.counts())
    }

    fn save(&self, ledger: &Ledger) -> Result<(), CountError> {
        self.checkpoint.map_or(Ok(()), |path| ledger.save(path)).map_err(CountError::Checkpoint)
    }

    fn fill(&self, ledger: &mut Ledger, watch: &mut dyn FnMut(Outlook)) -> Result<(), CountError> {
        let (started, mut saved, share_before) = (Instant::now(), Instant::now(), ledger.share());
        let mut sizer = Sizer::new(self.problem, ledger.pieces(), self.fleet);
        let mut sent: Vec<Sent> = Vec::new();
        while !ledger.is_complete() {
            let time_left = self.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
            if let (Some(limit), Some(Duration::ZERO)) = (self.time_limit, time_left) {
                return Err(CountError::Task(Error::timed_out(limit, ledger.share())));
            }
            while sent.len() < self.fleet.streams
                && let Some(gap) = ledger.first_gap(sent.iter().map(|sent| sent.pieces.clone()))
            {
                let pieces = sizer.cut(gap, ledger.pieces_left());
                let ticket = self.fleet.submit(self.batch(ledger, &pieces, time_left));
                sent.push(Sent { pieces, ticket, at: Instant::now() });
            }

            let wait = Duration::from_millis(2) / sent.len() as u32;
            let mut polled = sent.iter().enumerate();
            if let Some((index, reply)) =
                polled.find_map(|(index, sent)| Some((index, sent.ticket.poll(wait)?)))
            {
                let Sent { pieces, at, .. } = sent.remove(index);
                let reply = reply.map_err(CountError::Client)?;
                match read_counts(reply.queens(0)) {
                    Err(error) if error.kind() == ErrorKind::TimedOut && pieces.len() > 1 => {
                        sizer.timed_out(&pieces);
                    }
                    counts => {
                        sizer.took(&pieces, at.elapsed());
                        counts
                            .and_then(|counts| ledger.add(pieces, counts))
                            .map_err(CountError::Task)?;
                    }
                }
                if saved.elapsed() >= SAVE_EVERY {
                    self.save(ledger)?;
                    saved = Instant::now();
                }
            }
            let running = sent.iter().map(|sent| sent.ticket.progress() * sent.pieces.len() as f64);
            let share = ledger.share() + running.sum::<f64>() / f64::from(ledger.pieces());
            let pace = started.elapsed().as_secs_f64() / (share - share_before);
            watch(Outlook {
                share,
                seconds_left: pace.is_finite().then_some(pace * (1.0 - share)),
            });
        }
        Ok(())
    }

    fn batch(&self, ledger: &Ledger, pieces: &Range<u32>, time: Option<Duration>) -> BatchWriter {
        let shard = ledger.shard_of(pieces);
        let scheme = ledger.counts().scheme.name().into();
        let shard = Some(proto::Shard { index: shard.index(), count: shard.count(), scheme });
        let goal = proto::queens_task::Goal::Count(proto::QueensCount {
            unique: self.query.unique,
            shard,
        });
        BatchWriter::of_queens(&convert::queens_task(self.problem, goal), time)
    }
}

fn read_counts(result: &proto::QueensResult) -> Result<Counts, Error> {
    match (&result.error, result.solution_count) {
        (Some(error), _) => Err(error.into()),
        (None, None) => Err(error!(Internal, "the worker sent neither a count nor an error")),
        (None, Some(solutions)) => Ok(Counts {
            solutions,
            unique: result.unique_count,
            scheme: result.shard_scheme.parse()?,
        }),
    }
}

/// Decides how many pieces go into a shard.
struct Sizer {
    /// A power of two.
    size: u32,
    all_pieces: u32,
    target: Duration,
    streams: u32,
}

impl Sizer {
    fn new(problem: &Problem, all_pieces: u32, fleet: &Fleet) -> Self {
        // Each further queen makes a count about eight times as long.
        let doublings = 3 * problem.missing_queens().saturating_sub(QUICK_QUEENS);
        let limit = fleet.limits.max_task_time.and_then(|time| Duration::try_from(time).ok());
        Self {
            size: all_pieces.unbounded_shr(doublings).max(1),
            all_pieces,
            target: limit.map_or(SHARD_TIME, |limit| SHARD_TIME.min(limit / 8)),
            streams: fleet.streams as u32,
        }
    }

    /// The shard that starts the gap. The last ones are smaller, so that all workers end together.
    fn cut(&self, gap: Range<u32>, pieces_left: u32) -> Range<u32> {
        let fair = (pieces_left / (2 * self.streams)).max(self.size / 8).max(1);
        let wanted = if self.size == self.all_pieces { self.size } else { self.size.min(fair) };
        let log = wanted.min(gap.end - gap.start).ilog2().min(gap.start.trailing_zeros());
        gap.start..gap.start + (1 << log)
    }

    fn took(&mut self, pieces: &Range<u32>, time: Duration) {
        let size = pieces.end - pieces.start;
        if time > 2 * self.target {
            self.size = self.size.min((size / 2).max(1));
        } else if time < self.target / 2 && size == self.size && size < self.all_pieces / 2 {
            self.size *= 2;
        }
    }

    fn timed_out(&mut self, pieces: &Range<u32>) {
        self.size = self.size.min(((pieces.end - pieces.start) / 16).max(1));
    }
}
