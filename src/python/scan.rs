//! A run over files on a thread of its own, with its rows for Python to take.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, Weak};

use arrow_array::RecordBatch;
use pyo3::prelude::*;

use super::arrow::ArrowBatch;
use super::errors::{InputError, Unavailable, failure};
use super::waiting::{TICK, Threaded};
use crate::base::search::lock;
use crate::client::{ClientError, Workers, network_runtime};
use crate::dataset::{DatasetError, Destination, Filter, Hints, Observer, Pipeline, Plan, Scanned};
use crate::query::{Parameters, Query, Spelling};
use crate::text::human::counted;

const KEYWORDS: Spelling = Spelling(|key| format!("`{key}`"));

enum Message {
    Rows(RecordBatch),
    Warning(String),
    End(Result<(), DatasetError>),
}

/// The scanning thread's end of the channel.
#[derive(Clone)]
struct Outlet {
    messages: SyncSender<Message>,
    reader: Weak<Mutex<Receiver<Message>>>,
}

impl Observer for Outlet {
    fn warn(&self, message: &str) {
        let _ = self.messages.send(Message::Warning(message.into()));
    }

    fn advance(&self, _: u64, _: Option<f64>, _: Option<f64>) {}

    fn make_room(&self, write: &mut dyn FnMut()) {
        write();
    }
}

impl Scanned for Outlet {
    fn take(&self, batch: RecordBatch) {
        let _ = self.messages.send(Message::Rows(batch));
    }

    fn is_wanted(&self) -> bool {
        self.reader.strong_count() > 0
    }
}

/// Yields warnings, and batches of which the first has no row. Dropping it ends the scan.
#[pyclass(frozen, module = "queenside._native")]
pub(super) struct Scan(Threaded<Arc<Mutex<Receiver<Message>>>>);

#[derive(IntoPyObject)]
enum Item {
    Rows(ArrowBatch),
    Warning(String),
}

#[pymethods]
impl Scan {
    /// `options` has the values of each parameter that is given, as text.
    #[new]
    fn new(files: Vec<PathBuf>, options: BTreeMap<String, Vec<OsString>>) -> PyResult<Self> {
        let (plan, workers) = plan(files, options).map_err(exception)?;
        let (messages, reader) = mpsc::sync_channel(2);
        let reader = Arc::new(Mutex::new(reader));
        let outlet = Outlet { messages, reader: Arc::downgrade(&reader) };
        let scan = move || _ = outlet.messages.send(Message::End(scan(plan, &workers, &outlet)));
        std::thread::Builder::new().name("scan".into()).spawn(scan)?;
        Ok(Self(Threaded::new(reader)))
    }

    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python) -> PyResult<Option<Item>> {
        let reader = self.0.get()?;
        loop {
            py.check_signals()?;
            return match py.detach(|| lock(reader).recv_timeout(TICK)) {
                Ok(Message::Rows(batch)) => Ok(Some(Item::Rows(ArrowBatch(batch)))),
                Ok(Message::Warning(warning)) => Ok(Some(Item::Warning(warning))),
                Ok(Message::End(outcome)) => outcome.map(|()| None).map_err(exception),
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => Err(failure("the scan ended early")),
            };
        }
    }
}

fn plan(
    files: Vec<PathBuf>,
    mut options: BTreeMap<String, Vec<OsString>>,
) -> Result<(Plan, Workers), DatasetError> {
    // The hints take `grade`, `answer_key` and `extract` first, since a file's claims are in a column.
    let mut given = |key: &str| options.remove(key);
    let hints = Hints { spelling: KEYWORDS, ..Hints::from_text(KEYWORDS, &mut given)? };
    let (query, filter) =
        (Query::from_text(KEYWORDS, &mut given)?, Filter::from_text(KEYWORDS, &mut given)?);
    let workers = Workers::from_text(KEYWORDS, given)?;
    workers.check(KEYWORDS)?;
    Ok((
        Plan::new(
            files,
            (query, hints, filter),
            (Destination::in_memory(), None),
            workers.threads(),
        )?,
        workers,
    ))
}

fn scan(mut plan: Plan, workers: &Workers, outlet: &Outlet) -> Result<(), DatasetError> {
    let listener = outlet.clone();
    let client =
        workers.connect(network_runtime(plan.threads)?, move |warning| listener.warn(&warning))?;
    plan.check_depths(client.limits())?;
    let tally = Pipeline::prepare(&mut plan, false, outlet)?.scan(&client, outlet)?;
    if let Some(error) = tally.first_error.as_ref().filter(|_| plan.hides_errors()) {
        outlet.warn(&format!("{}, of which the first is {error}", counted(tally.errors, "error")));
    }
    plan.extraction_hint(&tally).inspect(|hint| outlet.warn(hint));
    plan.check_use(&tally, &|warning| outlet.warn(warning))
}

fn exception(error: DatasetError) -> PyErr {
    match error {
        DatasetError::Client(ClientError::Unavailable(message)) => Unavailable::new_err(message),
        error => InputError::new_err(error.to_string()),
    }
}

/// The key of each parameter that a scan takes.
#[pyfunction]
pub(super) fn scan_keys() -> Vec<&'static str> {
    fn keys<T: Parameters>() -> impl Iterator<Item = &'static str> {
        T::TABLE.iter().map(|parameter| parameter.key)
    }
    let all =
        keys::<Query>().chain(keys::<Hints>()).chain(keys::<Filter>()).chain(keys::<Workers>());
    all.filter(|&key| key != "skip_cache").collect()
}
