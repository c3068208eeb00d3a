//! Answers a board that needs searches that may be long, or an endgame table that is not built yet.

use std::sync::Arc;

use super::boards::{add_unread, read, with_claim};
use super::position::{Judged, LEFT_OUT};
use super::searches::Searches;
use super::task_kind::{Begun, Footprint, RunningTask, TaskKind};
use crate::Error;
use crate::base::search::{Fiber, Search};
use crate::chess::answer::column::Needs;
use crate::chess::answer::findings::Findings;
use crate::query::Workload;
use crate::wire::{Answers, Batch};
use crate::worker::call::job::Job;
use crate::worker::metrics::TaskLabel;

pub(super) struct SearchedBoards;

impl TaskKind for SearchedBoards {
    fn count(&self, batch: &Batch) -> usize {
        match batch.work.questions.workload() {
            Workload::Searches | Workload::Lookups => batch.board_count(),
            _ => 0,
        }
    }

    fn label(&self, batch: &Batch) -> TaskLabel {
        if self.comes_on_demand(batch) {
            TaskLabel::Endgame
        } else if batch.work.questions.mate.is_some()
            || batch.work.questions.columns.any_needs(Needs::Helpmate)
        {
            TaskLabel::Mate
        } else {
            TaskLabel::Perft
        }
    }

    fn comes_on_demand(&self, batch: &Batch) -> bool {
        batch.work.questions.workload() == Workload::Lookups
    }

    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error> {
        let judged = match read(job, index).and_then(|board| with_claim(job, index, board)) {
            Ok(board) => board,
            Err(error) => {
                let mut run = job.batch.new_run(index, 1);
                add_unread(job, &mut run, &error);
                return Ok(Begun::Answered((run.into(), error.kind().name())));
            }
        };
        if !judged.may_match(&job.batch, index, Findings::NONE) {
            let mut run = job.batch.new_run(index, 0);
            run.leave_out(1);
            return Ok(Begun::Answered((run.into(), LEFT_OUT)));
        }
        let searches = Searches::start(job, judged.subject());
        let mut board =
            SlowBoard { job: Arc::clone(job), index, judged, searches: Searches::default() };
        Ok(match searches {
            Ok(searches) => {
                board.searches = searches;
                Begun::Searching(Arc::new(board))
            }
            Err(error) => Begun::Answered(board.answer(Err(error))),
        })
    }

    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers {
        job.failed_run(index, error).into()
    }
}

struct SlowBoard {
    job: Arc<Job>,
    index: usize,
    judged: Judged,
    searches: Searches,
}

impl Search for SlowBoard {
    fn fiber(self: Arc<Self>) -> Fiber {
        self.searches.fiber()
    }

    fn progress(&self) -> f64 {
        self.searches.progress()
    }
}

impl RunningTask for SlowBoard {
    fn footprint(&self) -> Footprint {
        Footprint::of_search(&self.job)
    }

    fn can_share(&self) -> bool {
        self.searches.can_share()
    }

    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        let findings = self.searches.findings(outcome);
        let result = findings.result();
        let mut run = self.job.batch.new_run(self.index, 1);
        self.judged.add_to(&mut run, &self.job.batch, self.index, findings);
        (run.into(), result)
    }
}
