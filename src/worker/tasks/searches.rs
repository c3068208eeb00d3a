//! The searches that one position needs: for a mate, for a mate after the played move, and perft.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::question::helpmate_bytes;
use crate::base::error::error;
use crate::base::search::{Fiber, Search, pause};
use crate::chess::answer::facts::Facts;
use crate::chess::answer::outcomes::sides_for;
use crate::chess::helpmate::{HelpmateSearch, Proof};
use crate::chess::mate::{Dual, MAX_DEFENCES, MateSearch, Sieve};
use crate::chess::perft::Perft;
use crate::chess::{Column, Game, Mate, MateSolver, MateStatus, Move, StatedResult, Turn};
use crate::wire::{Questions, proto};
use crate::worker::call::job::Job;
use crate::{Error, ErrorKind};

#[derive(Clone, Default)]
pub(crate) struct Searches {
    mate: Option<Arc<MateSearch>>,
    after_played: Option<Arc<MateSearch>>,
    perft: Option<Arc<Perft>>,
    helpmates: Option<Arc<HelpmateSearch>>,
    duals: Option<Arc<DualSearch>>,
    defending: bool,
    wants_solution: bool,
    wants_divide: bool,
    wants_line: bool,
}

/// It follows the mate search.
struct DualSearch {
    solver: MateSolver,
    game: Game,
    found: OnceLock<Option<Vec<Dual>>>,
}

/// What the searches found.
#[derive(Default)]
pub(crate) struct Findings {
    pub mate: Option<proto::MateResult>,
    /// Only where a column is computed from it.
    pub mate_line: Vec<Move>,
    pub played_mate_in: Option<u32>,
    /// The inner `None` is for unknown ones.
    pub duals: Option<Option<Vec<Dual>>>,
    pub helpmates: Option<[Proof; 2]>,
    pub perft_nodes: Option<u64>,
    pub divide: Vec<proto::MoveCount>,
    pub annotation: Option<proto::Annotation>,
    pub error: Option<Error>,
}

impl Findings {
    #[inline]
    pub fn add_to<'a>(&'a self, facts: Facts<'a>) -> Facts<'a> {
        let (duals, helpmates) =
            (self.duals.as_ref().map(Option::as_deref), self.helpmates.as_ref());
        Facts {
            played_mate_in: self.played_mate_in,
            mate_line: &self.mate_line,
            duals,
            helpmates,
            ..facts
        }
    }

    /// The word for them in the metrics.
    pub fn result(&self) -> &'static str {
        let status = self.mate.as_ref().and_then(proto::MateResult::status_name);
        self.error.as_ref().map(|error| error.kind().name()).or(status).unwrap_or("ok")
    }
}

/// Searches a batch's positions one after another, inside the caller's fiber.
pub(crate) struct Searcher<'a> {
    job: &'a Job,
    /// Where a short mate is all that is searched for.
    sieve: Option<Sieve>,
    /// On the computing for each position.
    limit: Option<Duration>,
}

impl<'a> Searcher<'a> {
    pub fn new(job: &'a Job, limit: Option<Duration>) -> Self {
        let questions = &job.batch.questions;
        let is_all = questions.perft_depth.is_none() && !questions.want_helpmates();
        Self { job, sieve: questions.mate.filter(|_| is_all).and_then(Sieve::new), limit }
    }

    pub async fn search(
        &mut self,
        game: &Game,
        played: Option<Turn>,
        result: Option<StatedResult>,
    ) -> Findings {
        // Where the side to move is not mated, it may still mate after the played move.
        let is_defending = self.job.batch.questions.mate.is_some_and(|query| query.defending);
        let is_all = !(is_defending && played.is_some() && self.job.computes(Column::PlayedMateIn));
        if let Some(sieve) = self.sieve.as_mut().filter(|_| is_all)
            && let Some(mate) = sieve.rule_out(game).await
        {
            return Findings { mate: Some(mate.into()), ..Findings::default() };
        }
        Searches::complete(self.job, game, played, result, self.limit).await
    }
}

impl Searches {
    /// Runs them all inside the caller's fiber, for at most this much computing.
    async fn complete(
        job: &Job,
        game: &Game,
        played: Option<Turn>,
        result: Option<StatedResult>,
        limit: Option<Duration>,
    ) -> Findings {
        let searches = match Self::new(job, game, played, result) {
            Ok(searches) => searches,
            Err(error) => return Findings { error: Some(error), ..Findings::default() },
        };
        let (mut fiber, mut computing) = (searches.fiber(), Duration::ZERO);
        while let started = limit.map(|_| Instant::now())
            && !fiber.step()
        {
            computing += started.map_or(Duration::ZERO, |started| started.elapsed());
            if let Some(limit) = limit.filter(|&limit| computing >= limit) {
                return searches.findings(Err(Error::timed_out(limit, searches.progress())));
            }
            pause().await;
        }
        searches.findings(Ok(()))
    }

