//! Finds a solution or proves that there is none, by backtracking in memory that grows only with N.
//!
//! Every row and every column needs a queen, so it always branches on the one with the fewest open
//! squares. That finds a dead end as soon as any line has none. [`Tightest`] does the same on
//! masks, where the queens that are missing are few enough for those.

use crate::base::search::pause;
use crate::queens::Cell;
use crate::queens::board::{Board, Spares};
use crate::queens::problem::Rest;
use crate::queens::tightest::Tightest;

#[derive(Clone, Copy)]
enum RowOrColumn {
    Row(u32),
    Column(u32),
}

struct Search {
    /// Its rows and columns are those that are still empty.
    rest: Rest,
    steps: usize,
}

pub(super) async fn solve(mut rest: Rest) -> Option<Vec<u32>> {
    if rest.rows.len() <= Board::MAX_SIDE as usize {
        let spares = Spares::new(&rest.rows, &rest.columns);
        Tightest::new(&spares).solve(Board::of_rest(&rest)).await?.complete(&mut rest);
        return Some(rest.solution);
    }
    let mut search = Search { rest, steps: 0 };
    // Each queen so far, with the line that it was chosen on and its place along it.
    let mut path: Vec<(RowOrColumn, usize, Cell)> = Vec::new();
    while !search.rest.rows.is_empty() {
        let (mut line, mut from) = (search.tightest_line().await, 0);
        loop {
            if let Some((place, queen)) =
                search.open_squares(line).find(|&(place, _)| place >= from)
            {
                path.push((line, place, queen));
                break;
            }
            let (earlier, place, queen) = path.pop()?;
            search.take_back(queen);
            (line, from) = (earlier, place + 1);
        }
        search.put(path[path.len() - 1].2);
    }
    Some(search.rest.solution)
}

impl Search {
    fn open_squares(&self, line: RowOrColumn) -> impl Iterator<Item = (usize, Cell)> {
        let cell = move |place: usize| match line {
            RowOrColumn::Row(row) => Cell { row, column: self.rest.columns[place] },
            RowOrColumn::Column(column) => Cell { row: self.rest.rows[place], column },
        };
        (0..self.rest.rows.len())
            .map(cell)
            .enumerate()
            .filter(|&(_, cell)| self.rest.clashes(cell) == 0)
    }

    async fn tightest_line(&mut self) -> RowOrColumn {
        /// Beyond this many open squares, one line is as good as another.
        const PLENTY: usize = 32;
        let (mut fewest, mut tightest) = (PLENTY, RowOrColumn::Row(self.rest.rows[0]));
        for index in 0..self.rest.rows.len() {
            for line in [
                RowOrColumn::Row(self.rest.rows[index]),
                RowOrColumn::Column(self.rest.columns[index]),
            ] {
                let last_looked_at = self.open_squares(line).take(fewest).enumerate().last();
                let open = last_looked_at.map_or(0, |(count, _)| count + 1);
                self.steps += last_looked_at
                    .filter(|_| open == fewest)
                    .map_or(self.rest.rows.len(), |(_, (place, _))| place + 1);
                if open < fewest {
                    (fewest, tightest) = (open, line);
                }
            }
            if self.steps > 20_000 {
                self.steps = 0;
                pause().await;
            }
            if fewest == 0 {
                break;
            }
        }
        tightest
    }

    fn put(&mut self, queen: Cell) {
        self.rest.add(queen);
        self.rest.solution[queen.row as usize] = queen.column;
        self.rest.rows.retain(|&row| row != queen.row);
        self.rest.columns.retain(|&column| column != queen.column);
    }

    fn take_back(&mut self, queen: Cell) {
        self.rest.remove(queen);
        for (lines, line) in
            [(&mut self.rest.rows, queen.row), (&mut self.rest.columns, queen.column)]
        {
            lines.insert(lines.partition_point(|&other| other < line), line);
        }
    }
}
