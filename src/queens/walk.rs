//! Visits solutions one at a time, in lexicographic order, on a board of any size with few queens missing.
//!
//! Each empty row keeps a mask of the empty columns that are still open to it. A new queen clears
//! what it attacks from the rows below, and is taken back at once if that leaves one with nothing.

use super::Cell;
use super::problem::Rest;
use crate::search::pause;

/// The most empty rows.
pub(super) const MAX_ROWS: usize = 32;

pub(super) struct Walk {
    rest: Rest,
    /// By row and column of a queen, what it leaves open in each row. All count only the empty ones.
    spares: Vec<[u32; MAX_ROWS]>,
    /// By depth: what is open in each row before that depth's queen. Its own row holds the untried.
    open: Vec<[u32; MAX_ROWS]>,
    depth: usize,
    /// A board with no empty row is its one solution, unless that was given already.
    is_over: bool,
}

impl Walk {
    /// At least the size of its masks.
    pub const BYTES: usize = 8 * MAX_ROWS.pow(3);

    /// Starts at the first solution that comes after `after`, which need not be one itself.
    pub fn new(rest: Rest, after: Option<&[u32]>) -> Self {
        let mask = |row: u32, is_open: &dyn Fn(Cell) -> bool| {
            let open = rest
                .columns
                .iter()
                .enumerate()
                .filter(|&(_, &column)| is_open(Cell { row, column }));
            open.fold(0, |mask, (index, _)| mask | 1 << index)
        };
        let masks = |is_open: &dyn Fn(Cell) -> bool| {
            std::array::from_fn(|row| rest.rows.get(row).map_or(!0, |&row| mask(row, is_open)))
        };
        let queens = rest
            .rows
            .iter()
            .flat_map(|&row| rest.columns.iter().map(move |&column| Cell { row, column }));
        let spared_by = |queen: Cell| {
            masks(&|cell| {
                cell.row == queen.row
                    || ![0, cell.row.abs_diff(queen.row)]
                        .contains(&cell.column.abs_diff(queen.column))
            })
        };
        let spares = queens.map(spared_by).collect();
        let open = vec![masks(&|cell| rest.clashes(cell) == 0); rest.rows.len() + 1];
        let mut walk = Self { rest, spares, open, depth: 0, is_over: false };
        if let Some(after) = after {
            walk.skip_to(after);
        }
        walk
    }

    /// Follows `after` down the rows for as long as a solution could start as it does.
    fn skip_to(&mut self, after: &[u32]) {
        for (row, &column) in (0..).zip(after) {
            if self.rest.rows.get(self.depth) != Some(&row) {
                match self.rest.solution[row as usize].cmp(&column) {
                    std::cmp::Ordering::Equal => continue,
                    std::cmp::Ordering::Greater => return,
                    std::cmp::Ordering::Less => break,
                }
            }
            let lower = self.rest.columns.partition_point(|&other| other < column);
            let untried = &mut self.open[self.depth][self.depth];
            *untried &= u32::MAX.unbounded_shl(lower as u32);
            let is_open =
                untried.unbounded_shr(lower as u32) & 1 == 1 && self.rest.columns[lower] == column;
            if !is_open || !self.descend() {
                return;
            }
        }
        self.back_up();
    }

    /// Takes the first untried square of the current row. True if the rows below can go on from it.
    #[inline]
    fn descend(&mut self) -> bool {
        let depth = self.depth;
        let untried = &mut self.open[depth][depth];
        let column = untried.trailing_zeros() as usize;
        *untried &= *untried - 1;
        let (spares, above) =
            (&self.spares[depth * self.rest.columns.len() + column], self.open[depth]);
        let mut below: [u32; MAX_ROWS] = std::array::from_fn(|row| above[row] & spares[row]);
        below[depth] = !0;
        // No later queen may empty the mask of a row that has its own.
        below[..depth].fill(!0);
        self.rest.solution[self.rest.rows[depth] as usize] = self.rest.columns[column];
        self.open[depth + 1] = below;
        let can_go_on = below.iter().fold(true, |all, &open| all & (open != 0));
        self.depth += usize::from(can_go_on);
        can_go_on
    }

    fn back_up(&mut self) {
        self.is_over = self.depth == 0;
        self.depth = self.depth.saturating_sub(1);
    }

    /// The queen's column in each row.
    pub async fn next(&mut self) -> Option<&[u32]> {
        let mut steps = 0_u32;
        while !self.is_over {
            if self.depth == self.rest.rows.len() {
                self.back_up();
                return Some(&self.rest.solution);
            } else if self.open[self.depth][self.depth] == 0 {
                self.back_up();
            } else {
                self.descend();
            }
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(1024) {
                pause().await;
            }
        }
        None
    }
}
