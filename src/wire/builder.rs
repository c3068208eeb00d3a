//! A batch, built task by task.

use bytes::Bytes;
use prost::Message;

use super::batch::Batch;
use super::proto;
use super::protobuf::fields::{ANSWER_KEYS, BOARDS, PLAYED, QUEENS, put_delimited};
use super::texts::{Texts, TextsBuilder};
use crate::query::Work;

#[derive(Clone, Debug, Default)]
pub(crate) struct BatchBuilder {
    work: Work,
    boards: TextsBuilder,
    played: TextsBuilder,
    answer_keys: TextsBuilder,
    queens: TextsBuilder,
    /// The length that it would have as a message.
    wire_bytes: usize,
}

impl BatchBuilder {
    /// With room for boards of this many bytes in all.
    pub fn new(work: Work, capacity: usize) -> Self {
        let wire_bytes = work.to_request().encoded_len();
        Self { work, boards: TextsBuilder::with_capacity(capacity), wire_bytes, ..Self::default() }
    }

    /// Returns the board's index. The text need not be UTF-8: the worker says so for that board alone.
    #[inline]
    pub fn add_board(&mut self, text: &[u8]) -> usize {
        self.wire_bytes += field_bytes(text.len());
        self.boards.push(text)
    }

    /// Adds the boards in a text, and returns their indexes. For each it takes where it ends, and where the next starts.
    #[cfg(feature = "service")]
    #[inline]
    pub fn add_boards(
        &mut self,
        text: &[u8],
        ends: impl ExactSizeIterator<Item = [u32; 2]>,
    ) -> std::ops::Range<usize> {
        let first = self.board_count();
        self.boards.push_all(text, ends);
        let lengths =
            self.boards.spans[first..].iter().map(|span| (span.end - span.start) as usize);
        self.wire_bytes += lengths.map(field_bytes).sum::<usize>();
        first..self.board_count()
    }

    /// The claimed move for the latest board.
    pub fn add_played(&mut self, claim: &[u8]) {
        self.wire_bytes += field_bytes(claim.len());
        self.played.push(claim);
    }

    /// The right move or line for the latest board.
    pub fn add_answer_key(&mut self, key: &[u8]) {
        self.wire_bytes += field_bytes(key.len());
        self.answer_keys.push(key);
    }

    /// Returns the task's index.
    pub fn add_queens(&mut self, task: &proto::QueensTask) -> usize {
        let task = task.encode_to_vec();
        self.wire_bytes += field_bytes(task.len());
        self.queens.push(&task)
    }

    pub fn board_count(&self) -> usize {
        self.boards.spans.len()
    }

    #[cfg(feature = "service")]
    pub fn has_queens(&self) -> bool {
        !self.queens.spans.is_empty()
    }

    /// Its length as a message.
    pub fn len(&self) -> usize {
        self.wire_bytes
    }

    pub fn finish(self) -> Batch {
        let (boards, played, queens) =
            (self.boards.finish(), self.played.finish(), self.queens.finish());
        let answer_keys = self.answer_keys.finish();
        Batch { work: self.work, boards, played, answer_keys, queens, ..Batch::default() }
    }
}

#[inline]
fn field_bytes(length: usize) -> usize {
    1 + if length < 0x80 { 1 } else { prost::length_delimiter_len(length) } + length
}

impl Batch {
    /// A batch of this one task.
    pub fn of_queens(task: &proto::QueensTask, time_limit: Option<std::time::Duration>) -> Self {
        let (work, queens) =
            (Work { time_limit, ..Work::default() }, Texts::one(task.encode_to_vec()));
        Self { work, queens, ..Self::default() }
    }

    /// As an `EvaluateRequest`.
    pub fn encode(&self) -> Bytes {
        let request =
            proto::EvaluateRequest { rows_before: self.rows_before, ..self.work.to_request() };
        let mut message = request.encode_to_vec();
        for (number, texts) in [
            (BOARDS, &self.boards),
            (PLAYED, &self.played),
            (ANSWER_KEYS, &self.answer_keys),
            (QUEENS, &self.queens),
        ] {
            message.reserve(texts.buffer.len() + 2 * texts.spans.len());
            (0..texts.spans.len())
                .for_each(|index| put_delimited(&mut message, number, texts.get(index)));
        }
        message.into()
    }
}
