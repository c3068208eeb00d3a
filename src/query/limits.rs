//! What a worker accepts.

use std::time::Duration;

use crate::Error;
use crate::base::error::error;

/// Hands each limit that is a plain number, with its meaning and its default, to another macro.
macro_rules! with_numeric_limits {
    ($declare:ident) => {
        $declare! {
            /// The largest request.
            max_message_bytes = 8 << 20,
            /// The most tasks in a batch.
            max_batch_tasks = 200_000,
            /// The most queens to place in a count that is not a shard.
            max_queens = 22,
            /// The longest text of a board, with its moves.
            max_board_bytes = 128 << 10,
            /// The deepest mate search.
            max_mate_moves = 64,
            /// The deepest perft.
            max_perft_depth = 20,
            /// The most pieces in an endgame table, from 2 to 5.
            table_pieces = crate::chess::endgame::USUAL_PIECES as u32,
            /// The most streams and unary calls at once.
            max_streams = 256,
            /// The most connections at once.
            max_connections = 1024,
        }
    };
}

pub(crate) use with_numeric_limits;

macro_rules! declare {
    ($(#[$meaning:meta] $name:ident = $default:expr,)*) => {
        /// What a worker accepts. `GetInfo` reports these under the same names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $(#[$meaning] pub $name: u32,)*
            /// The longest that one task may take. `None` allows any time.
            pub max_task_time: Option<Duration>,
            /// For requests, unread answers, hash tables and solvers together. With `None` a worker takes
            /// half of what its machine or container has.
            pub max_memory_mib: Option<u32>,
        }

        impl Limits {
            pub(crate) const DEFAULT: Self =
                Self { $($name: $default,)* max_task_time: Some(Self::TASK_TIME), max_memory_mib: None };

            /// What both allow.
            pub(crate) fn tightest(self, other: Self) -> Self {
                let max_task_time = self.max_task_time.into_iter().chain(other.max_task_time).min();
                let max_memory_mib = self.max_memory_mib.into_iter().chain(other.max_memory_mib).min();
                Self { $($name: self.$name.min(other.$name),)* max_task_time, max_memory_mib }
            }

            /// Each numeric limit with its name.
            pub(crate) fn numbers(self) -> impl Iterator<Item = (&'static str, u32)> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }
    };
}

with_numeric_limits!(declare);

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub(crate) const TASK_TIME: Duration = Duration::from_secs(60);
    #[inline]
    pub(crate) fn check_board(&self, text: &[u8]) -> Result<(), Error> {
        let what = "the board's length in bytes is";
        Self::check(what, text.len(), "max_board_bytes", self.max_board_bytes)
    }

    pub(crate) fn check_tasks(&self, tasks: usize) -> Result<(), Error> {
        let what = "the number of tasks in the batch is";
        Self::check(what, tasks, "max_batch_tasks", self.max_batch_tasks)
    }

    /// Refuses `what`, which has this `amount`, where that is over the limit of this `name`.
    pub(crate) fn check(what: &str, amount: usize, name: &str, limit: u32) -> Result<(), Error> {
        if amount > limit as usize {
            return Err(error!(OverLimit, "{what} {amount}, over the limit {name} = {limit}"));
        }
        Ok(())
    }
}
