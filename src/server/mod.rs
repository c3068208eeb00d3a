//! The gRPC face of a worker: connections, admission, deadlines and shutdown.
//!
//! It stops in this order: health turns to NOT_SERVING, calls stop reading and finish what they
//! accepted, calls that outlast the grace time are ended, and then connections are closed.

mod access;
mod call;
mod connection;
mod lease;
mod metrics_page;
mod routes;
#[cfg(test)]
pub(crate) mod tests;

use std::sync::Arc;
use std::time::Duration;

use tokio::io::DuplexStream;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::wire;
use crate::worker::Worker;
pub(crate) use access::{Access, read_token};

/// How long the last words to a client may take, once there is nothing else to wait for.
const LINGER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Patience {
    /// For accepted work, after the signal to stop.
    pub grace: Duration,
    /// For a client that owes us a read, a first call or a unary request.
    pub stall: Duration,
}

impl Patience {
    pub const DEFAULT: Self =
        Self { grace: Duration::from_secs(10), stall: Duration::from_secs(30) };
}

pub(crate) struct Server {
    worker: Worker,
    access: Access,
    patience: Patience,
    health: HealthReporter,
    stock: routes::Stock,
    streams: Arc<Semaphore>,
    connections: TaskTracker,
    /// Each is cancelled in its turn as the server stops.
    draining: CancellationToken,
    aborting: CancellationToken,
    closing: CancellationToken,
}

impl Server {
    pub async fn new(worker: Worker, access: Access, patience: Patience) -> Arc<Self> {
        let health = HealthReporter::new();
        let server = Self {
            streams: Arc::new(Semaphore::new(worker.config().limits.max_streams as usize)),
            stock: routes::Stock::new(&health),
            worker,
            access,
            patience,
            health,
            connections: TaskTracker::new(),
            draining: CancellationToken::new(),
            aborting: CancellationToken::new(),
            closing: CancellationToken::new(),
        };
        server.set_health(ServingStatus::Serving).await;
        Arc::new(server)
    }

    /// Serves until `stop` ends, and then shuts down.
    pub async fn run(self: &Arc<Self>, listener: TcpListener, stop: impl Future<Output = ()>) {
        // Connections are still accepted while draining, so that health checks get their answer.
        tokio::select! {
            () = connection::accept_all(self, listener) => {}
            () = async { stop.await; self.drain().await } => {}
        }
        self.closing.cancel();
        self.connections.close();
        let _ = timeout(LINGER, self.connections.wait()).await;
    }

    /// Serves Prometheus metrics for as long as the runtime lives.
    pub fn publish_metrics(self: &Arc<Self>, listener: TcpListener) {
        tokio::spawn(metrics_page::serve(Arc::clone(self), listener));
    }

    /// A connection that needs no port.
    pub fn connect_in_process(self: &Arc<Self>) -> DuplexStream {
        let (client, server) = tokio::io::duplex(1 << 20);
        self.connections.spawn(connection::serve(
            Arc::clone(self),
            server,
            connection::Standing::Trusted,
        ));
        client
    }

    /// Gives up the rest of the grace time.
    pub fn abort(&self) {
        self.aborting.cancel();
    }

    async fn drain(&self) {
        self.set_health(ServingStatus::NotServing).await;
        self.draining.cancel();
        let all_ended = || self.streams.acquire_many(self.worker.config().limits.max_streams);
        let graceful =
            self.aborting.run_until_cancelled(timeout(self.patience.grace, all_ended())).await;
        if !matches!(graceful, Some(Ok(_))) {
            tracing::warn!("ending the calls that are still open");
            self.abort();
            let _ = timeout(LINGER, all_ended()).await;
        }
    }

    async fn set_health(&self, status: ServingStatus) {
        for service in ["", wire::SERVICE] {
            self.health.set_service_status(service, status).await;
        }
    }
}
