//! Who can still mate. It has no parameter, and runs where one of its columns is asked for.

use std::sync::Arc;

use super::{Analysis, Cost, Length, Memory, Started, Subject, Tools};
use crate::Error;
use crate::chess::answer::column::Needs;
use crate::chess::answer::findings::Findings;
use crate::chess::answer::outcomes::sides_for;
use crate::chess::helpmate::HelpmateSearch;
use crate::query::questions::Questions;
use crate::query::work::Work;

pub(super) struct HelpmateAnalysis;

impl Analysis for HelpmateAnalysis {
    fn cost(&self, questions: &Questions) -> Option<Cost> {
        let cost = Cost {
            length: Length::MostlyShort,
            memory: Memory::ThreadShare,
            may_wait_for_table: false,
        };
        questions.columns.any_needs(Needs::Helpmate).then_some(cost)
    }

    fn start(
        &self,
        subject: Subject,
        work: &Work,
        tools: Tools,
    ) -> Result<Option<Arc<dyn Started>>, Error> {
        let sides = sides_for(
            |column| work.questions.columns.contains(column),
            subject.game,
            subject.result,
        );
        let search =
            sides.contains(&true).then(|| subject.game.helpmate_search(sides, tools.thread_bytes));
        Ok(search.transpose()?.map(|search| search as _))
    }
}

impl Started for HelpmateSearch {
    fn record(&self, findings: &mut Findings) -> bool {
        findings.helpmates = Some(self.proofs());
        true
    }

    fn can_share(&self) -> bool {
        false
    }
}
