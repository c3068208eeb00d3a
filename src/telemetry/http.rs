//! Sends OTLP over HTTP with hyper, which the worker has anyway.

use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use opentelemetry_http::hyper::HyperClient;
use opentelemetry_http::{HttpClient, HttpError};
use tokio::runtime::Handle;
use tokio_rustls::rustls::ClientConfig;

/// The exporter's own thread has no runtime, so each request is handed to this one.
#[derive(Debug)]
pub(super) struct OnRuntime(HyperClient<HttpsConnector<HttpConnector>>, Handle);

impl OnRuntime {
    pub fn current(tls: ClientConfig, timeout: Duration) -> Self {
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        Self(HyperClient::new(connector.enable_http1().build(), timeout, None), Handle::current())
    }
}

#[tonic::async_trait]
impl HttpClient for OnRuntime {
    async fn send_bytes(&self, request: Request<Bytes>) -> Result<Response<Bytes>, HttpError> {
        let client = self.0.clone();
        self.1.spawn(async move { client.send_bytes(request).await }).await?
    }
}
