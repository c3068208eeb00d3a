//! Answers a run of boards that ask for a mate in one or two, as one slow task.
//!
//! Such a search costs less than scheduling it would, and is never long, so it needs no time limit.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::boards::{judged, texts};
use super::question::{Begun, Question};
use super::searches::{Findings, Searches};
use crate::Error;
use crate::search::{Fiber, Search, lock, pause, without_pausing};
use crate::wire::{Answers, BoardRun};
use crate::worker::call::job::{Job, guarded};
use crate::worker::metrics::TaskKind;

/// The searches pause by their own work. A longer text than this takes a while to read.
const LONG_TEXT: usize = 256;

struct ShallowMates {
    job: Arc<Job>,
    boards: Range<usize>,
    answered: Mutex<Option<Answered>>,
}

struct Answered {
    run: BoardRun,
    /// For each board, the word for it in the metrics.
    results: Vec<&'static str>,
}

pub(crate) fn begin(job: &Arc<Job>, boards: Range<usize>) -> Begun {
    Begun::Searching(Arc::new(ShallowMates { job: Arc::clone(job), boards, answered: None.into() }))
}

async fn answer(job: &Job, boards: Range<usize>) -> Answered {
    let (questions, texts) = (&job.batch.questions, texts(job, boards.clone()));
    let mut sieve = job.context.solver.sieve(questions.mate.expect("it asks for a mate"));
    let mut run = job.batch.new_run(boards.start, boards.len());
    let mut results = Vec::with_capacity(boards.len());
    for (index, board) in boards.clone().zip(judged(job, boards.start, &texts)) {
        if job.batch.board(index).len() + job.batch.played(index).map_or(0, <[u8]>::len) > LONG_TEXT
        {
            pause().await;
        }
        let board = match board {
            Ok(board) => board,
            Err(error) => {
                results.push(error.kind().name());
                run.push(Err(error));
                continue;
            }
        };
        // Where the side to move is not mated, it may still mate after the played move.
        let is_all = board.played.is_none() || questions.mate.is_some_and(|query| !query.defending);
        let findings = match sieve.rule_out(&board.game).await.filter(|_| is_all) {
            Some(mate) => Findings { mate: Some(mate.into()), ..Findings::default() },
            None => Searches::complete(job, &board.game, board.played.as_ref(), None).await,
        };
        results.push(findings.result());
        board.add_to(&mut run, questions, findings);
    }
    Answered { run, results }
}

impl Search for ShallowMates {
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

impl Question for ShallowMates {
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
                self.job.context.metrics.count_tasks(TaskKind::Mate, alike[0], alike.len());
            }
            answers.append(run.into());
        }
        (answers, "ok")
    }
}
