//! From the JSON of a request to its batch.

use std::borrow::Cow;
use std::fmt::{self, Formatter};
use std::marker::PhantomData;
use std::sync::Arc;

use arrayvec::ArrayVec;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Unexpected, Visitor};
use serde_json::value::RawValue;

use super::lists::{ListOf, TaskList, Text};
use super::queens;
use super::rows::{Framing, Writer};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::Column;
use crate::query::{Limits, PARAMETERS, Query, without_place};
use crate::text::nearest;
use crate::wire::{Batch, Form};

/// In a request `grade` and `answer_key` are lists, which set those parameters by being there.
pub(super) const LISTS: [&str; 4] = ["boards", "queens", "grade", "answer_key"];

fn keys() -> impl Iterator<Item = &'static str> {
    LISTS.into_iter().chain(PARAMETERS.iter().map(|(key, ..)| *key))
}

/// serde borrows a `Cow` only where it is a field.
#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn read(body: &[u8], framing: Framing, limits: &Limits) -> Result<Batch, Error> {
    // Some editors and shells put a byte order mark before a file.
    let body = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    let mut request = Request {
        max_tasks: limits.max_batch_tasks as usize,
        bytes: body.len(),
        ..Request::default()
    };
    let mut json = serde_json::Deserializer::from_slice(body);
    match json.deserialize_any(&mut request).and_then(|()| json.end()) {
        Ok(()) => request.into_batch(framing, limits),
        Err(cause) if cause.is_data() => Err(error!(Malformed, "{}{cause}", request.place())),
        Err(cause) => Err(error!(Malformed, "the body is not JSON: {cause}")),
    }
}

#[derive(Default)]
struct Request<'a> {
    boards: TaskList,
    queens: TaskList,
    claims: TaskList,
    answer_keys: TaskList,
    parameters: Vec<(&'static str, &'a RawValue)>,
    max_tasks: usize,
    bytes: usize,
    /// The key whose value is being read.
    reading: Option<&'static str>,
}

impl<'de> Visitor<'de> for &mut Request<'de> {
    type Value = ();

    fn expecting(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(r#"an object such as {"boards": ["startpos"], "queens": [8]}"#)
    }

    fn visit_str<F: de::Error>(self, _: &str) -> Result<(), F> {
        Err(F::invalid_type(Unexpected::Other("string"), &self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut json: A) -> Result<(), A::Error> {
        let mut seen = ArrayVec::<&str, { LISTS.len() + PARAMETERS.len() }>::new();
        while let Some(Key(name)) = json.next_key()? {
            let key = keys().find(|&key| key == name).ok_or_else(|| {
                let (nearest, name) = (nearest(&name, keys()), Quoted(&name));
                de::Error::custom(format_args!(
                    "the key {name} is unknown; the nearest is {nearest:?}"
                ))
            })?;
            if seen.contains(&key) {
                return Err(de::Error::custom(format_args!("the key {key:?} comes twice")));
            }
            seen.push(key);
            self.reading = Some(key);
            let most = self.max_tasks;
            let texts = |tasks, expected_bytes| ListOf::<Text> {
                entry: PhantomData,
                tasks,
                most,
                expected_bytes,
            };
            match key {
                "boards" => json.next_value_seed(texts(&mut self.boards, self.bytes))?,
                "grade" => json.next_value_seed(texts(&mut self.claims, 0))?,
                "answer_key" => json.next_value_seed(texts(&mut self.answer_keys, 0))?,
                "queens" => {
                    let (entry, tasks) = (PhantomData::<queens::Task>, &mut self.queens);
                    let list = ListOf { entry, tasks, most, expected_bytes: 0 };
                    list.deserialize(with_short_strings(&mut json)?)
                        .map_err(|cause| de::Error::custom(without_place(&cause)))?;
                }
                _ => self.parameters.push((key, with_short_strings(&mut json)?)),
            }
            self.reading = None;
        }
        Ok(())
    }
}

/// Reads the next value, unless it has a long string. serde would quote all of that in its message,
/// which then takes many times the memory of the request.
fn with_short_strings<'de, A: MapAccess<'de>>(json: &mut A) -> Result<&'de RawValue, A::Error> {
    /// The longest conditions, with every character escaped.
    const LONGEST: usize = 128 << 10;
    let raw = json.next_value::<&RawValue>()?;
    let value = raw.get();
    let mut run = 0;
    let is_long = |(in_string, escapes): &mut (bool, bool), byte| {
        *in_string ^= byte == b'"' && !*escapes;
        *escapes = byte == b'\\' && !*escapes;
        run = if *in_string { run + 1 } else { 0 };
        Some(run > LONGEST)
    };
    if value.len() > LONGEST && value.bytes().scan((false, false), is_long).any(|is_long| is_long) {
        return Err(de::Error::custom(format_args!(
            "a string is over the limit of {LONGEST} bytes"
        )));
    }
    Ok(raw)
}

impl Request<'_> {
    /// Where the reading stopped, such as `boards[3]: `.
    fn place(&self) -> String {
        let Some(key) = self.reading else { return String::new() };
        let mut lists =
            LISTS.into_iter().zip([&self.boards, &self.queens, &self.claims, &self.answer_keys]);
        match lists.find(|(name, list)| *name == key && list.is_given) {
            Some((_, list)) => format!("{key}[{}]: ", list.count),
            None => format!("{key}: "),
        }
    }

    fn into_batch(self, framing: Framing, limits: &Limits) -> Result<Batch, Error> {
        let Self { boards, queens, claims, answer_keys, parameters, .. } = self;
        limits.check_tasks(boards.count + queens.count)?;
        for (name, list) in [("grade", &claims), ("answer_key", &answer_keys)] {
            if list.is_given && list.count != boards.count {
                let (moves, boards) = (list.count, boards.count);
                return Err(error!(
                    Malformed,
                    "{name} needs a move for each board, and has {moves} for {boards}"
                ));
            }
        }
        let (grade, answer_key) = (claims.is_given, answer_keys.is_given);
        let mut query = Query { grade, answer_key, ..Query::from_entries(parameters)? };
        // These two are keys of the rows of `queens`, which always have them.
        if let Some(names) = query.columns.as_mut().filter(|names| !names.is_empty()) {
            names.retain(|name| name != "n" && name != "solutions");
            names.extend(names.is_empty().then(|| "error".into()));
        }
        let plan = query.resolve()?;
        if query.plies && plan.schema.contains(&Column::Input) {
            // A game of 128 KiB would take gigabytes.
            return Err(error!(Malformed, "with plies there is no column input; use row"));
        }
        let writer = Writer::new(plan.schema, framing, !plan.tests_errors, limits);
        Ok(Batch {
            work: plan.work,
            form: Form::Rows(Arc::new(writer)),
            boards: boards.into_texts(),
            played: claims.into_texts(),
            answer_keys: answer_keys.into_texts(),
            queens: queens.into_texts(),
            ..Batch::default()
        })
    }
}
