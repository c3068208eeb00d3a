//! A run over files on a thread of its own, with its rows for Python to take.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, Weak};

use arrow_array::RecordBatch;
use pyo3::prelude::*;

use super::arrow::ArrowBatch;
use super::errors::{InputError, Unavailable, failure};
use super::waiting::{TICK, Threaded};
use crate::base::search::lock;
use crate::chess::training::Encoding;
use crate::client::{ClientError, Workers, network_runtime};
use crate::dataset::{
    DatasetError, Destination, Filter, Hints, Observer, Pipeline, Plan, Scanned, Shard,
};
use crate::query::{Parameters, Query, Spelling};
use crate::text::human::counted;

const KEYWORDS: Spelling = Spelling(|key| format!("`{key}`"));

/// The values of each parameter that is given, as text.
type Options = BTreeMap<String, Vec<OsString>>;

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
    /// With an `encoding`, each row also has its samples. `input_names` are columns that other files of
    /// the same dataset have, and that may be named even if these files lack them.
    #[new]
    #[pyo3(signature = (files, options, encoding=None, shard=None, input_names=Vec::new()))]
    fn new(
        files: Vec<PathBuf>,
        options: Options,
        encoding: Option<Encoding>,
        shard: Option<(u64, NonZeroU64)>,
        input_names: Vec<String>,
    ) -> PyResult<Self> {
        let (mut plan, workers) = plan(files, options).map_err(exception)?;
        (plan.hints.keeps_lines, plan.hints.late_names) = (encoding.is_some(), input_names);
        plan.hints.shard = shard.map(|(index, count)| Shard { index, count });
        let (messages, reader) = mpsc::sync_channel(2);
        let reader = Arc::new(Mutex::new(reader));
        let outlet = Outlet { messages, reader: Arc::downgrade(&reader) };
        let scan =
            move || _ = outlet.messages.send(Message::End(scan(plan, &workers, encoding, &outlet)));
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

fn plan(files: Vec<PathBuf>, mut options: Options) -> Result<(Plan, Workers), DatasetError> {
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

fn scan(
    mut plan: Plan,
    workers: &Workers,
    encoding: Option<Encoding>,
    outlet: &Outlet,
) -> Result<(), DatasetError> {
    let listener = outlet.clone();
    let client =
        workers.connect(network_runtime(plan.threads)?, move |warning| listener.warn(&warning))?;
    plan.check_depths(client.limits())?;
    let tally = Pipeline::prepare(&mut plan, false, outlet)?.scan(&client, encoding, outlet)?;
    // A scan for samples has warned of its first error already.
    let is_unseen = if encoding.is_some() { tally.errors > 1 } else { plan.hides_errors() };
    if let Some(error) = tally.first_error.as_ref().filter(|_| is_unseen) {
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

/// The files that a scan would read, and the names of their columns, tags and keys.
#[pyfunction]
pub(super) fn scan_inputs(
    py: Python,
    files: Vec<PathBuf>,
    options: Options,
) -> PyResult<(Vec<PathBuf>, BTreeSet<String>)> {
    // Nobody reads the warnings, which the scan of each file gives again.
    let outlet = Outlet { messages: mpsc::sync_channel(0).0, reader: Weak::new() };
    let inputs = py.detach(|| {
        let (mut plan, _) = plan(files, options)?;
        let pipeline = Pipeline::prepare(&mut plan, false, &outlet)?;
        Ok((pipeline.files(), pipeline.input_names()))
    });
    inputs.map_err(exception)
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
