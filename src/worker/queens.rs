//! Answers N-Queens tasks.

use std::sync::Arc;

use super::cache::Lookup;
use super::job::Job;
use super::shared_search::{Share, SharedSearch};
use super::slow::{Begun, Question};
use crate::Error;
use crate::error::error;
use crate::queens::Count;
use crate::search::{Search, Strand};
use crate::wire::{Answers, Limits, proto};

pub(super) fn begin(job: &Job, index: usize) -> Result<Begun, Error> {
    let task = job.batch.queens_task(index)?;
    let n = task.n.ok_or_else(|| error!(Malformed, "queens task {index} has no n"))?;
    let (config, cache) = (&job.context.config, &job.context.cache);
    Limits::check("n is", n as usize, "max_queens", config.limits.max_queens)?;
    let blank = proto::QueensResult { index: index as u32, n, ..Default::default() };
    let count = || Count::new(n, config.kernel);
    let lookup = if job.batch.skip_cache {
        Lookup::Started(SharedSearch::new(count()?, |_| {}))
    } else {
        cache.look_up(n, count)?
    };
    let cached = !matches!(lookup, Lookup::Started(_));
    job.context.metrics.cache_hits.inc_by(cached.into());
    let blank = proto::QueensResult { cached, ..blank };
    Ok(match lookup {
        Lookup::Known(solutions) => Begun::Answered(counted(&blank, solutions)),
        Lookup::Started(counting) | Lookup::Joined(counting) => {
            Begun::Searching(Arc::new(CountTask { blank, share: Share::new(counting) }))
        }
    })
}

pub(super) fn failed(job: &Job, index: usize, error: &Error) -> Answers {
    let n = job.batch.queens_task(index).ok().and_then(|task| task.n).unwrap_or(0);
    (&proto::QueensResult {
        index: index as u32,
        n,
        error: Some(error.into()),
        ..Default::default()
    })
        .into()
}

fn counted(blank: &proto::QueensResult, solutions: u64) -> (Answers, &'static str) {
    ((&proto::QueensResult { solution_count: Some(solutions), ..blank.clone() }).into(), "ok")
}

struct CountTask {
    blank: proto::QueensResult,
    share: Arc<Share<Count>>,
}

impl Search for CountTask {
    fn strand(self: Arc<Self>) -> Strand {
        Arc::clone(&self.share).strand()
    }

    fn progress(&self) -> f64 {
        self.share.progress()
    }
}

impl Question for CountTask {
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        match outcome {
            Ok(()) => counted(&self.blank, self.share.search().solutions()),
            Err(error) => {
                let result = proto::QueensResult {
                    error: Some((&error).into()),
                    cached: false,
                    ..self.blank.clone()
                };
                ((&result).into(), error.kind().name())
            }
        }
    }
}
