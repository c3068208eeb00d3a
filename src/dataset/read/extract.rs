//! What part of a claimed move's cell is sent to be graded.

use crate::dataset::plan::Extract;

/// A longer answer is not one move, so it need not travel.
const MAX_CLAIM_BYTES: usize = 4096;

#[inline]
pub(super) fn claim_in<'a>(cell: &'a str, extract: Option<&Extract>) -> &'a str {
    match extract {
        None if cell.len() > MAX_CLAIM_BYTES => "",
        None | Some(Extract::BuiltIn) => cell,
        Some(Extract::Pattern(pattern)) => {
            let Some(found) = pattern.captures_iter(cell).last() else { return "" };
            // Only a pattern with no group gives the whole match.
            let mut groups = found.iter().skip(usize::from(found.len() > 1));
            groups.find_map(|group| group).map_or("", |group| group.as_str())
        }
    }
}
