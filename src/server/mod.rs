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
mod config;
mod connection;
mod deadline;
mod driver;
mod flood;
mod front;
mod grpc;
mod half_close;
mod inflate;
mod inflow;
mod lease;
mod link;
mod listener;
mod metrics_page;
mod shared;
mod status;
#[cfg(all(test, feature = "client"))]
mod tests;

use std::sync::{Arc, OnceLock};

use futures_util::TryFutureExt;
use tokio::net::TcpListener;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tonic::Status;

use crate::Error;
pub use crate::query::Limits;
use crate::wire::Transport;
pub(crate) use crate::worker::Memory;
pub use crate::worker::TraceParent;
use crate::worker::Worker;
pub use access::Access;
pub use config::Config;
pub(crate) use connection::Port;
pub(crate) use flood::rest_if_flooded;
pub(crate) use front::Front;
pub(crate) use grpc::routes::Grpc;
use link::{Admission, TICK};
pub(crate) use listener::Listener;
use shared::LINGER;
pub(crate) use status::went_away;
pub(crate) use {
    deadline::Deadline,
    driver::Driver,
    inflate::{Request, inflate},
    inflow::Inflow,
    lease::Lease,
    link::Link,
    shared::{RETRY_MEMORY, Room, Shared},
};

/// The files that a worker may have open beside `max_connections`: surplus connections, those for
/// its metrics, and some for its listeners, its runtime and its exporter.
pub(crate) const OTHER_FILES: u32 =
    (connection::MAX_SURPLUS + metrics_page::MAX_CONNECTIONS + 32) as u32;

/// A worker. Clones share it, and its CPU threads end once the last is dropped.
#[derive(Clone)]
pub struct Server(Arc<Shared>);

impl Server {
    /// Starts the CPU threads.
    pub fn new(config: Config) -> Result<Self, Error> {
        let (worker, stopped) = (Worker::start(config.settings())?, CancellationToken::new());
        Ok(Self(Arc::new(Shared {
            access: config.access,
            grace: config.grace,
            stall_timeout: config.stall_timeout,
            streams: Arc::new(Semaphore::new(worker.settings().limits.max_streams as usize)),
            side_threads: inflate::places(&worker).into(),
            worker,
            runtime: OnceLock::new(),
            connections: TaskTracker::new(),
            draining: stopped.child_token(),
            aborting: stopped.child_token(),
            stopped,
        })))
    }

    /// Serves gRPC until `shutdown` ends, and then stops for good. At once the listener is closed,
    /// health turns to NOT_SERVING and each connection gets GOAWAY. Calls finish what they accepted,
    /// and those that outlast the grace time are ended. Dropping the future closes everything.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        self.serve_on(vec![Port(Listener::Tcp(listener), Arc::new(Grpc))], shutdown).await;
    }

    pub(crate) async fn serve_on(self, ports: Vec<Port>, shutdown: impl Future<Output = ()>) {
        let Shared { draining, aborting, stopped, connections, grace, .. } = &*self.0;
        self.0.runtime.get_or_init(Handle::current);
        let _stop = stopped.clone().drop_guard();
        tokio::select! {
            () = connection::accept_all(&self.0, ports) => {}
            () = shutdown => {}
        }
        draining.cancel();
        connections.close();
        let drained = aborting.run_until_cancelled(timeout(*grace, self.drained())).await;
        if !matches!(drained, Some(Ok(()))) && self.has_calls() {
            tracing::warn!("ending the calls that are still open");
        }
        self.abort();
        let last_words = async {
            connections.wait().await;
            // A call's spans end on the CPU threads, and the program may be about to flush them.
            while !self.0.worker.is_idle() {
                sleep(TICK / 100).await;
            }
        };
        let _ = timeout(LINGER, last_words).await;
    }

    /// Serves [`metrics`](Self::metrics) at `/metrics` and its health at `/healthz`, over plain HTTP, until the worker stops.
    pub async fn serve_metrics(self, listener: TcpListener) {
        self.serve_metrics_on(Listener::Tcp(listener)).await;
    }

    pub(crate) async fn serve_metrics_on(self, listener: Listener) {
        self.0
            .stopped
            .run_until_cancelled(metrics_page::serve(Arc::clone(&self.0), listener))
            .await;
    }

    /// The Prometheus metrics, in the OpenMetrics text format.
    pub fn metrics(&self) -> String {
        self.0.metrics_text()
    }

    /// Gives up the rest of the grace time, after the signal to stop.
    pub fn abort(&self) {
        self.0.aborting.cancel();
    }

    /// Takes calls with no connection beneath them, and runs them on `runtime`.
    pub(crate) fn in_process(&self, front: Arc<dyn Front>, runtime: Handle) -> Transport {
        let link = Arc::new(Link::new(Arc::clone(&self.0), Admission::Trusted));
        Transport::new(tower::service_fn(move |mut request: http::Request<_>| {
            request
                .headers_mut()
                .insert(http::header::HOST, http::HeaderValue::from_static("localhost"));
            let call = runtime.spawn(Arc::clone(&front).respond(Arc::clone(&link), request));
            AbortOnDropHandle::new(call).map_err(|cause| Status::internal(cause.to_string()))
        }))
    }

    /// A client closes its connection after GOAWAY. One that does not has a moment for the calls that
    /// were on their way, and is then waited for only as long as any call is open.
    async fn drained(&self) {
        let no_call_is_open = async {
            sleep(LINGER).await;
            while self.has_calls() {
                sleep(TICK).await;
            }
        };
        tokio::select! {
            () = self.0.connections.wait() => {}
            () = no_call_is_open => {}
        }
    }

    fn has_calls(&self) -> bool {
        self.0.streams.available_permits() < self.0.worker.settings().limits.max_streams as usize
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Server").field(self.0.worker.settings()).finish()
    }
}
