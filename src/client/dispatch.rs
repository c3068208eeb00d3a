//! The batches of one request, behind one queue. Each worker takes them as fast as it answers them.
//!
//! The queue has no bound of its own: the caller's window of tickets is the bound.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::fleet::Fleet;
use super::order::{Order, Ticket};
use super::stream::{BatchStream, Window};
use crate::wire::BatchWriter;

/// A fleet whose workers are watched. The watching ends with the last clone.
#[derive(Clone)]
pub(super) struct Connection {
    pub fleet: Arc<Fleet>,
    runtime: Handle,
    _monitors: Arc<JoinSet<()>>,
}

impl Connection {
    pub fn new(fleet: Fleet) -> Self {
        let fleet = Arc::new(fleet);
        let monitors = (0..fleet.members.len()).map(|member| Arc::clone(&fleet).monitor(member));
        Self { _monitors: Arc::new(monitors.collect()), runtime: Handle::current(), fleet }
    }

    /// A stream holds enough batches to keep every thread busy while replies travel, and no more,
    /// so that a slow worker holds few.
    pub fn for_boards(&self) -> Dispatcher {
        self.dispatcher(|threads| 2 + threads / 2)
    }

    /// A stream holds one batch, since a shard fills every thread by itself.
    pub fn for_shards(&self) -> Dispatcher {
        self.dispatcher(|_| 1)
    }

    fn dispatcher(&self, window: Window) -> Dispatcher {
        let (queue, cancel, mut streams) =
            (async_channel::unbounded(), CancellationToken::new(), 0);
        for member in self.fleet.streams() {
            let stream = BatchStream::new(Arc::clone(&self.fleet), member, queue.clone(), window);
            self.runtime.spawn(stream.run(cancel.clone()));
            streams += 1;
        }
        let (_cancel, _connection) = (cancel.drop_guard(), self.clone());
        Dispatcher { queue: queue.0, streams, _cancel, _connection }
    }
}

/// Dropping it cancels every batch that is not answered yet.
pub(crate) struct Dispatcher {
    queue: async_channel::Sender<Order>,
    pub streams: usize,
    _cancel: DropGuard,
    _connection: Connection,
}

impl Dispatcher {
    pub fn submit(&self, batch: BatchWriter) -> Ticket {
        let (order, ticket) = Order::new(batch);
        let _ = self.queue.try_send(order);
        ticket
    }
}
