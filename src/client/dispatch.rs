//! The batches of one request, behind one queue. Each worker takes them as fast as it answers them.
//!
//! The queue has no bound of its own: the caller's window of tickets is the bound.

use std::sync::Arc;

use tokio::runtime::Handle;
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::fleet::Fleet;
use super::fleet::stream::{BatchStream, Window};
use super::order::{Order, Ticket, Warn, Warnings};
use crate::query::Limits;
use crate::wire::Batch;
#[cfg(feature = "server")]
use crate::worker::Worker;

/// The workers of a client.
#[derive(Clone)]
pub(super) struct Connection {
    /// The tightest of their limits.
    pub limits: Limits,
    /// Their CPU threads.
    pub threads: usize,
    workers: Workers,
    warnings: Arc<Warnings>,
    runtime: Handle,
}

#[derive(Clone)]
enum Workers {
    /// They are watched until the last clone is dropped.
    Fleet { fleet: Arc<Fleet>, _monitors: Arc<JoinSet<()>> },
    #[cfg(feature = "server")]
    Local(Arc<Worker>),
}

impl Connection {
    pub fn new(fleet: Fleet) -> Self {
        let (limits, threads, fleet) = (fleet.limits, fleet.threads, Arc::new(fleet));
        let monitors = (0..fleet.members.len()).map(|member| Arc::clone(&fleet).monitor(member));
        let warnings = Warnings::new(Arc::clone(&fleet.policy.warn));
        let workers = Workers::Fleet { _monitors: Arc::new(monitors.collect()), fleet };
        Self { limits, threads, workers, warnings, runtime: Handle::current() }
    }

    #[cfg(feature = "server")]
    pub fn local(worker: Arc<Worker>, runtime: Handle, warn: Warn) -> Self {
        let (limits, threads) = (worker.settings().limits, worker.settings().threads.get());
        Self {
            limits,
            threads,
            workers: Workers::Local(worker),
            warnings: Warnings::new(warn),
            runtime,
        }
    }

    pub fn names(&self) -> Vec<&str> {
        match &self.workers {
            Workers::Fleet { fleet, .. } => {
                fleet.members.iter().map(|member| &*member.remote.name).collect()
            }
            #[cfg(feature = "server")]
            Workers::Local(_) => Vec::new(),
        }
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

    pub fn has_several_workers(&self) -> bool {
        matches!(&self.workers, Workers::Fleet { fleet, .. } if fleet.members.len() > 1)
    }

    fn dispatcher(&self, window: Window) -> Dispatcher {
        let (queue, cancel, mut streams) =
            (async_channel::unbounded(), CancellationToken::new(), 0);
        match &self.workers {
            Workers::Fleet { fleet, .. } => {
                for member in fleet.streams() {
                    let stream = BatchStream::new(Arc::clone(fleet), member, queue.clone(), window);
                    self.runtime.spawn(stream.run(cancel.clone()));
                    streams += 1;
                }
            }
            #[cfg(feature = "server")]
            Workers::Local(worker) => {
                // The second has work at hand while the first waits for its next batch.
                streams = 2;
                for _ in 0..streams {
                    let call = super::local::answer_all(
                        Arc::clone(worker),
                        queue.1.clone(),
                        window(self.threads),
                    );
                    self.runtime.spawn(cancel.clone().run_until_cancelled_owned(call));
                }
            }
        }
        let (_cancel, connection) = (cancel.drop_guard(), self.clone());
        Dispatcher { queue: queue.0, streams, _cancel, connection }
    }
}

/// Dropping it cancels every batch that is not answered yet.
pub(crate) struct Dispatcher {
    queue: async_channel::Sender<Order>,
    pub streams: usize,
    _cancel: DropGuard,
    connection: Connection,
}

impl Dispatcher {
    /// `None` for a fleet.
    #[cfg(feature = "service")]
    pub fn in_process(&self) -> Option<super::InProcess> {
        let Workers::Local(worker) = &self.connection.workers else { return None };
        Some(super::InProcess(Arc::clone(worker)))
    }

    pub fn submit(&self, batch: Batch) -> Ticket {
        let (order, ticket) = Order::new(batch, Arc::clone(&self.connection.warnings));
        let _ = self.queue.try_send(order);
        ticket
    }
}
