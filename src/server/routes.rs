//! Admits a request, before any of its body is read, and hands it to its method.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Request, Response};
use hyper::body::Incoming;
use prost::Message;
use tokio::time::Instant;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::{Status, Streaming};
use tower::{ServiceExt, service_fn};

use super::call::{self, Shape, Terms};
use super::lease::Lease;
use super::link::{Link, Standing};
use super::shared::Shared;
use super::stock::MAX_SMALL_MESSAGE;
use crate::wire::{self, RawCodec, proto};
use crate::worker::Refusal;

pub(super) async fn respond(
    server: Arc<Shared>,
    link: Arc<Link>,
    request: Request<Incoming>,
) -> Result<Response<Body>, Infallible> {
    let (path, stock) = (request.uri().path(), &server.stock);
    let answer = if link.standing == Standing::Surplus {
        let limit = server.worker.settings().limits.max_connections;
        Err(Status::resource_exhausted(format!(
            "this connection is over the limit max_connections = {limit}"
        )))
    } else if path.starts_with("/grpc.health.v1.Health/") {
        return stock.health.clone().oneshot(request).await;
    } else if !server.access.admits(request.headers()) {
        server.worker.metrics().count_refusal(Refusal::Unauthenticated);
        Err(Status::unauthenticated("the bearer token is missing or wrong"))
    } else {
        match path {
            wire::EVALUATE => evaluate(&server, link, Shape::Unary, request).await,
            wire::EVALUATE_STREAM => evaluate(&server, link, Shape::Stream, request).await,
            wire::GET_INFO => Ok(get_info(&server, request).await),
            _ if path.starts_with("/grpc.reflection.v1.") => {
                return stock.reflection.clone().oneshot(request).await;
            }
            _ if path.starts_with("/grpc.reflection.v1alpha.") => {
                return stock.old_reflection.clone().oneshot(request).await;
            }
            _ => Err(Status::unimplemented("this worker has no such method")),
        }
    };
    Ok(answer.unwrap_or_else(Status::into_http))
}

async fn get_info(server: &Shared, request: Request<Incoming>) -> Response<Body> {
    let settings = server.worker.settings();
    let info = proto::GetInfoResponse {
        version: env!("CARGO_PKG_VERSION").into(),
        kernel: settings.kernel.name().into(),
        threads: settings.threads.get() as u32,
        limits: Some(settings.limits.into()),
    };
    let method = service_fn(|request: tonic::Request<Bytes>| {
        std::future::ready(if request.get_ref().is_empty() {
            Ok(tonic::Response::new(Bytes::from(info.encode_to_vec())))
        } else {
            Err(Status::unimplemented("this worker knows no field of GetInfoRequest"))
        })
    });
    Grpc::new(RawCodec).max_decoding_message_size(MAX_SMALL_MESSAGE).unary(method, request).await
}

/// Both methods are served as streams, which look the same on the wire. So one piece of code
/// enforces every deadline and limit.
async fn evaluate(
    server: &Arc<Shared>,
    link: Arc<Link>,
    shape: Shape,
    request: Request<Incoming>,
) -> Result<Response<Body>, Status> {
    let (limits, metrics) = (server.worker.settings().limits, server.worker.metrics());
    if server.draining.is_cancelled() {
        metrics.count_refusal(Refusal::ShuttingDown);
        return Err(call::shutting_down());
    }
    let Some((lease, released)) = Lease::take(server) else {
        metrics.count_refusal(Refusal::Streams);
        let limit = limits.max_streams;
        return Err(Status::resource_exhausted(format!(
            "this call is over the limit max_streams = {limit}"
        )));
    };

    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok());
    let traceparent = header("traceparent").unwrap_or_default();
    let span = server.worker.call_span(shape.method(), traceparent, header("tracestate"));
    let deadline =
        read_timeout(request.headers()).and_then(|timeout| Instant::now().checked_add(timeout));
    let mut terms =
        Some(Terms { server: Arc::clone(server), link, shape, deadline, released, span });
    let method = service_fn(|request: tonic::Request<Streaming<Bytes>>| {
        let responses = terms.take().map(|terms| call::start(terms, request.into_inner()));
        std::future::ready(
            responses
                .map(tonic::Response::new)
                .ok_or_else(|| Status::internal("a call began twice")),
        )
    });
    let mut grpc = Grpc::new(RawCodec).max_decoding_message_size(limits.max_message_bytes as usize);
    Ok(grpc.streaming(method, request).await.map(|body| lease.cover(body)))
}

/// tonic would apply it only to the start of a response.
fn read_timeout(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get("grpc-timeout")?.to_str().ok()?;
    let (amount, unit) = text.split_at(text.len().checked_sub(1)?);
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(amount.parse().ok()?)
}
