//! The mate search, and the two that follow it: for a mate after the played move, and for duals.

use std::sync::{Arc, OnceLock};

use super::{Analysis, Cost, Length, Memory, Started, Subject, Tools};
use crate::Error;
use crate::base::error::error;
use crate::base::search::{Fiber, Search};
use crate::chess::answer::column::Needs;
use crate::chess::answer::findings::Findings;
use crate::chess::mate::{Dual, MAX_DEFENCES, MateSearch, Sieve};
use crate::chess::{Column, Flags, Game, MateQuery, MateSolver, MateStatus};
use crate::query::limits::Limits;
use crate::query::questions::Questions;
use crate::query::work::Work;

pub(super) struct MateAnalysis;

fn wants_duals(questions: &Questions) -> bool {
    questions.columns.contains(Column::Duals) || questions.columns.contains(Column::FirstDual)
}

impl Analysis for MateAnalysis {
    fn cost(&self, questions: &Questions) -> Option<Cost> {
        let MateQuery { max_moves, solution, variations, .. } = questions.mate?;
        let length = match max_moves {
            _ if solution || max_moves > Sieve::MAX_MOVES => Length::Long,
            ..=2 => Length::Short,
            _ => Length::MostlyShort,
        };
        // A solution is held as a tree, as text, and encoded.
        let (fiber, answer) = match (solution, variations) {
            (true, true) => (32 << 20, 4 << 20),
            (true, false) => (8 << 20, 2 << 20),
            (false, _) => (0, 0),
        };
        Some(Cost { length, memory: Memory::Bytes { fiber, answer }, may_wait_for_table: true })
    }

    fn adapt(&self, questions: &mut Questions, used: Flags<Column>, drops_unused: bool) {
        let is_used = |column: Column| {
            column.needs().has_mate_search() || column.needs() == Needs::MateIfAsked
        };
        questions.as_problems |= questions.mate.is_some();
        let query = questions.mate.filter(|_| !drops_unused || used.iter().any(is_used));
        questions.mate = query.map(|query| MateQuery {
            solution: used.contains(Column::Solution) || query.solution && !drops_unused,
            ..query
        });
    }

    fn check(&self, questions: &Questions, limits: &Limits) -> Result<(), Error> {
        let Some(MateQuery { max_moves, any_mate, .. }) = questions.mate else { return Ok(()) };
        if max_moves == 0 {
            return Err(error!(Malformed, "mate.max_moves is 0, expected at least 1"));
        } else if any_mate && wants_duals(questions) {
            return Err(error!(Malformed, "duals needs mate without any_mate"));
        }
        Limits::check(
            "the mate depth is",
            max_moves as usize,
            "max_mate_moves",
            limits.max_mate_moves,
        )
    }

    fn start(
        &self,
        subject: Subject,
        work: &Work,
        tools: Tools,
    ) -> Result<Option<Arc<dyn Started>>, Error> {
        let Some(query) = work.questions.mate else { return Ok(None) };
        let (game, solver) = (subject.game, tools.solver);
        let mate = solver.search(game, query)?;
        let played = subject.played.filter(|_| work.computes(Column::PlayedMateIn));
        let after_played = played.map(|played| solver.search_after(game, played, query.max_moves));
        let duals =
            || DualSearch { solver: solver.clone(), game: game.clone(), found: OnceLock::new() };
        Ok(Some(Arc::new(MateSearches {
            query,
            mate,
            after_played: after_played.transpose()?.flatten(),
            duals: wants_duals(&work.questions).then(|| duals().into()),
        })))
    }
}

struct MateSearches {
    query: MateQuery,
    mate: Arc<MateSearch>,
    after_played: Option<Arc<MateSearch>>,
    duals: Option<Box<DualSearch>>,
}

struct DualSearch {
    solver: MateSolver,
    game: Game,
    found: OnceLock<Option<Vec<Dual>>>,
}

impl MateSearches {
    /// No move starts a mate where there is none, so that search is then left out.
    fn after_played(&self) -> Option<&Arc<MateSearch>> {
        let may_mate = || self.query.defending || self.mate.result().status != MateStatus::None;
        self.after_played.as_ref().filter(|_| may_mate())
    }
}

impl Search for MateSearches {
    fn fiber(self: Arc<Self>) -> Fiber {
        let first = Arc::clone(&self.mate).fiber();
        if self.after_played.is_none() && self.duals.is_none() {
            return first;
        }
        Fiber::new(async move {
            first.await;
            if let Some(search) = self.after_played() {
                Arc::clone(search).fiber().await;
            }
            if let Some(DualSearch { solver, game, found }) = self.duals.as_deref() {
                let mate = self.mate.result();
                let _ = found.set(solver.duals(game, &mate, self.query.defending).await);
            }
        })
    }

    fn progress(&self) -> f64 {
        self.mate.progress()
    }
}

impl Started for MateSearches {
    fn record(&self, findings: &mut Findings) -> bool {
        let mate = self.mate.result();
        let after = self.after_played().map(|search| search.result());
        let lacks_solution =
            self.query.solution && mate.status == MateStatus::Found && mate.solution.is_none();
        let lacks_played = after
            .as_ref()
            .is_some_and(|mate| mate.status == MateStatus::Unknown && mate.mate_in.is_none());
        if mate.solution_is_over_limit {
            findings.error = Some(error!(
                OverLimit,
                "the solution is over the limit of {MAX_DEFENCES} defences"
            ));
        }
        findings.played_mate_in = after.and_then(|mate| Some(mate.mate_in? + 1));
        findings.duals = self.duals.as_ref().map(|duals| duals.found.get().cloned().flatten());
        findings.mate = Some(mate);
        !lacks_solution && !lacks_played
    }

    fn can_share(&self) -> bool {
        self.duals.is_none()
    }
}
