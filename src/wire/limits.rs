//! What a worker accepts.

use std::time::Duration;

use super::proto;
use crate::Error;
use crate::error::error;

/// Most clients refuse a larger message by default.
pub(crate) const MAX_RESPONSE_BYTES: usize = 4 << 20;

/// The limits that `GetInfo` reports, under the same names.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub max_message_bytes: u32,
    pub max_batch_tasks: u32,
    /// `None` in an embedded worker.
    pub max_task_time: Option<Duration>,
    pub max_queens: u32,
    pub max_board_bytes: u32,
    pub max_mate_moves: u32,
    pub max_perft_depth: u32,
    pub max_streams: u32,
    pub max_connections: u32,
}

impl Limits {
    pub const TASK_TIME: Duration = Duration::from_secs(60);
    pub const DEFAULT: Self = Self {
        max_message_bytes: 8 << 20,
        max_batch_tasks: 200_000,
        max_task_time: Some(Self::TASK_TIME),
        max_queens: 22,
        max_board_bytes: 128 << 10,
        max_mate_moves: 64,
        max_perft_depth: 20,
        max_streams: 256,
        max_connections: 1024,
    };

    /// Refuses `what`, which has this `amount`, where that is over the limit of this `name`.
    pub fn check(what: &str, amount: usize, name: &str, limit: u32) -> Result<(), Error> {
        if amount > limit as usize {
            return Err(error!(OverLimit, "{what} {amount}, over the limit {name} = {limit}"));
        }
        Ok(())
    }
}

impl From<Limits> for proto::Limits {
    fn from(limits: Limits) -> Self {
        Self {
            max_message_bytes: limits.max_message_bytes,
            max_batch_tasks: limits.max_batch_tasks,
            max_task_time: limits.max_task_time.and_then(|time| time.try_into().ok()),
            max_queens: limits.max_queens,
            max_board_bytes: limits.max_board_bytes,
            max_mate_moves: limits.max_mate_moves,
            max_perft_depth: limits.max_perft_depth,
            max_streams: limits.max_streams,
            max_connections: limits.max_connections,
        }
    }
}
