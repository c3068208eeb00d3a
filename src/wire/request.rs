//! A batch as it travels: written board by board, and read as slices of the message.

use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;

use super::fields::{Fields, Value, put_delimited};
use super::{Limits, convert, proto, schema};
use crate::chess::{Color, MateQuery, Options, Size};
use crate::error::error;
use crate::{Error, Kernel};

const BATCH_ID: u64 = 1;
const BOARDS: u8 = 2;
const QUEENS: u8 = 4;

/// What a batch asks about each of its boards.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Questions {
    pub options: Options,
    pub fen: bool,
    pub explain: bool,
    pub mate: Option<MateQuery>,
    pub perft_depth: Option<u32>,
}

impl Questions {
    pub fn are_slow(&self) -> bool {
        self.mate.is_some() || self.perft_depth.is_some()
    }

    fn read(wanted: proto::BoardOptions, limits: &Limits, kernel: Kernel) -> Result<Self, Error> {
        let mate = wanted.mate.map(convert::mate_query);
        if let Some(MateQuery { max_moves, .. }) = mate {
            Limits::check(
                "the mate depth is",
                max_moves as usize,
                "max_mate_moves",
                limits.max_mate_moves,
            )?;
            if max_moves == 0 {
                return Err(error!(Malformed, "mate.max_moves is 0, expected at least 1"));
            }
        }
        let depth = wanted.perft_depth.unwrap_or(0) as usize;
        Limits::check("the perft depth is", depth, "max_perft_depth", limits.max_perft_depth)?;
        let options = Options {
            side_to_move: convert::color(wanted.side_to_move()),
            usual_side: mate.map(|_| Color::White),
            chess960: wanted.chess960,
            strict: wanted.strict,
            literal_colors: wanted.literal_colors,
            size: wanted
                .size
                .map_or(Ok(Size::STANDARD), |size| Size::new(size.files, size.ranks))?,
            kernel,
        };
        Ok(Self {
            options,
            fen: wanted.include_fen,
            explain: wanted.explain,
            mate,
            perft_depth: wanted.perft_depth,
        })
    }
}

/// A request that was checked against the limits. Its tasks are still text.
#[derive(Debug)]
pub(crate) struct Batch {
    pub id: u64,
    pub questions: Questions,
    pub time_limit: Option<Duration>,
    pub skip_cache: bool,
    pub traceparent: String,
    message: Bytes,
    boards: Vec<Range<u32>>,
    queens: Vec<Range<u32>>,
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
        mut message: Bytes,
        limits: &Limits,
        kernel: Kernel,
    ) -> Result<Self, Error> {
        let max_tasks = limits.max_batch_tasks as usize;
        let mut boards = Vec::with_capacity((message.len() / 48).min(max_tasks));
        let (mut queens, mut others, mut tasks) = (Vec::new(), Vec::new(), 0);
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
                (BATCH_ID, Value::Varint(value)) => *id = value,
                _ => others.extend_from_slice(&message[start..end]),
            }
            start = end;
        }
        Limits::check(
            "the number of tasks in the batch is",
            tasks,
            "max_batch_tasks",
            limits.max_batch_tasks,
        )?;

        let request: proto::EvaluateRequest =
            schema::decode(".queenside.v1.EvaluateRequest", &others)?;
        let questions = Questions::read(request.board_options.unwrap_or_default(), limits, kernel)?;
        let asked_time = match request.task_timeout.map(Duration::try_from) {
            Some(Err(_)) => return Err(error!(Malformed, "task_timeout is negative")),
            Some(Ok(time)) if !time.is_zero() => Some(time),
            _ => None,
        };
        if questions.are_slow() || !queens.is_empty() {
            // A slice would keep the whole receive buffer alive for as long as the slow tasks wait.
            message = Bytes::copy_from_slice(&message);
        }
        Ok(Self {
            id: *id,
            questions,
            time_limit: asked_time.into_iter().chain(limits.max_task_time).min(),
            skip_cache: request.skip_cache,
            traceparent: request.traceparent,
            message,
            boards,
            queens,
        })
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
            + 8 * (self.boards.capacity() + self.queens.capacity())
    }

    #[inline]
    pub fn board(&self, index: usize) -> &[u8] {
        self.slice(&self.boards[index])
    }

    /// The length of the message from the first of these boards to the last.
    pub fn extent(&self, boards: Range<usize>) -> usize {
        (self.boards[boards.end - 1].end - self.boards[boards.start].start) as usize
    }

    pub fn queens_task(&self, index: usize) -> Result<proto::QueensTask, Error> {
        schema::decode(".queenside.v1.QueensTask", self.slice(&self.queens[index]))
    }

    #[inline]
    fn slice(&self, range: &Range<u32>) -> &[u8] {
        &self.message[range.start as usize..range.end as usize]
    }
}

/// Writes a request straight into its wire form.
#[derive(Clone, Debug, Default)]
pub(crate) struct BatchWriter {
    message: Vec<u8>,
    pub boards: usize,
    pub queens: usize,
}

impl BatchWriter {
    /// Starts from a request that has everything but its tasks.
    pub fn new(settings: &proto::EvaluateRequest, capacity: usize) -> Self {
        let mut message = settings.encode_to_vec();
        message.reserve(capacity);
        Self { message, boards: 0, queens: 0 }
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

    pub fn add_queens(&mut self, task: &proto::QueensTask) {
        put_delimited(&mut self.message, QUEENS, &task.encode_to_vec());
        self.queens += 1;
    }

    pub fn len(&self) -> usize {
        self.message.len()
    }

    pub fn into_message(self) -> Bytes {
        self.message.into()
    }
}
