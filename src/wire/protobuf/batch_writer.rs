//! A request, written board by board.

use std::time::Duration;

use bytes::Bytes;
use prost::Message;

use super::fields::{BOARDS, PLAYED, QUEENS, put_delimited};
use crate::chess::{Column, Flags};
use crate::wire::{convert, proto};

/// Writes a request straight into its wire form.
#[derive(Clone, Debug, Default)]
pub(crate) struct BatchWriter {
    message: Vec<u8>,
    pub boards: usize,
    pub queens: usize,
    columns: Flags<Column>,
    plies: bool,
    selects: bool,
}

/// What the answer to a batch must hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Expected {
    pub boards: usize,
    pub queens: usize,
    pub columns: Flags<Column>,
    pub plies: bool,
    /// The batch has conditions, so boards may be left out.
    pub selects: bool,
}

impl BatchWriter {
    /// Starts from a request that has everything but its tasks.
    pub fn new(settings: &proto::EvaluateRequest, capacity: usize) -> Self {
        let mut message = settings.encode_to_vec();
        message.reserve(capacity);
        let options = settings.board_options.clone().unwrap_or_default();
        let columns = options.columns().filter_map(convert::column).collect();
        let selects = !options.conditions.is_empty();
        Self { message, boards: 0, queens: 0, columns, plies: options.plies, selects }
    }

    /// A batch of this one task.
    pub fn of_queens(task: &proto::QueensTask, time_limit: Option<Duration>) -> Self {
        let task_timeout = time_limit.and_then(|time| time.try_into().ok());
        let mut batch =
            Self::new(&proto::EvaluateRequest { task_timeout, ..Default::default() }, 0);
        batch.add_queens(task);
        batch
    }

    /// The text need not be UTF-8: the worker says so for that board alone.
    #[inline]
    pub fn add_board(&mut self, text: &[u8]) {
        put_delimited(&mut self.message, BOARDS, text);
        self.boards += 1;
    }

    /// The claimed move for the latest board.
    pub fn add_played(&mut self, claim: &[u8]) {
        put_delimited(&mut self.message, PLAYED, claim);
    }

    pub fn add_queens(&mut self, task: &proto::QueensTask) {
        put_delimited(&mut self.message, QUEENS, &task.encode_to_vec());
        self.queens += 1;
    }

    pub fn len(&self) -> usize {
        self.message.len()
    }

    /// At least the length that it would have with this task too.
    #[inline]
    pub fn len_with(&self, task: &[u8]) -> usize {
        // A task's tag and length take up to five bytes.
        self.len() + task.len() + 5
    }

    pub fn expected(&self) -> Expected {
        let Self { boards, queens, columns, plies, selects, .. } = *self;
        Expected { boards, queens, columns, plies, selects }
    }

    pub fn into_message(self) -> Bytes {
        self.message.into()
    }
}
