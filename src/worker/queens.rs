//! Answers N-Queens tasks.

use std::collections::HashSet;
use std::sync::Arc;

use super::cache::Lookup;
use super::job::Job;
use super::question::{Begun, Question};
use super::shared_search::{Share, SharedSearch};
use crate::Error;
use crate::error::error;
use crate::queens::{Cell, Count, CountQuery, Counts, Problem, Shard, list, single};
use crate::search::{Search, Strand};
use crate::wire::proto::queens_task::Goal;
use crate::wire::proto::{self, QueensResult};
use crate::wire::{Answers, Limits};

/// A problem with more squares than this is not remembered, which bounds an entry of the cache.
const MAX_CACHED_SQUARES: usize = 128;

pub(super) fn begin(job: &Job, index: usize) -> Result<Begun, Error> {
    let task = job.batch.queens_task(index)?;
    let n = task.n.ok_or_else(|| error!(Malformed, "queens task {index} has no n"))?;
    let goal = task.goal.unwrap_or(Goal::Count(proto::QueensCount::default()));
    if matches!(&goal, Goal::Count(count) if count.shard.as_ref().is_none_or(|shard| shard.count == 1))
    {
        // A queen that is named twice is still one.
        let squares: HashSet<_> = task.placed.iter().map(|cell| (cell.row, cell.column)).collect();
        let (limit, placed) = (job.context.settings.limits.max_queens, squares.len());
        let what = if placed == 0 { "n is" } else { "n less the placed queens is" };
        Limits::check(what, (n as usize).saturating_sub(placed), "max_queens", limit)?;
    }
    let cells = |cells: Vec<proto::Cell>| cells.into_iter().map(Cell::from).collect();
    let problem = Problem::with_squares(n, cells(task.placed), cells(task.blocked))?;
    let conflict = problem.conflict().into_iter().flatten().map(Into::into).collect();
    let blank = QueensResult { index: index as u32, n, conflict, ..Default::default() };
    let solutions = |columns: Vec<Vec<u32>>| {
        columns.into_iter().map(|columns| proto::Solution { columns }).collect()
    };
    Ok(match goal {
        Goal::Count(count) => begin_count(job, problem, count, blank)?,
        Goal::List(page) => {
            let search = list::search(
                &problem,
                page.page_size as usize,
                page.start_after.map(|after| after.columns),
            )?;
            QueensTask::begin(blank, search, move |search, blank| {
                let page = search.take_result().unwrap_or_default();
                QueensResult {
                    solutions: solutions(page.solutions),
                    more_solutions: page.has_more,
                    ..blank
                }
            })
        }
        Goal::Any(_) => {
            QueensTask::begin(blank, single::search(problem), move |search, blank| QueensResult {
                solutions: solutions(search.take_result().flatten().into_iter().collect()),
                ..blank
            })
        }
    })
}

fn begin_count(
    job: &Job,
    problem: Problem,
    wanted: proto::QueensCount,
    blank: QueensResult,
) -> Result<Begun, Error> {
    let mut query = CountQuery { unique: wanted.unique, ..CountQuery::default() };
    if let Some(shard) = &wanted.shard {
        query.shard = Shard::new(shard.index, shard.count)?;
        query.scheme = (!shard.scheme.is_empty()).then(|| shard.scheme.parse()).transpose()?;
    }
    let count = || Count::new(&problem, query, job.context.settings.kernel);
    let lookup = if job.batch.skip_cache
        || problem.placed().len() + problem.blocked().len() > MAX_CACHED_SQUARES
    {
        Lookup::Started(SharedSearch::new(count()?, |_| {}))
    } else {
        job.context.cache.look_up((problem.clone(), query), count)?
    };
    let cached = !matches!(lookup, Lookup::Started(_));
    job.context.metrics.cache_hits.inc_by(cached.into());
    let is_shard = wanted.shard.is_some();
    let counted = move |counts: Counts, blank| QueensResult {
        solution_count: Some(counts.solutions),
        unique_count: counts.unique,
        shard_scheme: if is_shard { counts.scheme.name().into() } else { String::new() },
        cached,
        ..blank
    };
    Ok(match lookup {
        Lookup::Known(counts) => Begun::Answered(((&counted(counts, blank)).into(), "ok")),
        Lookup::Started(search) | Lookup::Joined(search) => {
            QueensTask::begin(blank, Share::new(search), move |share, blank| {
                counted(share.search().result(), blank)
            })
        }
    })
}

pub(super) fn failed(job: &Job, index: usize, error: &Error) -> Answers {
    failure(
        index as u32,
        job.batch.queens_task(index).ok().and_then(|task| task.n).unwrap_or(0),
        error,
    )
}

fn failure(index: u32, n: u32, error: &Error) -> Answers {
    (&QueensResult { index, n, error: Some(error.into()), ..Default::default() }).into()
}

struct QueensTask<S, F> {
    blank: QueensResult,
    search: Arc<S>,
    /// Adds what a complete search found to the blank result.
    fill: F,
}

impl<S: Search, F: Fn(&S, QueensResult) -> QueensResult + Send + Sync + 'static> QueensTask<S, F> {
    fn begin(blank: QueensResult, search: Arc<S>, fill: F) -> Begun {
        Begun::Searching(Arc::new(Self { blank, search, fill }))
    }
}

impl<S: Search, F: Send + Sync + 'static> Search for QueensTask<S, F> {
    fn strand(self: Arc<Self>) -> Strand {
        Arc::clone(&self.search).strand()
    }

    fn progress(&self) -> f64 {
        self.search.progress()
    }
}

impl<S: Search, F: Fn(&S, QueensResult) -> QueensResult + Send + Sync + 'static> Question
    for QueensTask<S, F>
{
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        match outcome {
            Ok(()) => ((&(self.fill)(&self.search, self.blank.clone())).into(), "ok"),
            Err(error) => (failure(self.blank.index, self.blank.n, &error), error.kind().name()),
        }
    }
}
