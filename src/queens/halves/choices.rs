//! The ways to share a half's rows between its left and its right quadrant.

use super::diagonals::{Diagonals, diagonals};
use super::rows::subsets;
use super::split::{Half, Split, Transposition, pattern};

/// A half with the split's greater pattern must meet one with at most the lesser. Two bits of a key
/// that are no diagonals say so: one for a half that demands it, and one for a half that offends.
const TOP_FLAGS: [u64; 2] = [1 << 29, 1 << 63];
/// Seen from above, each of these is the top's other one.
const BOTTOM_FLAGS: [u64; 2] = [TOP_FLAGS[1] >> 33, TOP_FLAGS[0] << 33];

/// Which rows have their queen on the left and on the right, and what else such a half has.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub rows: [u16; 2],
    /// The list of ties that its halves are in.
    pub tie: Option<u8>,
    /// The row of any queen in the centre column.
    pub centre_row: u8,
    /// On an odd board any queen in the centre column, and on an even one the flags.
    pub more: Diagonals,
}

/// The flags that the keys of a split can have.
pub(super) fn flags(split: &Split) -> u64 {
    if split.n.is_multiple_of(2) { TOP_FLAGS[0] | TOP_FLAGS[1] } else { 0 }
}

/// Those that the split's [`Transposition`] leaves.
#[inline(always)]
pub(super) fn choices(split: &Split, half: Half) -> Vec<Choice> {
    let (columns, rows, all) = (split.columns(half), split.n / 2, (1 << (split.n / 2)) - 1);
    let lefts = subsets((columns & u32::from(all)).count_ones(), rows);
    let plain = |left: u16| Choice { rows: [left, all ^ left], tie: None, centre_row: 0, more: 0 };
    match split.transposition {
        Transposition::Patterns { greater, lesser } => {
            let [demands, offends] = if half == Half::Top { TOP_FLAGS } else { BOTTOM_FLAGS };
            let mut choices = Vec::with_capacity(lefts.len());
            for &left in lefts {
                let pattern = pattern(left.into(), split.n);
                let more = (demands * u64::from(pattern == greater))
                    | (offends * u64::from(pattern > lesser));
                // Where the two patterns are one, the top's first list meets the bottom's second.
                let is_second =
                    if greater == lesser { half == Half::Bottom } else { pattern == lesser };
                let tie = (pattern == greater || pattern == lesser).then_some(is_second.into());
                if pattern <= greater {
                    choices.push(Choice { more, tie, ..plain(left) });
                }
            }
            choices
        }
        Transposition::MiddleColumn { beyond } if columns >> rows & 1 == 1 => {
            // Each is written, and kept only if it has the row to spare: a branch could not be predicted.
            let (mut choices, mut count) = (vec![plain(0); lefts.len() * rows as usize], 0);
            for row in 0..rows - beyond {
                let more = diagonals(rows, (rows - 1 - row) as i32);
                if more & split.middle_queen == 0 {
                    for &left in lefts {
                        choices[count] = Choice {
                            rows: [left, all ^ left ^ 1 << row],
                            tie: None,
                            centre_row: row as u8,
                            more,
                        };
                        count += usize::from(left >> row & 1 == 0);
                    }
                }
            }
            choices.truncate(count);
            choices
        }
        _ => lefts.iter().copied().map(plain).collect(),
    }
}
