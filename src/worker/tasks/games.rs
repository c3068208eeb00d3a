//! Answers about every position of a game. It is replayed once, and its answers leave in parts.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::ply_rows::PlyRows;
use super::task_kind::{Begun, Footprint, RunningTask, TaskKind};
use crate::Error;
use crate::base::search::{Fiber, Search, lock, pause};
use crate::chess::pgn::annotation::Comments;
use crate::chess::pgn::game::PgnGame;
use crate::chess::{Column, Game, Size, stretch};
use crate::chess::{GamePart, Run};
use crate::query::Workload;
use crate::wire::{Answers, Batch};
use crate::worker::call::job::Job;
use crate::worker::metrics::TaskLabel;

/// A part leaves once it is this large.
const PART_BYTES: usize = 256 << 10;
/// A fraction of a millisecond of work on an 8 by 8 board.
const PLIES_PER_STEP: usize = 64;

struct Replay {
    job: Arc<Job>,
    index: usize,
    /// The last part once that is ready, and else the number of plies that have left.
    end: Mutex<Result<(Run, &'static str), usize>>,
}

pub(super) struct Games;

impl TaskKind for Games {
    fn count(&self, batch: &Batch) -> usize {
        if batch.work.questions.workload() == Workload::Games { batch.board_count() } else { 0 }
    }

    fn label(&self, _: &Batch) -> TaskLabel {
        TaskLabel::Game
    }

    fn begin(&self, job: &Arc<Job>, index: usize) -> Result<Begun, Error> {
        let (job, end) = (Arc::clone(job), Mutex::new(Err(0)));
        Ok(Begun::Searching(Arc::new(Replay { job, index, end })))
    }

    fn failed(&self, job: &Job, index: usize, error: Error) -> Answers {
        part(failed_at(job, index, 0, &error), index, true)
    }

    /// Each of its positions has the limit instead.
    fn has_time_limit(&self) -> bool {
        false
    }

    fn answers_as_it_goes(&self) -> bool {
        true
    }
}

fn part(mut plies: Run, index: usize, is_last: bool) -> Answers {
    plies.game = Some(GamePart { index, is_last });
    plies.into()
}

/// The end of a game whose first `ply` positions have left.
fn failed_at(job: &Job, index: usize, ply: usize, error: &Error) -> Run {
    let mut run = job.batch.new_run(ply, 1);
    job.add_failed(&mut run, index, error, None);
    run
}

impl Replay {
    /// Returns the last part, and the word for the game in the metrics.
    async fn play(&self) -> Result<(Run, &'static str), Error> {
        let (job, options) = (&*self.job, &self.job.batch.work.questions.options);
        let (text, pgn) = (job.board(self.index)?, &mut None);
        let (plies, comments) = match Game::plies(text, options) {
            Ok(plies) => (plies, None),
            Err(error) => {
                let work = &job.batch.work;
                let keeps_comments = work.annotations || work.computes(Column::Nags);
                let pgn = pgn.insert(PgnGame::read(text, keeps_comments).ok_or(error)??);
                let comments = work.annotations.then(|| Arc::<str>::from(&*pgn.comments));
                (Game::plies(&pgn.board, &pgn.options(options))?, comments)
            }
        };
        let (mut rows, mut plies) = (PlyRows::new(job, self.index, text.len()), plies);
        if !job.batch.work.computes_any(Column::needs_repetitions) {
            plies = plies.without_history();
        }
        let mut places = Comments(comments.as_deref().unwrap_or_default()).places();
        let mut game = Game::START;
        let takes_stretches = rows.takes_stretches();
        let (plies_per_step, mut since_pause) = (plies_per_step(&job.batch), 0);
        loop {
            if since_pause >= plies_per_step {
                since_pause = 0;
                pause().await;
            }
            if !plies.has_ended() && rows.run.size() >= job.outbox.portion(PART_BYTES) {
                self.send_part(rows.take_run());
            }
            let stretched = if takes_stretches { rows.add_stretch(&mut plies) } else { 0 };
            since_pause += stretched;
            if stretched == stretch::LONGEST {
                continue;
            }
            rows.position_filter.inspect(|position_filter| plies.skip_to(position_filter));
            let Some(played) = plies.step(&mut game) else { return Ok((rows.run, rows.result)) };
            let place = places.nth(rows.skip_to(&game));
            let marks = rows.reads_marks().then(|| plies.marks());
            rows.add(&game, played, marks, comments.clone().zip(place)).await;
            since_pause += 1;
        }
    }

    /// Another position must follow, which the last part holds.
    fn send_part(&self, plies: Run) {
        *lock(&self.end) = Err(plies.end());
        self.job.deliver(part(plies, self.index, false), Duration::ZERO);
    }
}

fn plies_per_step(batch: &Batch) -> usize {
    let is_quick =
        !batch.work.questions.need_search() && batch.work.questions.options.size == Size::STANDARD;
    if is_quick { PLIES_PER_STEP.div_ceil(batch.work.slowdown()) } else { 1 }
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

impl RunningTask for Replay {
    /// A part, and a position for each ply that could be repeated.
    fn footprint(&self) -> Footprint {
        let text = self.job.board(self.index).map_or(0, <[u8]>::len);
        let position = 64 + self.job.batch.work.questions.options.size.squares();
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
        (part(plies, self.index, true), result)
    }
}
