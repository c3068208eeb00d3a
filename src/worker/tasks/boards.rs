//! Reads boards, and answers by the chunk those that need no search.

use std::ops::Range;
use std::time::Instant;

use tracing::field::Empty;

use super::position::{Judged, LEFT_OUT};
use crate::Error;
use crate::chess::answer::facts::RowContext;
use crate::chess::answer::findings::Findings;
use crate::chess::endgame::Probe;
use crate::chess::notation::result::GameResult;
use crate::chess::pgn::game::PgnGame;
use crate::chess::{
    self, AnswerKey, Audit, Column, Game, Report, Run, Size, StatedResult, Verdict,
};
use crate::query::analysis::look_up_endgame;
use crate::query::{Limits, Questions};
use crate::worker::call::caller::Method;
use crate::worker::call::job::{Job, guarded};
use crate::worker::metrics::TaskLabel;
use crate::worker::spans::{micros, rate_limited_span};

/// In a test build, a board that makes the solvers panic.
#[cfg(test)]
pub(crate) const POISON: &str = "poison";

/// Where a chunk that starts at `start` ends. A chunk is at most a few milliseconds of work, and its
/// answers fit well within a response.
pub(crate) fn chunk_end(job: &Job, start: usize) -> usize {
    const MAX_BYTES: usize = 128 << 10;
    let Questions { options, explain, .. } = job.batch.work.questions;
    let usual = match (options.size == Size::STANDARD, explain) {
        (true, false) if job.batch.work.questions.have_large_columns() => 256,
        (true, false) => 2048,
        (true, true) => 64,
        (false, _) => (4096 / options.size.squares()).min(64),
    };
    let mut boards = job
        .outbox
        .portion(usual)
        .div_ceil(job.batch.work.slowdown())
        .min(job.quick_boards() - start);
    while boards > 1 && job.batch.extent(start..start + boards) > MAX_BYTES {
        boards /= 2;
    }
    start + boards
}

/// Which thread answers a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    Pool,
    /// The one that read it, since that costs less than handing it over.
    NetworkThread,
    /// The one that read it, since a lone CPU thread could answer no two batches at once. Other calls
    /// wait meanwhile.
    NetworkThreadForChunk,
}

pub(crate) fn placement(job: &Job) -> Placement {
    let (batch, boards) = (&job.batch, job.quick_boards());
    let is_cheap = !batch.work.questions.explain
        && batch.work.questions.options.size == Size::STANDARD
        && batch.work.slowdown() == 1
        && !batch.work.extracts
        && batch.answer_keys.spans.is_empty()
        && boards == batch.board_count() + batch.queens_count();
    let is_tiny = || boards <= 16 && batch.extent(0..boards) <= 2048;
    let is_one_chunk = || batch.work.questions.columns.is_empty() && chunk_end(job, 0) == boards;
    let feeds_lone_thread = job.context.settings.threads.get() == 1
        && job.outbox.caller.method == Method::EvaluateStream;
    if is_cheap && is_tiny() {
        Placement::NetworkThread
    } else if is_cheap && feeds_lone_thread && is_one_chunk() {
        Placement::NetworkThreadForChunk
    } else {
        Placement::Pool
    }
}

/// Returns where it stopped, which is early if a board's endgame table is missing.
pub(crate) fn answer_chunk(job: &Job, boards: Range<usize>) -> usize {
    let start = Instant::now();
    job.context.metrics.time_wait(start - job.arrived);
    let span = rate_limited_span!(job.context.span_limits.chunk, start, parent: &job.traced.span, "chunk",
        first = boards.start as i64, boards = boards.len() as i64, queued_us = micros(start - job.arrived), compute_us = Empty,
        trace_id = job.traced.trace.map(display));
    let mut runs: Vec<_> = span.in_scope(|| match guarded(|| judge(job, boards.clone())) {
        Ok(run) => vec![run],
        // Find the board at fault, so that it alone fails.
        Err(_) => (boards.clone().map(|index| {
            guarded(|| judge(job, index..index + 1))
                .unwrap_or_else(|error| job.failed_run(index, error))
        }))
        .collect(),
    });
    runs.truncate(runs.iter().take_while(|run| !run.tasks().is_empty()).count());
    let computing = start.elapsed();
    span.record("compute_us", micros(computing));
    for run in &runs {
        let metrics = &job.context.metrics;
        for verdict in Verdict::ALL {
            metrics.count_verdicts(verdict, run.count(Some(verdict)));
        }
        metrics.count_tasks(TaskLabel::Board, "error", run.count(None));
        metrics.count_tasks(TaskLabel::Board, LEFT_OUT, run.left_out);
    }
    let (end, count) = (runs.last().map_or(boards.start, Run::end), runs.len() as u32);
    runs.into_iter().for_each(|run| job.deliver(run.into(), computing / count));
    end
}

