//! Perft, and each legal move's part of its count.

use std::sync::Arc;

use super::{Analysis, Cost, Length, Memory, Started, Subject, Tools};
use crate::Error;
use crate::base::error::error;
use crate::base::search::{Fiber, Search};
use crate::chess::answer::findings::Findings;
use crate::chess::perft::Perft;
use crate::chess::{Column, Flags};
use crate::query::limits::Limits;
use crate::query::questions::Questions;
use crate::query::work::Work;

pub(super) struct PerftAnalysis;

impl Analysis for PerftAnalysis {
    fn cost(&self, questions: &Questions) -> Option<Cost> {
        // It holds the subtrees that wait.
        let memory = Memory::Bytes { fiber: 384 << 10, answer: 0 };
        questions.perft_depth.map(|_| Cost {
            length: Length::Long,
            memory,
            may_wait_for_table: false,
        })
    }

    fn adapt(&self, questions: &mut Questions, used: Flags<Column>, drops_unused: bool) {
        let is_divided = questions.perft_depth.is_some() && used.contains(Column::Divide);
        questions.perft_divide = is_divided || questions.perft_divide && !drops_unused;
        questions
            .perft_depth
            .take_if(|_| drops_unused && !is_divided && !used.contains(Column::Perft));
    }

    fn check(&self, questions: &Questions, limits: &Limits) -> Result<(), Error> {
        if questions.perft_divide && questions.perft_depth.is_none() {
            return Err(error!(Malformed, "perft_divide needs perft_depth"));
        }
        let depth = questions.perft_depth.unwrap_or(0) as usize;
        Limits::check("the perft depth is", depth, "max_perft_depth", limits.max_perft_depth)
    }

    fn start(
        &self,
        subject: Subject,
        work: &Work,
        tools: Tools,
    ) -> Result<Option<Arc<dyn Started>>, Error> {
        let Questions { perft_depth, perft_divide, no_perft_hash, options, .. } = work.questions;
        let Some(depth) = perft_depth else { return Ok(None) };
        let table = (!no_perft_hash).then_some(&tools.solver.hash_table);
        let perft = subject.game.perft_search(depth, options.kernel, table)?;
        Ok(Some(Arc::new(Count { perft, is_divided: perft_divide })))
    }
}

struct Count {
    perft: Arc<Perft>,
    is_divided: bool,
}

impl Search for Count {
    fn fiber(self: Arc<Self>) -> Fiber {
        Arc::clone(&self.perft).fiber()
    }

    fn progress(&self) -> f64 {
        self.perft.progress()
    }
}

impl Started for Count {
    fn record(&self, findings: &mut Findings) -> bool {
        match self.perft.is_complete().then(|| self.perft.nodes()) {
            Some(Ok(nodes)) => findings.perft = Some(nodes),
            Some(Err(too_many)) => _ = findings.error.get_or_insert(too_many),
            None => {}
        }
        if self.is_divided && findings.perft.is_some() {
            findings.divide = self.perft.divide();
        }
        findings.perft.is_some()
    }
}
