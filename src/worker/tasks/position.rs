//! One position's answer, as the batch asks for it.

use std::borrow::Borrow;

use super::searches::Findings;
use crate::chess::answer::facts::Facts;
use crate::chess::notation::write;
use crate::chess::{Fault, Game, MoveStatus, Report, Turn};
use crate::wire::{BoardRun, Questions, proto};

pub(crate) struct Judged<G = Game> {
    pub game: G,
    pub report: Report,
    pub played: Option<Turn>,
    /// Where the move is a claimed one.
    pub status: Option<MoveStatus>,
    pub fault: Option<Fault>,
    /// Only where they are asked for.
    pub false_marks: Option<u32>,
}

impl<G: Borrow<Game>> Judged<G> {
    /// With no move.
    #[inline(always)]
    pub fn new(game: G, report: Report) -> Self {
        Self { game, report, played: None, status: None, fault: None, false_marks: None }
    }

    /// For a batch that asks for no search.
    #[inline(always)]
    pub fn add_unsearched(&self, run: &mut BoardRun, questions: &Questions) {
        if questions.fen || questions.explain {
            return self.add_to(run, questions, Findings::default());
        }
        run.columns.push(&self.facts(questions));
        run.push(self.report);
    }

    /// Those that need no search.
    #[inline(always)]
    fn facts(&self, questions: &Questions) -> Facts<'_> {
        let of_position = Facts::of(self.game.borrow(), questions.options.kernel);
        let Self { played, status, fault, false_marks, .. } = *self;
        Facts { played, status, fault, false_marks, ..of_position }
    }

    #[inline]
    pub fn add_to(&self, run: &mut BoardRun, questions: &Questions, findings: Findings) {
        let Findings { mate, mate_line, played_mate_in, perft_nodes, divide, annotation, error } =
            findings;
        run.columns.push(&Facts { played_mate_in, mate_line: &mate_line, ..self.facts(questions) });
        let has_own = annotation.is_some() || error.is_some();
        if !(questions.fen || questions.explain || questions.need_search() || has_own) {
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
            ..Default::default()
        };
        run.push_detailed(self.report, detail);
    }
}
