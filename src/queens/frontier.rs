//! A backtracking search with no branch that depends on the data.
//!
//! Each row keeps a small buffer of partial boards, one column of the buffer for each mask. A round
//! takes a vector of boards at a time and puts a queen on the lowest untried square of each. It packs
//! the children that can go on into the next row's buffer, and the parents with squares left back
//! into their own. The search goes down a row when that buffer is half full, so memory stays small.

use crate::Kernel;
use crate::base::search::pause;
use crate::simd::{MAX_LANES, Routine, Simd, U32s, Vector};

/// A row that still needs a queen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Its place on the board. Rows rise through a search, and may skip places.
    pub index: u32,
    /// The columns that nothing outside the search rules out.
    pub allowed: u32,
}

/// Partial boards that all need a queen in the same row: one in each lane, or in each item.
#[derive(Clone, Copy)]
struct Boards<V> {
    free_columns: V,
    /// The squares of this row that are attacked along each kind of diagonal.
    left: V,
    right: V,
    untried: V,
}

/// The most boards that one round takes.
const ROUND: usize = 256;
/// A buffer with this many boards is worth a round.
const RIPE: usize = ROUND / 2;
/// A power of two over `RIPE + ROUND`. Masking an index with it replaces the bounds check.
const CAPACITY: usize = 512;

#[repr(C, align(64))]
#[derive(Clone)]
struct Level {
    boards: Boards<[u32; CAPACITY + MAX_LANES]>,
    len: usize,
}

/// A search that can be stopped, continued and used again.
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
    pub fn bytes(rows: u32) -> usize {
        rows as usize * size_of::<Level>()
    }

    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, rows: Vec::new(), levels: Vec::new(), depth: 0, shallowest: 0, solutions: 0 }
    }

    /// The number of ways to put a queen in each row. There must be as many open columns as rows.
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

    /// Starts on two rows or more.
    fn start(&mut self, rows: &[Row]) {
        if self.levels.len() < rows.len() {
            let zeros = [0; CAPACITY + MAX_LANES];
            let boards = Boards { free_columns: zeros, left: zeros, right: zeros, untried: zeros };
            self.levels.resize(rows.len(), Level { boards, len: 0 });
        }
        rows.clone_into(&mut self.rows);
        (self.depth, self.shallowest, self.solutions) = (0, 0, 0);
        self.levels.iter_mut().for_each(|level| level.len = 0);
        let Level { boards, len } = &mut self.levels[0];
        (boards.free_columns[0], boards.left[0], boards.right[0]) = (!0, 0, 0);
        (boards.untried[0], *len) = (rows[0].allowed, 1);
    }

    /// Tries one more square on each of the last boards of the current level.
    /// With `LAST`, the children have one row left.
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
        let lanes = V::load(&LANE_NUMBERS);
        let (mut kept, mut born, mut at) = (start, children.len, start);
        while at < end {
            let mut parent = parents.load::<V>(at);
            if end - at < V::LANES {
                let is_inside = (lanes - V::splat((end - at) as u32)).shift_right(V::splat(31));
                parent.untried = parent.untried & (V::splat(0) - is_inside);
            }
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
                let alive = alive.min(second.free(child)).min(third.free(child));
                born += children.store(born, child, alive.nonzero());
            }
            kept += parents.store(kept, Boards { untried, ..parent }, untried.nonzero());
            at += V::LANES;
        }
        (parents.len, children.len) = (kept, born);
    }
}

static LANE_NUMBERS: [u32; MAX_LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

/// Runs a bounded number of rounds. True once the search is over.
struct Advance<'a>(&'a mut Frontier);

impl Routine for Advance<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self) -> bool {
        let Self(search) = self;
        let last = search.rows.len() - 2;
        for _ in 0..64 * S::U32s::LANES {
            let is_shallowest = search.depth == search.shallowest;
            let is_ripe = search.levels[search.depth].len >= if is_shallowest { 1 } else { RIPE };
            if is_ripe && search.depth < last {
                search.round::<S::U32s, false>();
                search.depth += usize::from(search.levels[search.depth + 1].len >= RIPE);
            } else if is_ripe {
                search.round::<S::U32s, true>();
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

impl Level {
    #[inline(always)]
    fn load<V: U32s>(&self, at: usize) -> Boards<V> {
        let (boards, at) = (&self.boards, at % CAPACITY);
        Boards {
            free_columns: V::load(&boards.free_columns[at..]),
            left: V::load(&boards.left[at..]),
            right: V::load(&boards.right[at..]),
            untried: V::load(&boards.untried[at..]),
        }
    }

    /// Stores the lanes that `keep` names, and returns their number.
    #[inline(always)]
    fn store<V: U32s>(&mut self, at: usize, lanes: Boards<V>, keep: u32) -> usize {
        let (boards, at) = (&mut self.boards, at % CAPACITY);
        lanes.free_columns.store_packed(keep, &mut boards.free_columns[at..]);
        lanes.left.store_packed(keep, &mut boards.left[at..]);
        lanes.right.store_packed(keep, &mut boards.right[at..]);
        lanes.untried.store_packed(keep, &mut boards.untried[at..]);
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
