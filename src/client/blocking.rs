//! The client for a program with no runtime. Its calls must not be made from async code.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{self, Runtime};
use tokio_stream::Stream;

use super::answer::Answer;
use super::answers::{Answers, Task};
use super::builder::Builder;
use super::error::ClientError;
use super::requests;
use crate::queens::{CountQuery, Counts, Page, Problem};
use crate::query::{Limits, Query, Questions};

/// A [`Client`](super::Client) with a network thread of its own, which ends with the last clone.
#[derive(Clone, Debug)]
pub struct Client {
    pub(crate) inner: requests::Client,
    pub(crate) runtime: Arc<Runtime>,
}

/// The network is about a third of the work on verdicts. More threads would only pass that around.
pub(crate) fn network_runtime(cpu_threads: NonZeroUsize) -> Result<Runtime, ClientError> {
    let mut builder = runtime::Builder::new_multi_thread();
    #[cfg(feature = "server")]
    builder.on_thread_park(crate::server::rest_if_flooded);
    let runtime = builder
        .worker_threads(cpu_threads.get().div_ceil(2))
        .thread_name("network")
        .enable_all()
        .build();
    runtime
        .map_err(|cause| ClientError::Invalid(format!("cannot start the network threads: {cause}")))
}

impl Builder {
    /// Like [`connect`](Self::connect), for a program with no runtime.
    pub fn connect_blocking(
        self,
        addresses: impl IntoIterator<Item: ToString>,
    ) -> Result<Client, ClientError> {
        let runtime = network_runtime(NonZeroUsize::MIN)?;
        Ok(Client { inner: runtime.block_on(self.connect(addresses))?, runtime: runtime.into() })
    }
}

impl Client {
    /// Connects with the defaults of [`Builder`].
    pub fn connect(addresses: impl IntoIterator<Item: ToString>) -> Result<Self, ClientError> {
        requests::Client::builder().connect_blocking(addresses)
    }

    /// See [`with_time_limit`](super::Client::with_time_limit).
    #[must_use]
    pub fn with_time_limit(&self, limit: Duration) -> Self {
        Self { inner: self.inner.with_time_limit(limit), runtime: Arc::clone(&self.runtime) }
    }

    /// See [`limits`](super::Client::limits).
    pub fn limits(&self) -> Limits {
        self.inner.limits()
    }

    /// See [`threads`](super::Client::threads).
    pub fn threads(&self) -> usize {
        self.inner.threads()
    }

    /// Answers each board, in order. It reads the boards a few batches ahead, and ends after an
    /// error. Dropping it cancels what is unanswered.
    pub fn evaluate<I: IntoIterator<Item: Task>>(
        &self,
        boards: I,
        questions: &Questions,
    ) -> impl Iterator<Item = Result<Answer, ClientError>> + use<I> {
        self.wait_for_each(self.inner.evaluate(boards, questions))
    }

    /// See [`query`](super::Client::query).
    pub fn query<I: IntoIterator<Item: Task>>(
        &self,
        boards: I,
        query: &Query,
    ) -> Result<impl Iterator<Item = Result<Answer, ClientError>> + use<I>, crate::Error> {
        Ok(self.wait_for_each(self.inner.query(boards, query)?))
    }

    fn wait_for_each<S: Stream<Item: Task>>(
        &self,
        mut answers: Answers<S>,
    ) -> impl Iterator<Item = Result<Answer, ClientError>> + use<S> {
        let runtime = Arc::clone(&self.runtime);
        std::iter::from_fn(move || {
            answers.next_ready().map(Ok).or_else(|| runtime.block_on(Answers::next(&mut answers)))
        })
    }

    /// See [`count_queens`](super::Client::count_queens).
    pub fn count_queens(
        &self,
        problem: &Problem,
        query: CountQuery,
    ) -> Result<Counts, ClientError> {
        self.runtime.block_on(self.inner.count_queens(problem, query))
    }

    /// See [`list_queens`](super::Client::list_queens).
    pub fn list_queens(
        &self,
        problem: &Problem,
        size: usize,
        after: Option<&[u32]>,
    ) -> Result<Page, ClientError> {
        self.runtime.block_on(self.inner.list_queens(problem, size, after))
    }

    /// See [`solve_queens`](super::Client::solve_queens).
    pub fn solve_queens(&self, problem: &Problem) -> Result<Option<Vec<u32>>, ClientError> {
        self.runtime.block_on(self.inner.solve_queens(problem))
    }

    /// Waits for a future, unless that takes longer than `time`.
    pub(crate) fn wait_for<F: Future>(&self, time: Duration, future: F) -> Option<F::Output> {
        self.runtime.block_on(async { tokio::time::timeout(time, future).await.ok() })
    }
}
