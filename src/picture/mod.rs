//! Boards as pictures, for a terminal and as SVG.

mod canvas;
mod chess;
mod drawing;
mod queens;
mod terminal;

use std::collections::BTreeMap;

use crate::chess::Piece;
pub(crate) use canvas::Svg;
pub(crate) use drawing::svg;

/// What a square stands out for. A later one hides an earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Attacked,
    Pinned,
    Escape,
    Checked,
    Checker,
    Blocked,
    Placed,
}

impl Mark {
    fn meaning(self) -> &'static str {
        ["attacked", "pinned", "king can go", "in check", "gives check", "blocked", "placed"]
            [self as usize]
    }
}

/// A row and a column, from the top left.
type Place = (usize, usize);

/// A board to draw.
pub(crate) struct Diagram {
    row_labels: Vec<String>,
    column_labels: Vec<String>,
    pieces: BTreeMap<Place, Piece>,
    marks: BTreeMap<Place, Mark>,
    /// From each checker to the king.
    arrows: Vec<(Place, Place)>,
    caption: Vec<String>,
    /// Text that is of use in a terminal, where it can be copied.
    footnotes: Vec<String>,
}

impl Diagram {
    /// The bottom left square is dark.
    fn is_dark(&self, (row, column): Place) -> bool {
        (self.row_labels.len() - 1 - row + column).is_multiple_of(2)
    }

    /// The marks that are on the board, the most important first.
    fn legend(&self) -> impl Iterator<Item = Mark> + use<> {
        self.marks.values().copied().collect::<std::collections::BTreeSet<_>>().into_iter().rev()
    }
}
