//! One position's answer, as the batch asks for it.

use std::borrow::Borrow;

use super::searches::Findings;
use crate::chess::answer::facts::Facts;
use crate::chess::notation::write;
use crate::chess::{Fault, Game, MoveStatus, Report, StatedResult, Turn, Verdict};
use crate::query::selection::{Candidate, Selection};
use crate::wire::{Batch, BoardRun, Questions, proto};

/// The word in the metrics for a board that is left out before any search.
pub(super) const LEFT_OUT: &str = "left_out";

pub(crate) struct Judged<G = Game> {
    pub game: G,
    pub report: Report,
    pub played: Option<Turn>,
    /// After that move, where it is known already.
    pub verdict_after: Option<Verdict>,
    /// Where the move is a claimed one.
    pub status: Option<MoveStatus>,
    pub fault: Option<Fault>,
    /// Only where they are asked for.
    pub false_marks: Option<u32>,
    pub result: Option<StatedResult>,
}

impl<G: Borrow<Game>> Judged<G> {
    /// With no move.
    #[inline(always)]
    pub fn new(game: G, report: Report) -> Self {
        Self {
            game,
            report,
            played: None,
            verdict_after: None,
            status: None,
            fault: None,
            false_marks: None,
            result: None,
        }
    }

    /// For a batch that asks for no search.
    #[inline(always)]
    pub fn add_unsearched(&self, run: &mut BoardRun, questions: &Questions) {
        if questions.fen || questions.explain {
            return self.add_row(run, questions, Findings::default(), false);
        }
        run.columns.push(&self.facts(questions));
        run.push(self.report);
    }

    /// Those that need no search.
    #[inline(always)]
    fn facts(&self, questions: &Questions) -> Facts<'_> {
        let of_position = Facts::of(self.game.borrow(), questions.options.kernel);
        let Self { played, verdict_after, status, fault, false_marks, result, .. } = *self;
        Facts { played, verdict_after, status, fault, false_marks, result, ..of_position }
    }

    /// Whether it meets those of the batch's conditions that need no search. `index` is its board's.
    #[inline]
    pub fn may_match(
        &self,
        batch: &Batch,
        index: usize,
        annotation: Option<&proto::Annotation>,
    ) -> bool {
        batch.selection.as_ref().is_none_or(|selection| {
            let judged = Some((&self.facts(&batch.questions), &self.report));
            selection.may_match(&Candidate { judged, annotation, ..batch.candidate(index) })
        })
    }

    fn matches(
        &self,
        selection: &Selection,
        batch: &Batch,
        index: usize,
        findings: &Findings,
    ) -> bool {
        let facts = findings.add_to(self.facts(&batch.questions));
        selection.matches_after_search(&Candidate {
            judged: Some((&facts, &self.report)),
            mate: findings.mate.as_ref(),
            perft: findings.perft_nodes,
            divide: &findings.divide,
            annotation: findings.annotation.as_ref(),
            error: findings.error.as_ref(),
            ..batch.candidate(index)
        })
    }

    /// For one that [may match](Self::may_match). Returns whether it does.
    #[inline]
    pub fn add_to(
        &self,
        run: &mut BoardRun,
        batch: &Batch,
        index: usize,
        findings: Findings,
    ) -> bool {
        let matches =
            batch.selection.as_ref().is_none_or(|own| self.matches(own, batch, index, &findings));
        if matches {
            self.add_row(run, &batch.questions, findings, false);
        } else {
            self.add_unmatched(run, &batch.questions, findings);
        }
        matches
    }

    /// It gets a row only for an error.
    #[inline]
    pub fn add_unmatched(&self, run: &mut BoardRun, questions: &Questions, findings: Findings) {
        match findings.error {
            Some(_) => self.add_row(run, questions, findings, true),
            None => run.leave_out(1),
        }
    }

    #[inline]
    fn add_row(
        &self,
        run: &mut BoardRun,
        questions: &Questions,
        findings: Findings,
        unmatched: bool,
    ) {
        run.columns.push(&findings.add_to(self.facts(questions)));
        let Findings { mate, perft_nodes, divide, annotation, error, .. } = findings;
        let has_own = annotation.is_some() || error.is_some();
        if !(questions.fen
            || questions.explain
            || mate.is_some()
            || perft_nodes.is_some()
            || has_own)
        {
            return run.push(self.report);
        }
        let fen = |out: &mut Vec<u8>| self.game.borrow().write_fen(questions.options.kernel, out);
        let detail = proto::BoardDetail {
            fen: if questions.fen { write::to_string(fen) } else { String::new() },
            explanation: questions.explain.then(|| self.game.borrow().explain().into()),
            error: error.as_ref().map(Into::into),
            mate,
            perft_nodes,
            divide,
            annotation,
            unmatched,
            ..Default::default()
        };
        run.push_detailed(self.report, detail);
    }
}
