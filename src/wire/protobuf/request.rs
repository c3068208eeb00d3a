//! A request as a worker reads it: as slices of the message.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;

use super::fields::{BATCH_ID, BOARDS, Fields, PLAYED, QUEENS, QUEENS_N, Value};
use super::response::BoardRun;
use super::schema;
use crate::error::error;
use crate::search::without_pausing;
use crate::wire::limits::Limits;
use crate::wire::proto;
use crate::wire::questions::Questions;
use crate::{Error, Kernel};

/// A request that was checked against the limits. Its tasks are still text.
#[derive(Debug)]
pub(crate) struct Batch {
    pub id: u64,
    pub questions: Questions,
    pub time_limit: Option<Duration>,
    pub skip_cache: bool,
    /// Its columns are wanted as Arrow's buffers, and not as text.
    pub is_typed: bool,
    pub wants_annotations: bool,
    pub traceparent: String,
    message: Bytes,
    boards: Vec<Range<u32>>,
    queens: Vec<Range<u32>>,
    played: Vec<Range<u32>>,
}

/// A whole batch that is refused.
#[derive(Debug)]
pub(crate) struct Refused {
    pub id: u64,
    pub error: Error,
}

impl Batch {
    pub fn read(message: Bytes, limits: &Limits, kernel: Kernel) -> Result<Self, Refused> {
        let mut id = 0;
        Self::read_into(&mut id, message, limits, kernel).map_err(|error| Refused { id, error })
    }

    /// Keeps `id` up to date, so that a refusal can name the batch.
    fn read_into(
        id: &mut u64,
        message: Bytes,
        limits: &Limits,
        kernel: Kernel,
    ) -> Result<Self, Error> {
        let max_tasks = limits.max_batch_tasks as usize;
        let mut boards = Vec::with_capacity((message.len() / 48).min(max_tasks));
        let (mut queens, mut others, mut tasks) = (Vec::new(), Vec::new(), 0);
        let mut played = Vec::new();
        let (mut fields, mut start) = (Fields::new(&message), 0);
        while let Some(field) = fields.next()? {
            let end = fields.offset();
            match field {
                (number, Value::Delimited(task))
                    if number == u64::from(BOARDS) || number == u64::from(QUEENS) =>
                {
                    tasks += 1;
                    if tasks <= max_tasks {
                        let list =
                            if number == u64::from(BOARDS) { &mut boards } else { &mut queens };
                        list.push((end - task.len()) as u32..end as u32);
                    }
                }
                (number, Value::Delimited(claim)) if number == u64::from(PLAYED) => {
                    played.extend(
                        (played.len() <= max_tasks).then(|| (end - claim.len()) as u32..end as u32),
                    );
                }
                (BATCH_ID, Value::Varint(value)) => *id = value,
                _ => others.extend_from_slice(&message[start..end]),
            }
            // Nearly every field is one more short board.
            let before = boards.len();
            let short = std::iter::from_fn(|| fields.next_short(BOARDS));
            let short = short.take(max_tasks.saturating_sub(tasks));
            boards.extend(short.map(|place| place.start as u32..place.end as u32));
            (start, tasks) = (fields.offset(), tasks + boards.len() - before);
        }
        Limits::check(
            "the number of tasks in the batch is",
            tasks,
            "max_batch_tasks",
            limits.max_batch_tasks,
        )?;

        let request: proto::EvaluateRequest =
            without_pausing(schema::decode(".queenside.v1.EvaluateRequest", &others))?;
        let options = request.board_options.unwrap_or_default();
        let (is_typed, wants_annotations) = (options.typed_columns, options.annotations);
        let questions = Questions::read(options, limits, kernel)?;
        if !played.is_empty() && (played.len() != boards.len() || questions.plies) {
            return Err(error!(Malformed, "played needs one move for each board, and no plies"));
        }
        let asked_time = match request.task_timeout.map(Duration::try_from) {
            Some(Err(_)) => return Err(error!(Malformed, "task_timeout is negative")),
            Some(Ok(time)) if !time.is_zero() => Some(time),
            _ => None,
        };
        Ok(Self {
            id: *id,
            questions,
            time_limit: asked_time.into_iter().chain(limits.max_task_time).min(),
            skip_cache: request.skip_cache,
            is_typed,
            wants_annotations,
            traceparent: request.traceparent,
            message,
            boards,
            queens,
            played,
        })
    }

    /// For the answers to about this many boards or plies, from the one with this index.
    pub fn new_run(&self, first_index: usize, rows: usize) -> BoardRun {
        BoardRun::new(first_index, rows, self.questions.columns, self.is_typed)
    }

    pub fn board_count(&self) -> usize {
        self.boards.len()
    }

    pub fn queens_count(&self) -> usize {
        self.queens.len()
    }

    /// About how much memory the batch holds.
    pub fn weight(&self) -> usize {
        1024 + self.message.len()
            + self.traceparent.len()
            + 8 * (self.boards.capacity() + self.queens.capacity() + self.played.capacity())
    }

    #[inline]
    pub fn board(&self, index: usize) -> &[u8] {
        self.slice(&self.boards[index])
    }

    /// The claimed move for a board, if the batch has any.
    pub fn played(&self, index: usize) -> Option<&[u8]> {
        self.played.get(index).map(|range| self.slice(range))
    }

    /// The length of the message from the first of these boards to the last.
    pub fn extent(&self, boards: Range<usize>) -> usize {
        (self.boards[boards.end - 1].end - self.boards[boards.start].start) as usize
    }

    /// A queens task's N and its length in bytes, which cost far less than the task.
    pub fn queens_outline(&self, index: usize) -> (u32, usize) {
        let task = self.slice(&self.queens[index]);
        let (mut fields, mut n) = (Fields::new(task), 0);
        while let Ok(Some(field)) = fields.next() {
            if let (QUEENS_N, Value::Varint(value)) = field {
                n = value.try_into().unwrap_or(0);
            }
        }
        (n, task.len())
    }

    pub async fn queens_task(&self, index: usize) -> Result<proto::QueensTask, Error> {
        schema::decode(".queenside.v1.QueensTask", self.slice(&self.queens[index])).await
    }

    #[inline]
    fn slice(&self, range: &Range<u32>) -> &[u8] {
        &self.message[range.start as usize..range.end as usize]
    }
}
