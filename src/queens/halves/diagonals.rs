//! Sets of diagonals, and the keys that they make.

/// The diagonals of some queens in the upper half, by the columns at which they cross its last row.
/// The low word has those that run towards higher columns.
pub(super) type Diagonals = u64;

/// A diagonal that leaves the board gets its column modulo this. The 27 diagonals of each kind in the
/// largest quadrant then all differ, and two bits of each word are left for flags.
const PERIOD: i32 = 30;

/// Those of one queen, this many rows above the last. A negative number is below it.
#[inline(always)]
pub(super) fn diagonals(column: u32, rows_above: i32) -> Diagonals {
    let crossing = |rows: i32| 1 << (column as i32 + rows).rem_euclid(PERIOD);
    crossing(rows_above) | crossing(-rows_above) << 32
}

/// Those that reach the last row of a board this wide from any square in these columns.
#[inline(always)]
pub(super) fn reached_from(columns: u32, n: u32) -> Diagonals {
    let (mut rising, mut falling) = (0, 0);
    for rows_above in 0..n / 2 {
        (rising, falling) = (rising | columns << rows_above, falling | columns >> rows_above);
    }
    u64::from(rising & ((1 << n) - 1)) | u64::from(falling) << 32
}

/// The bottom half is listed upside down. This gives its diagonals as the top half numbers them: what
/// rises from the one falls from the other, and their last rows are one apart, or two on an odd board.
#[inline(always)]
pub(super) fn seen_from_above(diagonals: Diagonals, n: u32) -> Diagonals {
    let by = 32 + 1 + n % 2;
    diagonals << by | diagonals >> by
}
