//! The ways to put queens on a quarter of the board, by the rows and the columns that they take.

use std::sync::OnceLock;

use arrayvec::ArrayVec;

use crate::queens::board::ones;
use crate::search::pause;
use crate::simd::MAX_LANES;

/// Up to this N every placement is kept, which takes [`Quadrants::bytes`]. On larger boards the join
/// takes so long that finding them again for each split costs little.
const KEPT_UP_TO: u32 = 19;

/// The diagonals of some queens in the upper half, by the columns at which they cross its last row.
/// The low word has those that run towards higher columns.
pub(super) type Diagonals = u64;

/// Those of one queen, this many rows above the last. A negative number is below it.
pub(super) fn diagonals(column: u32, rows_above: i32) -> Diagonals {
    let crossing = |rows: i32| 1_u32.unbounded_shl(column.wrapping_add_signed(rows));
    u64::from(crossing(rows_above)) | u64::from(crossing(-rows_above)) << 32
}

/// The same, and a diagonal that leaves the board on the left, in one of the bits that a board of up to
/// [`KEPT_UP_TO`] has to spare. Only queens of one quadrant can meet on it.
fn diagonals_in_quadrant(column: u32, rows_above: u32) -> Diagonals {
    let lost = rows_above.checked_sub(column + 1).map_or(0, |by| 1 << (32 + KEPT_UP_TO + by));
    diagonals(column, rows_above as i32) | lost
}

/// The sets of `size` bits under `1 << bits`, in rising order, by Gosper's hack.
pub(super) fn subsets(size: u32, bits: u32) -> impl Iterator<Item = u32> + Send {
    let next = |&set: &u32| {
        let carried = set + (set & set.wrapping_neg());
        (set != 0).then(|| carried | (set ^ carried) >> 2 >> set.trailing_zeros())
    };
    std::iter::successors(Some((1 << size) - 1), next).take_while(move |&set| set < 1 << bits)
}

/// A list, and after it enough items that a vector can be read from its last.
#[derive(Clone, Copy)]
pub(super) struct Placements<'a> {
    pub padded: &'a [Diagonals],
    pub len: usize,
}

/// All fibers of a count share it.
pub(in crate::queens) struct Quadrants {
    n: u32,
    /// The left quadrant's by their columns, and then the right one's.
    kept: Box<[OnceLock<Quadrant>]>,
}

/// The placements in one set of columns.
struct Quadrant {
    placements: Vec<Diagonals>,
    /// By the set of rows, where its placements start and how many they are.
    lists: Vec<(u16, u16)>,
}

impl Quadrants {
    /// At least the memory that it grows to: a 9 by 9 board has under a million placements.
    pub fn bytes(n: u32) -> usize {
        if n > KEPT_UP_TO { 0 } else { (18 << 20) >> (2 * (KEPT_UP_TO / 2 - n / 2)) }
    }

    pub fn new(n: u32) -> Self {
        let kept = if n > KEPT_UP_TO { 0 } else { 2 << (n / 2) };
        Self { n, kept: (0..kept).map(|_| OnceLock::new()).collect() }
    }

