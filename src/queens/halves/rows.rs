//! Sets of the rows of a quadrant, numbered among the sets of their size.

use std::sync::LazyLock;

/// The most rows of a quadrant.
pub(super) const MAX_ROWS: usize = 14;

/// How many smaller sets have as many rows.
#[inline(always)]
pub(super) fn rank(rows: u32) -> usize {
    static RANKS: [u16; 1 << MAX_ROWS] = {
        let (mut ranks, mut counts, mut set) = ([0; _], [0; MAX_ROWS + 1], 0_usize);
        while set < ranks.len() {
            ranks[set] = counts[set.count_ones() as usize];
            counts[set.count_ones() as usize] += 1;
            set += 1;
        }
        ranks
    };
    RANKS[rows as usize].into()
}

/// The sets of `size` out of the first `rows`, by their [`rank`].
#[inline(always)]
pub(super) fn subsets(size: u32, rows: u32) -> &'static [u16] {
    static BY_SIZE: LazyLock<[Vec<u16>; MAX_ROWS + 1]> = LazyLock::new(|| {
        let mut by_size = [const { Vec::new() }; _];
        (0..1_u16 << MAX_ROWS).for_each(|set| by_size[set.count_ones() as usize].push(set));
        by_size
    });
    &BY_SIZE[size as usize][..=rank(((1 << size) - 1) << (rows - size))]
}
