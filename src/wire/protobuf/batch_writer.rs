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
    older: OlderForms,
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
    /// The columns come as each board's details.
    pub in_details: bool,
}

/// The same questions in the words of ever older workers: with no conditions, with columns of text,
/// and then with no columns and no hash table for perft.
#[derive(Clone, Debug, Default)]
pub(crate) struct OlderForms {
    /// The oldest first.
    settings: Vec<proto::EvaluateRequest>,
    /// Where the tasks start in the current message.
    tasks_at: usize,
}

impl OlderForms {
    fn new(settings: &proto::EvaluateRequest, columns: Flags<Column>) -> Self {
        let Some(options) = &settings.board_options else { return Self::default() };
        let as_text = proto::BoardOptions { typed_columns: false, ..options.clone() };
        let forms = [without_columns(&as_text, columns), options.typed_columns.then_some(as_text)];
        let request =
            |options| proto::EvaluateRequest { board_options: Some(options), ..settings.clone() };
        Self {
            settings: forms.into_iter().flatten().map(request).collect(),
            tasks_at: settings.encoded_len(),
        }
    }

    /// Puts the message in the next older form. False if there is none.
    pub fn fall_back(&mut self, message: &mut Bytes, expected: &mut Expected) -> bool {
        let Some(older) = self.settings.pop() else { return false };
        let settings = older.encode_to_vec();
        *message = [&settings, &message[self.tasks_at..]].concat().into();
        self.tasks_at = settings.len();
        let columns = columns_of(&older);
        (expected.selects, expected.in_details) = (false, columns.is_empty());
        if !columns.is_empty() {
            expected.columns = columns;
        }
        true
    }

    pub fn is_empty(&self) -> bool {
        self.settings.is_empty()
    }
}

fn columns_of(settings: &proto::EvaluateRequest) -> Flags<Column> {
    let options = settings.board_options.iter();
    options.flat_map(|options| options.columns()).filter_map(convert::column).collect()
}

fn without_columns(
    options: &proto::BoardOptions,
    columns: Flags<Column>,
) -> Option<proto::BoardOptions> {
    use Column::*;
    if options.plies || options.perft_divide || columns.is_empty() && !options.no_perft_hash {
        return None;
    }
    let mut older =
        proto::BoardOptions { columns: Vec::new(), no_perft_hash: false, ..options.clone() };
    for column in columns {
        match column {
            Fen => older.include_fen = true,
            Moves | MovesSan | Checkers | Pinned | KingEscapes | Attacks => older.explain = true,
            _ => return None,
        }
    }
    Some(older)
}

impl BatchWriter {
    /// Starts from a request that has everything but its tasks.
    pub fn new(settings: &proto::EvaluateRequest, capacity: usize) -> Self {
        let mut message = settings.encode_to_vec();
        message.reserve(capacity);
        let options = settings.board_options.as_ref();
        let columns = columns_of(settings);
        let (plies, older) =
            (options.is_some_and(|options| options.plies), OlderForms::new(settings, columns));
        Self { message, boards: 0, queens: 0, columns, plies, selects: false, older }
    }

    /// The same for a request that has conditions. A worker that knows none is asked `instead`.
    pub fn selecting(
        settings: &proto::EvaluateRequest,
        instead: proto::EvaluateRequest,
        capacity: usize,
    ) -> Self {
        let mut older = OlderForms::new(&instead, columns_of(&instead));
        older.settings.push(instead);
        older.tasks_at = settings.encoded_len();
        Self { selects: true, older, ..Self::new(settings, capacity) }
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
        Expected { boards, queens, columns, plies, selects, in_details: false }
    }

    pub fn take_older_forms(&mut self) -> OlderForms {
        std::mem::take(&mut self.older)
    }

    pub fn into_message(self) -> Bytes {
        self.message.into()
    }
}
