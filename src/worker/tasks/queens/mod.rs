//! Answers N-Queens tasks. All that may take long, or much memory, happens inside a task's fiber.

pub(crate) mod cache;
pub(crate) mod shared_search;

use std::sync::{Arc, Mutex, OnceLock};

use super::task_kind::{Begun, Footprint, RunningTask, TaskKind};
use crate::Error;
use crate::base::error::error;
use crate::base::search::{Fiber, Search, lock, pause, without_pausing};
use crate::queens::{Cell, Count, CountQuery, Counts, MAX_N, Problem, Shard, list, single};
use crate::query::Limits;
use crate::wire::proto::queens_task::Goal;
use crate::wire::proto::{self, QueensResult};
use crate::wire::{Answers, Batch};
use crate::worker::call::job::Job;
use crate::worker::metrics::TaskLabel;
use cache::Lookup;
use shared_search::{Share, SharedSearch};

/// A problem with more squares than this is not remembered, which bounds an entry of the cache.
const MAX_CACHED_SQUARES: usize = 128;
/// A task up to this long is read in one step.
const SHORT_BYTES: usize = 16 << 10;

pub(super) struct Queens;

impl TaskKind for Queens {
    fn count(&self, batch: &Batch) -> usize {
        batch.queens_count()
    }

    fn label(&self, _: &Batch) -> TaskLabel {
        TaskLabel::Queens
    }

    fn question(&self, batch: &Batch, index: usize) -> String {
        format!("queens {}", batch.queens_outline(index).0)
    }

    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error> {
        let (n, bytes) = job.batch.queens_outline(index);
        let (footprint, asked) = if bytes <= SHORT_BYTES {
            let asked = without_pausing(Asked::read(job, index))?;
            if let Some(result) = asked.remembered(job) {
                return Ok(Begun::Answered((result.into(), "ok")));
            }
            (asked.footprint()?, Some(asked))
        } else {
            // A square takes about eight bytes, and no goal needs more than these two together.
            let (n, page) = (n.min(MAX_N), list::page_bytes(n.min(MAX_N), usize::MAX));
            (Footprint::new(single::bytes(n, bytes / 8) + 4 * bytes + page, page), None)
        };
        let (job, asked, solving) = (Arc::clone(job), Mutex::new(asked), OnceLock::new());
        Ok(Begun::Searching(Arc::new(QueensTask { job, index, footprint, asked, solving })))
    }

    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers {
        let (n, error) = (job.batch.queens_outline(index).0, Some((&error).into()));
        QueensResult { index: index as u32, n, error, ..Default::default() }.into()
    }
}

/// A task that was read and checked.
struct Asked {
    problem: Problem,
    goal: Wanted,
    blank: QueensResult,
}

enum Wanted {
    Count { query: CountQuery, is_shard: bool },
    Page { size: usize, after: Option<Vec<u32>> },
    One,
}

impl Wanted {
    fn read(goal: Option<Goal>) -> Result<Self, Error> {
        Ok(match goal.unwrap_or(Goal::Count(proto::QueensCount::default())) {
            Goal::Count(count) => {
                let mut query = CountQuery { unique: count.unique, ..CountQuery::default() };
                if let Some(proto::Shard { index, count, scheme, .. }) = &count.shard {
                    query.shard = Shard::new(*index, *count)?;
                    query.scheme = (!scheme.is_empty()).then(|| scheme.parse()).transpose()?;
                }
                Self::Count { query, is_shard: count.shard.is_some() }
            }
            Goal::List(page) => Self::Page {
                size: page.page_size as usize,
                after: page.start_after.map(|after| after.columns),
            },
            Goal::Any(_) => Self::One,
        })
    }
}

impl Asked {
    async fn read(job: &Job, index: usize) -> Result<Self, Error> {
        let task = job.batch.queens_task(index).await?;
        let n = task.n.ok_or_else(|| error!(Malformed, "queens task {index} has no n"))?;
        let (goal, named) = (Wanted::read(task.goal)?, task.placed.len());
        let cells = |cells: Vec<proto::Cell>| cells.into_iter().map(Cell::from).collect();
        let problem = Problem::with_squares(n, cells(task.placed), cells(task.blocked));
        if matches!(goal, Wanted::Count { query, .. } if query.shard.count() == 1) {
            // A queen that is named twice is still one.
            let placed = problem.as_ref().map_or(named, |problem| problem.placed().len());
            let limit = job.context.settings.limits.max_queens;
            let what = if placed == 0 { "n is" } else { "n less the placed queens is" };
            Limits::check(what, (n as usize).saturating_sub(placed), "max_queens", limit)?;
        }
        let problem = problem?;
        pause().await;
        let conflict = problem.conflict().into_iter().flatten().map(Into::into).collect();
        let blank = QueensResult { index: index as u32, n, conflict, ..Default::default() };
        Ok(Self { problem, goal, blank })
    }

    fn squares(&self) -> usize {
        self.problem.placed().len() + self.problem.blocked().len()
    }

    fn may_be_cached(&self, job: &Job) -> bool {
        !job.batch.work.skip_cache && self.squares() <= MAX_CACHED_SQUARES
    }

