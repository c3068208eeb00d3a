//! Accepts connections, and speaks HTTP/2 or HTTP/1 on them.
//!
//! tonic's own listener can neither cap connections nor close a silent one, so this drives hyper.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, FuturesUnordered};
use futures_util::{FutureExt, StreamExt};
use http::{HeaderValue, Version, header};
use http_body_util::BodyExt;
use hyper::body::Body as _;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::front::Front;
use super::half_close::{Awaited, Awaiting, Watched};
use super::link::{Admission, Link};
use super::listener::Listener;
use super::shared::{LINGER, Shared};
use crate::net::socket::Socket;
use crate::wire::FRAME_BYTES;
use crate::worker::Refusal;

/// Connections over the limit that are kept open for a moment, for a health check or to be told so.
pub(super) const MAX_SURPLUS: usize = 64;
const SURPLUS_LIFE: Duration = Duration::from_secs(1);
/// The longest that a new connection may stay silent, or an old one leave a ping unanswered.
const SILENCE: Duration = Duration::from_secs(10);

/// A listener, with what answers on it.
pub(crate) struct Port(pub Listener, pub Arc<dyn Front>);

/// The ports share the limit on connections.
pub(super) async fn accept_all(server: &Arc<Shared>, ports: Vec<Port>) {
    let admitted =
        Arc::new(Semaphore::new(server.worker.settings().limits.max_connections as usize));
    let mut surplus = VecDeque::<CancellationToken>::new();
    let mut arrivals = stream::select_all(ports.into_iter().map(|port| {
        let accept = async |port: Port| Some(((port.0.accept().await, Arc::clone(&port.1)), port));
        Box::pin(stream::unfold(port, accept))
    }));
    while let Some((socket, front)) = arrivals.next().await {
        let (shared, permit) = (Arc::clone(server), Arc::clone(&admitted).try_acquire_owned().ok());
        let admission = if permit.is_some() { Admission::Admitted } else { Admission::Surplus };
        let give_way = CancellationToken::new();
        let given_way = give_way.clone();
        server.connections.spawn(async move {
            shared.worker.metrics().connections.inc();
            let link = Arc::new(Link::new(Arc::clone(&shared), admission));
            given_way.run_until_cancelled(secure_and_serve(link, front, socket)).await;
            shared.worker.metrics().connections.dec();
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

async fn secure_and_serve(link: Arc<Link>, front: Arc<dyn Front>, mut socket: Socket) {
    if let Some(tls) = link.server.access.tls() {
        let handshake = timeout(first_call_time(&link), tls.accept(socket));
        socket = match link.server.draining.run_until_cancelled(handshake).await {
            Some(Ok(Ok(secured))) => Box::new(secured),
            Some(Ok(Err(cause))) => return tracing::debug!(%cause, "a TLS handshake failed"),
            _ => return,
        };
    }
    tokio::select! {
        biased;
        () = serve(&link, front, socket) => {}
        () = rarely(link.server.stopped.run_until_cancelled(link.neglected()).map(drop)) => {}
    }
}

/// Polls a future only once it is woken, and not each time that its connection is.
async fn rarely(future: impl Future<Output = ()>) {
    FuturesUnordered::from_iter([future]).next().await;
}

fn first_call_time(link: &Link) -> Duration {
    match link.admission {
        Admission::Surplus => SURPLUS_LIFE,
        _ => SILENCE.min(link.server.stall_timeout),
    }
}

fn settings(server: &Shared, front: &dyn Front) -> Builder<TokioExecutor> {
    // Room for more streams than the worker takes, so that one too many is refused, not queued.
    let streams = server.worker.settings().limits.max_streams.saturating_add(100);
    let window = server.worker.memory().stream_window;
    let mut builder = Builder::new(TokioExecutor::new());
    builder
        .http1()
        .timer(TokioTimer::new())
        .header_read_timeout(server.stall_timeout)
        .half_close(true)
        .max_buf_size(server.connection_buffer())
        .http2()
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
        // gRPC has no use for the date that HTTP asks for.
        .auto_date_header(front.expects_http1());
    builder
}

async fn serve(link: &Arc<Link>, front: Arc<dyn Front>, socket: Socket) {
    let awaiting = Awaiting::default();
    let socket = Watched::new(socket, awaiting.clone());
    let service = hyper::service::service_fn(|request: http::Request<_>| {
        let version = request.version();
        let is_http1 = *link.version.get_or_init(|| version) != Version::HTTP_2;
        let connection =
            is_http1.then(|| (Arc::clone(link), awaiting.clone(), awaiting.expect(Awaited::Head)));
        let response = Arc::clone(&front).respond(Arc::clone(link), request.map(Body::new));
        response.map(move |mut response| {
            let Some((link, awaiting, head)) = connection else {
                return Ok::<_, Infallible>(response);
            };
            drop(head);
            if link.is_closing() {
                response
                    .headers_mut()
                    .insert(header::CONNECTION, HeaderValue::from_static("close"));
            }
            if version == Version::HTTP_11 && response.body().size_hint().exact().is_none() {
                let chunks = awaiting.expect(Awaited::Chunk);
                // The body owns the guard.
                response =
                    response.map(|body| Body::new(body.map_frame(move |frame| (frame, &chunks).0)));
            }
            Ok(response)
        })
    });
    let is_wanted = || link.admission != Admission::Surplus && link.version.get().is_some();
    let unwanted = async {
        sleep(first_call_time(link)).await;
        if is_wanted() {
            std::future::pending::<()>().await;
        }
    };
    let draining = async {
        link.server.draining.cancelled().await;
        // HTTP/1 can say goodbye only in a response, so a request that is on its way gets a moment.
        if front.expects_http1() && link.version.get() != Some(&Version::HTTP_2) {
            sleep(LINGER).await;
        }
    };
    let settings = settings(&link.server, &*front);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(socket), service));
    tokio::select! {
        biased;
        _ = &mut connection => return,
        () = rarely(async { tokio::select! { () = draining => {}, () = unwanted => {} } }) => {}
    }
    connection.as_mut().graceful_shutdown();
    // A call may have come in just as the goodbye went out. Only then is there more to wait for.
    if timeout(LINGER, &mut connection).await.is_err() && is_wanted() {
        let _ = connection.await;
    }
}
