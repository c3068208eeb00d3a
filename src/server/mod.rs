//! A worker that a program serves on its own listener.
//!
//! ```
//! use queenside::server::{Config, Server};
//!
//! # tokio::runtime::Runtime::new()?.block_on(async {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let shutdown = tokio::time::sleep(std::time::Duration::from_millis(10));
//! Server::new(Config::default())?.serve(listener, shutdown).await;
//! # Ok::<(), Box<dyn std::error::Error>>(()) })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! It emits `tracing` spans, and installs no subscriber, signal handler or panic hook.

mod access;
mod call;
mod config;
mod connection;
mod lease;
mod link;
mod metrics_page;
mod routes;
mod shared;
mod stock;
#[cfg(all(test, feature = "client"))]
mod tests;

use std::sync::Arc;

use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

pub use crate::wire::Limits;
pub use crate::worker::TraceParent;
use crate::worker::{Settings, Worker};
use crate::{Error, wire};
pub use access::Access;
pub use config::Config;
use link::Standing;
use shared::{LINGER, Shared};
use stock::Stock;

/// A worker. Clones share it, and its CPU threads end once the last is dropped.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

impl Server {
    /// Starts the CPU threads.
    pub fn new(config: Config) -> Result<Self, Error> {
        let Config { threads, kernel, limits, hash_mib, cache_entries, trace_parent, .. } = config;
        let settings = Settings { threads, kernel, limits, hash_mib, cache_entries, trace_parent };
        let (health, stopped) = (HealthReporter::new(), CancellationToken::new());
        Ok(Self(Arc::new(Shared {
            worker: Worker::start(settings)?,
            access: config.access,
            grace: config.grace,
            stall_timeout: config.stall_timeout,
            stock: Stock::new(&health),
            health,
            streams: Arc::new(Semaphore::new(limits.max_streams as usize)),
            connections: TaskTracker::new(),
            draining: stopped.child_token(),
            aborting: stopped.child_token(),
            closing: stopped.child_token(),
            stopped,
        })))
    }

    /// Serves gRPC until `shutdown` ends, and then stops for good, in this order: health turns to
    /// NOT_SERVING, calls stop reading and finish what they accepted, calls that outlast the grace
    /// time are ended, and connections are closed. Dropping the future closes them at once.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let _stop = self.0.stopped.clone().drop_guard();
        self.set_health(ServingStatus::Serving).await;
        // Connections are still accepted while draining, so that health checks get their answer.
        tokio::select! {
            () = connection::accept_all(&self.0, listener) => {}
            () = async { shutdown.await; self.drain().await } => {}
        }
        self.0.closing.cancel();
        self.0.connections.close();
        let _ = timeout(LINGER, self.0.connections.wait()).await;
    }

    /// Serves [`metrics`](Self::metrics) at `/metrics` over plain HTTP, until the worker stops.
    pub async fn serve_metrics(self, listener: TcpListener) {
        self.0
            .stopped
            .run_until_cancelled(metrics_page::serve(Arc::clone(&self.0), listener))
            .await;
    }

    /// The Prometheus metrics, in the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.0.worker.metrics().text()
    }

    /// Gives up the rest of the grace time, after the signal to stop.
    pub fn abort(&self) {
        self.0.aborting.cancel();
    }

    /// A connection that needs no port.
    pub(crate) fn connect_in_process(&self) -> DuplexStream {
        let (client, server) = tokio::io::duplex(1 << 20);
        self.0.connections.spawn(connection::serve(Arc::clone(&self.0), server, Standing::Trusted));
        client
    }

    async fn drain(&self) {
        let Shared { worker, streams, draining, aborting, grace, .. } = &*self.0;
        self.set_health(ServingStatus::NotServing).await;
        draining.cancel();
        let all_ended = || streams.acquire_many(worker.settings().limits.max_streams);
        let graceful = aborting.run_until_cancelled(timeout(*grace, all_ended())).await;
        if !matches!(graceful, Some(Ok(_))) {
            tracing::warn!("ending the calls that are still open");
            self.abort();
            let _ = timeout(LINGER, all_ended()).await;
        }
    }

    async fn set_health(&self, status: ServingStatus) {
        for service in ["", wire::SERVICE] {
            self.0.health.set_service_status(service, status).await;
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Server").field(self.0.worker.settings()).finish()
    }
}
