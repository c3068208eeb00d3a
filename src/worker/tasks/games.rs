//! Answers about every position of a game. It is replayed once, and its answers leave in parts.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::boards::claimed_result;
use super::position::Judged;
use super::question::{Begun, Footprint, Question, TaskKind};
use super::searches::{Findings, Searcher};
use crate::Error;
use crate::chess::{Column, Game, Size, Sought};
use crate::pgn::game::{Annotation, PgnGame};
use crate::search::{Fiber, Search, lock, pause};
use crate::wire::{Answers, Batch, BoardRun, GamePart, proto};
use crate::worker::call::job::Job;
use crate::worker::metrics::TaskLabel;
use crate::workload::Workload;

/// A part leaves once it is this large.
const PART_BYTES: usize = 256 << 10;
/// A fraction of a millisecond of work on an 8 by 8 board.
const PLIES_PER_STEP: usize = 64;

struct Replay {
    job: Arc<Job>,
    index: usize,
    /// The last part once that is ready, and else the number of plies that have left.
    end: Mutex<Result<(BoardRun, &'static str), usize>>,
}

pub(super) struct Games;

impl TaskKind for Games {
    fn count(&self, batch: &Batch) -> usize {
        if Workload::of(&batch.questions) == Workload::Games { batch.board_count() } else { 0 }
    }

    fn label(&self, _: &Batch) -> TaskLabel {
        TaskLabel::Game
    }

    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error> {
        let (job, end) = (Arc::clone(job), Mutex::new(Err(0)));
        Ok(Begun::Searching(Arc::new(Replay { job, index, end })))
    }

    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers {
        GamePart { index, plies: failed_at(job, index, 0, &error), is_last: true }.into()
    }

    /// Each of its positions has the limit instead.
    fn has_time_limit(&self) -> bool {
        false
    }

    fn answers_as_it_goes(&self) -> bool {
        true
    }
}

/// The end of a game whose first `ply` positions have left.
fn failed_at(job: &Job, index: usize, ply: usize, error: &Error) -> BoardRun {
    let mut run = job.batch.new_run(ply, 1);
    job.add_failed(&mut run, index, error, None);
    run
}

fn on_the_wire(Annotation { comment, clock_seconds, eval }: Annotation) -> proto::Annotation {
    proto::Annotation {
        comment: comment.into(),
        clock_seconds,
        eval: eval.unwrap_or_default().into(),
    }
}

impl Replay {
    /// Returns the last part, and the word for the game in the metrics.
    async fn play(&self) -> Result<(BoardRun, &'static str), Error> {
        let (job, questions) = (&*self.job, &self.job.batch.questions);
        let text = job.board(self.index)?;
        let selection = job.batch.selection.as_deref();
        let mut sought = selection.and_then(|selection| selection.sought.as_ref());
        let rows = if sought.is_some() { 0 } else { (2 + text.len() / 4).min(256) };
        let new_run = |first| job.batch.new_run(first, rows);
        let (mut run, mut result) = (new_run(0), "ok");
        let is_quick = !questions.need_search() && questions.options.size == Size::STANDARD;
        let pgn;
        let (plies, mut annotations) = match Game::plies(text, &questions.options) {
            Ok(plies) => (plies, None),
            Err(error) => {
                pgn = PgnGame::read(text, job.batch.wants_annotations).ok_or(error)??;
                (
                    Game::plies(&pgn.board, &pgn.options(&questions.options))?,
                    Some(pgn.annotations()),
                )
            }
        };
        let (mut plies, mut game) = (plies.without_history(), Game::START);
        let plies_per_step =
            if is_quick { PLIES_PER_STEP.div_ceil(job.batch.slowdown()) } else { 1 };
        // Each position may compute for the whole time limit.
        let (mut searcher, mut has_ended) = (Searcher::new(job, job.batch.time_limit), false);
        for step in 1_usize.. {
            sought.inspect(|sought| plies.skip_to(sought));
            let Some(played) = plies.step(&mut game) else { break };
            let (number, skipped) = (game.plies_played(), game.plies_played() as usize - run.end());
            if skipped > 0 {
                run.leave_out(skipped);
            }
            if (!is_quick || step.is_multiple_of(16))
                && run.size() >= job.outbox.portion(PART_BYTES)
            {
                let plies = std::mem::replace(&mut run, new_run(number as usize));
                *lock(&self.end) = Err(number as usize);
                job.deliver(
                    GamePart { index: self.index, plies, is_last: false }.into(),
                    Duration::ZERO,
                );
            }
            let (played, fault) = played
                .transpose()
                .map_or_else(|error| (None, Some(error)), |played| (played, None));
            let annotation = annotations.as_mut().and_then(|all| all.nth(skipped)).flatten();
            let is_sought =
                sought.zip(game.standard_position()).is_none_or(|(sought, own)| sought.is_in(own));
            if !is_sought && fault.is_none() {
                run.leave_out(1);
            } else {
                let is_last = played.is_none() && fault.is_none();
                let claimed = is_last.then(|| claimed_result(job, self.index)).flatten();
                let false_marks = (played.filter(|_| job.computes(Column::FalseMarks)))
                    .map(|played| played.false_marks(&game, plies.marks()));
                let judged = Judged {
                    played,
                    false_marks,
                    result: claimed,
                    ..Judged::new(&game, game.report())
                };
                let annotation = annotation.filter(|_| played.is_some()).map(on_the_wire);
                let may_match =
                    !has_ended && judged.may_match(&job.batch, self.index, annotation.as_ref());
                let mut findings = if may_match && questions.need_search() {
                    searcher.search(&game, played, claimed).await
                } else {
                    Findings::default()
                };
                (findings.error, findings.annotation) = (fault.or(findings.error), annotation);
                result = findings.error.as_ref().map_or(result, |error| error.kind().name());
                if !may_match {
                    judged.add_unmatched(&mut run, questions, findings);
                } else if judged.add_to(&mut run, &job.batch, self.index, findings)
                    && selection.is_some_and(|selection| selection.first_match)
                {
                    // The rest is still played, since a bad move in it must be reported.
                    (has_ended, sought) = (true, Some(&Sought::NOTHING));
                }
            }
            if step.is_multiple_of(plies_per_step) {
                pause().await;
            }
        }
        Ok((run, result))
    }
}

impl Search for Replay {
    fn fiber(self: Arc<Self>) -> Fiber {
        Fiber::new(async move {
            let failed =
                |error: Error| (failed_at(&self.job, self.index, 0, &error), error.kind().name());
            let last = self.play().await.unwrap_or_else(failed);
            *lock(&self.end) = Ok(last);
        })
    }

    fn progress(&self) -> f64 {
        0.0
    }
}

impl Question for Replay {
    /// A part, and a position for each ply that could be repeated.
    fn footprint(&self) -> Footprint {
        let text = self.job.board(self.index).map_or(0, <[u8]>::len);
        let position = 64 + self.job.batch.questions.options.size.squares();
        let search = Footprint::of_search(&self.job);
        Footprint { fiber: search.fiber + 2 * PART_BYTES + text / 4 * position, ..search }
    }

    fn can_share(&self) -> bool {
        false
    }

    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        let (plies, result) =
            std::mem::replace(&mut *lock(&self.end), Err(0)).unwrap_or_else(|ply| {
                let error = outcome.expect_err("only an error ends a replay early");
                (failed_at(&self.job, self.index, ply, &error), error.kind().name())
            });
        (GamePart { index: self.index, plies, is_last: true }.into(), result)
    }
}
