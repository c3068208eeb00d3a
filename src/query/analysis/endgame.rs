//! The endgame tables. They have no parameter, and are read where one of their columns is asked for.

use std::sync::Arc;

use super::{Analysis, Cost, Length, Memory, Started, Subject, Tools};
use crate::Error;
use crate::base::search::{Fiber, Search, Solo};
use crate::chess::answer::findings::Findings;
use crate::chess::endgame::{Endgame, Inquiry, Missing, Probe};
use crate::chess::{Column, Position, Tablebase};
use crate::query::questions::Questions;
use crate::query::work::Work;

pub(super) struct EndgameAnalysis;

impl Analysis for EndgameAnalysis {
    fn cost(&self, questions: &Questions) -> Option<Cost> {
        // The tables keep their own account.
        let memory = Memory::Bytes { fiber: 0, answer: 0 };
        let cost = Cost { length: Length::Lookup, memory, may_wait_for_table: true };
        questions.has_lookups().then_some(cost)
    }

    fn start(
        &self,
        subject: Subject,
        work: &Work,
        tools: Tools,
    ) -> Result<Option<Arc<dyn Started>>, Error> {
        if !work.questions.has_lookups() {
            return Ok(None);
        }
        Ok(inquiry(subject, work, &tools.tables.probe()).map(|inquiry| {
            let (position, tables) = (inquiry.position, tools.tables.clone());
            let answer = Solo::new(async move { tables.answer(inquiry).await });
            Arc::new(Waiting { position, tables: tools.tables.clone(), answer }) as _
        }))
    }
}

/// `None` where no table has the position.
#[inline(always)]
fn inquiry(subject: Subject, work: &Work, probe: &Probe) -> Option<Inquiry> {
    let position = subject.game.standard_position()?;
    let mut inquiry = probe.inquiry(position)?;
    if let Some(played) = subject.played.filter(|_| work.computes(Column::PlayedWdl)) {
        inquiry.ask_after(played.play_on(position));
    }
    if work.computes(Column::BestMoves) {
        inquiry.ask_best_moves();
    }
    Some(inquiry)
}

/// The same analysis for quick boards, which cannot wait for a table.
#[inline(always)]
pub(crate) fn look_up_endgame(
    subject: Subject,
    work: &Work,
    probe: &mut Probe,
) -> Result<Option<Endgame>, Missing> {
    inquiry(subject, work, probe).as_mut().map(|inquiry| inquiry.resume(probe)).transpose()
}

/// A position whose tables may still have to be built.
struct Waiting {
    position: Position,
    tables: Tablebase,
    answer: Arc<Solo<Result<Endgame, Error>>>,
}

impl Search for Waiting {
    fn fiber(self: Arc<Self>) -> Fiber {
        Arc::clone(&self.answer).fiber()
    }

    fn progress(&self) -> f64 {
        self.tables.progress(&self.position)
    }
}

impl Started for Waiting {
    fn record(&self, findings: &mut Findings) -> bool {
        match self.answer.take_result() {
            Some(Ok(endgame)) => findings.endgame = Some(endgame),
            Some(Err(too_large)) => _ = findings.error.get_or_insert(too_large),
            None => {}
        }
        findings.endgame.is_some()
    }
}
