//! Serves `/metrics` and `/healthz` over plain HTTP.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http::{Response, StatusCode, header};
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use tokio::sync::Semaphore;

use super::listener::Listener;
use super::shared::Shared;

pub(super) const MAX_CONNECTIONS: usize = 32;
const CONNECTION_LIFE: Duration = Duration::from_secs(5);

pub(super) async fn serve(server: Arc<Shared>, listener: Listener) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let socket = listener.accept().await;
        let server = Arc::clone(&server);
        tokio::spawn(async move {
            let service = hyper::service::service_fn(|request| {
                std::future::ready(Ok::<_, Infallible>(page(&server, request.uri().path())))
            });
            let connection = http1::Builder::new()
                .keep_alive(false)
                .serve_connection(TokioIo::new(socket), service);
            let _ = tokio::time::timeout(CONNECTION_LIFE, connection).await;
            drop(place);
        });
    }
}

fn page(server: &Shared, path: &str) -> Response<String> {
    let (status, content_type, body) = match path {
        "/metrics" => (
            StatusCode::OK,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
            server.metrics_text(),
        ),
        "/healthz" => {
            let (status, text) = server.health();
            (status, "text/plain", text.into())
        }
        _ => (StatusCode::NOT_FOUND, "text/plain", "See /metrics and /healthz\n".into()),
    };
    let mut response = Response::new(body);
    *response.status_mut() = status;
    response
        .headers_mut()
        .insert(header::CONTENT_TYPE, header::HeaderValue::from_static(content_type));
    response
}