fn judge(job: &Job, boards: Range<usize>) -> Run {
    let work = &job.batch.work;
    let Questions { options, fen, explain, columns, .. } = &work.questions;
    let columns = columns.computed();
    let mut run = job.batch.new_run(boards.start, boards.len());
    let texts = texts(job, boards.clone());
    let selects = job.batch.work.selection.is_some();
    let has_keys = !job.batch.answer_keys.spans.is_empty();
    let is_simple = !has_keys && !fen && !explain && !selects && are_within_limit(job, &texts);
    if is_simple && columns.is_empty() {
        chess::for_each_run(&texts, options, |reports, other| {
            run.extend(reports);
            match other
                .map(|outcome| outcome.or_else(|error| Ok(read_pgn(job, run.end(), error)?.1)))
            {
                Some(Ok(report)) => run.push(report),
                Some(Err(error)) => add_unread(job, &mut run, &error),
                None => {}
            }
        });
        return run;
    } else if is_simple && columns.iter().eq([Column::Fen]) {
        chess::for_each_fen(&texts, options, |outcome| match outcome {
            Ok((report, fen)) => {
                run.columns.push_text(fen);
                run.push(report);
            }
            Err(error) => {
                let index = run.end();
                match read_pgn(job, index, error).and_then(|board| with_claim(job, index, board)) {
                    Ok(board) => board.add_unsearched(&mut run, &job.batch, index),
                    Err(error) => add_unread(job, &mut run, &error),
                }
            }
        });
        return run;
    } else if work.questions.has_lookups() {
        let is_score = |column| matches!(column, Column::Wdl | Column::Dtm);
        look_up(job, &texts, &mut run, is_simple && columns.iter().all(is_score));
        return run;
    }
    for (index, board) in (boards.start..).zip(judged(job, boards.start, &texts)) {
        match board {
            Ok(board) if !selects => board.add_unsearched(&mut run, &job.batch, index),
            Ok(board) if board.may_match(&job.batch, index, Findings::NONE) => {
                board.add_to(&mut run, &job.batch, index, Findings::default());
            }
            Ok(_) => run.leave_out(1),
            Err(error) => add_unread(job, &mut run, &error),
        }
    }
    run
}

/// Adds the run's boards, up to the first whose endgame table is missing. With `only_scores`, a row needs
/// nothing but its score.
fn look_up(job: &Job, texts: &[&[u8]], run: &mut Run, only_scores: bool) -> Option<()> {
    let mut probe = job.context.memory.endgames.probe();
    if !only_scores {
        let mut boards = judged(job, run.end(), texts);
        return boards.try_for_each(|board| add_looked_up(job, run, &mut probe, board));
    }
    chess::for_each_run_of_positions(
        texts,
        &job.batch.work.questions.options,
        |reports, positions| {
            let scores = probe.scores(positions);
            if scores.is_empty() {
                let board =
                    read(job, run.end()).and_then(|board| with_claim(job, run.end(), board));
                return add_looked_up(job, run, &mut probe, board).map(|()| 1);
            }
            run.columns.extend_scores(&scores);
            run.extend(reports.first(scores.len()));
            Some(scores.len())
        },
    )
}

/// `None` where the board's table is missing.
#[inline(always)]
fn add_looked_up(
    job: &Job,
    run: &mut Run,
    probe: &mut Probe,
    board: Result<Judged, Error>,
) -> Option<()> {
    let (batch, index) = (&job.batch, run.end());
    match &board {
        Ok(board) if board.may_match(batch, index, Findings::NONE) => {
            let endgame = look_up_endgame(board.subject(), &batch.work, probe).ok()?;
            board.add_to(run, batch, index, Findings { endgame, ..Findings::default() });
        }
        Ok(_) => run.leave_out(1),
        Err(error) => add_unread(job, run, error),
    }
    Some(())
}

/// Adds the run's next board, which could not be read or played to its end.
#[cold]
pub(super) fn add_unread(job: &Job, run: &mut Run, error: &Error) {
    let audit =
        job.batch.work.computes(Column::PliesPlayed).then(|| audit(job, run.end())).flatten();
    job.add_failed(run, run.end(), error, audit.map(|audit| audit.plies_played));
}

/// Only where it is asked about.
#[inline]
pub(super) fn stated_result(job: &Job, index: usize, game: &Game) -> Option<StatedResult> {
    let text = job.batch.work.computes(Column::ResultAgrees).then(|| job.batch.board(index))?;
    let result = PgnGame::read(text, false)
        .map_or_else(|| GameResult::at_end_of(text), |pgn| pgn.ok()?.result)?;
    Some(StatedResult::new(result, game, || audit(job, index)))
}

