//! The workers of a client, and which of them are up.

mod address;
#[cfg(feature = "service")]
mod http1;
pub(crate) mod remote;
pub(crate) mod stream;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::JoinSet;
use tonic::Status;

use super::error::ClientError;
use super::order::Warn;
use crate::base::search::lock;
use crate::query::Limits;
use remote::{Remote, describe};

#[derive(Clone)]
pub(super) struct Policy {
    pub streams_each: usize,
    pub retry_for: Duration,
    pub silence: Duration,
    pub warn: Warn,
}

pub(super) struct Fleet {
    pub members: Vec<Member>,
    pub policy: Policy,
    /// The tightest of the workers' limits.
    pub limits: Limits,
    /// The CPU threads of all the workers that answered at first.
    pub threads: usize,
    requests: AtomicUsize,
}

pub(super) struct Member {
    pub remote: Remote,
    pub health: watch::Sender<Health>,
    streams: usize,
    /// It asked for no new work before this time.
    rests_until: Mutex<Instant>,
    /// When any of its streams last had a response.
    pub heard: Mutex<Option<Instant>>,
}

#[derive(Clone)]
pub(super) enum Health {
    Up {
        threads: usize,
    },
    Down {
        since: Instant,
        /// Why the latest attempt to reach it failed, once there was one.
        cause: Option<Status>,
    },
}

impl Fleet {
    /// Succeeds if any worker answers.
    pub async fn connect(remotes: Vec<Remote>, policy: Policy) -> Result<Self, ClientError> {
        let ask =
            |(index, remote): (usize, Remote)| async move { (index, remote.info().await, remote) };
        let asking: JoinSet<_> = remotes.into_iter().enumerate().map(ask).collect();
        let mut infos = asking.join_all().await;
        infos.sort_by_key(|&(index, ..)| index);

        let (mut members, mut complaints) = (Vec::new(), Vec::new());
        let (mut limits, mut all_threads) = (None, 0);
        for (_, info, remote) in infos {
            let (health, streams) = match info {
                Ok(info) => {
                    let stated = Limits::from(info.limits.unwrap_or_default());
                    limits = Some(stated.tightest(limits.unwrap_or(stated)));
                    all_threads += info.threads as usize;
                    let streams = policy.streams_each.min(stated.max_streams as usize);
                    (Health::Up { threads: info.threads as usize }, streams)
                }
                Err(status) => {
                    let (name, cause) = (&remote.name, describe(&status));
                    complaints.push(format!("cannot use the worker at {name}: {cause}"));
                    (Health::Down { since: Instant::now(), cause: None }, policy.streams_each)
                }
            };
            let (health, rests_until) = (watch::Sender::new(health), Instant::now().into());
            members.push(Member { remote, health, streams, rests_until, heard: Mutex::default() });
        }
        let limits = limits.ok_or_else(|| ClientError::Unavailable(complaints.join("; ")))?;
        complaints.into_iter().for_each(&*policy.warn);
        Ok(Self { members, policy, limits, threads: all_threads, requests: AtomicUsize::new(0) })
    }

    /// The member for each stream of a new request. Requests take turns in whom they start with, so
    /// that small ones spread too.
    pub fn streams(&self) -> impl Iterator<Item = usize> {
        let (first, count) = (self.requests.fetch_add(1, Ordering::Relaxed), self.members.len());
        (0..self.policy.streams_each).flat_map(move |stream| {
            let members = (0..count).map(move |index| (first % count + index) % count);
            members.filter(move |&member| stream < self.members[member].streams)
        })
    }

    /// Whether every worker has been down for as long as the policy allows.
    pub fn is_gone(&self) -> bool {
        self.members.iter().all(|member| match *member.health.borrow() {
            Health::Up { .. } => false,
            Health::Down { since, .. } => since.elapsed() >= self.policy.retry_for,
        })
    }

    /// Whenever the member is down, asks after it until it is up again. It never ends.
    pub async fn monitor(self: Arc<Self>, member: usize) {
        let Member { remote, health, .. } = &self.members[member];
        let (mut changes, mut backoff) = (health.subscribe(), Backoff::new());
        while changes.wait_for(|health| matches!(health, Health::Down { .. })).await.is_ok() {
            backoff.wait().await;
            let info = remote.info().await;
            health.send_modify(|health| match (info, &mut *health) {
                (Ok(info), _) => {
                    (*health, backoff) =
                        (Health::Up { threads: info.threads as usize }, Backoff::new());
                }
                (Err(status), Health::Down { cause, .. }) => *cause = Some(status),
                (Err(_), Health::Up { .. }) => {}
            });
        }
    }
}

impl Member {
    pub fn rest_for(&self, time: Duration) {
        let mut until = lock(&self.rests_until);
        *until = until.max(Instant::now() + time);
    }

    pub fn rest_left(&self) -> Option<Duration> {
        lock(&self.rests_until).checked_duration_since(Instant::now())
    }

    /// True if it was up until now.
    pub fn mark_down(&self) -> bool {
        self.health.send_if_modified(|health| {
            let was_up = matches!(health, Health::Up { .. });
            if was_up {
                *health = Health::Down { since: Instant::now(), cause: None };
            }
            was_up
        })
    }
}

/// Exponential backoff.
#[derive(PartialEq, Eq)]
pub(super) struct Backoff(Duration);

impl Backoff {
    pub fn new() -> Self {
        Self(Duration::from_millis(50))
    }

    pub async fn wait(&mut self) {
        // Jitter keeps many clients from coming back at once.
        tokio::time::sleep(self.0.mul_f64(0.5 + fastrand::f64())).await;
        self.0 = (2 * self.0).min(Duration::from_secs(2));
    }
}
