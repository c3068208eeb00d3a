//! A stream of boards to a stream of answers, through a window of batches.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio_stream::Stream;

use super::answer::Answer;
use super::dispatch::{Connection, Dispatcher};
use super::error::ClientError;
use super::order::Ticket;
use crate::Error;
use crate::chess::Run;
use crate::query::{Limits, Work};
use crate::wire::{Batch, BatchBuilder};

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
    work: Work,
    limits: Limits,
    window: usize,
    open: VecDeque<Open>,
    /// The number of boards that were read.
    boards_read: u64,
    /// The runs of the oldest reply, and the next row of the first of them.
    current: (VecDeque<Arc<Run>>, usize),
}

/// A board's text, alone, as a [`Claimed`] or as a [`Scored`].
pub trait Task {
    /// The board, in any notation.
    fn board(&self) -> &[u8];

    /// The move to grade in it.
    fn played(&self) -> Option<&[u8]> {
        None
    }

    /// The right move or line, which the graded one is scored against.
    fn answer_key(&self) -> Option<&[u8]> {
        None
    }
}

impl<T: AsRef<[u8]>> Task for T {
    fn board(&self) -> &[u8] {
        self.as_ref()
    }
}

/// A board, and a move that someone claims in it. The columns about the played move judge that.
#[derive(Clone, Copy, Debug)]
pub struct Claimed<B, M>(pub B, pub M);

impl<B: AsRef<[u8]>, M: AsRef<[u8]>> Task for Claimed<B, M> {
    fn board(&self) -> &[u8] {
        self.0.as_ref()
    }

    fn played(&self) -> Option<&[u8]> {
        Some(self.1.as_ref())
    }
}

/// A board, a claimed move or line, and the answer key that `played_right` and `plies_right` score it by.
#[derive(Clone, Copy, Debug)]
pub struct Scored<B, M, K>(pub B, pub M, pub K);

impl<B: AsRef<[u8]>, M: AsRef<[u8]>, K: AsRef<[u8]>> Task for Scored<B, M, K> {
    fn board(&self) -> &[u8] {
        self.0.as_ref()
    }

    fn played(&self) -> Option<&[u8]> {
        Some(self.1.as_ref())
    }

    fn answer_key(&self) -> Option<&[u8]> {
        Some(self.2.as_ref())
    }
}

enum Open {
    Sent(Ticket),
    /// A board that no message can hold, with its index.
    TooLong(u64, Error),
}

impl<S: Stream<Item: Task>> Answers<S> {
    pub(super) fn new(connection: &Connection, boards: S, work: Work) -> Self {
        let dispatcher = connection.for_boards();
        Self {
            boards: Some(Box::pin(boards)),
            work,
            limits: connection.limits,
            window: 2 * dispatcher.streams + 2 * connection.threads,
            dispatcher: Some(dispatcher),
            open: VecDeque::new(),
            boards_read: 0,
            current: Default::default(),
        }
    }

    /// The next answer, or `None` after the last.
    pub async fn next(&mut self) -> Option<Result<Answer, ClientError>> {
        std::future::poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }

    /// The next answer, if it is here already.
    pub(super) fn next_ready(&mut self) -> Option<Answer> {
        let (runs, next_row) = &mut self.current;
        while *next_row == runs.front()?.len() {
            (_, *next_row) = (runs.pop_front(), 0);
        }
        *next_row += 1;
        Some(Answer::read(&runs[0], *next_row - 1, &self.work))
    }

    /// Sends the boards that are there. A short batch goes too, since more may be long in coming.
    fn send_more(&mut self, context: &mut Context) {
        let Some(dispatcher) = &self.dispatcher else { return };
        let Limits { max_message_bytes, max_batch_tasks, .. } = self.limits;
        let max_boards = self.work.questions.boards_per_batch().min(max_batch_tasks as usize);
        let max_bytes = BATCH_BYTES.min(max_message_bytes as usize);
        // `rows_before` takes up to this many bytes of a message.
        const PLACE_BYTES: usize = 11;
        let start_batch = || BatchBuilder::new(self.work.clone(), 0);
        let mut batch = start_batch();
        let send = |batch: &mut BatchBuilder, boards_read: u64, open: &mut VecDeque<Open>| {
            if let boards @ 1.. = batch.board_count() as u64 {
                let full = std::mem::replace(batch, start_batch()).finish();
                open.push_back(Open::Sent(
                    dispatcher.submit(Batch { rows_before: boards_read - boards, ..full }),
                ));
            }
        };
        while self.open.len() < self.window
            && let Some(boards) = &mut self.boards
            && let Poll::Ready(next) = boards.as_mut().poll_next(context)
        {
            let Some(board) = next else {
                self.boards = None;
                break;
            };
            let (text, claim, key) = (board.board(), board.played(), board.answer_key());
            let length = |batch: &BatchBuilder| {
                let texts = [Some(text), claim, key].into_iter().flatten();
                PLACE_BYTES + batch.len() + texts.map(|text| text.len() + 5).sum::<usize>()
            };
            if length(&batch) > max_bytes {
                send(&mut batch, self.boards_read, &mut self.open);
            }
            let (what, length) = ("the board's length in bytes is", length(&batch));
            match Limits::check(what, length, "max_message_bytes", max_message_bytes) {
                Ok(()) => {
                    batch.add_board(text);
                    claim.into_iter().for_each(|claim| batch.add_played(claim));
                    key.into_iter().for_each(|key| batch.add_answer_key(key));
                }
                Err(error) => self.open.push_back(Open::TooLong(self.boards_read, error)),
            }
            self.boards_read += 1;
            if batch.board_count() == max_boards {
                send(&mut batch, self.boards_read, &mut self.open);
            }
        }
        send(&mut batch, self.boards_read, &mut self.open);
    }
}

impl<S: Stream<Item: Task>> Stream for Answers<S> {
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
                Some(Open::TooLong(index, error)) => {
                    let answer = Answer::failed(
                        *index,
                        error.clone(),
                        this.work.questions.plies.then_some(0),
                    );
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
                Ok(reply) => this.current = (reply.into_runs().into(), 0),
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
        f.debug_struct("Answers").field("questions", &self.work.questions).finish_non_exhaustive()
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
