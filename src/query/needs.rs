//! Which columns and filters a query can have, and which columns it has where it names none.

use super::questions::Questions;
use crate::chess::answer::column::Needs;
use crate::chess::{Column, Keys};

/// Writes the name of a parameter as a front's users know it, such as `--any-mate` for `any_mate`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spelling(pub fn(&str) -> String);

impl Default for Spelling {
    fn default() -> Self {
        Self::FLAGS
    }
}

impl Spelling {
    /// As in JSON.
    pub const KEYS: Self = Self(str::to_owned);
    pub const FLAGS: Self = Self(|key| format!("--{}", key.replace('_', "-")));

    pub fn of(self, key: &str) -> String {
        self.0(key)
    }

    /// Each mistake comes with whether it was made, and with the parts of its [phrase](Self::phrase).
    pub fn first_mistake(self, mistakes: &[(bool, &[&str])]) -> Result<(), String> {
        mistakes
            .iter()
            .find(|(is_made, _)| *is_made)
            .map_or(Ok(()), |(_, parts)| Err(self.phrase(parts)))
    }

    /// The parts are in turn the name of a parameter, and other words.
    pub fn phrase(self, parts: &[&str]) -> String {
        let spell = |(place, &part): (usize, &&str)| {
            if place % 2 == 0 { self.0(part) } else { part.into() }
        };
        parts.iter().enumerate().map(spell).collect()
    }
}

/// What each board comes with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Grading {
    Nothing,
    Claim,
    ClaimAndKey,
}

impl Grading {
    pub fn new(has_claim: bool, has_key: bool) -> Self {
        match (has_claim, has_key) {
            (false, _) => Self::Nothing,
            (true, false) => Self::Claim,
            (true, true) => Self::ClaimAndKey,
        }
    }
}

/// All that decides whether a column can have values.
#[derive(Clone, Copy)]
pub(crate) struct Given<'a> {
    pub questions: &'a Questions,
    pub grading: Grading,
    /// The rows state mates or perft counts, which are checked by searches of their own.
    pub verifies: bool,
    pub spelling: Spelling,
}

impl Given<'_> {
    fn grades(self) -> bool {
        self.grading != Grading::Nothing
    }

    /// `name` is what the user called the column.
    pub fn check_column(self, column: Column, name: &str) -> Result<(), String> {
        let Questions { mate, perft_depth, plies, .. } = *self.questions;
        let missing: &[&str] = match column.needs() {
            Needs::Plies if !plies => &["plies"],
            Needs::WholeGame if plies => {
                let plies = self.spelling.of("plies");
                return Err(format!(
                    "the column {name} is about a whole game, and does not go with {plies}"
                ));
            }
            Needs::Grade if !self.grades() => &["grade"],
            Needs::AnswerKey if self.grading != Grading::ClaimAndKey => &["answer_key"],
            Needs::Move | Needs::MateAfterMove | Needs::EndgameAfterMove
                if !plies && !self.grades() =>
            {
                &["plies", " or ", "grade"]
            }
            Needs::Mate | Needs::Perft if self.verifies => return Ok(()),
            Needs::Perft | Needs::Divide if perft_depth.is_none() => &["perft"],
            needs if needs.has_mate_search() && mate.is_none() => &["mate"],
            Needs::Duals if mate.is_some_and(|query| query.any_mate) => {
                &["mate", " without ", "any_mate"]
            }
            _ => return Ok(()),
        };
        Err(format!("the column {name} needs {}", self.spelling.phrase(missing)))
    }

    /// It fails where no row could be of the filter's kind.
    pub fn check_filter(self, name: &str) -> Result<(), String> {
        let missing: &[&str] = match (name, self.questions.mate) {
            ("mate" | "unique_key" | "unique_line" | "missed_mate", None) => &["mate"],
            ("unique_key" | "unique_line", Some(query)) if query.any_mate => {
                &["mate", " without ", "any_mate"]
            }
            ("unique_key" | "unique_line", Some(query)) if query.keys == Keys::One => {
                &["keys", " shortest or ", "keys", " all"]
            }
            ("missed_mate", Some(query)) if query.defending => &["mate", " without ", "defending"],
            ("missed_mate", _) if !self.grades() && !self.questions.plies => {
                &["plies", " or ", "grade"]
            }
            ("bad_move", _) if !self.grades() => &["grade"],
            ("disagrees", _) if !self.verifies => &["verify"],
            _ => return Ok(()),
        };
        Err(format!("the filter {name} needs {}", self.spelling.phrase(missing)))
    }

    /// Any other column comes only by name, so that a new one changes no command's output.
    pub fn usual_columns(self) -> Vec<Column> {
        use Column::*;
        let Questions { fen, explain, mate, perft_depth, perft_divide, plies, .. } =
            *self.questions;
        let has_mate = mate.is_some() || self.verifies;
        let groups: [(bool, &[Column]); _] = [
            (plies, &[Row, Ply, Fen, Played, PlayedSan, Verdict, SideToMove, LegalMoves, Draws]),
            (!plies, &[Row, Input, Verdict, SideToMove, LegalMoves, Draws, Oddities, LoneKing]),
            (fen && !plies, &[Fen]),
            (explain, &[Checkers, KingEscapes, Pinned, Moves, MovesSan, Attacks]),
            (has_mate, &[MateStatus, MateIn]),
            (mate.is_some_and(|query| query.any_mate), &[MateWithin]),
            (has_mate, &[NoneWithin, Keys, Line]),
            (self.grades(), &[PlayedStatus, Played, PlayedSan, PlayedVerdict]),
            (self.grading == Grading::ClaimAndKey, &[PlayedRight, PliesRight]),
            (self.grades() && mate.is_some(), &[PlayedMateIn]),
            (perft_depth.is_some() || self.verifies, &[Perft]),
            (perft_divide, &[Divide]),
            (true, &[Error, ErrorCode]),
        ];
        let mut columns = Vec::with_capacity(16);
        groups
            .into_iter()
            .filter(|&(is_usual, _)| is_usual)
            .for_each(|(_, group)| columns.extend(group));
        columns
    }
}
