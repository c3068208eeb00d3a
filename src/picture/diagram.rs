//! What a picture shows.

use std::collections::{BTreeMap, BTreeSet};

use crate::chess::Piece;

/// What a square stands out for. A later one hides an earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mark {
    Attacked,
    Pinned,
    Escape,
    Checked,
    Checker,
    Blocked,
    Placed,
}

impl Mark {
    pub(super) fn meaning(self) -> &'static str {
        ["attacked", "pinned", "king can go", "in check", "gives check", "blocked", "placed"]
            [self as usize]
    }
}

/// A row and a column, from the top left.
pub(super) type Place = (usize, usize);

/// A board to draw.
pub(crate) struct Diagram {
    pub(super) row_labels: Vec<String>,
    pub(super) column_labels: Vec<String>,
    pub(super) pieces: BTreeMap<Place, Piece>,
    pub(super) marks: BTreeMap<Place, Mark>,
    /// From each checker to the king.
    pub(super) arrows: Vec<(Place, Place)>,
    pub(super) caption: Vec<String>,
    pub(super) has_legend: bool,
    /// Text that is of use in a terminal, where it can be copied.
    pub(super) footnotes: Vec<String>,
}

impl Diagram {
    /// With no words around the board, for a page that has its own.
    pub fn bare(self) -> Self {
        Self { caption: Vec::new(), has_legend: false, ..self }
    }

    /// The bottom left square is dark.
    pub(super) fn is_dark(&self, (row, column): Place) -> bool {
        (self.row_labels.len() - 1 - row + column).is_multiple_of(2)
    }

    /// The marks that are on the board, the most important first.
    pub(super) fn legend(&self) -> impl Iterator<Item = Mark> + use<> {
        let marks = self.marks.values().copied().filter(|_| self.has_legend);
        marks.collect::<BTreeSet<_>>().into_iter().rev()
    }
}
