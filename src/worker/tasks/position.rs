//! One position's answer, as the batch asks for it.

use super::searches::Findings;
use crate::chess::notation::write;
use crate::chess::{Column, Game, MoveStatus, PlayedMove, Report};
use crate::wire::{BoardRun, Questions, proto};

pub(crate) struct Judged {
    pub game: Game,
    pub report: Report,
    pub played: Option<PlayedMove>,
    /// Where the move is a claimed one.
    pub status: Option<MoveStatus>,
}

impl Judged {
    /// For a batch that asks for no search.
    #[inline(always)]
    pub fn add_unsearched(&self, run: &mut BoardRun, questions: &Questions) {
        if questions.fen || questions.explain {
            return self.add_to(run, questions, Findings::default());
        }
        self.add_texts(run, questions, None);
        run.push(Ok(self.report));
    }

    #[inline(always)]
    fn add_texts(&self, run: &mut BoardRun, questions: &Questions, played_mate_in: Option<u32>) {
        run.push_texts(|column, out| match (column, &self.played) {
            (Column::Played, Some(played)) => played.write_uci(out),
            (Column::PlayedSan, Some(played)) => played.write_san(out),
            (Column::PlayedVerdict, Some(played)) => out.extend(played.verdict().name().bytes()),
            (Column::PlayedStatus, _) => {
                out.extend(self.status.map_or("", MoveStatus::name).bytes())
            }
            (Column::PlayedMateIn, _) => {
                played_mate_in.into_iter().for_each(|moves| write::number(moves, out))
            }
            _ => self.game.write_column(column, questions.options.kernel, out),
        });
    }

    #[inline]
    pub fn add_to(&self, run: &mut BoardRun, questions: &Questions, findings: Findings) {
        let Findings { mate, played_mate_in, perft_nodes, divide, error } = findings;
        self.add_texts(run, questions, played_mate_in);
        if !(questions.fen || questions.explain || questions.need_search() || error.is_some()) {
            return run.push(Ok(self.report));
        }
        let fen =
            |out: &mut Vec<u8>| self.game.write_column(Column::Fen, questions.options.kernel, out);
        let detail = proto::BoardDetail {
            fen: if questions.fen { write::to_string(fen) } else { String::new() },
            explanation: questions.explain.then(|| self.game.explain().into()),
            error: error.as_ref().map(Into::into),
            mate,
            perft_nodes,
            divide,
            ..Default::default()
        };
        run.push_detailed(Ok(self.report), detail);
    }
}
