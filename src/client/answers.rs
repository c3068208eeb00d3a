//! A stream of boards to a stream of answers, through a window of batches.

use std::collections::VecDeque;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio_stream::Stream;

use super::answer::Answer;
use super::dispatch::{Connection, Dispatcher};
use super::error::ClientError;
use super::order::Ticket;
use super::reply::Reply;
use crate::Error;
use crate::wire::{BatchWriter, Limits, Questions};

/// A batch ends once it is this long.
const BATCH_BYTES: usize = 512 << 10;

/// The answers to some boards, in their order. It reads the boards only as it is polled, a few
/// batches ahead. It ends after a [`ClientError`], and dropping it cancels what is unanswered.
#[must_use = "no board is sent until the answers are polled"]
pub struct Answers<S> {
    /// `None` once the boards have ended.
    boards: Option<Pin<Box<S>>>,
    /// `None` once the answers have ended.
    dispatcher: Option<Dispatcher>,
    questions: Questions,
    limits: Limits,
    empty_batch: BatchWriter,
    window: usize,
    open: VecDeque<Open>,
    /// The oldest reply, and how many of its answers were given out.
    current: (Reply, usize),
}

enum Open {
    Sent(Ticket),
    /// A board that no message can hold.
    TooLong(Error),
}

impl<S: Stream<Item: AsRef<[u8]>>> Answers<S> {
    pub(super) fn new(
        connection: &Connection,
        boards: S,
        questions: Questions,
        time_limit: Option<Duration>,
    ) -> Self {
        let dispatcher = connection.for_boards();
        Self {
            boards: Some(Box::pin(boards)),
            questions,
            limits: connection.fleet.limits,
            empty_batch: BatchWriter::new(&questions.to_request(time_limit), 0),
            window: 2 * dispatcher.streams + 2 * connection.fleet.threads,
            dispatcher: Some(dispatcher),
            open: VecDeque::new(),
            current: Default::default(),
        }
    }

    /// The next answer, or `None` after the last.
    pub async fn next(&mut self) -> Option<Result<Answer, ClientError>> {
        std::future::poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }

    /// The next answer, if it is here already.
    pub(super) fn next_ready(&mut self) -> Option<Answer> {
        let (reply, taken) = &mut self.current;
        let index = Some(*taken).filter(|&index| index < reply.board_count())?;
        *taken += 1;
        Some(Answer::read(reply.board(index), &self.questions))
    }

    /// Sends the boards that are there. A short batch goes too, since more may be long in coming.
    fn send_more(&mut self, context: &mut Context) {
        let Some(dispatcher) = &self.dispatcher else { return };
        let Limits { max_message_bytes, max_batch_tasks, .. } = self.limits;
        let max_boards = self.questions.boards_per_batch().min(max_batch_tasks as usize);
        let max_bytes = BATCH_BYTES.min(max_message_bytes as usize);
        let mut batch = self.empty_batch.clone();
        let send = |batch: &mut BatchWriter, open: &mut VecDeque<Open>| {
            let full = std::mem::replace(batch, self.empty_batch.clone());
            open.extend((full.boards > 0).then(|| Open::Sent(dispatcher.submit(full))));
        };
        while self.open.len() < self.window
            && let Some(boards) = &mut self.boards
            && let Poll::Ready(next) = boards.as_mut().poll_next(context)
        {
            let Some(board) = next else {
                self.boards = None;
                break;
            };
            if batch.len_with(board.as_ref()) > max_bytes {
                send(&mut batch, &mut self.open);
            }
            let (what, length) = ("the board's length in bytes is", batch.len_with(board.as_ref()));
            match Limits::check(what, length, "max_message_bytes", max_message_bytes) {
                Ok(()) => batch.add_board(board.as_ref()),
                Err(error) => self.open.push_back(Open::TooLong(error)),
            }
            if batch.boards == max_boards {
                send(&mut batch, &mut self.open);
            }
        }
        send(&mut batch, &mut self.open);
    }
}

impl<S: Stream<Item: AsRef<[u8]>>> Stream for Answers<S> {
    type Item = Result<Answer, ClientError>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        loop {
            if let Some(answer) = this.next_ready() {
                return Poll::Ready(Some(Ok(answer)));
            }
            this.send_more(context);
            let outcome = match this.open.front_mut() {
                Some(Open::Sent(ticket)) => ready!(Pin::new(ticket).poll(context)),
                Some(Open::TooLong(error)) => {
                    let answer = Answer::failed(error.clone());
                    this.open.pop_front();
                    return Poll::Ready(Some(Ok(answer)));
                }
                None if this.boards.is_some() => return Poll::Pending,
                None => {
                    this.dispatcher = None;
                    return Poll::Ready(None);
                }
            };
            this.open.pop_front();
            match outcome {
                Ok(reply) => this.current = (reply, 0),
                Err(error) => {
                    (this.boards, this.dispatcher, this.open) = (None, None, VecDeque::new());
                    return Poll::Ready(Some(Err(error)));
                }
            }
        }
    }
}

impl<S> std::fmt::Debug for Answers<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Answers").field("questions", &self.questions).finish_non_exhaustive()
    }
}

/// An iterator as a stream that is always ready, so that its boards fill whole batches.
#[derive(Debug)]
pub struct Iter<I>(pub(super) I);

impl<I> Unpin for Iter<I> {}

impl<I: Iterator> Stream for Iter<I> {
    type Item = I::Item;

    fn poll_next(mut self: Pin<&mut Self>, _: &mut Context) -> Poll<Option<I::Item>> {
        Poll::Ready(self.0.next())
    }
}
