//! What a client can be asked.

use std::time::Duration;

use tokio_stream::Stream;

use super::answers::{Answers, Iter, Task};
use super::count::{self, Ledger, Outlook};
use super::dispatch::{Connection, Dispatcher};
use super::error::ClientError;
use crate::Error;
use crate::queens::{CountQuery, Counts, Page, Problem};
use crate::query::{Limits, Query, Questions, Work};
use crate::wire::proto::queens_task::Goal;
use crate::wire::{Batch, convert, proto};

/// A client of one worker or a fleet. Clones share its connections. Its tasks end once the last
/// clone, and the last of their requests, is dropped.
#[derive(Clone)]
pub struct Client {
    connection: Connection,
    time_limit: Option<Duration>,
}

impl Client {
    pub(super) fn new(connection: Connection) -> Self {
        Self { connection, time_limit: None }
    }

    /// A client of a worker in this process, whose tasks run on `runtime`.
    #[cfg(feature = "server")]
    pub(crate) fn local(
        worker: std::sync::Arc<crate::worker::Worker>,
        runtime: tokio::runtime::Handle,
        warn: super::order::Warn,
    ) -> Self {
        Self::new(Connection::local(worker, runtime, warn))
    }

    /// A clone that gives each search or count at most this long, in place of the worker's limit.
    #[must_use]
    pub fn with_time_limit(&self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self.clone() }
    }

    /// The tightest limits of the workers that answered when the client connected.
    pub fn limits(&self) -> Limits {
        self.connection.limits
    }

    /// The CPU threads of those workers.
    pub fn threads(&self) -> usize {
        self.connection.threads
    }

    /// Answers each board, in any notation, in order.
    pub fn evaluate<I: IntoIterator<Item: Task>>(
        &self,
        boards: I,
        questions: &Questions,
    ) -> Answers<Iter<I::IntoIter>> {
        self.evaluate_stream(Iter(boards.into_iter()), questions)
    }

    /// Answers each board of a stream, in order. Boards that are ready together travel together.
    pub fn evaluate_stream<S: Stream<Item: Task>>(
        &self,
        boards: S,
        questions: &Questions,
    ) -> Answers<S> {
        let questions = Questions { columns: questions.columns.computed(), ..*questions };
        Answers::new(
            &self.connection,
            boards,
            Work { questions, time_limit: self.time_limit, ..Work::default() },
        )
    }

    /// Answers a query, as `queenside eval` would. Only the rows that meet its conditions come, and those
    /// with an error. Read each row's columns with [`Answer::value`](super::Answer::value).
    ///
    /// ```no_run
    /// use queenside::chess::Column;
    /// use queenside::client::{Client, Query};
    ///
    /// # async fn run(client: Client) -> Result<(), Box<dyn std::error::Error>> {
    /// let mut query = Query::default();
    /// (query.mate, query.conditions) = (Some(2), vec!["unique_key".into()]);
    /// let mut answers = client.query(["startpos", "kbK5/pp6/1P6/8/8/8/8/R7 w"], &query)?;
    /// while let Some(answer) = answers.next().await.transpose()? {
    ///     println!("board {}: {:?}", answer.index, answer.column(Column::Keys));
    /// }
    /// # Ok(()) }
    /// ```
    pub fn query<I: IntoIterator<Item: Task>>(
        &self,
        boards: I,
        query: &Query,
    ) -> Result<Answers<Iter<I::IntoIter>>, Error> {
        self.query_stream(Iter(boards.into_iter()), query)
    }

    /// The same for a stream of boards.
    pub fn query_stream<S: Stream<Item: Task>>(
        &self,
        boards: S,
        query: &Query,
    ) -> Result<Answers<S>, Error> {
        let mut work = query.resolve()?.work;
        work.time_limit = work.time_limit.or(self.time_limit);
        Ok(Answers::new(&self.connection, boards, work))
    }

    /// Counts the solutions. A long count is spread over the workers in shards.
    pub async fn count_queens(
        &self,
        problem: &Problem,
        query: CountQuery,
    ) -> Result<Counts, ClientError> {
        let mut ledger = Ledger::new(problem, query).map_err(ClientError::Task)?;
        self.complete(&mut ledger, |_, _| Ok::<(), ClientError>(())).await?;
        Ok(ledger.counts())
    }

    /// Up to `size` solutions that come after `after`. A page may be shorter, to fit a response.
    pub async fn list_queens(
        &self,
        problem: &Problem,
        size: usize,
        after: Option<&[u32]>,
    ) -> Result<Page, ClientError> {
        let start_after = after.map(|columns| proto::Solution { columns: columns.to_vec() });
        let page_size = size.try_into().unwrap_or(u32::MAX);
        self.find(problem, Goal::List(proto::QueensList { page_size, start_after })).await
    }

    /// One solution, as the queen's column in each row. `None` is a proof that there is none.
    pub async fn solve_queens(&self, problem: &Problem) -> Result<Option<Vec<u32>>, ClientError> {
        Ok(self.find(problem, Goal::Any(proto::QueensAny {})).await?.solutions.pop())
    }

    async fn find(&self, problem: &Problem, goal: Goal) -> Result<Page, ClientError> {
        let batch = Batch::of_queens(&convert::queens_task(problem, goal), self.time_limit);
        let dispatcher = self.connection.for_shards();
        let reply = dispatcher.submit(batch).await?;
        let proto::QueensResult { error, solutions, more_solutions, .. } = reply.queens(0);
        if let Some(error) = error {
            return Err(ClientError::Task(error.into()));
        }
        let solutions = solutions.iter().map(|solution| solution.columns.clone()).collect();
        Ok(Page { solutions, has_more: *more_solutions })
    }

    /// Counts what the ledger lacks. `watch` is called several times a second, and may end it.
    pub(crate) async fn complete<E: From<ClientError>>(
        &self,
        ledger: &mut Ledger,
        watch: impl FnMut(&Ledger, Outlook) -> Result<(), E>,
    ) -> Result<(), E> {
        count::complete(&self.connection, ledger, self.time_limit, watch).await
    }

    /// For a caller that writes its own batches.
    pub(crate) fn dispatcher(&self) -> Dispatcher {
        self.connection.for_boards()
    }
}

impl std::fmt::Debug for Client {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Client").field(&self.connection.names()).finish()
    }
}
