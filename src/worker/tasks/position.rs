//! One position's answer, as the batch asks for it.

use std::borrow::Borrow;

use crate::chess::answer::facts::{Facts, RowContext};
use crate::chess::answer::findings::Findings;
use crate::chess::notation::write;
use crate::chess::{Details, Game, MainLine, Remark, Report, Run};
use crate::query::Candidate;
use crate::query::analysis::Subject;
use crate::wire::Batch;

/// The word in the metrics for a board that is left out before any search.
pub(super) const LEFT_OUT: &str = "left_out";

pub(crate) struct Judged<G = Game> {
    pub game: G,
    pub report: Report,
    pub context: RowContext,
    pub line: Option<Box<MainLine>>,
}

impl<G: Borrow<Game>> Judged<G> {
    pub fn subject(&self) -> Subject<'_> {
        Subject {
            game: self.game.borrow(),
            played: self.context.played,
            result: self.context.result,
        }
    }

    /// For a batch that asks for no search.
    #[inline(always)]
    pub fn add_unsearched(&self, run: &mut Run, batch: &Batch, index: usize) {
        if batch.work.questions.fen || batch.work.questions.explain {
            return self.add_row(run, batch, index, Findings::default(), false);
        }
        run.columns.push(&self.facts(batch, index, Findings::NONE));
        run.push(self.report);
    }

    #[inline(always)]
    fn facts<'a>(&'a self, batch: &'a Batch, index: usize, findings: &'a Findings) -> Facts<'a> {
        Facts {
            game: self.game.borrow(),
            context: &self.context,
            findings,
            text: batch.board(index),
            line: self.line.as_deref(),
            options: &batch.work.questions.options,
        }
    }

    /// Whether it meets those of the batch's conditions that need no search. `index` is its board's.
    #[inline]
    pub fn may_match(&self, batch: &Batch, index: usize, findings: &Findings) -> bool {
        batch.work.selection.as_ref().is_none_or(|selection| {
            let judged = Some((&self.facts(batch, index, findings), &self.report));
            selection.may_match(&Candidate { judged, ..batch.candidate(index) })
        })
    }

    /// Adds a position that [may match](Self::may_match), and returns whether it does.
    #[inline]
    pub fn add_to(&self, run: &mut Run, batch: &Batch, index: usize, findings: Findings) -> bool {
        let matches = batch.work.selection.as_ref().is_none_or(|selection| {
            let judged = Some((&self.facts(batch, index, &findings), &self.report));
            selection.matches_after_search(&Candidate {
                judged,
                error: findings.error.as_ref(),
                ..batch.candidate(index)
            })
        });
        if matches {
            self.add_row(run, batch, index, findings, false);
        } else {
            self.add_unmatched(run, batch, index, findings);
        }
        matches
    }

    /// A position that fails the conditions gets a row only if it has an error.
    #[inline]
    pub fn add_unmatched(&self, run: &mut Run, batch: &Batch, index: usize, findings: Findings) {
        match findings.error {
            Some(_) => self.add_row(run, batch, index, findings, true),
            None => run.leave_out(1),
        }
    }

    #[inline]
    fn add_row(
        &self,
        run: &mut Run,
        batch: &Batch,
        index: usize,
        mut findings: Findings,
        unmatched: bool,
    ) {
        run.columns.push(&self.facts(batch, index, &findings));
        let (work, questions, error) = (&batch.work, &batch.work.questions, findings.error.take());
        let annotation = if work.columns_only { None } else { findings.annotation() };
        let has_found = findings.mate.is_some() || findings.perft.is_some() || annotation.is_some();
        let has_details = questions.fen || questions.explain || has_found && !work.columns_only;
        if !has_details && error.is_none() {
            return run.push(self.report);
        }
        let details = has_details.then(|| {
            let Findings { mate, perft, divide, .. } =
                if work.columns_only { Findings::default() } else { findings };
            let game = self.game.borrow();
            let fen = questions
                .fen
                .then(|| write::to_string(|out| game.write_fen(questions.options.kernel, out)));
            let explanation = questions.explain.then(|| game.explain());
            Box::new(Details { fen, explanation, mate, perft, divide, annotation })
        });
        run.push_remarked(self.report, Remark { error, unmatched, details, ..Remark::default() });
    }
}
