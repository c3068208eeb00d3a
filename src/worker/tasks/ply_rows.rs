//! The rows of one game's positions, as far as they meet the batch's conditions.

use std::sync::Arc;

use super::boards::{read, stated_result};
use super::position::Judged;
use super::searches::Searcher;
use crate::Error;
use crate::chess::answer::facts::RowContext;
use crate::chess::answer::findings::Findings;
use crate::chess::notation::marks::Marks;
use crate::chess::pgn::annotation::Place;
use crate::chess::stretch::OrdinaryPly;
use crate::chess::{Column, Game, Plies, PositionFilter, Run, Turn};
use crate::worker::call::job::Job;

pub(super) struct PlyRows<'a> {
    job: &'a Job,
    /// The game's place in its batch.
    index: usize,
    /// Those that have not left yet, and the room to make for the next.
    pub run: Run,
    capacity: usize,
    /// The word for the game in the metrics.
    pub result: &'static str,
    /// No position that lacks this needs a row.
    pub position_filter: Option<&'a PositionFilter>,
    /// What all the rows share.
    context: RowContext,
    has_first_match: bool,
    needs_search: bool,
    /// A position with this many pieces or fewer is looked up. It is 0 where none is.
    table_pieces: usize,
    searcher: Searcher<'a>,
}

impl<'a> PlyRows<'a> {
    pub fn new(job: &'a Job, index: usize, text_bytes: usize) -> Self {
        let position_filter = job
            .batch
            .work
            .selection
            .as_ref()
            .and_then(|selection| selection.position_filter.as_ref());
        let capacity = if position_filter.is_some() { 0 } else { (2 + text_bytes / 4).min(256) };
        // Each position may compute for the whole time limit.
        let (run, searcher) =
            (job.batch.new_run(0, capacity), Searcher::new(job, job.batch.work.time_limit));
        let needs_search = job.batch.work.questions.need_search();
        let has_lookups = job.batch.work.questions.has_lookups();
        let table_pieces = if has_lookups { job.context.memory.endgames.most_pieces } else { 0 };
        let whole = job.batch.work.computes(Column::GamePlies).then(|| read(job, index).ok());
        let game_plies = whole.flatten().map(|(game, _)| game.plies_played());
        Self {
            needs_search,
            table_pieces,
            job,
            index,
            run,
            capacity,
            result: "ok",
            position_filter,
            context: RowContext { is_ply: true, game_plies, ..RowContext::default() },
            has_first_match: false,
            searcher,
        }
    }

    pub fn take_run(&mut self) -> Run {
        let next = self.job.batch.new_run(self.run.end(), self.capacity);
        std::mem::replace(&mut self.run, next)
    }

    pub fn reads_marks(&self) -> bool {
        self.job.batch.work.computes(Column::FalseMarks)
            || self.job.batch.work.computes(Column::Nags)
    }

    /// Whether a row needs no more than its position and its move, and costs little.
    pub fn takes_stretches(&self) -> bool {
        let batch = &self.job.batch;
        !self.needs_search
            && !batch.work.annotations
            && !self.reads_marks()
            && self.position_filter.is_none()
            && batch
                .work
                .selection
                .as_ref()
                .is_none_or(|selection| !selection.first_match && selection.slowdown <= 4)
    }

    /// Adds some of the next positions, and returns their number.
    #[inline(never)]
    pub fn add_stretch(&mut self, plies: &mut Plies) -> usize {
        let batch = &self.job.batch;
        plies.stretch(
            batch.work.questions.options.kernel,
            self.table_pieces,
            |OrdinaryPly { game, report, turn, verdict_after, san }| {
                let verdict_after = Some(verdict_after);
                let judged = Judged {
                    game,
                    report,
                    context: RowContext { played: Some(turn), verdict_after, san, ..self.context },
                    line: None,
                };
                if batch.work.selection.is_none() {
                    judged.add_unsearched(&mut self.run, batch, self.index);
                } else if judged.may_match(batch, self.index, Findings::NONE) {
                    judged.add_to(&mut self.run, batch, self.index, Findings::default());
                } else {
                    self.run.leave_out(1);
                }
            },
        )
    }

    /// Leaves out the positions before this one that have no row yet, and returns their number.
    pub fn skip_to(&mut self, game: &Game) -> usize {
        let skipped = game.plies_played() as usize - self.run.end();
        if skipped > 0 {
            self.run.leave_out(skipped);
        }
        skipped
    }

    /// Adds a position with the move that is played from it, if any is, and that move's marks if they count.
    pub async fn add(
        &mut self,
        game: &Game,
        played: Option<Result<Turn, Error>>,
        marks: Option<Marks>,
        comments: Option<(Arc<str>, Place)>,
    ) {
        let (job, batch, is_last) = (self.job, &self.job.batch, played.is_none());
        let (played, fault) =
            played.transpose().map_or_else(|error| (None, Some(error)), |played| (played, None));
        let passes_filter = self
            .position_filter
            .zip(game.standard_position())
            .is_none_or(|(position_filter, position)| position_filter.passes(position));
        if !passes_filter && fault.is_none() {
            return self.run.leave_out(1);
        }
        let result = is_last.then(|| stated_result(job, self.index, game)).flatten();
        let false_marks = played.zip(marks).map(|(played, marks)| played.false_marks(game, marks));
        let nags = played.and(marks).unwrap_or_default().nags;
        let context = RowContext { played, false_marks, nags, result, ..self.context };
        let judged = Judged { game, report: game.report(), context, line: None };
        let comments = comments.map(|(all, place)| (all, place.with_move(played.is_some())));
        let mut findings = Findings { comments, ..Findings::default() };
        let may_match = !self.has_first_match && judged.may_match(batch, self.index, &findings);
        if may_match && (self.needs_search || self.table_pieces > 0) {
            findings = Findings {
                comments: findings.comments,
                ..self.searcher.search(judged.subject()).await
            };
        }
        findings.error = fault.or(findings.error);
        self.result = findings.error.as_ref().map_or(self.result, |error| error.kind().name());
        if !may_match {
            judged.add_unmatched(&mut self.run, batch, self.index, findings);
        } else if judged.add_to(&mut self.run, batch, self.index, findings)
            && batch.work.selection.as_ref().is_some_and(|selection| selection.first_match)
        {
            // The rest is still played, since a bad move in it must be reported.
            (self.has_first_match, self.position_filter) = (true, Some(&PositionFilter::NOTHING));
        }
    }
}