    fn remembered(&self, job: &Job) -> Option<QueensResult> {
        let Wanted::Count { query, is_shard } = self.goal else { return None };
        let key = self.may_be_cached(job).then(|| (self.problem.clone(), query))?;
        let counts = job.context.cache.known(&key)?;
        job.context.metrics.cache_hits.inc();
        Some(counted(counts, is_shard, QueensResult { cached: true, ..self.blank.clone() }))
    }

    fn footprint(&self) -> Result<Footprint, Error> {
        let (problem, n) = (&self.problem, self.problem.n());
        let (fiber, answer) = match self.goal {
            Wanted::Count { query, .. } => {
                (Count::fiber_bytes(problem, problem.scheme_for(query)?), 0)
            }
            Wanted::Page { size, .. } => {
                (list::bytes(n, self.squares()), list::page_bytes(n, size))
            }
            Wanted::One => (single::bytes(n, self.squares()), 3 * n as usize),
        };
        Ok(Footprint::new(fiber + answer, answer))
    }

    fn start(self, job: &Job) -> Result<Solving, Error> {
        let may_be_cached = self.may_be_cached(job);
        let Self { problem, goal, mut blank } = self;
        let solutions = |columns: Vec<Vec<u32>>| {
            columns.into_iter().map(|columns| proto::Solution { columns }).collect()
        };
        Ok(match goal {
            Wanted::Count { query, is_shard } => {
                let count = || Count::new(&problem, query, job.context.settings.kernel);
                let lookup = if may_be_cached {
                    job.context.cache.look_up((problem.clone(), query), count)?
                } else {
                    Lookup::Started(SharedSearch::new(count()?, |_| {}))
                };
                blank.cached = !matches!(lookup, Lookup::Started(_));
                job.context.metrics.cache_hits.inc_by(blank.cached.into());
                match lookup {
                    Lookup::Known(counts) => Solving {
                        search: None,
                        can_share: false,
                        result: Box::new(move || counted(counts, is_shard, blank.clone())),
                    },
                    Lookup::Started(search) | Lookup::Joined(search) => {
                        Solving::new(Share::new(search), true, move |share| {
                            counted(share.search().result(), is_shard, blank.clone())
                        })
                    }
                }
            }
            Wanted::Page { size, after } => {
                Solving::new(list::search(&problem, size, after)?, false, move |search| {
                    let page = search.take_result().unwrap_or_default();
                    let (solutions, more_solutions) = (solutions(page.solutions), page.has_more);
                    QueensResult { solutions, more_solutions, ..blank.clone() }
                })
            }
            Wanted::One => Solving::new(single::search(problem), false, move |search| {
                let solutions = solutions(search.take_result().flatten().into_iter().collect());
                QueensResult { solutions, ..blank.clone() }
            }),
        })
    }
}

fn counted(counts: Counts, is_shard: bool, blank: QueensResult) -> QueensResult {
    QueensResult {
        solution_count: Some(counts.solutions),
        unique_count: counts.unique,
        shard_scheme: if is_shard { counts.scheme.name().into() } else { String::new() },
        ..blank
    }
}

struct Solving {
    search: Option<Arc<dyn Search>>,
    can_share: bool,
    /// What the complete search found.
    result: Box<dyn Fn() -> QueensResult + Send + Sync>,
}

impl Solving {
    fn new<S: Search>(
        search: Arc<S>,
        can_share: bool,
        result: impl Fn(&S) -> QueensResult + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::clone(&search);
        Self { search: Some(search), can_share, result: Box::new(move || result(&shared)) }
    }
}

struct QueensTask {
    job: Arc<Job>,
    index: usize,
    footprint: Footprint,
    /// A long task is read by its first fiber.
    asked: Mutex<Option<Asked>>,
    solving: OnceLock<Result<Solving, Error>>,
}

impl QueensTask {
    async fn start(&self) -> Result<Solving, Error> {
        let asked = lock(&self.asked).take();
        match asked {
            Some(asked) => asked,
            None => Asked::read(&self.job, self.index).await?,
        }
        .start(&self.job)
    }

    fn solving(&self) -> Option<&Solving> {
        self.solving.get()?.as_ref().ok()
    }
}

impl Search for QueensTask {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move {
            if self.solving.get().is_none() {
                let _ = self.solving.set(self.start().await);
            }
            if let Some(search) = self.solving().and_then(|solving| solving.search.clone()) {
                search.fiber().await;
            }
        })
    }

    fn progress(&self) -> f64 {
        let search = self.solving().and_then(|solving| solving.search.as_ref());
        search.map_or(0.0, |search| search.progress())
    }
}

impl RunningTask for QueensTask {
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        let solving = || self.solving.get().expect("a fiber ended").as_ref().map_err(Error::clone);
        match outcome.and_then(|()| solving()) {
            Ok(solving) => ((solving.result)().into(), "ok"),
            Err(error) => {
                let result = error.kind().name();
                (Queens.failed(&self.job, self.index, error), result)
            }
        }
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }

    fn can_share(&self) -> bool {
        self.solving().is_some_and(|solving| solving.can_share)
    }
}
