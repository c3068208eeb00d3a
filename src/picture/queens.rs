//! A diagram of an N-Queens solution.

use super::diagram::{Diagram, Mark};
use crate::chess::{Color, Piece, Role};
use crate::queens::{Cell, Problem};

impl Diagram {
    /// `columns` holds the queen's column in each row.
    pub fn of_queens(problem: &Problem, columns: &[u32], caption: String) -> Self {
        let labels: Vec<String> = (0..problem.n()).map(|line| line.to_string()).collect();
        let queen = Piece { color: Color::White, role: Role::Queen };
        let marked = |cells: &[Cell], mark| -> Vec<_> {
            cells.iter().map(|cell| ((cell.row as usize, cell.column as usize), mark)).collect()
        };
        let marks =
            [marked(problem.blocked(), Mark::Blocked), marked(problem.placed(), Mark::Placed)];
        Self {
            row_labels: labels.clone(),
            column_labels: labels,
            pieces: columns
                .iter()
                .enumerate()
                .map(|(row, &at)| ((row, at as usize), queen))
                .collect(),
            marks: marks.into_iter().flatten().collect(),
            arrows: Vec::new(),
            caption: vec![caption],
            has_legend: true,
            footnotes: Vec::new(),
        }
    }
}
