//! Lists the halves of a split with the frontier search, and turns each into its key.

use arrayvec::ArrayVec;

use super::split::{Split, Transposition, pattern_bits};
use crate::Kernel;
use crate::queens::frontier::{Boards, Collector, Frontier, Row};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Half {
    #[default]
    Top,
    /// It is searched upside down, so that it too ends at the middle.
    Bottom,
}

/// Some of the halves of one kind.
#[derive(Default)]
pub(super) struct Part {
    pub keys: Vec<u64>,
    /// The keys whose pattern is the split's greater one, and those whose pattern is its lesser one.
    /// A pair is tied when it has one of each.
    pub ties: [Vec<u64>; 2],
    capacity: usize,
    n: u32,
    half: Half,
    /// On an even board, what the frontier's counter reads at the greater and the lesser pattern.
    counters: Option<[u32; 2]>,
}

pub(super) struct Lister {
    frontier: Frontier,
    part: Part,
    /// The searches that are still to be started: their rows, and their free columns.
    searches: ArrayVec<(ArrayVec<Row, 16>, u32), 2>,
    is_searching: bool,
}

impl Lister {
    pub fn new(kernel: Kernel, capacity: usize) -> Self {
        let part = Part { capacity, ..Part::default() };
        Self {
            frontier: Frontier::new(kernel),
            part,
            searches: ArrayVec::new(),
            is_searching: false,
        }
    }

    pub fn start(&mut self, split: &Split, half: Half) {
        let n = split.n;
        let columns = if half == Half::Top { split.top_columns } else { split.bottom_columns };
        // The board is the same upside down.
        let mut rows: ArrayVec<Row, 16> =
            split.board.empty_rows().into_iter().take(n as usize / 2).collect();
        (self.part.n, self.part.half, self.part.counters, self.is_searching) =
            (n, half, None, false);
        self.searches.clear();
        match split.transposition {
            Transposition::Unused => self.searches.push((rows, columns)),
            Transposition::MiddleColumn { beyond } => {
                let (middle_column, outer_rows) = (1 << (n / 2), (n / 2 - beyond) as usize);
                rows[outer_rows - 1].forbidden = middle_column;
                self.searches.push((rows, columns));
            }
            // The counter starts so that it overflows just as a half's pattern passes the greater one.
            Transposition::Patterns { greater, lesser } => {
                let bits = pattern_bits(n);
                let (full, left_side) = ((1 << bits) - 1, (1 << (n / 2)) - 1);
                self.part.counters = Some([full, full - (greater - lesser)]);
                for first_side in [left_side, left_side << (n / 2)] {
                    let mut rows = rows.clone();
                    rows[0].allowed &= first_side;
                    for (row, bit) in rows[1..].iter_mut().zip((0..bits).rev()) {
                        (row.counted, row.increment, row.forbidden) =
                            (!first_side, 1 << (n + bit), 1 << (n + bits));
                    }
                    self.searches.push((rows, columns | (full - greater) << n));
                }
            }
        }
    }

    /// `None` once every half was listed.
    pub async fn next_part(&mut self) -> Option<&mut Part> {
        self.part.keys.clear();
        self.part.ties.iter_mut().for_each(Vec::clear);
        while !self.part.is_full() {
            if !self.is_searching {
                let Some((rows, free_columns)) = self.searches.pop() else { break };
                self.frontier.start(&rows, free_columns);
            }
            self.is_searching = !self.frontier.fill(&mut self.part).await;
        }
        (!self.part.keys.is_empty()).then_some(&mut self.part)
    }
}

impl Collector for Part {
    #[inline(always)]
    fn collect(&mut self, boards: Boards<&[u32]>) {
        let (n, start) = (self.n, self.keys.len());
        // The two halves' last rows are one apart, or two on an odd board, so that many diagonals of each
        // kind leave the board between them. What runs left from the top runs right from the bottom.
        let gap = 1 + n % 2;
        let width = n - gap;
        let (left_at, right_at) = if self.half == Half::Top { (0, width) } else { (width, 0) };
        let diagonals = boards.left.iter().zip(boards.right).zip(boards.untried);
        self.keys.extend(diagonals.map(
            #[inline(always)]
            |((&left, &right), &queen)| {
                u64::from((left | queen) & ((1 << width) - 1)) << left_at
                    | u64::from((right | queen) >> gap) << right_at
            },
        ));

        // A half with the greater pattern must meet one with at most the lesser. Two more bits say so.
        let Some([greater, lesser]) = self.counters else { return };
        let (demands, offends) = if self.half == Half::Top {
            (2 * width, 2 * width + 1)
        } else {
            (2 * width + 1, 2 * width)
        };
        let keys = &mut self.keys[start..];
        for (key, &free_columns) in keys.iter_mut().zip(boards.free_columns) {
            *key |= u64::from(free_columns >> n == greater) << demands
                | u64::from(free_columns >> n > lesser) << offends;
        }
        for (keys, counters) in keys.chunks(32).zip(boards.free_columns.chunks(32)) {
            let is_tie = |&free_columns: &u32| {
                (free_columns >> n == greater) | (free_columns >> n == lesser)
            };
            let mut ties = counters
                .iter()
                .enumerate()
                .fold(0_u32, |ties, (index, counter)| ties | u32::from(is_tie(counter)) << index);
            while ties != 0 {
                let index = ties.trailing_zeros() as usize;
                ties &= ties - 1;
                // Where the two patterns are one, the top's first list meets the bottom's second.
                let is_second = if greater == lesser {
                    self.half == Half::Bottom
                } else {
                    counters[index] >> n == lesser
                };
                self.ties[usize::from(is_second)].push(keys[index]);
            }
        }
    }

    #[inline(always)]
    fn is_full(&self) -> bool {
        self.keys.len() >= self.capacity
    }
}