fn audit(job: &Job, index: usize) -> Option<Audit> {
    let (text, options) = (job.board(index).ok()?, &job.batch.work.questions.options);
    Audit::of(text, options).or_else(|| {
        let pgn = PgnGame::read(text, false)?.ok()?;
        Audit::of(&pgn.board, &pgn.options(options))
    })
}

pub(crate) fn texts(job: &Job, boards: Range<usize>) -> Vec<&[u8]> {
    let texts: Vec<_> = boards.map(|index| job.batch.board(index)).collect();
    #[cfg(test)]
    assert!(!texts.contains(&POISON.as_bytes()));
    texts
}

fn are_within_limit(job: &Job, texts: &[&[u8]]) -> bool {
    let limit = job.context.settings.limits.max_board_bytes as usize;
    texts.iter().all(|text| text.len() <= limit)
}

/// The boards of these texts, of which the first has the index `first`.
#[inline]
pub(crate) fn judged(
    job: &Job,
    first: usize,
    texts: &[&[u8]],
) -> impl Iterator<Item = Result<Judged, Error>> {
    let work = &job.batch.work;
    let has_san = work.computes(Column::GameSan) || work.computes(Column::GameMovetext);
    let notes_moves = (has_san || work.computes(Column::GameUci))
        && work.questions.options.size == Size::STANDARD;
    let usable = if are_within_limit(job, texts) && !notes_moves { texts } else { &[] };
    let mut read_together = chess::read_all(usable, &job.batch.work.questions.options);
    (first..first + texts.len()).map(
        #[inline(always)]
        move |index| {
            let board = match read_together.next() {
                Some(Ok(board)) => board,
                Some(Err(error)) => read_pgn(job, index, error)?,
                None if notes_moves => return with_line(job, index, has_san),
                None => read(job, index)?,
            };
            with_claim(job, index, board)
        },
    )
}

fn with_line(job: &Job, index: usize, has_san: bool) -> Result<Judged, Error> {
    let (game, line) =
        PgnGame::read_line(job.board(index)?, &job.batch.work.questions.options, has_san)?;
    Ok(Judged { line: Some(line.into()), ..with_claim(job, index, with_report(game))? })
}

pub(super) fn read(job: &Job, index: usize) -> Result<(Game, Report), Error> {
    let text = job.board(index)?;
    #[cfg(test)]
    assert!(text != POISON.as_bytes());
    Game::read(text, &job.batch.work.questions.options)
        .map(with_report)
        .or_else(|error| read_pgn(job, index, error))
}

/// A text that is no board, for this reason, may be a whole game.
#[cold]
fn read_pgn(job: &Job, index: usize, as_board: Error) -> Result<(Game, Report), Error> {
    PgnGame::read_instead(job.batch.board(index), &job.batch.work.questions.options, as_board)
}

fn with_report(game: Game) -> (Game, Report) {
    let report = game.report();
    (game, report)
}

/// It fails only where the board has an answer key that cannot be played.
#[inline]
pub(super) fn with_claim(
    job: &Job,
    index: usize,
    (game, report): (Game, Report),
) -> Result<Judged, Error> {
    let counts_marks = job.batch.work.computes(Column::FalseMarks);
    let mut context =
        RowContext { result: stated_result(job, index, &game), ..RowContext::default() };
    let Some(claim) = job.batch.played(index) else {
        context.false_marks =
            counts_marks.then(|| Audit::false_marks_of(&game, || audit(job, index))).flatten();
        return Ok(Judged { game, report, context, line: None });
    };
    let (limits, extracts) = (&job.context.settings.limits, job.batch.work.extracts);
    let claim = str::from_utf8(claim)
        .ok()
        .filter(|claim| extracts || claim.len() <= limits.max_board_bytes as usize);
    let (claim, key) = (claim.unwrap_or_default(), job.batch.answer_key(index));
    let grade = match key {
        Some(key) => {
            Limits::check(
                "the answer key's length in bytes is",
                key.len(),
                "max_board_bytes",
                limits.max_board_bytes,
            )?;
            let (grade, line) = game.grade_line(claim, extracts);
            let key = AnswerKey::read(&String::from_utf8_lossy(key), &game)?;
            context.plies_right = key.map(|key| key.plies_right(&line));
            grade
        }
        None if extracts => game.grade_extracted(claim),
        None => game.grade(claim),
    };
    context.false_marks = counts_marks.then(|| grade.false_marks()).flatten();
    (context.status, context.fault, context.nags) =
        (Some(grade.status), grade.fault, grade.marks.nags);
    context.played = grade.played.map(|played| played.turn);
    Ok(Judged { game, report, context, line: None })
}
