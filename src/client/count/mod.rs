//! One N-Queens count, spread over a fleet.
//!
//! Shards nest: `1/4` is `2/8` and `3/8` together. So the count is a row of small equal pieces, and any
//! aligned run of them is a shard. Runs grow or shrink until one takes about two seconds, whatever
//! the problem and the workers, and a run that times out goes back to be sent in smaller ones.

mod ledger;
mod sizer;

use std::ops::Range;
use std::pin::Pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use super::dispatch::{Connection, Dispatcher};
use super::error::ClientError;
use super::order::Ticket;
use super::reply::Reply;
use crate::base::error::error;
use crate::queens::Counts;
use crate::wire::proto::queens_task::Goal;
use crate::wire::{Batch, convert, proto};
use crate::{Error, ErrorKind};
pub(crate) use ledger::Ledger;
use sizer::Sizer;

const TICK: Duration = Duration::from_millis(100);
/// The longest that one thread looks for any solution, before the whole fleet starts to count.
const PROOF_TIME: Duration = Duration::from_secs(10);

/// How far a count is.
pub(crate) struct Outlook {
    pub share: f64,
    /// Unknown until some of it was counted in this run.
    pub seconds_left: Option<f64>,
}

/// A run of pieces that a worker has.
struct Sent {
    pieces: Range<u32>,
    ticket: Ticket,
    at: Instant,
}

pub(super) async fn complete<E: From<ClientError>>(
    connection: &Connection,
    ledger: &mut Ledger,
    time_limit: Option<Duration>,
    mut watch: impl FnMut(&Ledger, Outlook) -> Result<(), E>,
) -> Result<(), E> {
    let (dispatcher, limits) = (connection.for_shards(), connection.limits);
    let (started, share_before, mut sent) = (Instant::now(), ledger.share(), Vec::<Sent>::new());
    let shards_at_once = connection.has_several_workers().then_some(dispatcher.streams as u32);
    let mut sizer =
        Sizer::new(ledger.problem(), ledger.pieces(), shards_at_once, limits.max_task_time);
    if ledger.may_have_no_solution() && has_no_solution(&dispatcher, ledger, time_limit).await? {
        ledger.add(0..ledger.pieces(), ledger.counts()).map_err(ClientError::Task)?;
        return watch(ledger, Outlook { share: 1.0, seconds_left: Some(0.0) });
    }
    while !ledger.is_complete() {
        let time_left = time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
        if let (Some(limit), Some(Duration::ZERO)) = (time_limit, time_left) {
            return Err(ClientError::Task(Error::timed_out(limit, ledger.share())).into());
        }
        while sent.len() < dispatcher.streams
            && let Some(gap) = ledger.first_gap(sent.iter().map(|sent| sent.pieces.clone()))
        {
            let pieces = sizer.cut(gap, ledger.pieces_left());
            let ticket = dispatcher.submit(batch(ledger, &pieces, time_left));
            sent.push(Sent { pieces, ticket, at: Instant::now() });
        }

        if let Ok((index, reply)) = tokio::time::timeout(TICK, first_reply(&mut sent)).await {
            let Sent { pieces, at, .. } = sent.remove(index);
            match read_counts(reply?.queens(0)) {
                Err(error) if error.kind() == ErrorKind::TimedOut && pieces.len() > 1 => {
                    sizer.timed_out(&pieces);
                }
                counts => {
                    sizer.took(&pieces, at.elapsed());
                    counts
                        .and_then(|counts| ledger.add(pieces, counts))
                        .map_err(ClientError::Task)?;
                }
            }
        }
        let running = sent.iter().map(|sent| sent.ticket.progress() * sent.pieces.len() as f64);
        let share = ledger.share() + running.sum::<f64>() / f64::from(ledger.pieces());
        let pace = started.elapsed().as_secs_f64() / (share - share_before);
        let seconds_left = pace.is_finite().then_some(pace * (1.0 - share));
        watch(ledger, Outlook { share, seconds_left })?;
    }
    Ok(())
}

/// Shards fix the first rows, so to prove this takes them far longer than a search for one solution.
async fn has_no_solution(
    dispatcher: &Dispatcher,
    ledger: &Ledger,
    time_limit: Option<Duration>,
) -> Result<bool, ClientError> {
    let task = convert::queens_task(ledger.problem(), Goal::Any(proto::QueensAny {}));
    let time = time_limit.map_or(PROOF_TIME, |limit| limit.min(PROOF_TIME));
    let reply = dispatcher.submit(Batch::of_queens(&task, Some(time))).await?;
    Ok(reply.queens(0).error.is_none() && reply.queens(0).solutions.is_empty())
}

async fn first_reply(sent: &mut [Sent]) -> (usize, Result<Reply, ClientError>) {
    std::future::poll_fn(|context| {
        let mut polls = sent.iter_mut().enumerate().map(|(index, sent)| {
            Pin::new(&mut sent.ticket).poll(context).map(|reply| (index, reply))
        });
        polls.find(Poll::is_ready).unwrap_or(Poll::Pending)
    })
    .await
}

fn batch(ledger: &Ledger, pieces: &Range<u32>, time: Option<Duration>) -> Batch {
    let (shard, Counts { unique, scheme, .. }) = (ledger.shard_of(pieces), ledger.counts());
    let (index, count, scheme) = (shard.index(), shard.count(), scheme.name().into());
    let shard = Some(proto::Shard { index, count, scheme });
    let goal = Goal::Count(proto::QueensCount { unique: unique.is_some(), shard });
    Batch::of_queens(&convert::queens_task(ledger.problem(), goal), time)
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
