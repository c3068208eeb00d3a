//! The N-Queens problem: N queens on an N by N board, none attacking another.
//!
//! ```
//! use queenside::Effort;
//! use queenside::queens::{self, Cell, CountQuery, Problem};
//!
//! assert_eq!(queens::count(8, Effort::default())?, 92);
//!
//! let corner = Problem::with_squares(8, vec![Cell { row: 0, column: 0 }], Vec::new())?;
//! assert_eq!(corner.count(CountQuery::default(), Effort::default())?.solutions, 4);
//! assert_eq!(corner.list(1, None, Effort::default())?.solutions, [[0, 4, 7, 5, 2, 6, 1, 3]]);
//! # Ok::<(), queenside::Error>(())
//! ```

mod board;
mod border;
mod count;
mod frontier;
mod halves;
pub(crate) mod list;
mod prefixes;
mod problem;
mod shard;
mod side;
pub(crate) mod single;
mod tightest;
mod walk;

pub(crate) use count::Count;
pub use count::{CountQuery, Counts};
pub use list::Page;
pub use problem::{Cell, Problem};
pub use shard::{Scheme, Shard};
pub(crate) use side::read_n;
pub use side::{MAX_COUNTED, MAX_N};

use crate::{Effort, Error};

/// The number of solutions on an empty board. N = 0 has one, with no queen.
pub fn count(n: u32, effort: Effort) -> Result<u64, Error> {
    Ok(Problem::new(n)?.count(CountQuery::default(), effort)?.solutions)
}

impl Problem {
    /// Counts the solutions. N is at most [`MAX_COUNTED`], unless at most 20 queens are missing.
    pub fn count(&self, query: CountQuery, effort: Effort) -> Result<Counts, Error> {
        let count = Count::new(self, query, effort.kernel)?;
        effort.complete(&count).map(|()| count.result())
    }

    /// Up to `size` solutions that come after `after`, where at most 32 queens are missing.
    pub fn list(&self, size: usize, after: Option<&[u32]>, effort: Effort) -> Result<Page, Error> {
        let search = list::search(self, size, after.map(<[u32]>::to_vec))?;
        effort.complete(&search).map(|()| search.take_result().unwrap_or_default())
    }

    /// One solution, as the queen's column in each row. `None` is a proof that there is none.
    pub fn solve(&self, effort: Effort) -> Result<Option<Vec<u32>>, Error> {
        let search = single::search(self.clone());
        effort.complete(&search).map(|()| search.take_result().flatten())
    }
}
