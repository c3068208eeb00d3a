//! A request as a worker reads it: as slices of the message.

use std::time::Duration;

use bytes::Bytes;

use super::fields::{BATCH_ID, BOARDS, Fields, PLAYED, QUEENS, QUEENS_N, Value};
use super::results::ColumnForm;
use super::schema;
use crate::Error;
use crate::base::error::error;
use crate::base::search::without_pausing;
use crate::query::questions::Questions;
use crate::wire::batch::{Batch, Refused};
use crate::wire::limits::Limits;
use crate::wire::proto;
use crate::wire::response::Form;
use crate::wire::texts::Texts;

impl Batch {
    /// It holds no more tasks than the limits allow, while it reads too.
    pub fn read(message: Bytes, limits: &Limits) -> Result<Self, Refused> {
        let mut id = 0;
        Self::read_into(&mut id, message, limits).map_err(|error| Refused { id, error })
    }

    /// Keeps `id` up to date, so that a refusal can name the batch.
    fn read_into(id: &mut u64, message: Bytes, limits: &Limits) -> Result<Self, Error> {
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
        limits.check_tasks(tasks)?;

        let request: proto::EvaluateRequest =
            without_pausing(schema::decode(".queenside.v1.EvaluateRequest", &others))?;
        let options = request.board_options.unwrap_or_default();
        let time_limit = match request.task_timeout.map(Duration::try_from) {
            Some(Err(_)) => return Err(error!(Malformed, "task_timeout is negative")),
            Some(Ok(time)) if !time.is_zero() => Some(time),
            _ => None,
        };
        let texts = |spans| Texts { buffer: message.clone(), spans };
        let columns = if options.typed_columns { ColumnForm::Buffers } else { ColumnForm::Lines };
        let batch = Self {
            id: *id,
            time_limit,
            skip_cache: request.skip_cache,
            form: Form::Protobuf(columns),
            extracts: options.extract,
            wants_annotations: options.annotations,
            questions: Questions::read(&options)?,
            selection: None,
            rows_before: request.rows_before,
            traceparent: request.traceparent,
            boards: texts(boards),
            played: texts(played),
            queens: texts(queens),
        };
        batch.selecting(&options.conditions, options.first_match)
    }

    /// A queens task's N and its length in bytes, which cost far less than the task.
    pub fn queens_outline(&self, index: usize) -> (u32, usize) {
        let task = self.queens.get(index);
        let (mut fields, mut n) = (Fields::new(task), 0);
        while let Ok(Some(field)) = fields.next() {
            if let (QUEENS_N, Value::Varint(value)) = field {
                n = value.try_into().unwrap_or(0);
            }
        }
        (n, task.len())
    }

    pub async fn queens_task(&self, index: usize) -> Result<proto::QueensTask, Error> {
        schema::decode(".queenside.v1.QueensTask", self.queens.get(index)).await
    }
}
