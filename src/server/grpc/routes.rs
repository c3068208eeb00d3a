//! Admits a request, before any of its body is read, and hands it to its method.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderValue, Request, Response, StatusCode, Version, header};
use tonic::Status;
use tonic::body::Body;

use super::requests::Requests;
use super::responses::{self, once, stream};
use super::{call, health, reflection};
use crate::chess::{Column, Flag};
use crate::server::deadline::Deadline;
use crate::server::driver::Driver;
use crate::server::front::Front;
use crate::server::link::Link;
use crate::server::shared::Shared;
use crate::wire::{self, proto};
use crate::worker::{Method, PROGRESS_INTERVAL};

pub(crate) struct Grpc;

impl Front for Grpc {
    fn respond(
        self: Arc<Self>,
        link: Arc<Link>,
        request: Request<Body>,
    ) -> BoxFuture<'static, Response<Body>> {
        Box::pin(async move {
            match why_not_grpc(&request) {
                Some(status) => not_grpc(status),
                None => route(&link, request).await.unwrap_or_else(responses::refusal),
            }
        })
    }

    fn expects_http1(&self) -> bool {
        false
    }
}

fn not_grpc(status: StatusCode) -> Response<Body> {
    let hint = "This port speaks gRPC. For HTTP and JSON, start the worker with --http-listen, and call that address.\n";
    let headers = [(header::ALLOW, "POST"), (header::CONTENT_TYPE, "text/plain")];
    let mut response = Response::new(Body::new(hint.to_owned()));
    *response.status_mut() = status;
    response
        .headers_mut()
        .extend(headers.map(|(name, text)| (name, HeaderValue::from_static(text))));
    response
}

/// A gRPC error has the status 200, which any other client would take for success.
fn why_not_grpc(request: &Request<Body>) -> Option<StatusCode> {
    let content_type =
        request.headers().get(header::CONTENT_TYPE).and_then(|text| text.to_str().ok());
    let media_type =
        content_type.and_then(|text| text.split(';').next()).unwrap_or_default().trim();
    let is_known = |known: &str| media_type.eq_ignore_ascii_case(known);
    let has_grpc_type = is_known("application/grpc") || is_known("application/grpc+proto");
    if !has_grpc_type || request.version() != Version::HTTP_2 {
        return Some(StatusCode::UNSUPPORTED_MEDIA_TYPE);
    }
    (request.method() != http::Method::POST).then_some(StatusCode::METHOD_NOT_ALLOWED)
}

async fn route(link: &Arc<Link>, request: Request<Body>) -> Result<Response<Body>, Status> {
    let (server, small) = (&link.server, |request| Requests::of_small_messages(link, request));
    let deadline = Deadline::of(request.headers());
    let path = request.uri().path();
    if ![wire::health::CHECK, wire::health::LIST, wire::health::WATCH].contains(&path) {
        link.admit(request.headers())?;
    }
    match path {
        wire::health::CHECK => {
            deadline.limit(health::check(server, small(request))).await.map(once)
        }
        wire::health::LIST => deadline.limit(health::list(server, small(request))).await.map(once),
        wire::health::WATCH => {
            let states = deadline.limit(health::watch(Arc::clone(server), small(request))).await?;
            Ok(stream(deadline.limit_stream(states)))
        }
        wire::EVALUATE => {
            let driver = Driver::open(link, Method::Evaluate, deadline, request.headers())?;
            call::unary(driver, Requests::of_batches(link, request)).await.map(once)
        }
        wire::EVALUATE_STREAM => {
            let driver = Driver::open(link, Method::EvaluateStream, deadline, request.headers())?;
            Ok(stream(call::stream(driver, Requests::of_batches(link, request))))
        }
        wire::GET_INFO => deadline.limit(get_info(server, small(request))).await.map(once),
        path if reflection::PATHS.contains(&path) => Ok(stream(
            deadline.limit_stream(reflection::serve(Arc::clone(server), small(request))?),
        )),
        _ => Err(Status::unimplemented("this worker has no such method")),
    }
}

async fn get_info(server: &Shared, requests: Requests) -> Result<Bytes, Status> {
    if !requests.only().await?.message.is_empty() {
        return Err(Status::unimplemented("this worker knows no field of GetInfoRequest"));
    }
    let settings = server.worker.settings();
    Ok(responses::encode(&proto::GetInfoResponse {
        version: env!("CARGO_PKG_VERSION").into(),
        kernel: settings.kernel.name().into(),
        threads: settings.threads.get() as u32,
        limits: Some(settings.limits.into()),
        progress_interval: PROGRESS_INTERVAL.try_into().ok(),
        columns: Column::ALL
            .iter()
            .copied()
            .filter(|&column| column != Column::Input)
            .map(Into::into)
            .collect(),
    }))
}
