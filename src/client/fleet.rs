//! Workers behind one queue. Each takes batches as fast as it answers them.
//!
//! The queue has no bound of its own: the caller's window of tickets is the bound.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::task::JoinSet;

use super::lane::{Lane, Order, Pace, Shared};
use super::{ClientError, Remote, Reply, describe};
use crate::wire::{BatchWriter, proto};

#[derive(Clone)]
pub(crate) struct Fleet {
    shared: Arc<Shared>,
    /// The tightest of the workers' limits.
    pub limits: proto::Limits,
    /// The CPU threads of all the workers that answered.
    pub threads: usize,
    pub streams: usize,
}

/// The promise of one batch's reply.
pub(crate) struct Ticket {
    reply: mpsc::Receiver<Result<Reply, ClientError>>,
    progress: Arc<AtomicU64>,
    failure: Arc<OnceLock<ClientError>>,
}

impl Fleet {
    /// Succeeds if any worker answers. The others are tried again in the background, and so is one
    /// that is lost later: the fleet gives up only when all have been gone for `patience`.
    pub fn connect(
        runtime: &Handle,
        remotes: &[Remote],
        streams_each: usize,
        pace: Pace,
        patience: Duration,
        warn: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Self, ClientError> {
        let infos = runtime.block_on(async {
            let ask =
                |(index, remote): (usize, Remote)| async move { (index, remote.info().await) };
            let mut infos = remotes
                .iter()
                .cloned()
                .enumerate()
                .map(ask)
                .collect::<JoinSet<_>>()
                .join_all()
                .await;
            infos.sort_by_key(|&(index, _)| index);
            infos.into_iter().map(|(_, info)| info).collect::<Vec<_>>()
        });
        let complaints = remotes.iter().zip(&infos).filter_map(|(remote, info)| {
            info.as_ref().err().map(|status| {
                format!("cannot use the worker at {}: {}", remote.name, describe(status))
            })
        });
        let Some(limits) =
            infos.iter().flatten().map(|info| info.limits.unwrap_or_default()).reduce(tightest)
        else {
            return Err(ClientError::Unavailable(complaints.collect::<Vec<_>>().join("; ")));
        };
        complaints.for_each(&warn);

        let shared = Arc::new(Shared::new(pace, patience, Box::new(warn)));
        let mut streams = 0;
        for stream in 0..streams_each {
            for (remote, info) in remotes.iter().zip(&infos) {
                let info = info.as_ref().ok();
                if stream == 0
                    || info
                        .and_then(|info| info.limits)
                        .is_none_or(|limits| stream < limits.max_streams as usize)
                {
                    let lane = Lane::new(
                        Arc::clone(&shared),
                        remote.clone(),
                        info.map(|info| info.threads),
                        stream == 0,
                    );
                    runtime.spawn(lane.run());
                    streams += 1;
                }
            }
        }
        Ok(Self {
            shared,
            limits,
            streams,
            threads: infos.iter().flatten().map(|info| info.threads as usize).sum(),
        })
    }

    pub fn submit(&self, batch: BatchWriter) -> Ticket {
        let (done, reply) = mpsc::sync_channel(1);
        let progress = Arc::new(AtomicU64::new(0));
        self.shared.enqueue(Order::new(batch, done, Arc::clone(&progress)));
        Ticket { reply, progress, failure: Arc::clone(&self.shared.failure) }
    }
}

/// A limit of 0 is one that the worker does not state.
fn tightest(a: proto::Limits, b: proto::Limits) -> proto::Limits {
    let least = |a: u32, b: u32| if a == 0 || b == 0 { a.max(b) } else { a.min(b) };
    let times = a.max_task_time.into_iter().chain(b.max_task_time);
    proto::Limits {
        max_message_bytes: least(a.max_message_bytes, b.max_message_bytes),
        max_batch_tasks: least(a.max_batch_tasks, b.max_batch_tasks),
        max_task_time: times.min_by_key(|time| (time.seconds, time.nanos)),
        max_queens: least(a.max_queens, b.max_queens),
        max_mate_moves: least(a.max_mate_moves, b.max_mate_moves),
        max_perft_depth: least(a.max_perft_depth, b.max_perft_depth),
        ..a
    }
}

impl Ticket {
    /// `None` if there is no reply within the time.
    pub fn poll(&self, time: Duration) -> Option<Result<Reply, ClientError>> {
        let ended = self.reply.recv_timeout(time);
        let dropped = matches!(ended, Err(mpsc::RecvTimeoutError::Disconnected));
        let failure = || {
            self.failure
                .get()
                .cloned()
                .or(dropped.then(|| ClientError::Unavailable("the client stopped".into())))
        };
        ended.ok().or_else(|| failure().map(Err))
    }

    /// Waits for the reply, and tells `on_tick` of the batch's progress several times a second.
    pub fn wait(&self, mut on_tick: impl FnMut(f64)) -> Result<Reply, ClientError> {
        loop {
            match self.poll(Duration::from_millis(100)) {
                Some(reply) => return reply,
                None => on_tick(self.progress()),
            }
        }
    }

    pub fn progress(&self) -> f64 {
        f64::from_bits(self.progress.load(Ordering::Relaxed))
    }
}