    /// The placements in these columns, which are all on one side of the centre.
    pub(super) fn source(&self, columns: u32) -> Source<'_> {
        let (kept, half) = (self.get(columns), self.n / 2);
        Source { kept, columns, half, rows: None, found: Vec::new() }
    }

    fn get(&self, columns: u32) -> Option<&Quadrant> {
        let half = self.n / 2;
        let place =
            if columns < 1 << half { columns } else { columns >> (self.n - half) | 1 << half };
        Some(self.kept.get(place as usize)?.get_or_init(|| self.build(columns)))
    }

    /// Adds a queen in the lowest column to the placements in the others.
    fn build(&self, columns: u32) -> Quadrant {
        let (half, column) = (self.n / 2, columns.trailing_zeros());
        let (mut placements, mut lists) = (Vec::new(), vec![(0, 0); 1 << half]);
        let fewer = (columns != 0).then(|| self.get(columns ^ 1 << column)).flatten();
        for rows in subsets(columns.count_ones(), half) {
            let start = placements.len();
            placements.extend(fewer.is_none().then_some(0));
            for (row, fewer) in ones(rows).filter_map(|row| Some((row, fewer?))) {
                let (queen, others) =
                    (diagonals_in_quadrant(column, half - 1 - row), fewer.get(rows ^ 1 << row));
                let mut end = placements.len();
                placements.resize(end + others.len, 0);
                for &other in &others.padded[..others.len] {
                    placements[end] = other | queen;
                    end += usize::from(other & queen == 0);
                }
                placements.truncate(end);
            }
            lists[rows as usize] = (start as u16, (placements.len() - start) as u16);
        }
        assert!(placements.len() <= u16::MAX.into());
        placements.extend([0; MAX_LANES]);
        placements.shrink_to_fit();
        Quadrant { placements, lists }
    }
}

impl Quadrant {
    #[inline(always)]
    fn get(&self, rows: u32) -> Placements<'_> {
        let (start, len) = self.lists[rows as usize];
        Placements { padded: &self.placements[start.into()..], len: len.into() }
    }
}

/// Gives the placements in one set of columns, for any rows.
pub(super) struct Source<'a> {
    kept: Option<&'a Quadrant>,
    columns: u32,
    half: u32,
    /// Where none are kept: the latest that were asked for.
    rows: Option<u32>,
    found: Vec<Diagonals>,
}

impl Source<'_> {
    pub fn queens(&self) -> u32 {
        self.columns.count_ones()
    }

    #[inline(always)]
    pub fn has(&self, rows: u32) -> bool {
        self.kept.is_some() || self.rows == Some(rows)
    }

    pub async fn find(&mut self, rows: u32) {
        self.found.clear();
        search(rows, self.columns, self.half, &mut self.found).await;
        self.found.extend([0; MAX_LANES]);
        self.rows = Some(rows);
    }

    /// It must [have](Self::has) them.
    #[inline(always)]
    pub fn get(&self, rows: u32) -> Placements<'_> {
        match self.kept {
            Some(quadrant) => quadrant.get(rows),
            None => Placements { padded: &self.found, len: self.found.len() - MAX_LANES },
        }
    }
}

/// Plain backtracking, with a queen in each of the rows and the columns.
async fn search(rows: u32, columns: u32, half: u32, found: &mut Vec<Diagonals>) {
    // For each queen, how far its row is above the next one's, or for the last above the last row.
    let indexes: ArrayVec<u32, 16> = (0..half).filter(|row| rows >> row & 1 == 1).collect();
    let next_indexes = indexes.iter().copied().skip(1).chain([half - 1]);
    let drops: ArrayVec<u32, 16> =
        next_indexes.zip(&indexes).map(|(next, row)| next - row).collect();
    let Some(last) = drops.len().checked_sub(1) else { return found.push(0) };

    // Each is a row's untried squares, its free columns, and the diagonals that reach it.
    let (mut stack, mut top) = ([(0, columns, columns, 0_u32, 0_u32); 16], 1);
    for step in 1_u32.. {
        let Some(parent) = stack[..top].last_mut() else { return };
        let (depth, untried, free, rising, falling) = *parent;
        let queen = untried & untried.wrapping_neg();
        parent.1 ^= queen;
        top -= usize::from(untried == queen);
        let (rising, falling) =
            ((rising | queen) << drops[depth], (falling | queen) >> drops[depth]);
        if depth == last {
            found.push(u64::from(rising) | u64::from(falling) << 32);
        } else {
            let open = (free ^ queen) & !(rising | falling);
            stack[top] = (depth + 1, open, free ^ queen, rising, falling);
            top += usize::from(open != 0);
        }
        if step.is_multiple_of(1 << 14) {
            pause().await;
        }
    }
}
