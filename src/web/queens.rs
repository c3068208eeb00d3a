//! An N-Queens task and its result, in the words of `queenside queens --format jsonl`.

use std::fmt::{self, Formatter};

use prost::Message;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::lists::Entry;
use crate::Error;
use crate::query::Whole;
use crate::wire::proto::{self, queens_task::Goal};

/// A row and a column.
type Square = (Whole, Whole);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Task {
    n: Whole,
    placed: Option<Vec<Square>>,
    blocked: Option<Vec<Square>>,
    unique: Option<bool>,
    one: Option<bool>,
    list: Option<Whole>,
    start_after: Option<Vec<Whole>>,
}

impl Task {
    fn into_proto(self) -> Result<proto::QueensTask, &'static str> {
        let is_set = |flag: Option<bool>| flag.unwrap_or_default();
        let start_after = self.start_after.map(|columns| proto::Solution {
            columns: columns.into_iter().map(u32::from).collect(),
        });
        let goal = match (is_set(self.unique), is_set(self.one), self.list) {
            (_, _, None) if start_after.is_some() => return Err("start_after needs list"),
            (unique, false, None) => Goal::Count(proto::QueensCount { unique, shard: None }),
            (false, true, None) => Goal::Any(proto::QueensAny {}),
            (false, false, Some(Whole(page_size))) => {
                Goal::List(proto::QueensList { page_size, start_after })
            }
            _ => return Err("unique, one and list do not go together"),
        };
        let cells = |squares: Option<Vec<Square>>| {
            squares
                .into_iter()
                .flatten()
                .map(|(Whole(row), Whole(column))| proto::Cell { row, column })
                .collect()
        };
        let (placed, blocked) = (cells(self.placed), cells(self.blocked));
        Ok(proto::QueensTask { n: Some(self.n.0), placed, blocked, goal: Some(goal) })
    }
}

impl Entry for Task {
    fn append<'de, A: SeqAccess<'de>>(list: &mut A, out: &mut Vec<u8>) -> Result<bool, A::Error> {
        let Some(task) = list.next_element_seed(NumberOrTask)? else { return Ok(false) };
        task.into_proto().map_err(de::Error::custom)?.encode(out).map_err(de::Error::custom)?;
        Ok(true)
    }
}

struct NumberOrTask;

impl<'de> de::DeserializeSeed<'de> for NumberOrTask {
    type Value = Task;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Task, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for NumberOrTask {
    type Value = Task;

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(r#"a whole number from 0, or an object such as {"n": 8, "placed": [[0, 0]]}"#)
    }

    fn visit_u64<F: de::Error>(self, n: u64) -> Result<Task, F> {
        Ok(Task { n: Whole::default().visit_u64::<F>(n)?, ..Task::default() })
    }

    fn visit_f64<F: de::Error>(self, n: f64) -> Result<Task, F> {
        Ok(Task { n: Whole::default().visit_f64::<F>(n)?, ..Task::default() })
    }

    fn visit_map<A: MapAccess<'de>>(self, keys: A) -> Result<Task, A::Error> {
        Task::deserialize(de::value::MapAccessDeserializer::new(keys))
    }
}

#[derive(Serialize)]
struct QueensRow<'a> {
    n: u32,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflict: Vec<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solutions: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unique: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    boards: Option<Vec<&'a [u32]>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'a str>,
}

pub(super) fn write(result: &proto::QueensResult, out: &mut Vec<u8>) {
    let error = result.error.as_ref().map(Error::from);
    let is_list = error.is_none() && result.solution_count.is_none();
    let row = QueensRow {
        n: result.n,
        conflict: result.conflict.iter().map(|cell| (cell.row, cell.column)).collect(),
        solutions: result.solution_count,
        unique: result.unique_count,
        boards: is_list
            .then(|| result.solutions.iter().map(|solution| &solution.columns[..]).collect()),
        more: result.more_solutions,
        error: error.as_ref().map(Error::message),
        error_code: error.as_ref().map(|error| error.kind().name()),
    };
    // Writing to a vector cannot fail.
    let _ = serde_json::to_writer(out, &row);
}
