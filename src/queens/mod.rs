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

use crate::error::{Quoted, error};
use crate::{Effort, Error};

/// The largest N whose count is sure to fit 64 bits.
pub const MAX_COUNTED: u32 = 28;

/// The number of solutions. N = 0 has one, the empty board.
pub fn count(n: u32, effort: Effort) -> Result<u64, Error> {
    let count = Count::new(n, effort.kernel)?;
    effort.complete(&count)?;
    Ok(count.solutions())
}

/// Reads an N as people and spreadsheets write it, such as `8` or `8.0`.
pub(crate) fn read_n(text: &str) -> Result<u32, Error> {
    let whole = text
        .split_once('.')
        .filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'))
        .map_or(text, |(whole, _)| whole);
    whole.parse().map_err(|cause: std::num::ParseIntError| match cause.kind() {
        std::num::IntErrorKind::PosOverflow => {
            error!(OverLimit, "N is {}, over the limit of {MAX_COUNTED} for a count", Quoted(text))
        }
        _ => error!(Malformed, "N is {}, expected a whole number from 0", Quoted(text)),
    })
}
