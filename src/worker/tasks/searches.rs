//! The searches that one position needs: for a mate, for a mate after the played move, and perft.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::chess::mate::{MAX_DEFENCES, MateSearch};
use crate::chess::perft::Perft;
use crate::chess::{Column, Game, Mate, MateStatus, Move, Turn};
use crate::error::error;
use crate::search::{Fiber, Search, pause};
use crate::wire::{Questions, proto};
use crate::worker::call::job::Job;
use crate::{Error, ErrorKind};

#[derive(Clone, Default)]
pub(crate) struct Searches {
    mate: Option<Arc<MateSearch>>,
    after_played: Option<Arc<MateSearch>>,
    perft: Option<Arc<Perft>>,
    defending: bool,
    wants_solution: bool,
    wants_divide: bool,
    wants_line: bool,
}

/// What the searches found.
#[derive(Default)]
pub(crate) struct Findings {
    pub mate: Option<proto::MateResult>,
    /// Only where a column is computed from it.
    pub mate_line: Vec<Move>,
    pub played_mate_in: Option<u32>,
    pub perft_nodes: Option<u64>,
    pub divide: Vec<proto::MoveCount>,
    pub annotation: Option<proto::Annotation>,
    pub error: Option<Error>,
}

impl Findings {
    /// The word for them in the metrics.
    pub fn result(&self) -> &'static str {
        let status = self.mate.as_ref().and_then(proto::MateResult::status_name);
        self.error.as_ref().map(|error| error.kind().name()).or(status).unwrap_or("ok")
    }
}

impl Searches {
    /// Runs them all inside the caller's fiber, for at most this much computing.
    pub async fn complete(
        job: &Job,
        game: &Game,
        played: Option<Turn>,
        limit: Option<Duration>,
    ) -> Findings {
        let searches = match Self::new(job, game, played) {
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

    pub fn new(job: &Job, game: &Game, played: Option<Turn>) -> Result<Self, Error> {
        let questions @ Questions { mate, perft_depth, options, .. } = job.batch.questions;
        let solver = &job.context.solver;
        let perft_table = (!questions.no_perft_hash).then_some(&solver.0);
        let perft = |depth| game.perft_search(depth, options.kernel, perft_table);
        let played = played.filter(|_| job.computes(Column::PlayedMateIn));
        let after = played
            .zip(mate)
            .map(|(played, query)| solver.search_after(game, played, query.max_moves));
        Ok(Self {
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

    /// The mate search and perft take turns, so that neither starves the other.
    pub fn fiber(&self) -> Fiber {
        let searches = self.clone();
        match (self.mate.clone().map(Search::fiber), self.perft.clone().map(Search::fiber)) {
            (Some(only), None) | (None, Some(only)) if self.after_played.is_none() => only,
            (mate, perft) => Fiber::new(async move {
                take_turns(mate.into_iter().chain(perft).collect()).await;
                take_turns(
                    searches.after_played().cloned().map(Search::fiber).into_iter().collect(),
                )
                .await;
            }),
        }
    }

    pub fn progress(&self) -> f64 {
        let mate = self.mate.as_ref().map_or(1.0, |mate| mate.progress());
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
