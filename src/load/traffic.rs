//! Sends one stretch of load. Nothing is sent again: a lost batch is an error.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use tokio::sync::{Notify, Semaphore};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout_at};
use tonic::{Code, Status};

use super::check::Heard;
use super::digests::Digests;
use super::{Corpus, Protocol, Setup, Step, json};
use crate::base::search::lock;
use crate::client::{Expected, Remote, Reply};
use crate::wire::{self, Batch, code_name, proto};
use crate::worker::Usage;
use crate::{Error, ErrorKind};

/// Batches that a stream keeps in flight, with no set rate and with one.
const CLOSED_WINDOW: usize = 4;
const OPEN_WINDOW: usize = 64;
/// Unary calls in flight at a set rate, for each connection. One takes a few more at once.
const OPEN_CALLS: usize = 320;
/// How long answers are waited for after the last batch is sent, beyond any deadline.
const DRAIN: Duration = Duration::from_secs(3);
const RECONNECT: Duration = Duration::from_millis(50);

struct Traffic {
    corpus: Arc<Corpus>,
    heard: Arc<Mutex<Heard>>,
    deadline: Option<Duration>,
    is_unary: bool,
    /// Seconds between batches, at a set rate.
    spacing: Option<f64>,
    begin: Instant,
    /// The measured time runs from `start` to `end`.
    start: Instant,
    end: Instant,
    /// The number of the next batch.
    next: AtomicU64,
    fell_due: Notify,
    step: Mutex<Step>,
}

struct Flight {
    number: u64,
    due: Instant,
    reply: Reply,
}

pub(super) fn run(
    setup: &Setup,
    runtime: &Runtime,
    heard: &Arc<Mutex<Heard>>,
    rate: Option<f64>,
    warmup: Duration,
    duration: Duration,
) -> Step {
    let begin = Instant::now();
    let traffic = Arc::new(Traffic {
        corpus: Arc::clone(&setup.corpus),
        heard: Arc::clone(heard),
        deadline: setup.deadline,
        is_unary: setup.is_unary,
        spacing: rate.map(|rate| setup.corpus.batch_boards as f64 / rate),
        begin,
        start: begin + warmup,
        end: begin + warmup + duration,
        next: AtomicU64::new(0),
        fell_due: Notify::new(),
        step: Mutex::new(Step::new(rate, duration)),
    });
    let before = Usage::of_runtime(runtime.handle());

    let (mut streams, mut counts) = (JoinSet::new(), JoinSet::new());
    if setup.is_unary {
        let at_once = if rate.is_some() { OPEN_CALLS * setup.remotes.len() } else { setup.streams };
        let calls = Arc::clone(&traffic).send_calls(setup.remotes.clone(), at_once);
        streams.spawn_on(calls, runtime.handle());
    }
    for remote in setup.remotes.iter().cycle().take(setup.streams).filter(|_| !setup.is_unary) {
        streams.spawn_on(Arc::clone(&traffic).send_boards(remote.clone()), runtime.handle());
    }
    for (remote, n) in
        setup.remotes[..setup.servers].iter().filter_map(|remote| Some((remote, setup.queens?)))
    {
        counts.spawn_on(Arc::clone(&traffic).send_counts(remote.clone(), n), runtime.handle());
    }
    traffic.pace();
    runtime.block_on(async {
        counts.shutdown().await;
        streams.join_all().await
    });
    let unsent = traffic.next.load(Ordering::Relaxed)..traffic.due_before(traffic.end);
    traffic.count_unsent(unsent, traffic.end);

    let mut step = std::mem::replace(&mut *lock(&traffic.step), Step::new(rate, duration));
    step.generator_busy =
        Usage::of_runtime(runtime.handle()).each_since(before) / begin.elapsed().as_secs_f64();
    step
}

impl Traffic {
    fn due(&self, number: u64) -> Option<Instant> {
        let after =
            Duration::try_from_secs_f64(self.spacing? * number as f64).unwrap_or(Duration::MAX);
        Some(self.begin + after.min(self.end - self.begin))
    }

    /// The number of batches that fall due before a time.
    fn due_before(&self, time: Instant) -> u64 {
        self.spacing
            .map_or(0, |spacing| ((time - self.begin).as_secs_f64() / spacing).ceil() as u64)
    }

    /// Wakes a stream as each batch falls due. A thread sleeps more exactly than tokio's timer does.
    fn pace(&self) {
        while let Some(left) = self.end.checked_duration_since(Instant::now()) {
            let next = self.due(self.due_before(Instant::now()));
            std::thread::sleep(
                next.map_or(left, |next| next.saturating_duration_since(Instant::now())),
            );
            self.fell_due.notify_one();
        }
        self.fell_due.notify_waiters();
    }

