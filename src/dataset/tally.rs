//! The counts behind the closing summary.

use serde::{Deserialize, Serialize};

use super::rows::answer::Answer;
use super::rows::chunk::ResultCount;
use super::rows::ordinary::OrdinaryRows;
use super::verify::Finding;
use crate::chess::{Column, Value, Verdict};

/// It is part of the resume file, so a new field needs a default.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub rows: u64,
    /// Safe, check, checkmate and stalemate. With `--where` these, the counts and the graded moves are
    /// of the kept rows, since most others are never judged.
    pub verdicts: [u64; 4],
    pub counts: u64,
    pub errors: u64,
    pub first_error: Option<String>,
    pub agree: u64,
    pub disagree: u64,
    pub kept: u64,
    /// Rows that state a claim, which could not be checked.
    #[serde(default)]
    pub unchecked: u64,
    /// Those of them whose mate is proven, though not that it is the shortest.
    #[serde(default)]
    pub mates_proven: u64,
    /// With `--plies`, the positions of the rows. The other counts are then of those.
    #[serde(default)]
    pub plies: u64,
    /// The graded moves, by their status, and those that give mate.
    #[serde(default)]
    pub statuses: [u64; 4],
    #[serde(default)]
    pub mating: u64,
    /// The claims that have an answer key: the wrong ones, and the right ones.
    #[serde(default)]
    pub scored: [u64; 2],
    #[serde(default)]
    pub results: ResultCount,
}

impl Tally {
    /// Takes in the rows that follow.
    pub(super) fn append(&mut self, more: Self) {
        self.rows += more.rows;
        self.verdicts.iter_mut().zip(more.verdicts).for_each(|(rows, more)| *rows += more);
        self.counts += more.counts;
        self.errors += more.errors;
        self.first_error = self.first_error.take().or(more.first_error);
        self.agree += more.agree;
        self.disagree += more.disagree;
        self.kept += more.kept;
        self.unchecked += more.unchecked;
        self.mates_proven += more.mates_proven;
        self.plies += more.plies;
        self.statuses.iter_mut().zip(more.statuses).for_each(|(rows, more)| *rows += more);
        self.mating += more.mating;
        self.scored.iter_mut().zip(more.scored).for_each(|(rows, more)| *rows += more);
        self.results.append(more.results);
    }

    /// Takes in rows that are all kept.
    pub(super) fn add_ordinary(&mut self, ordinary: &OrdinaryRows) {
        self.rows += ordinary.rows.len() as u64;
        self.add_kept(ordinary.answers());
    }

    /// Takes in ordinary answers of one run.
    #[inline]
    pub(super) fn add_kept<'a>(&mut self, answers: impl Iterator<Item = Answer<'a>>) {
        let mut answers = answers.peekable();
        if answers.peek().is_some_and(|first| first.board.array(Column::PlayedStatus).is_some()) {
            return answers.for_each(|answer| self.add(&answer, true));
        }
        // Each verdict has 32 bits of one sum, since to count in memory takes longer than all the rest.
        const ONES: [u128; 4] = [1, 1 << 32, 1 << 64, 1 << 96];
        let sum: u128 =
            answers.filter_map(|answer| Some(ONES[answer.board.verdict? as usize])).sum();
        for (index, rows) in self.verdicts.iter_mut().enumerate() {
            let more = u64::from((sum >> (32 * index)) as u32);
            (*rows, self.kept) = (*rows + more, self.kept + more);
        }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, answer: &Answer, kept: bool) {
        self.kept += u64::from(kept);
        if let Some(verdict) = answer.board.verdict {
            self.verdicts[verdict as usize] += 1;
        }
        self.counts += u64::from(answer.queens.is_some() && answer.error.is_none());
        if let Some(status) = answer.played_status() {
            self.statuses[status as usize] += 1;
            self.mating += u64::from(
                answer.board.plain_text(Column::PlayedVerdict)
                    == Some(Verdict::Checkmate.name().as_bytes()),
            );
            if let Some(Value::Flag(is_right)) = answer.board.value(Column::PlayedRight) {
                self.scored[usize::from(is_right)] += 1;
            }
        }
        self.add_faults(answer);
    }

    /// Takes in only what no filter may hide: an error, and the outcome of a check.
    #[inline(always)]
    pub(super) fn add_faults(&mut self, answer: &Answer) {
        if let Some(error) = &answer.error {
            self.errors += 1;
            self.first_error.get_or_insert_with(|| error.to_string());
        }
        match answer.verified.as_ref().map(|verified| verified.agrees()) {
            Some(Some(true)) => self.agree += 1,
            Some(Some(false)) => self.disagree += 1,
            Some(None) => {
                self.unchecked += 1;
                let finding = answer.verified.as_ref().map(|verified| &verified.finding);
                self.mates_proven += u64::from(finding == Some(&Finding::Mates));
            }
            None => {}
        }
    }
}
