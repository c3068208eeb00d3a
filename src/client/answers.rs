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
use crate::query::workload::boards_per_batch;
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
    /// The oldest reply, and the board and the ply whose answer is the next to give out.
    current: (Reply, usize, usize),
}

/// A board's text, alone or as a [`Claimed`].
pub trait Task {
    /// The board, in any notation.
    fn board(&self) -> &[u8];

    /// The move to grade in it.
    fn played(&self) -> Option<&[u8]> {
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

enum Open {
    Sent(Ticket),
    /// A board that no message can hold.
    TooLong(Error),
}

impl<S: Stream<Item: Task>> Answers<S> {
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
            limits: connection.limits,
            empty_batch: BatchWriter::new(&questions.to_request(time_limit), 0),
            window: 2 * dispatcher.streams + 2 * connection.threads,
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
        let (reply, next_board, next_ply) = &mut self.current;
        let (index, ply) =
            (Some(*next_board).filter(|&index| index < reply.board_count())?, *next_ply);
        if !self.questions.plies {
            *next_board += 1;
            return Some(Answer::read(reply.board(index), &self.questions, None));
        }
        (*next_board, *next_ply) =
            if reply.ply(index, ply + 1).is_some() { (index, ply + 1) } else { (index + 1, 0) };
        Some(Answer::read(reply.ply(index, ply)?, &self.questions, Some(ply as u32)))
    }

    /// Sends the boards that are there. A short batch goes too, since more may be long in coming.
    fn send_more(&mut self, context: &mut Context) {
        let Some(dispatcher) = &self.dispatcher else { return };
        let Limits { max_message_bytes, max_batch_tasks, .. } = self.limits;
        let max_boards = boards_per_batch(&self.questions).min(max_batch_tasks as usize);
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
            let (text, claim) = (board.board(), board.played());
            let length = |batch: &BatchWriter| {
                batch.len_with(text) + claim.map_or(0, |claim| claim.len() + 5)
            };
            if length(&batch) > max_bytes {
                send(&mut batch, &mut self.open);
            }
            let (what, length) = ("the board's length in bytes is", length(&batch));
            match Limits::check(what, length, "max_message_bytes", max_message_bytes) {
                Ok(()) => {
                    batch.add_board(text);
                    claim.into_iter().for_each(|claim| batch.add_played(claim));
                }
                Err(error) => self.open.push_back(Open::TooLong(error)),
            }
            if batch.boards == max_boards {
                send(&mut batch, &mut self.open);
            }
        }
        send(&mut batch, &mut self.open);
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
                Some(Open::TooLong(error)) => {
                    let answer = Answer::failed(error.clone(), this.questions.plies.then_some(0));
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
                Ok(reply) => this.current = (reply, 0, 0),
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
