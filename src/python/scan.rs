//! `queenside eval` on a thread of its own, with its rows for Python to take.

use std::ffi::OsString;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, Weak};

use arrow_array::RecordBatch;
use pyo3::prelude::*;

use super::arrow::ArrowBatch;
use super::errors::{InputError, Unavailable, failure};
use super::waiting::{TICK, Threaded};
use crate::base::search::lock;
use crate::cli::{self, Exit, Failure};
use crate::dataset::{Observer, Scanned};

enum Message {
    Rows(RecordBatch),
    Warning(String),
    End(Result<(), Failure>),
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
    /// `words` are those after `queenside eval`.
    #[new]
    fn new(words: Vec<OsString>) -> PyResult<Self> {
        let (messages, reader) = mpsc::sync_channel(2);
        let reader = Arc::new(Mutex::new(reader));
        let outlet = Outlet { messages, reader: Arc::downgrade(&reader) };
        let scan = move || _ = outlet.messages.send(Message::End(cli::scan(words, outlet.clone())));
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

fn exception(Failure { exit, message }: Failure) -> PyErr {
    let message = message.unwrap_or_default();
    if exit == Exit::NoWorker {
        Unavailable::new_err(message)
    } else {
        InputError::new_err(message)
    }
}

/// The name of each flag of `eval`, and whether it takes a value.
#[pyfunction]
pub(super) fn eval_flags() -> Vec<(String, bool)> {
    cli::eval_flags()
}