    pub fn new(
        job: &Job,
        game: &Game,
        played: Option<Turn>,
        result: Option<StatedResult>,
    ) -> Result<Self, Error> {
        let questions @ Questions { mate, perft_depth, options, .. } = job.batch.questions;
        let solver = &job.context.solver;
        let perft_table = (!questions.no_perft_hash).then_some(&solver.0);
        let perft = |depth| game.perft_search(depth, options.kernel, perft_table);
        let played = played.filter(|_| job.computes(Column::PlayedMateIn));
        let after = played
            .zip(mate)
            .map(|(played, query)| solver.search_after(game, played, query.max_moves));
        let sides = sides_for(|column| questions.columns.contains(column), result);
        let helpmates =
            sides.contains(&true).then(|| game.helpmate_search(sides, helpmate_bytes(job)));
        let duals =
            || DualSearch { solver: solver.clone(), game: game.clone(), found: OnceLock::new() };
        Ok(Self {
            helpmates: helpmates.transpose()?,
            duals: (mate.is_some() && questions.want_duals()).then(|| duals().into()),
            mate: mate.map(|query| solver.search(game, query)).transpose()?,
            after_played: after.transpose()?.flatten(),
            perft: perft_depth.map(perft).transpose()?,
            defending: mate.is_some_and(|query| query.defending),
            wants_solution: questions.want_solution(),
            wants_divide: questions.perft_divide,
            wants_line: job.computes(Column::MatePatterns),
        })
    }

    /// No move starts a mate where there is none.
    fn after_played(&self) -> Option<&Arc<MateSearch>> {
        let has_no_mate = |mate: &Arc<MateSearch>| mate.result().status == MateStatus::None;
        self.after_played
            .as_ref()
            .filter(|_| self.defending || !self.mate.as_ref().is_some_and(has_no_mate))
    }

    async fn find_duals(&self) {
        if let (Some(duals), Some(mate)) = (&self.duals, &self.mate) {
            let _ = duals
                .found
                .set(duals.solver.duals(&duals.game, &mate.result(), self.defending).await);
        }
    }

    /// Whether several fibers may run at once.
    pub fn can_share(&self) -> bool {
        self.helpmates.is_none() && self.duals.is_none()
    }

    /// The searches take turns, so that none starves another.
    pub fn fiber(&self) -> Fiber {
        let (mate, perft) =
            (self.mate.clone().map(Search::fiber), self.perft.clone().map(Search::fiber));
        let (searches, is_all) =
            (self.clone(), self.after_played.is_none() && self.duals.is_none());
        match [mate, perft, self.helpmates.clone().map(Search::fiber)] {
            [Some(only), None, None] | [None, Some(only), None] | [None, None, Some(only)]
                if is_all =>
            {
                only
            }
            first => Fiber::new(async move {
                take_turns(first.into_iter().flatten().collect()).await;
                take_turns(
                    searches.after_played().cloned().map(Search::fiber).into_iter().collect(),
                )
                .await;
                searches.find_duals().await;
            }),
        }
    }

    pub fn progress(&self) -> f64 {
        let helpmates = self.helpmates.as_ref().map_or(1.0, |search| search.progress());
        let mate = self.mate.as_ref().map_or(1.0, |mate| mate.progress()).min(helpmates);
        self.perft.as_ref().map_or(mate, |perft| perft.progress().min(mate))
    }

    /// `outcome` says why they are incomplete, if they are.
    pub fn findings(&self, outcome: Result<(), Error>) -> Findings {
        let perft = self.perft.as_ref().filter(|perft| perft.is_complete());
        let (perft_nodes, too_many) = match perft.map(|perft| perft.nodes()).transpose() {
            Ok(nodes) => (nodes, None),
            Err(error) => (None, Some(error)),
        };
        let divided = perft.filter(|_| self.wants_divide && perft_nodes.is_some());
        let after = self.after_played().map(|search| search.result());
        let mate = self.mate.as_ref().map(|mate| mate.result());
        let lacks_solution = |mate: &Mate| {
            self.wants_solution && mate.status == MateStatus::Found && mate.solution.is_none()
        };
        let too_large = mate.as_ref().filter(|mate| mate.solution_is_over_limit).map(|_| {
            error!(OverLimit, "the solution is over the limit of {MAX_DEFENCES} defences")
        });
        // A mate search says by its status that time ran out. The others have only the error.
        let lacks_answer = self.perft.is_some() && perft_nodes.is_none()
            || after
                .as_ref()
                .is_some_and(|mate| mate.status == MateStatus::Unknown && mate.mate_in.is_none())
            || mate.as_ref().is_some_and(lacks_solution);
        let mate_line = mate.as_ref().filter(|_| self.wants_line).map(Mate::line_moves);
        Findings {
            mate_line: mate_line.unwrap_or_default(),
            mate: mate.map(Into::into),
            played_mate_in: after.and_then(|mate| Some(mate.mate_in? + 1)),
            duals: self.duals.as_ref().map(|duals| duals.found.get().cloned().flatten()),
            helpmates: self.helpmates.as_ref().map(|search| search.proofs()),
            perft_nodes,
            divide: divided.iter().flat_map(|perft| perft.divide()).map(Into::into).collect(),
            annotation: None,
            error: outcome
                .err()
                .filter(|error| lacks_answer || error.kind() != ErrorKind::TimedOut)
                .or(too_large)
                .or(too_many),
        }
    }
}

async fn take_turns(mut fibers: Vec<Fiber>) {
    loop {
        fibers.retain_mut(|fiber| !fiber.step());
        if fibers.is_empty() {
            return;
        }
        pause().await;
    }
}
