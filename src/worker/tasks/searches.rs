//! Runs the analyses that one position needs, side by side.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arrayvec::ArrayVec;

use super::task_kind::thread_bytes;
use crate::base::search::{Fiber, pause};
use crate::chess::Column;
use crate::chess::answer::findings::Findings;
use crate::chess::mate::Sieve;
use crate::query::analysis::{ANALYSES, Started, Subject, Tools};
use crate::worker::call::job::Job;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(crate) struct Searches(ArrayVec<Arc<dyn Started>, { ANALYSES.len() }>);

/// Searches a batch's positions one after another, inside the caller's fiber.
pub(crate) struct Searcher<'a> {
    job: &'a Job,
    /// Set where a short mate is all that is searched for.
    sieve: Option<Sieve>,
    /// The most time to compute on each position.
    limit: Option<Duration>,
    /// How many steps the latest position took, which a busy worker does not change.
    pub steps: usize,
}

impl<'a> Searcher<'a> {
    pub fn new(job: &'a Job, limit: Option<Duration>) -> Self {
        let questions = &job.batch.work.questions;
        let only_mate = questions.mate.filter(|_| questions.costs().count() == 1);
        Self { job, sieve: only_mate.and_then(Sieve::new), limit, steps: 0 }
    }

    pub async fn search(&mut self, subject: Subject<'_>) -> Findings {
        self.steps = 0;
        // Where the side to move is not mated, it may still mate after the played move.
        let work = &self.job.batch.work;
        let is_defending = work.questions.mate.is_some_and(|query| query.defending);
        let has_second_search =
            is_defending && subject.played.is_some() && work.computes(Column::PlayedMateIn);
        if let Some(sieve) = self.sieve.as_mut().filter(|_| !has_second_search)
            && let Some(mate) = sieve.rule_out(subject.game).await
        {
            return Findings { mate: Some(mate), ..Findings::default() };
        }
        match Searches::start(self.job, subject) {
            Ok(searches) if searches.0.is_empty() => Findings::default(),
            Ok(searches) => searches.complete(self.limit, &mut self.steps).await,
            Err(error) => Findings { error: Some(error), ..Findings::default() },
        }
    }
}

impl Searches {
    pub fn start(job: &Job, subject: Subject) -> Result<Self, Error> {
        let (solver, tables) = (&job.context.solver, &job.context.memory.endgames);
        let tools = Tools { solver, tables, thread_bytes: thread_bytes(job) };
        let started =
            ANALYSES.iter().map(|analysis| analysis.start(subject, &job.batch.work, tools));
        started.filter_map(Result::transpose).collect::<Result<_, _>>().map(Self)
    }

    /// Runs them all inside the caller's fiber, for at most this much computing.
    async fn complete(&self, limit: Option<Duration>, steps: &mut usize) -> Findings {
        let (mut fiber, mut computing) = (self.fiber(), Duration::ZERO);
        while let started = limit.map(|_| Instant::now())
            && !fiber.step()
        {
            *steps += 1;
            computing += started.map_or(Duration::ZERO, |started| started.elapsed());
            if let Some(limit) = limit.filter(|&limit| computing >= limit) {
                return self.findings(Err(Error::timed_out(limit, self.progress())));
            }
            pause().await;
        }
        self.findings(Ok(()))
    }

    /// Whether several fibers may run at once.
    pub fn can_share(&self) -> bool {
        self.0.iter().all(|search| search.can_share())
    }

    /// The searches take turns, so that none starves another.
    pub fn fiber(&self) -> Fiber {
        if let [only] = &self.0[..] {
            return Arc::clone(only).fiber();
        }
        let mut fibers: Vec<_> = self.0.iter().map(|search| Arc::clone(search).fiber()).collect();
        Fiber::new(async move {
            fibers.retain_mut(|fiber| !fiber.step());
            while !fibers.is_empty() {
                pause().await;
                fibers.retain_mut(|fiber| !fiber.step());
            }
        })
    }

    pub fn progress(&self) -> f64 {
        self.0.iter().map(|search| search.progress()).fold(1.0, f64::min)
    }

    /// `outcome` says why they are incomplete, if they are.
    pub fn findings(&self, outcome: Result<(), Error>) -> Findings {
        let mut findings = Findings::default();
        let is_enough = self.0.iter().fold(true, |all, search| all & search.record(&mut findings));
        let shows = |error: &Error| !is_enough || error.kind() != ErrorKind::TimedOut;
        findings.error = outcome.err().filter(shows).or(findings.error);
        findings
    }
}
