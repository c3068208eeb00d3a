//! A request as a worker reads it: as slices of the message.

use bytes::Bytes;

use super::fields::{ANSWER_KEYS, BATCH_ID, BOARDS, Fields, PLAYED, QUEENS, QUEENS_N, Value};
use super::results::ColumnForm;
use super::schema;
use crate::Error;
use crate::base::error::error;
use crate::base::search::without_pausing;
use crate::query::{Limits, Query, Work};
use crate::wire::batch::{Batch, Refused};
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
        let (mut played, mut keys) = (Vec::new(), Vec::new());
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
                (number, Value::Delimited(moves))
                    if number == u64::from(PLAYED) || number == u64::from(ANSWER_KEYS) =>
                {
                    let list = if number == u64::from(PLAYED) { &mut played } else { &mut keys };
                    list.extend(
                        (list.len() <= max_tasks).then(|| (end - moves.len()) as u32..end as u32),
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

        let mut request: proto::EvaluateRequest =
            without_pausing(schema::decode(".queenside.v1.EvaluateRequest", &others))?;
        let is_typed = request.board_options.as_ref().is_some_and(|options| options.typed_columns);
        let form = match &request.plan_query {
            Some(_) if tasks > 0 => {
                return Err(error!(Malformed, "plan_query needs a request with no task"));
            }
            Some(query) => Form::Plan(Box::new((&Query::from_json(query)?.resolve()?).into())),
            None => Form::Protobuf(if is_typed { ColumnForm::Buffers } else { ColumnForm::Lines }),
        };
        let texts = |spans| Texts { buffer: message.clone(), spans };
        Ok(Self {
            id: *id,
            work: Work::of_request(&mut request)?,
            form,
            rows_before: request.rows_before,
            traceparent: request.traceparent,
            boards: texts(boards),
            played: texts(played),
            answer_keys: texts(keys),
            queens: texts(queens),
        })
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
