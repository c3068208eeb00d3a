//! Answers boards: plain ones by the chunk, and those that need a search one by one.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use tracing::field::Empty;

use super::job::{Job, guarded};
use super::metrics::TaskKind;
use super::question::{Begun, Question};
use super::spans::{micros, rationed_span};
use crate::Error;
use crate::chess::mate::MateSearch;
use crate::chess::perft::Perft;
use crate::chess::{self, Game, MateStatus, Report, Size, Verdict};
use crate::search::{Search, Strand, pause};
use crate::wire::{Answers, BoardRun, Limits, Questions, proto};

/// In a test build, a board that makes the solvers panic.
#[cfg(test)]
pub(crate) const POISON: &str = "poison";

/// Where a chunk that starts at `start` ends. A chunk is at most a few milliseconds of work, and its
/// answers fit well within a response.
pub(super) fn chunk_end(job: &Job, start: usize) -> usize {
    const MAX_BYTES: usize = 128 << 10;
    let Questions { options, explain, .. } = job.batch.questions;
    let mut boards = match (options.size == Size::STANDARD, explain) {
        (true, false) => 2048,
        (true, true) => 64,
        (false, _) => (4096 / options.size.squares()).min(64),
    }
    .min(job.quick_boards() - start);
    while boards > 1 && job.batch.extent(start..start + boards) > MAX_BYTES {
        boards /= 2;
    }
    start + boards
}

pub(super) fn answer_chunk(job: &Job, boards: Range<usize>) {
    let start = Instant::now();
    let span = rationed_span!(job.context.rations.chunk, parent: &job.span, "chunk",
        first = boards.start, boards = boards.len(), queued_us = micros(start - job.arrived), compute_us = Empty);
    let runs = span.in_scope(|| match guarded(|| judge(job, boards.clone())) {
        Ok(run) => vec![run],
        // Find the board at fault, so that it alone fails.
        Err(_) => (boards.map(|index| {
            guarded(|| judge(job, index..index + 1)).unwrap_or_else(|error| failed(index, error))
        }))
        .collect(),
    });
    let computing = start.elapsed();
    span.record("compute_us", micros(computing));
    for run in &runs {
        let metrics = &job.context.metrics;
        for verdict in [Verdict::Safe, Verdict::Check, Verdict::Checkmate, Verdict::Stalemate] {
            metrics.count_tasks(TaskKind::Board, verdict.name(), run.count(verdict.into()));
        }
        metrics.count_tasks(TaskKind::Board, "error", run.count(proto::Verdict::Error));
    }
    let share = computing / runs.len() as u32;
    runs.into_iter().for_each(|run| job.deliver(run.into(), share));
}

fn judge(job: &Job, boards: Range<usize>) -> BoardRun {
    let Questions { options, fen, explain, .. } = job.batch.questions;
    let mut run = BoardRun::new(boards.start, boards.len());
    let texts: Vec<&[u8]> = boards.clone().map(|index| job.batch.board(index)).collect();
    let max_bytes = job.context.settings.limits.max_board_bytes as usize;
    #[cfg(test)]
    assert!(!texts.contains(&POISON.as_bytes()));
    if !fen && !explain && texts.iter().all(|text| text.len() <= max_bytes) {
        chess::evaluate_all(&texts, &options).for_each(|outcome| run.push(outcome));
        return run;
    }
    for index in boards {
        match read(job, index) {
            Ok(game) if fen || explain => {
                run.push_detailed(Ok(game.report()), describe(job, &game))
            }
            outcome => run.push(outcome.map(|game| game.report())),
        }
    }
    run
}

fn read(job: &Job, index: usize) -> Result<Game, Error> {
    let (text, limit) = (job.batch.board(index), job.context.settings.limits.max_board_bytes);
    Limits::check("the board's length in bytes is", text.len(), "max_board_bytes", limit)?;
    #[cfg(test)]
    assert!(text != POISON.as_bytes());
    Game::read(text, &job.batch.questions.options)
}

fn describe(job: &Job, game: &Game) -> proto::BoardDetail {
    let Questions { fen, explain, .. } = job.batch.questions;
    proto::BoardDetail {
        fen: if fen { game.fen() } else { String::new() },
        explanation: explain.then(|| game.explain().into()),
        ..Default::default()
    }
}

pub(super) fn failed(index: usize, error: Error) -> BoardRun {
    let mut run = BoardRun::new(index, 1);
    run.push(Err(error));
    run
}

/// Starts on a board that needs a mate search, a perft or both.
pub(super) fn begin(job: &Job, index: usize) -> Result<Begun, Error> {
    let Questions { mate, perft_depth, options, .. } = job.batch.questions;
    let game = read(job, index)?;
    let mut question = SlowBoard {
        index,
        report: game.report(),
        detail: describe(job, &game),
        mate: None,
        perft: None,
    };
    let searches = (|| {
        question.mate = mate.map(|query| job.context.solver.search(&game, query)).transpose()?;
        question.perft =
            perft_depth.map(|depth| game.perft_search(depth, options.kernel)).transpose()?;
        Ok(())
    })();
    Ok(match searches {
        Ok(()) => Begun::Searching(Arc::new(question)),
        Err(error) => Begun::Answered(question.answer(Err(error))),
    })
}

struct SlowBoard {
    index: usize,
    report: Report,
    detail: proto::BoardDetail,
    mate: Option<Arc<MateSearch>>,
    perft: Option<Arc<Perft>>,
}

impl Search for SlowBoard {
    /// Where both searches are wanted they take turns, so that neither starves the other.
    fn strand(self: Arc<Self>) -> Strand {
        match (self.mate.clone().map(Search::strand), self.perft.clone().map(Search::strand)) {
            (Some(only), None) | (None, Some(only)) => only,
            (mate, perft) => Strand::new(async move {
                let mut strands: Vec<_> = mate.into_iter().chain(perft).collect();
                while !strands.is_empty() {
                    strands.retain_mut(|strand| !strand.step());
                    pause().await;
                }
            }),
        }
    }

    fn progress(&self) -> f64 {
        let mate = self.mate.as_ref().map_or(1.0, |mate| mate.progress());
        self.perft.as_ref().map_or(mate, |perft| perft.progress().min(mate))
    }
}

impl Question for SlowBoard {
    fn answer(&self, outcome: Result<(), Error>) -> (Answers, &'static str) {
        let mate = self.mate.as_ref().map(|mate| mate.result());
        let perft_nodes =
            self.perft.as_ref().filter(|perft| perft.is_complete()).map(|perft| perft.nodes());
        // A mate search says by its status that time ran out. A perft has only the error.
        let lacks_perft = self.perft.is_some() && perft_nodes.is_none();
        let error =
            outcome.err().filter(|error| lacks_perft || error.kind() != crate::ErrorKind::TimedOut);
        let result = match (&error, &mate) {
            (Some(error), _) => error.kind().name(),
            (None, Some(mate)) => MateStatus::name(mate.status),
            (None, None) => "ok",
        };
        let (mate, error) = (mate.map(Into::into), error.as_ref().map(Into::into));
        let mut run = BoardRun::new(self.index, 1);
        run.push_detailed(
            Ok(self.report),
            proto::BoardDetail { mate, perft_nodes, error, ..self.detail.clone() },
        );
        (run.into(), result)
    }
}
