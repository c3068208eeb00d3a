//! A worker in Python's process, and the calls to it.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::CString;
use std::num::NonZeroUsize;

use arrow_array::LargeBinaryArray;
use prost::Message;
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::arrow::borrow_texts;
use super::errors::{failure, task_error};
use super::request::{Boards, Request, Table};
use super::waiting::{Threaded, for_a_tick};
use crate::Error;
use crate::chess::pgn::game::MAX_GAME_BYTES;
use crate::client::{Expected, Reply};
use crate::server::Config;
use crate::wire::{Batch, Response, Texts, proto};
use crate::worker::{self, LocalCall};

/// A longer text takes the road of many boards, which has the rules for it.
const SHORT_BYTES: usize = 4096;

#[pyclass(frozen, module = "queenside._native")]
pub(super) struct Worker(Threaded<worker::Worker>);

#[pymethods]
impl Worker {
    #[new]
    fn new(threads: Option<NonZeroUsize>, table_pieces: Option<u32>) -> PyResult<Self> {
        let threads = threads.unwrap_or_else(crate::base::search::every_core);
        let mut config =
            Config::embedded(threads, crate::client::kernel_from_env().map_err(failure)?);
        config.limits.max_board_bytes = MAX_GAME_BYTES as u32;
        config.limits.table_pieces = table_pieces.unwrap_or(config.limits.table_pieces);
        let worker = worker::Worker::start(config.settings());
        Ok(Self(Threaded::new(worker.map_err(task_error)?)))
    }

    #[getter]
    fn threads(&self) -> PyResult<usize> {
        Ok(self.0.get()?.settings().threads.get())
    }

    #[getter]
    fn max_board_bytes(&self) -> PyResult<u32> {
        Ok(self.0.get()?.settings().limits.max_board_bytes)
    }

    fn open(this: Py<Self>, request: Py<Request>) -> PyResult<Call> {
        let call = Threaded::new(this.get().0.get()?.open_local());
        Ok(Call { call, request, open: VecDeque::new(), taken: 0, _worker: this })
    }

    /// The table for a few boards in one step. `None` unless they and their claims are short strings.
    fn answer_few<'py>(
        &self,
        py: Python<'py>,
        request: &Request,
        boards: Vec<Bound<PyAny>>,
        claims: Option<Vec<Bound<PyAny>>>,
    ) -> PyResult<Option<Taken<'py>>> {
        let (Some(texts), claims @ (None | Some(Some(_)))) =
            (short_texts(&boards), claims.as_deref().map(short_texts))
        else {
            return Ok(None);
        };
        let boards = Boards { first: 1, texts, errors: BTreeMap::new() };
        let (batch, reply) = request.batch(py, &boards, claims.flatten().as_slice())?;
        let reply = self.answer(py, batch, reply)?;
        let Table { rows, unseen } = request.table(&boards, reply).map_err(failure)?;
        Ok(Some((request.to_pyarrow(py, rows)?, unseen)))
    }

    /// From an encoded `QueensTask` to its encoded `QueensResult`.
    fn answer_queens(&self, py: Python, task: Vec<u8>) -> PyResult<Vec<u8>> {
        let batch = Batch { queens: Texts::one(task), ..Batch::default() };
        let reply = Reply::new(Expected::of(&batch));
        let reply = self.answer(py, batch, reply)?;
        Ok(reply.queens(0).encode_to_vec())
    }
}

impl Worker {
    fn answer(&self, py: Python, batch: Batch, mut reply: Reply) -> PyResult<Reply> {
        let mut call = self.0.get()?.open_local();
        call.push(batch);
        // A tiny batch is answered already, and to let go of the GIL could cost far more than that did.
        let mut next = futures_util::FutureExt::now_or_never(call.next());
        while !next.map_or(Ok(false), |response| absorb(&mut reply, response))? {
            py.check_signals()?;
            next = py.detach(|| for_a_tick(call.next()));
        }
        Ok(reply)
    }
}