    /// The next batch's number and when it was due. `None` once the time is over.
    async fn next_batch(&self) -> Option<(u64, Instant)> {
        loop {
            let (woken, now) = (self.fell_due.notified(), Instant::now());
            let take = |next: u64| {
                let number = self.first_worth_sending(next, now);
                self.due(number).is_none_or(|due| due <= now).then_some(number + 1)
            };
            if now >= self.end {
                return None;
            } else if let Ok(next) =
                self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take)
            {
                let number = self.first_worth_sending(next, now);
                self.count_unsent(next..number, now);
                if self.due(number + 1).is_some_and(|due| due <= now) {
                    self.fell_due.notify_one();
                }
                return Some((number, self.due(number).unwrap_or(now)));
            }
            woken.await;
        }
    }

    /// The warm-up's backlog is no part of the run. A call that has lost half of its deadline would only
    /// fail and keep those after it as late, so the sending goes on from the one that is due now.
    fn first_worth_sending(&self, next: u64, now: Instant) -> u64 {
        let next = if now >= self.start { next.max(self.due_before(self.start)) } else { next };
        let deadline = self.deadline.filter(|_| self.is_unary);
        let is_late = self.due(next).zip(deadline).is_some_and(|(due, time)| due + time / 2 <= now);
        if is_late { next.max(self.due_before(now).saturating_sub(1)) } else { next }
    }

    fn last_moment(&self) -> Instant {
        self.end + DRAIN + self.deadline.unwrap_or_default()
    }

    fn message(&self, number: u64) -> bytes::Bytes {
        self.corpus.message(self.corpus.place(number))
    }

    fn flight(&self, (number, due): (u64, Instant)) -> Flight {
        Flight { number, due, reply: self.corpus.blank_reply() }
    }

    /// The calls go round the connections.
    async fn send_calls(self: Arc<Self>, remotes: Vec<Remote>, at_once: usize) {
        let (places, mut remotes) = (Arc::new(Semaphore::new(at_once)), remotes.iter().cycle());
        while let Ok(Ok(place)) =
            timeout_at(self.end.into(), Arc::clone(&places).acquire_owned()).await
            && let Some((next, remote)) = self.next_batch().await.zip(remotes.next().cloned())
        {
            let traffic = Arc::clone(&self);
            tokio::spawn(async move {
                let (mut flight, now) = (traffic.flight(next), Instant::now());
                if traffic.deadline.is_some_and(|deadline| flight.due + deadline <= now) {
                    traffic.count_unsent(flight.number..flight.number + 1, now);
                } else if let Err(status) = traffic.call(&remote, &mut flight).await {
                    traffic.lose([flight].into_iter(), &status);
                    sleep(if traffic.spacing.is_some() { Duration::ZERO } else { RECONNECT }).await;
                }
                drop(place);
            });
        }
        let _ = places.acquire_many(at_once as u32).await;
    }

    async fn call(&self, remote: &Remote, flight: &mut Flight) -> Result<(), Status> {
        let end = self.deadline.map_or(self.last_moment(), |deadline| flight.due + deadline);
        let left = self.deadline.map(|_| end.saturating_duration_since(Instant::now()));
        let message = self.message(flight.number);
        let call = async {
            if self.corpus.protocol == Protocol::Http {
                let response = json::evaluate(remote, message).await?;
                self.note(flight, self.corpus.digests_of_json(&response)?);
                return Ok(true);
            }
            self.absorb(flight, remote.unary(wire::EVALUATE, message, left).await?)
        };
        match timeout_at(end.into(), call).await {
            Ok(Ok(true)) => Ok(()),
            Ok(Ok(false)) => Err(Status::data_loss("a unary response left its batch incomplete")),
            // tonic reports its own timer as a cancellation.
            Ok(Err(status)) if Instant::now() < end || status.code() == Code::DataLoss => {
                Err(status)
            }
            _ => Err(Status::deadline_exceeded("")),
        }
    }

    async fn send_boards(self: Arc<Self>, remote: Remote) {
        while let Some(first) = self.next_batch().await {
            let mut flights = BTreeMap::new();
            let outcome =
                timeout_at(self.last_moment().into(), self.stream(&remote, first, &mut flights))
                    .await;
            let Err(status) = outcome.unwrap_or_else(|_| Err(Status::deadline_exceeded(""))) else {
                return;
            };
            self.lose(flights.into_values(), &status);
            sleep(RECONNECT).await;
        }
    }

    async fn stream(
        &self,
        remote: &Remote,
        first: (u64, Instant),
        flights: &mut BTreeMap<u64, Flight>,
    ) -> Result<(), Status> {
        let window = if self.spacing.is_some() { OPEN_WINDOW } else { CLOSED_WINDOW };
        flights.insert(0, self.flight(first));
        let mut exchange = remote.exchange(self.message(first.0), window).await?;
        let (mut sent, mut sending) = (1, true);
        while sending || !flights.is_empty() {
            tokio::select! {
                biased;
                response = exchange.response() => self.receive(response?, flights)?,
                next = self.next_batch(), if sending && flights.len() < window => {
                    sending = next.is_some();
                    if let Some(next) = next {
                        // This fails only on a stream that is closed, and the responses then say why.
                        let _ = exchange.requests.try_send(self.message(next.0));
                        flights.insert(sent, self.flight(next));
                        sent += 1;
                    }
                }
            }
        }
        Ok(())
    }

    fn receive(
        &self,
        response: proto::EvaluateResponse,
        flights: &mut BTreeMap<u64, Flight>,
    ) -> Result<(), Status> {
        let index = response.batch_index;
        let flight = flights
            .get_mut(&index)
            .ok_or_else(|| Status::data_loss("a response to no open batch"))?;
        if self.absorb(flight, response)? {
            flights.remove(&index);
        }
        Ok(())
    }

    /// True once the batch is complete.
    fn absorb(
        &self,
        flight: &mut Flight,
        response: proto::EvaluateResponse,
    ) -> Result<bool, Status> {
        if let Some(refusal) = response.error.as_ref().map(Error::from) {
            self.add_errors(refusal.kind().name(), 1);
            return Ok(true);
        } else if !flight.reply.absorb(response)? {
            return Ok(false);
        }
        self.note(flight, self.corpus.digests(&flight.reply));
        Ok(true)
    }

    /// Counts a batch that is complete. It has no digests if time ran out for a task.
    fn note(&self, flight: &Flight, digests: Option<Digests>) {
        let now = Instant::now();
        let Some(digests) = digests else {
            return self.add_errors(ErrorKind::TimedOut.name(), 1);
        };
        lock(&self.heard).note(self.corpus.place(flight.number), digests);
        let Some(time) = now.checked_duration_since(self.start) else { return };
        let (mut step, boards) = (lock(&self.step), self.corpus.batch_boards as u64);
        step.add_answer(time, boards, now - flight.due);
        let is_in_time = self.deadline.is_none_or(|deadline| now - flight.due <= deadline);
        step.in_time += if is_in_time { boards } else { 0 };
    }

    fn add_errors(&self, code: &str, count: u64) {
        let mut step = lock(&self.step);
        if Instant::now() < self.start {
            step.warmup_errors += count;
        } else if count > 0 {
            *step.errors.entry(code.to_owned()).or_default() += count;
        }
    }

    fn lose(&self, flights: impl ExactSizeIterator<Item = Flight>, status: &Status) {
        self.add_errors(&code_name(status.code()), flights.len() as u64);
        let mut step = lock(&self.step);
        // Answers that break the contract are wrong ones.
        step.wrong += u64::from(status.code() == Code::DataLoss);
        if status.code() == Code::DeadlineExceeded && Instant::now() >= self.start {
            flights.for_each(|flight| step.unanswered.add(flight.due.elapsed(), 1));
        }
    }

    /// Gives these batches up at this time. Those of the warm-up do not count.
    fn count_unsent(&self, numbers: Range<u64>, now: Instant) {
        let (start, end) = (numbers.start.max(self.due_before(self.start)), numbers.end);
        if start >= end {
            return;
        }
        let (mut step, stride) = (lock(&self.step), (end - start) / 10_000 + 1);
        step.unsent += end - start;
        for number in (start..end).step_by(stride as usize) {
            let waited = now.saturating_duration_since(self.due(number).unwrap_or(now));
            step.unanswered.add(waited, stride.min(end - number));
        }
    }

    async fn send_counts(self: Arc<Self>, remote: Remote, n: u32) {
        loop {
            let outcome = match self.corpus.protocol {
                Protocol::Grpc => count(&remote, n).await,
                Protocol::Http => json::count(&remote, n).await,
            };
            match outcome.unwrap_or_else(|status| Err(code_name(status.code()))) {
                Ok(solutions) => *lock(&self.step).counts.entry(solutions).or_default() += 1,
                Err(code) => {
                    self.add_errors(&code, 1);
                    sleep(RECONNECT).await;
                }
            }
        }
    }
}

/// The count, or the code of its error.
async fn count(remote: &Remote, n: u32) -> Result<Result<u64, String>, Status> {
    let mut batch = Batch::of_queens(&proto::QueensTask { n: Some(n), ..Default::default() }, None);
    batch.work.skip_cache = true;
    let (mut exchange, mut reply) =
        (remote.exchange(batch.encode(), 1).await?, Reply::new(Expected::of(&batch)));
    while !reply.absorb(exchange.response().await?)? {}
    let result = reply.queens(0);
    let code = result.error.as_ref().map(|error| Error::from(error).kind().name().into());
    Ok(code.map_or(Ok(result.solution_count.unwrap_or(u64::MAX)), Err))
}
