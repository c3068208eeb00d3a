//! Runs a plan: its [`stages`] read, answer and encode the rows, and the calling thread writes them in order.
//! In a scan it hands them to its caller instead.

mod encode;
#[cfg(feature = "python")]
mod scan;
mod sequencer;
mod stages;
mod writer;

use std::path::Path;
use std::sync::Arc;

use super::error::{DatasetError, file_error};
use super::observer::Observer;
use super::options::InputFormat;
use super::plan::Plan;
use super::pool::Pool;
use super::read::{Inputs, find_names};
use super::resume::{self, Journal, Mark};
use super::tally::Tally;
use super::write::{Format, Held, Layout, Output, check_destinations, unknown_names};
use crate::client::blocking::Client;
#[cfg(feature = "python")]
pub(crate) use scan::Scanned;
use stages::Stages;
use writer::Writer;

/// A plan whose inputs are recognised, and which is ready for a fleet.
pub(crate) struct Pipeline<'a> {
    plan: &'a Plan,
    inputs: Inputs,
    journal: Option<Journal>,
    mark: Mark,
}

impl<'a> Pipeline<'a> {
    /// Finds every fault that can be found without writing anything.
    pub fn prepare(
        plan: &'a mut Plan,
        resume: bool,
        observer: &dyn Observer,
    ) -> Result<Self, DatasetError> {
        if resume {
            resume::keep_form(plan);
        }
        plan.hints.plays_moves = plan.questions.plies || plan.writes_games();
        let (leftovers, mut warn) =
            (resume::leftovers(plan), |warning: String| observer.warn(&warning));
        let inputs = Inputs::open(&plan.inputs, &leftovers, &plan.hints, &mut warn)?;
        let unknown = unknown_names(plan, &inputs.sources());
        let can_read_twice = inputs.paths().iter().all(|path| path.is_some_and(Path::is_file));
        if !unknown.is_empty()
            && plan.hints.late_names.is_empty()
            && can_read_twice
            && inputs.sources().iter().any(|source| source.has_others())
        {
            let again = Inputs::open(&plan.inputs, &leftovers, &plan.hints, &mut drop)?;
            plan.hints.late_names = find_names(again, &unknown, plan.threads)?;
        }
        let list_boards = inputs.sources().iter().all(|source| source.lists_boards);
        let are_pgn = inputs.sources().iter().all(|source| source.format == Some(InputFormat::Pgn));
        for destination in plan.destinations_mut() {
            destination.settle_format(list_boards, are_pgn);
            destination.misnomer().into_iter().for_each(&mut warn);
        }
        let other_file = resume::avoid_other_files(plan);
        check_destinations(plan, &inputs.paths())?;
        let mut journal = Journal::for_plan(plan, &inputs.paths(), resume)?;
        if let Some(file) = other_file.as_deref().map(Path::display) {
            let why = format!("{file} is not from a run that can be resumed");
            if resume {
                return Err(file_error!("cannot resume: {why}; move it, or run without --resume"));
            }
            warn(format!("{why}, and is left as it is; this run cannot be resumed"));
            journal.take().inspect(Journal::remove);
        }
        let mark = match &journal {
            Some(journal) if resume => journal.load()?.inspect(|mark| {
                observer.warn(&format!("resuming after row {}", mark.tally.rows));
            }),
            _ => None,
        };
        Ok(Self { plan, inputs, journal, mark: mark.unwrap_or_default() })
    }

    /// Returns the tally of what was written, also where the run ends early.
    pub fn complete(
        self,
        client: &Client,
        observer: &dyn Observer,
    ) -> (Tally, Result<(), DatasetError>) {
        let mut tally = self.mark.tally.clone();
        let outcome = self.drive(client, observer, &mut tally);
        (tally, outcome)
    }

    fn drive(
        self,
        client: &Client,
        observer: &dyn Observer,
        tally: &mut Tally,
    ) -> Result<(), DatasetError> {
        let Self { plan, inputs, journal, mark } = self;
        let mut warn = |warning: String| observer.warn(&warning);
        let layout = Layout::new(plan, &inputs.sources(), &mut warn)?;
        let (layout, pool) = (Arc::new(layout), Pool::start(plan.threads)?);
        let formats = plan
            .destinations()
            .enumerate()
            .map(|(index, to)| Format::new(to, &layout, index > 0, &mut warn).map(Arc::new));
        let formats: Vec<_> = formats.collect::<Result<_, _>>()?;
        let rows_before = if mark.rows.len() < mark.lengths.len() {
            vec![tally.kept, tally.rows.saturating_sub(tally.kept)]
        } else {
            mark.rows
        };
        let outputs = plan.destinations().enumerate().map(|(index, destination)| {
            let resumed =
                mark.lengths.get(index).map(|&bytes| Held { bytes, rows: rows_before[index] });
            Output::open(destination, Arc::clone(&formats[index]), resumed, pool.clone())
        });
        let outputs = outputs.collect::<Result<_, _>>()?;
        if let Some(journal) = journal.as_ref().filter(|_| mark.lengths.is_empty()) {
            journal.remove();
        }
        let total_bytes = inputs.total_bytes();
        let stages = Stages::new(plan, inputs, (&layout, formats), client, pool, tally.rows);
        Writer::new(outputs, journal, tally, observer, total_bytes, plan.filter.limit).run(stages)
    }
}
