//! The N-Queens problem: N queens on an N by N board, none attacking another.
//!
//! ```
//! assert_eq!(queenside::queens::count(8, queenside::Effort::default())?, 92);
//! # Ok::<(), queenside::Error>(())
//! ```

mod board;
mod border;
mod count;
mod frontier;

pub(crate) use count::Count;

use crate::{Effort, Error};

/// The largest N whose count is sure to fit 64 bits.
pub const MAX_COUNTED: u32 = 28;

/// The number of solutions. N = 0 has one, the empty board.
pub fn count(n: u32, effort: Effort) -> Result<u64, Error> {
    let count = Count::new(n, effort.kernel)?;
    effort.complete(&count)?;
    Ok(count.solutions())
}
