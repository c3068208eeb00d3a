//! Finds a solution by local search. It never ends where there is none.
//!
//! Every row gets a column of its own, so only diagonals and blocked squares can clash. A greedy start
//! leaves few clashes, and swapping the columns of two rows removes those.

use crate::base::search::{pause, try_each};
use crate::queens::Cell;
use crate::queens::problem::Rest;

/// Random columns that the greedy start tries for a row.
const TRIES: usize = 64;

struct Repair {
    rest: Rest,
    /// A linear congruential generator: the same problem always gets the same solution.
    seed: u64,
    steps: u32,
}

pub(super) async fn solve(rest: Rest) -> Vec<u32> {
    let mut repair = Repair { rest, seed: 1, steps: 0 };
    loop {
        repair.scatter().await;
        if repair.mend().await {
            let Rest { rows, columns, mut solution, .. } = repair.rest;
            rows.into_iter().zip(columns).for_each(|(row, column)| solution[row as usize] = column);
            return solution;
        }
        let rows = 0..repair.rest.rows.len();
        let take_off = |index| {
            repair.rest.remove(repair.queen(index));
            Some(())
        };
        try_each(rows, take_off).await;
    }
}

impl Repair {
    fn queen(&self, index: usize) -> Cell {
        Cell { row: self.rest.rows[index], column: self.rest.columns[index] }
    }

    async fn random_below(&mut self, bound: usize) -> usize {
        self.steps = self.steps.wrapping_add(1);
        if self.steps.is_multiple_of(2048) {
            pause().await;
        }
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (((self.seed >> 32) * bound as u64) >> 32) as usize
    }

    async fn scatter(&mut self) {
        let count = self.rest.rows.len();
        for index in 0..count {
            for _ in 0..TRIES {
                let other = index + self.random_below(count - index).await;
                self.rest.columns.swap(index, other);
                if self.rest.clashes(self.queen(index)) == 0 {
                    break;
                }
            }
            self.rest.add(self.queen(index));
        }
    }

    /// False if it gets stuck.
    async fn mend(&mut self) -> bool {
        let count = self.rest.rows.len();
        // A queen is on both of its own diagonals.
        let is_clashing =
            |repair: &Self, index: usize| repair.rest.clashes(repair.queen(index)) > 2;
        let mut suspects = Vec::new();
        let examine = |index| {
            suspects.extend(is_clashing(self, index).then_some(index));
            Some(())
        };
        try_each(0..count, examine).await;
        for _ in 0..1000 + 100 * count {
            let at = self.random_below(suspects.len()).await;
            let Some(&index) = suspects.get(at) else { return true };
            if !is_clashing(self, index) {
                suspects.swap_remove(at);
                continue;
            }
            let other = self.random_below(count).await;
            if other != index && self.try_swap(index, other) && is_clashing(self, other) {
                suspects.push(other);
            }
        }
        false
    }

    /// Swaps two rows' columns, unless that makes more clashes.
    fn try_swap(&mut self, a: usize, b: usize) -> bool {
        let before = self.lift(a) + self.lift(b);
        self.rest.columns.swap(a, b);
        if self.set_down(a) + self.set_down(b) <= before {
            return true;
        }
        self.lift(a);
        self.lift(b);
        self.rest.columns.swap(a, b);
        self.set_down(a);
        self.set_down(b);
        false
    }

    /// Returns the clashes that go with it.
    fn lift(&mut self, index: usize) -> u32 {
        self.rest.remove(self.queen(index));
        self.rest.clashes(self.queen(index))
    }

    /// Returns the clashes that come with it.
    fn set_down(&mut self, index: usize) -> u32 {
        let clashes = self.rest.clashes(self.queen(index));
        self.rest.add(self.queen(index));
        clashes
    }
}
