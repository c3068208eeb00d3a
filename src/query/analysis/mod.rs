//! The analyses: searches that fill columns. Several may run on one board, where they take turns.
//!
//! A new analysis is a module here, and a line in [`ANALYSES`].

mod endgame;
mod helpmate;
mod mate;
mod perft;

use std::sync::Arc;

use super::limits::Limits;
use super::questions::Questions;
use super::work::Work;
use crate::Error;
use crate::base::search::Search;
use crate::chess::answer::findings::Findings;
use crate::chess::{Column, Flags, Game, MateSolver, StatedResult, Tablebase, Turn};
pub(crate) use endgame::look_up_endgame;

pub(crate) const ANALYSES: [&dyn Analysis; 4] = [
    &mate::MateAnalysis,
    &perft::PerftAnalysis,
    &helpmate::HelpmateAnalysis,
    &endgame::EndgameAnalysis,
];

/// The table of columns says by their `Needs` which analysis fills which.
pub(crate) trait Analysis: Sync {
    /// `None` unless the questions ask for this analysis.
    fn cost(&self, questions: &Questions) -> Option<Cost>;

    /// Turns on the parameters that the `used` columns need. With `drops_unused`, it turns off the others.
    fn adapt(&self, _questions: &mut Questions, _used: Flags<Column>, _drops_unused: bool) {}

    /// Refuses parameters that are over a limit, or that do not go together.
    fn check(&self, _questions: &Questions, _limits: &Limits) -> Result<(), Error> {
        Ok(())
    }

    /// It must take only a moment, and allocate nothing large. `None` if this board needs no search.
    fn start(
        &self,
        subject: Subject,
        work: &Work,
        tools: Tools,
    ) -> Result<Option<Arc<dyn Started>>, Error>;
}

/// An analysis of one position, which runs as its fibers are stepped.
pub(crate) trait Started: Search {
    /// Adds what is known so far. It returns false where a value is missing, and its columns cannot show
    /// by themselves that time ran out.
    fn record(&self, findings: &mut Findings) -> bool;

    /// Whether several fibers may run at once.
    fn can_share(&self) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub length: Length,
    pub memory: Memory,
    /// Whether the analysis may have to wait for an endgame table to be built.
    pub may_wait_for_table: bool,
}

/// How long an analysis takes on one board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Length {
    /// As quick as a verdict, once a table is built.
    Lookup,
    /// Always less than it would take to schedule it.
    Short,
    MostlyShort,
    Long,
}

/// What an analysis holds, beyond the stack of a search and the hash table.
#[derive(Clone, Copy)]
pub(crate) enum Memory {
    /// For each thread that works on it, and for its answer.
    Bytes { fiber: usize, answer: usize },
    /// As much as a thread may have, which is [`Tools::thread_bytes`].
    ThreadShare,
}

/// The position to analyse.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub game: &'a Game,
    /// The game's next move, or the claimed one if it is legal.
    pub played: Option<Turn>,
    /// What a game that ends here claims.
    pub result: Option<StatedResult>,
}

/// What a worker lends to its analyses.
#[derive(Clone, Copy)]
pub(crate) struct Tools<'a> {
    /// It owns the hash table.
    pub solver: &'a MateSolver,
    pub tables: &'a Tablebase,
    pub thread_bytes: usize,
}
