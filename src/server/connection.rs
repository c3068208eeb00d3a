//! Accepts connections and speaks HTTP/2 on them.
//!
//! tonic's own listener can neither cap connections nor close a silent one, so this drives hyper.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::grpc::routes;
use super::link::{Admission, Link};
use super::listener::Listener;
use super::shared::{LINGER, Shared};
use crate::socket::Socket;
use crate::wire::FRAME_BYTES;
use crate::worker::Refusal;

/// Connections over the limit that are kept open for a moment, for a health check or to be told so.
pub(super) const MAX_SURPLUS: usize = 64;
const SURPLUS_LIFE: Duration = Duration::from_secs(1);
/// The longest that a new connection may stay silent, or an old one leave a ping unanswered.
const SILENCE: Duration = Duration::from_secs(10);

pub(super) async fn accept_all(server: &Arc<Shared>, listener: Listener) {
    let admitted =
        Arc::new(Semaphore::new(server.worker.settings().limits.max_connections as usize));
    let mut surplus = VecDeque::<CancellationToken>::new();
    loop {
        let socket = listener.accept().await;
        let (own, permit) = (Arc::clone(server), Arc::clone(&admitted).try_acquire_owned().ok());
        let admission = if permit.is_some() { Admission::Admitted } else { Admission::Surplus };
        let give_way = CancellationToken::new();
        let given_way = give_way.clone();
        server.connections.spawn(async move {
            own.worker.metrics().connections.inc();
            given_way
                .run_until_cancelled(secure_and_serve(Arc::clone(&own), socket, admission))
                .await;
            own.worker.metrics().connections.dec();
            drop((permit, given_way.drop_guard()));
        });
        if admission == Admission::Surplus {
            server.worker.metrics().count_refusal(Refusal::Connections);
            surplus.retain(|other| !other.is_cancelled());
            surplus.push_back(give_way);
            // The oldest gives way, so that no flood can keep a health check out.
            if surplus.len() > MAX_SURPLUS {
                surplus.pop_front().inspect(CancellationToken::cancel);
                tokio::task::yield_now().await;
            }
        }
    }
}

async fn secure_and_serve(server: Arc<Shared>, socket: Socket, admission: Admission) {
    let Some(tls) = server.access.tls.clone() else {
        return serve(server, socket, admission).await;
    };
    let handshake = timeout(first_call_time(&server, admission), tls.accept(socket));
    match server.draining.run_until_cancelled(handshake).await {
        Some(Ok(Ok(secured))) => serve(server, Box::new(secured), admission).await,
        Some(Ok(Err(cause))) => tracing::debug!(%cause, "a TLS handshake failed"),
        _ => {}
    }
}

fn first_call_time(server: &Shared, admission: Admission) -> Duration {
    if admission == Admission::Surplus { SURPLUS_LIFE } else { SILENCE.min(server.stall_timeout) }
}

async fn serve(server: Arc<Shared>, socket: Socket, admission: Admission) {
    // Room for more streams than the worker takes, so that one too many is refused, not queued.
    let streams = server.worker.settings().limits.max_streams.saturating_add(100);
    let window = server.worker.memory().stream_window;
    let mut builder = http2::Builder::new(TokioExecutor::new());
    builder
        .timer(TokioTimer::new())
        .max_concurrent_streams(streams)
        .max_pending_accept_reset_streams(streams as usize)
        .max_frame_size(FRAME_BYTES.min(window / 4))
        .initial_stream_window_size(window)
        .max_send_buf_size(window as usize / 2)
        // With a smaller window, one stream that is not read would starve the others.
        .initial_connection_window_size(window.saturating_mul(streams).min(i32::MAX as u32))
        .keep_alive_interval(SILENCE)
        .keep_alive_timeout(2 * SILENCE)
        .auto_date_header(false);

    let link = Arc::new(Link::new(Arc::clone(&server), admission));
    let service = hyper::service::service_fn(|request: http::Request<_>| {
        link.used.store(true, Ordering::Relaxed);
        routes::respond(Arc::clone(&link), request.map(Body::new))
    });
    let is_wanted = || admission != Admission::Surplus && link.used.load(Ordering::Relaxed);
    let unwanted = async {
        sleep(first_call_time(&server, admission)).await;
        if is_wanted() {
            std::future::pending::<()>().await;
        }
    };
    let serving = async {
        let mut connection = pin!(builder.serve_connection(TokioIo::new(socket), service));
        tokio::select! {
            _ = &mut connection => return,
            () = server.draining.cancelled() => {}
            () = unwanted => {}
        }
        connection.as_mut().graceful_shutdown();
        // A call may have come in just as the goodbye went out. Only then is there more to wait for.
        if timeout(LINGER, &mut connection).await.is_err() && is_wanted() {
            let _ = connection.await;
        }
    };
    tokio::select! {
        () = serving => {}
        () = link.neglected() => {}
        () = server.stopped.cancelled() => {}
    }
}