fn short_texts(items: &[Bound<PyAny>]) -> Option<LargeBinaryArray> {
    let texts = items.iter().map(|item| {
        item.cast::<PyString>().ok()?.to_str().ok().filter(|text| text.len() <= SHORT_BYTES)
    });
    Some(LargeBinaryArray::from_iter_values(texts.collect::<Option<Vec<_>>>()?))
}

/// True once the batch is complete.
fn absorb(reply: &mut Reply, mut response: Response) -> PyResult<bool> {
    if let Some(warning) = response.warning.and_then(|text| CString::new(text).ok()) {
        Python::attach(|py| PyErr::warn(py, &py.get_type::<PyUserWarning>(), &warning, 1))?;
    }
    response.error.take().map_or(Ok(()), |refusal| Err(task_error(refusal)))?;
    reply.add(response.typed, response.complete).map_err(|fault| failure(fault.message()))
}

/// A stream of batches, whose tables come in order. Dropping it cancels its work.
#[pyclass(module = "queenside._native")]
pub(super) struct Call {
    call: Threaded<LocalCall>,
    request: Py<Request>,
    open: VecDeque<Open>,
    /// The number of batches before the open ones.
    taken: u64,
    _worker: Py<Worker>,
}

/// The fields of a [`Table`].
type Taken<'py> = (Bound<'py, PyAny>, Vec<(u64, String)>);

struct Open {
    boards: Boards,
    reply: Reply,
    is_complete: bool,
    progress: f64,
}

#[pymethods]
impl Call {
    /// Each of the `errors` is the number of an `ErrorCode`, and a message.
    fn submit(
        &mut self,
        py: Python,
        first: u64,
        boards: &Bound<PyAny>,
        graded: Vec<Bound<PyAny>>,
        errors: BTreeMap<usize, (i32, String)>,
    ) -> PyResult<()> {
        let error =
            |(index, (code, message))| (index, Error::from(&proto::TaskError { code, message }));
        let boards = Boards {
            first,
            texts: borrow_texts(boards)?,
            errors: errors.into_iter().map(error).collect(),
        };
        let graded: Vec<_> = graded.iter().map(borrow_texts).collect::<PyResult<_>>()?;
        let (batch, reply) = self.request.get().batch(py, &boards, &graded)?;
        self.call.get_mut()?.push(batch);
        self.open.push_back(Open { boards, reply, is_complete: false, progress: 0.0 });
        Ok(())
    }

    /// The answers to the oldest open batch. It waits only for a moment, and is `None` if they are not
    /// there by then.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Taken<'py>>> {
        let (call, request, open) = (self.call.get_mut()?, self.request.get(), &mut self.open);
        let taken = self.taken;
        let table = py.detach(|| -> PyResult<_> {
            let oldest_is_complete = for_a_tick(async {
                while open.front().is_some_and(|oldest| !oldest.is_complete) {
                    let response = call.next().await;
                    let batch = &mut open[(response.batch_index - taken) as usize];
                    batch.progress = response.progress.unwrap_or(batch.progress);
                    batch.is_complete = absorb(&mut batch.reply, response)?;
                }
                Ok::<_, PyErr>(())
            });
            if oldest_is_complete.transpose()?.is_none() {
                call.report_progress();
                return Ok(None);
            }
            let table = |Open { boards, reply, .. }| request.table(&boards, reply).map_err(failure);
            open.pop_front().map(table).transpose()
        })?;
        self.taken += u64::from(table.is_some());
        let Some(Table { rows, unseen }) = table else { return Ok(None) };
        Ok(Some((request.to_pyarrow(py, rows)?, unseen)))
    }

    /// How many boards of the open batches are done, with a fraction for a long search.
    fn progress(&self) -> f64 {
        let share = |batch: &Open| if batch.is_complete { 1.0 } else { batch.progress };
        self.open
            .iter()
            .map(|batch| share(batch) * arrow_array::Array::len(&batch.boards.texts) as f64)
            .sum()
    }
}
