//! What a run has to say once it knows all its rows.

use super::error::{DatasetError, file_error};
use super::plan::Plan;
use super::tally::Tally;
use crate::chess::MoveStatus;

impl Plan {
    /// Finds the parameters that turned out to have no row to work on.
    pub fn check_use(&self, tally: &Tally, warn: &dyn Fn(&str)) -> Result<(), DatasetError> {
        let (hints, questions) = (&self.hints, &self.questions);
        if tally.results.stated == 0 && tally.results.missing > 0 {
            return Err(file_error!(
                "no row states a result; result_agrees looks for a Result tag, a result such as 1-0 \
                 after the moves, or a column result or winner"
            ));
        } else if !self.filter.conditions.is_empty() && tally.kept < tally.rows {
            // The rows that were left out might have had a use for them.
            return Ok(());
        }
        let about_boards = [
            ("fen", questions.fen),
            ("explain", questions.explain),
            ("grade", hints.grade_column.is_some()),
            ("mate", questions.mate.is_some_and(|mate| mate.max_moves > 0)),
            ("mate_column", hints.mate_column.is_some()),
            ("perft", questions.perft_depth.is_some()),
        ];
        let has_only_counts = tally.counts > 0 && tally.verdicts == [0; 4];
        for (key, _) in
            about_boards.into_iter().filter(|&(_, is_given)| is_given && has_only_counts)
        {
            warn(&hints.spelling.phrase(&[key, " did nothing, since no row has a board"]));
        }
        if self.requires_claims && tally.agree + tally.disagree + tally.unchecked == 0 {
            return Err(file_error!(
                "no row states a claim; {} looks for EPD operations such as `D1 20`, `dm 2` or `bm #2`, \
                 a column `mate_in`, or the Moves and a theme `mateInN` of a Lichess puzzle",
                hints.spelling.of("verify")
            ));
        }
        Ok(())
    }

    pub fn extraction_hint(&self, tally: &Tally) -> Option<String> {
        let (unreadable, extract) =
            (tally.statuses[MoveStatus::Unreadable as usize], self.hints.spelling.of("extract"));
        (self.hints.extract.is_none() && 2 * unreadable > tally.statuses.iter().sum()).then(|| {
            format!("Most answers are unreadable; {extract} finds the move in a longer text.")
        })
    }

    /// Whether an error would go unseen, since it has no column, or a filter that does not name it hides it.
    #[cfg(feature = "python")]
    pub fn hides_errors(&self) -> bool {
        let is_error =
            |name: &String| matches!(name.trim_start_matches("queenside_"), "error" | "error_code");
        let has_column = self.columns.as_ref().is_none_or(|names| names.iter().any(is_error));
        let filter = &self.filter;
        let is_named =
            filter.kinds().any(|kind| kind == "error") || filter.names.iter().any(is_error);
        let leaves_out =
            !filter.only.is_empty() || !filter.conditions.is_empty() || filter.first_match;
        !is_named && (leaves_out || !has_column)
    }
}
