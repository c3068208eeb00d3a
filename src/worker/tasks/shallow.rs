//! Answers a run of boards that ask for a mate in up to three, or who can mate, as one slow task.
//!
//! Such a search costs less than scheduling it would. One for a mate in two is never long, so it needs
//! no time limit. The others rarely are, and each has the limit for itself.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use tracing::Span;

use super::boards::{add_unread, judged, texts};
use super::position::LEFT_OUT;
use super::searches::Searcher;
use super::task_kind::{Begun, Footprint, RunningTask, TaskKind};
use crate::Error;
use crate::base::search::{Fiber, Search, lock, pause, without_pausing};
use crate::chess::Run;
use crate::chess::answer::column::Needs;
use crate::chess::answer::findings::Findings;
use crate::query::Workload;
use crate::wire::{Answers, Batch};
use crate::worker::call::job::{Job, guarded};
use crate::worker::metrics::TaskLabel;

/// The searches pause by their own work. A longer text than this takes a while to read.
const LONG_TEXT: usize = 256;

struct SearchedRun {
    job: Arc<Job>,
    boards: Range<usize>,
    answered: Mutex<Option<Answered>>,
}

struct Answered {
    run: Run,
    /// For each board, the word for it in the metrics.
    results: Vec<&'static str>,
}

pub(super) struct ShortSearches;

impl TaskKind for ShortSearches {
    fn count(&self, batch: &Batch) -> usize {
        let is_shallow = batch.work.questions.workload() == Workload::ShortSearches;
        if is_shallow { batch.board_count().div_ceil(boards_per_task(batch)) } else { 0 }
    }

    fn label(&self, _: &Batch) -> TaskLabel {
        TaskLabel::Mate
    }

    fn place(&self, batch: &Batch, index: usize) -> usize {
        index * boards_per_task(batch)
    }

    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error> {
        let (job, boards) = (Arc::clone(job), boards_of(job, index));
        Ok(Begun::Searching(Arc::new(SearchedRun { job, boards, answered: None.into() })))
    }

    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers {
        let mut answers = Answers::default();
        for board in boards_of(job, index) {
            answers.append(job.failed_run(board, error.clone()).into());
        }
        answers
    }

    fn has_time_limit(&self) -> bool {
        false
    }

    fn counts_its_results(&self) -> bool {
        true
    }
}

/// A hard position holds up the rest of its run.
fn boards_per_task(batch: &Batch) -> usize {
    if batch.work.questions.may_be_long() { 32 } else { 256 }
}

fn boards_of(job: &Job, task: usize) -> Range<usize> {
    let boards = boards_per_task(&job.batch);
    task * boards..job.batch.board_count().min((task + 1) * boards)
}

async fn answer(job: &Job, boards: Range<usize>) -> Answered {
    let (questions, texts) = (&job.batch.work.questions, texts(job, boards.clone()));
    let has_helpmates = questions.columns.any_needs(Needs::Helpmate);
    let needs_limit = questions.may_be_long() || questions.has_lookups();
    let mut searcher = Searcher::new(job, job.batch.work.time_limit.filter(|_| needs_limit));
    let boards_per_step =
        if has_helpmates { 4 } else { 256_usize.div_ceil(job.batch.work.slowdown()) };
    let mut run = job.batch.new_run(boards.start, boards.len());
    let (mut results, mut slowest) = (Vec::with_capacity(boards.len()), (0, None));
    for (index, board) in boards.clone().zip(judged(job, boards.start, &texts)) {
        if job.batch.board(index).len() + job.batch.played(index).map_or(0, <[u8]>::len) > LONG_TEXT
            || index.is_multiple_of(boards_per_step) && index > boards.start
        {
            pause().await;
        }
        let board = match board {
            Ok(board) => board,
            Err(error) => {
                results.push(error.kind().name());
                add_unread(job, &mut run, &error);
                continue;
            }
        };
        if !board.may_match(&job.batch, index, Findings::NONE) {
            results.push(LEFT_OUT);
            run.leave_out(1);
            continue;
        }
        let findings = searcher.search(board.subject()).await;
        if searcher.steps > slowest.0 {
            slowest = (searcher.steps, Some(index as i64));
        }
        results.push(findings.result());
        board.add_to(&mut run, &job.batch, index, findings);
    }
    Span::current().record("slowest_index", slowest.1);
    Answered { run, results }
}

impl Search for SearchedRun {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move {
            let answered = answer(&self.job, self.boards.clone()).await;
            *lock(&self.answered) = Some(answered);
        })
    }

    fn progress(&self) -> f64 {
        0.0
    }
}

impl RunningTask for SearchedRun {
    fn footprint(&self) -> Footprint {
        Footprint::of_search(&self.job)
    }

    fn can_share(&self) -> bool {
        false
    }

    fn answer(&self, _: Result<(), Error>) -> (Answers, &'static str) {
        // After a panic, find the board at fault, so that it alone fails.
        let alone = |index| {
            guarded(|| without_pausing(answer(&self.job, index..index + 1))).unwrap_or_else(
                |error| Answered {
                    results: vec![error.kind().name()],
                    run: self.job.failed_run(index, error),
                },
            )
        };
        let whole = lock(&self.answered).take();
        let parts =
            whole.map_or_else(|| self.boards.clone().map(alone).collect(), |whole| vec![whole]);
        let mut answers = Answers::default();
        for Answered { run, results } in parts {
            for alike in results.chunk_by(|a, b| a == b) {
                self.job.context.metrics.count_tasks(TaskLabel::Mate, alike[0], alike.len());
            }
            answers.append(run.into());
        }
        (answers, "ok")
    }
}
