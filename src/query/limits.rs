//! What a worker accepts.

use std::time::Duration;

use crate::Error;
use crate::base::error::error;

/// What a worker accepts. `GetInfo` reports these under the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The largest request.
    pub max_message_bytes: u32,
    /// The most tasks in a batch.
    pub max_batch_tasks: u32,
    /// The longest that one task may take. `None` allows any time.
    pub max_task_time: Option<Duration>,
    /// The most queens to place in a count that is not a shard.
    pub max_queens: u32,
    /// The longest text of a board, with its moves.
    pub max_board_bytes: u32,
    /// The deepest mate search.
    pub max_mate_moves: u32,
    /// The deepest perft.
    pub max_perft_depth: u32,
    /// The most streams and unary calls at once.
    pub max_streams: u32,
    /// The most connections at once.
    pub max_connections: u32,
    /// For requests, unread answers, hash tables and solvers together. With `None` a worker takes
    /// half of what its machine or container has.
    pub max_memory_mib: Option<u32>,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub(crate) const TASK_TIME: Duration = Duration::from_secs(60);
    pub(crate) const DEFAULT: Self = Self {
        max_message_bytes: 8 << 20,
        max_batch_tasks: 200_000,
        max_task_time: Some(Self::TASK_TIME),
        max_queens: 22,
        max_board_bytes: 128 << 10,
        max_mate_moves: 64,
        max_perft_depth: 20,
        max_streams: 256,
        max_connections: 1024,
        max_memory_mib: None,
    };

    /// What both allow.
    pub(crate) fn tightest(self, other: Self) -> Self {
        Self {
            max_message_bytes: self.max_message_bytes.min(other.max_message_bytes),
            max_batch_tasks: self.max_batch_tasks.min(other.max_batch_tasks),
            max_task_time: self.max_task_time.into_iter().chain(other.max_task_time).min(),
            max_queens: self.max_queens.min(other.max_queens),
            max_board_bytes: self.max_board_bytes.min(other.max_board_bytes),
            max_mate_moves: self.max_mate_moves.min(other.max_mate_moves),
            max_perft_depth: self.max_perft_depth.min(other.max_perft_depth),
            max_streams: self.max_streams.min(other.max_streams),
            max_connections: self.max_connections.min(other.max_connections),
            max_memory_mib: self.max_memory_mib.into_iter().chain(other.max_memory_mib).min(),
        }
    }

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
