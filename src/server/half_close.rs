//! Tells a client of HTTP/1 that has closed its connection, which cancels its request, from one that has
//! only finished sending, and waits for its answer.
//!
//! Both look the same until something is written: only the first then resets the connection. So once a
//! client's bytes end, the bytes that must come next anyway are sent ahead of time, one by one. Those
//! are the `HTTP/1.` that starts a response, or zeros before the length of a stream's next chunk.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::time::{Sleep, sleep};

use crate::net::socket::Socket;

const START_OF_HEAD: &[u8; 7] = b"HTTP/1.";
/// Between the first two probes. It doubles, so that a reset has time to come from far away.
const FIRST_PAUSE: Duration = Duration::from_millis(10);

/// What the client is to get next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Awaited {
    Nothing,
    Head,
    Chunk,
}

/// Shared by a connection's socket and its responses.
#[derive(Clone, Default)]
pub(super) struct Awaiting(Arc<AtomicU8>);

impl Awaiting {
    /// It holds until the guard is dropped.
    pub fn expect(&self, awaited: Awaited) -> Guard {
        self.0.store(awaited as u8, Ordering::Relaxed);
        Guard(self.clone())
    }

    fn get(&self) -> Awaited {
        [Awaited::Nothing, Awaited::Head, Awaited::Chunk]
            [usize::from(self.0.load(Ordering::Relaxed))]
    }
}

pub(super) struct Guard(Awaiting);

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.0.store(Awaited::Nothing as u8, Ordering::Relaxed);
    }
}

pub(super) struct Watched {
    socket: Socket,
    awaiting: Awaiting,
    /// A byte that came while the end was looked for.
    unread: Option<u8>,
    has_ended: bool,
    probes: usize,
    /// How much of the next response's head was sent ahead, and is not to be sent again.
    sent_ahead: usize,
    pause: Option<Pin<Box<Sleep>>>,
}

impl Watched {
    pub fn new(socket: Socket, awaiting: Awaiting) -> Self {
        Self {
            socket,
            awaiting,
            unread: None,
            has_ended: false,
            probes: 0,
            sent_ahead: 0,
            pause: None,
        }
    }

    /// It fails once the client is known to be gone.
    fn poll_watch(&mut self, context: &mut Context, awaited: Awaited) -> Poll<io::Result<()>> {
        if !self.has_ended && self.unread.is_none() {
            let mut byte = [0];
            let mut buffer = ReadBuf::new(&mut byte);
            ready!(Pin::new(&mut self.socket).poll_read(context, &mut buffer))?;
            self.unread = buffer.filled().first().copied();
            self.has_ended = self.unread.is_none();
            // hyper may be waiting for what was just taken.
            context.waker().wake_by_ref();
        }
        while self.has_ended && self.probes < START_OF_HEAD.len() {
            if let Some(pause) = &mut self.pause {
                ready!(pause.as_mut().poll(context));
            }
            let probe =
                if awaited == Awaited::Head { START_OF_HEAD[self.sent_ahead] } else { b'0' };
            let written = ready!(Pin::new(&mut self.socket).poll_write(context, &[probe]))?;
            self.sent_ahead += if awaited == Awaited::Head { written } else { 0 };
            self.pause = Some(Box::pin(sleep(FIRST_PAUSE * (1 << self.probes))));
            self.probes += 1;
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for Watched {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let unread = self.unread.take_if(|_| buffer.remaining() > 0);
        buffer.put_slice(unread.as_slice());
        // Stopping at that byte would read a long body one byte at a time.
        match Pin::new(&mut self.socket).poll_read(context, buffer) {
            Poll::Pending if unread.is_some() => Poll::Ready(Ok(())),
            read => read,
        }
    }
}

impl AsyncWrite for Watched {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[IoSlice],
    ) -> Poll<io::Result<usize>> {
        match std::mem::take(&mut self.sent_ahead) {
            0 => Pin::new(&mut self.socket).poll_write_vectored(context, parts),
            sent => Poll::Ready(Ok(sent)),
        }
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    /// hyper calls this each time that its connection is polled, once it has written all that it has.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let awaited = self.awaiting.get();
        if awaited != Awaited::Nothing
            && let Poll::Ready(Err(gone)) = self.poll_watch(context, awaited)
        {
            return Poll::Ready(Err(gone));
        }
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
