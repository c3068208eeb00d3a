//! All that a worker is told about a batch, apart from its tasks.

use std::sync::Arc;
use std::time::Duration;

use super::analysis::ANALYSES;
use super::limits::Limits;
use super::needs::{Given, Grading, Spelling};
use super::questions::Questions;
use super::selection::Selection;
use crate::base::error::error;
use crate::chess::answer::column::Needs;
use crate::chess::{Column, Options, Size};
use crate::{Error, Kernel};

#[derive(Clone, Debug, Default)]
pub(crate) struct Work {
    pub questions: Questions,
    pub conditions: Vec<String>,
    pub first_match: bool,
    /// Those two once they are [bound](Self::bind). `None` where every row is wanted.
    pub selection: Option<Arc<Selection>>,
    pub time_limit: Option<Duration>,
    pub skip_cache: bool,
    /// The comments of games are read.
    pub annotations: bool,
    /// Each claimed move is somewhere in its text.
    pub extracts: bool,
    /// What the analyses find is returned only as columns, and one that no column needs does not run.
    pub columns_only: bool,
}

impl Work {
    /// Whether boards may be left out.
    pub fn selects(&self) -> bool {
        !self.conditions.is_empty() || self.first_match
    }

    /// Parses the conditions, and fits the analyses to the columns that are returned or tested.
    pub(super) fn bind(&mut self, grading: Grading) -> Result<(), Error> {
        if self.selects() && self.selection.is_none() {
            let given = Given {
                questions: &self.questions,
                grading,
                verifies: false,
                spelling: Spelling::KEYS,
            };
            self.selection =
                Some(Selection::new(&self.conditions, self.first_match, given)?.into());
        }
        let tested = self.selection.iter().flat_map(|selection| selection.columns);
        self.questions
            .columns
            .extend(tested.clone().filter(|column| column.needs().starts_analysis()));
        let used = self.questions.columns.iter().chain(tested).collect();
        self.questions.adapt_to(used, self.columns_only);
        self.annotations |= self.questions.plies && used.iter().any(Column::is_of_comments);
        Ok(())
    }

    /// Binds it, checks it against a worker's limits, and fills in what the worker chooses.
    pub fn prepare(
        &mut self,
        grading: Grading,
        limits: &Limits,
        kernel: Kernel,
    ) -> Result<(), Error> {
        self.bind(grading)?;
        let questions = &mut self.questions;
        ANALYSES.iter().try_for_each(|analysis| analysis.check(questions, limits))?;
        if questions.columns.contains(Column::MoveIds) && questions.options.size != Size::STANDARD {
            return Err(error!(Unsupported, "move_ids needs an 8x8 board"));
        } else if questions.plies && questions.columns.any_needs(Needs::WholeGame) {
            return Err(error!(Malformed, "a column about a whole game does not go with plies"));
        } else if self.annotations && !questions.plies {
            return Err(error!(Malformed, "annotations needs plies"));
        }
        let usual =
            Options { usual_side: None, assume_castling: false, kernel, ..questions.options };
        questions.options = if questions.as_problems { usual.for_problems() } else { usual };
        self.time_limit = self.time_limit.into_iter().chain(limits.max_task_time).min();
        Ok(())
    }

    /// Whether the column's value is needed, to return it or to test it.
    #[inline]
    pub fn computes(&self, column: Column) -> bool {
        self.questions.columns.contains(column)
            || self.selection.as_ref().is_some_and(|selection| selection.columns.contains(column))
    }

    pub fn computes_any(&self, test: impl Fn(Column) -> bool) -> bool {
        let tested = self.selection.iter().flat_map(|selection| selection.columns);
        self.questions.columns.iter().chain(tested).any(test)
    }

    /// About how many times as long as usual the conditions make a row take. It is at least 1.
    pub fn slowdown(&self) -> usize {
        self.selection.as_ref().map_or(1, |selection| selection.slowdown)
    }
}
