//! A backtracking search with no branch that depends on the data.
//!
//! Each row keeps a small buffer of partial boards, one column of the buffer for each mask. A round
//! takes a vector of boards at a time and puts a queen on the lowest untried square of each. It packs
//! the children that can go on into the next row's buffer, and the parents with squares left back
//! into their own. The search goes down a row when that buffer is half full, so memory stays small.

use crate::Kernel;
use crate::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U32s};

/// A row that still needs a queen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Its place on the board. Rows rise through a search, and may skip places.
    pub index: u32,
    /// The columns that nothing outside the search rules out.
    pub allowed: u32,
}

/// The most boards that one round takes.
const ROUND: usize = 256;
/// A buffer with this many boards is worth a round.
const RIPE: usize = ROUND / 2;
/// A power of two over `RIPE + ROUND`. Masking an index with it replaces the bounds check.
const CAPACITY: usize = 512;

type Column = [u32; CAPACITY + MAX_LANES];

/// Partial boards that all need a queen in the same row.
#[repr(C, align(64))]
#[derive(Clone)]
struct Level {
    free_columns: Column,
    /// The squares of this row that are attacked along each kind of diagonal.
    left: Column,
    right: Column,
    untried: Column,
    len: usize,
}

/// A reusable search.
pub(super) struct Frontier {
    kernel: Kernel,
    rows: Vec<Row>,
    levels: Vec<Level>,
    depth: usize,
    /// Every level above this one is empty for good.
    shallowest: usize,
    solutions: u64,
}

impl Frontier {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, rows: Vec::new(), levels: Vec::new(), depth: 0, shallowest: 0, solutions: 0 }
    }

    /// The number of ways to put a queen in each row.
    pub async fn count(&mut self, rows: &[Row]) -> u64 {
        match rows {
            [] => return 1,
            [row] => return row.allowed.count_ones().into(),
            _ => self.start(rows),
        }
        while !self.kernel.run(Advance(self)) {
            pause().await;
        }
        self.solutions
    }

    fn start(&mut self, rows: &[Row]) {
        const EMPTY: Column = [0; CAPACITY + MAX_LANES];
        if self.levels.len() < rows.len() {
            let empty =
                Level { free_columns: EMPTY, left: EMPTY, right: EMPTY, untried: EMPTY, len: 0 };
            self.levels.resize(rows.len(), empty);
        }
        rows.clone_into(&mut self.rows);
        (self.depth, self.shallowest, self.solutions) = (0, 0, 0);
        let root = &mut self.levels[0];
        (root.free_columns[0], root.left[0], root.right[0], root.untried[0]) =
            (!0, 0, 0, rows[0].allowed);
        root.len = 1;
    }

    /// Tries one more square on each of the last boards of the current level.
    /// With `LAST`, the children have one row left, so they are counted instead of stored.
    #[inline(always)]
    fn round<V: U32s, const LAST: bool>(&mut self) {
        let depth = self.depth;
        let [parents, children, ..] = &mut self.levels[depth..] else { return };
        let row_at = |ahead: usize| self.rows[(depth + ahead).min(self.rows.len() - 1)];
        let next = Lookahead::<V>::new(row_at(0), row_at(1));
        let second = Lookahead::<V>::new(row_at(1), row_at(2));
        let third = Lookahead::<V>::new(row_at(1), row_at(3));

        let end = parents.len % CAPACITY;
        let start = end.saturating_sub(ROUND);
        // Lanes past the end get no square to try, so they die at once.
        parents.untried[end..end + MAX_LANES].fill(0);
        let (mut kept, mut born) = (start, children.len);
        let mut at = start;
        while at < end {
            let parent = parents.load::<V>(at);
            let untried = parent.untried & (parent.untried - V::splat(1));
            let queen = parent.untried ^ untried;
            let mut child = Boards {
                free_columns: parent.free_columns ^ queen,
                left: (parent.left | queen).shift_left(next.distance),
                right: (parent.right | queen).shift_right(next.distance),
                untried,
            };
            child.untried = child.free_columns & next.allowed & !(child.left | child.right);
            // The least of several masks is zero if any of them is.
            let alive = queen.min(child.untried);
            if LAST {
                self.solutions += u64::from(alive.nonzero().count_ones());
            } else {
                born += children.store(
                    born,
                    child,
                    alive.min(second.free(child)).min(third.free(child)),
                );
            }
            kept += parents.store(kept, Boards { untried, ..parent }, untried);
            at += V::LANES;
        }
        (parents.len, children.len) = (kept, born);
    }
}

/// Runs a bounded number of rounds. True once the search is over.
struct Advance<'a>(&'a mut Frontier);

impl Routine for Advance<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self) -> bool {
        let search = self.0;
        let last = search.rows.len() - 2;
        for _ in 0..64 * S::U32s::LANES {
            let is_shallowest = search.depth == search.shallowest;
            if search.levels[search.depth].len >= if is_shallowest { 1 } else { RIPE } {
                if search.depth == last {
                    search.round::<S::U32s, true>();
                } else {
                    search.round::<S::U32s, false>();
                    search.depth += usize::from(search.levels[search.depth + 1].len >= RIPE);
                }
            } else if !is_shallowest {
                search.depth -= 1;
            } else if search.depth == last {
                return true;
            } else {
                search.depth += 1;
                search.shallowest += 1;
            }
        }
        false
    }
}

/// One partial board in each lane.
#[derive(Clone, Copy)]
struct Boards<V> {
    free_columns: V,
    left: V,
    right: V,
    untried: V,
}

impl Level {
    #[inline(always)]
    fn load<V: U32s>(&self, at: usize) -> Boards<V> {
        let at = at % CAPACITY;
        Boards {
            free_columns: V::load(&self.free_columns[at..]),
            left: V::load(&self.left[at..]),
            right: V::load(&self.right[at..]),
            untried: V::load(&self.untried[at..]),
        }
    }

    /// Stores the boards where `alive` is not zero, and returns their number.
    #[inline(always)]
    fn store<V: U32s>(&mut self, at: usize, boards: Boards<V>, alive: V) -> usize {
        let (at, keep) = (at % CAPACITY, alive.nonzero());
        boards.free_columns.store_packed(keep, &mut self.free_columns[at..]);
        boards.left.store_packed(keep, &mut self.left[at..]);
        boards.right.store_packed(keep, &mut self.right[at..]);
        boards.untried.store_packed(keep, &mut self.untried[at..]);
        keep.count_ones() as usize
    }
}

/// A later row, seen from an earlier one.
#[derive(Clone, Copy)]
struct Lookahead<V> {
    distance: V,
    allowed: V,
}

impl<V: U32s> Lookahead<V> {
    #[inline(always)]
    fn new(from: Row, to: Row) -> Self {
        Self { distance: V::splat(to.index - from.index), allowed: V::splat(to.allowed) }
    }

    #[inline(always)]
    fn free(self, boards: Boards<V>) -> V {
        let attacked =
            boards.left.shift_left(self.distance) | boards.right.shift_right(self.distance);
        boards.free_columns & self.allowed & !attacked
    }
}
