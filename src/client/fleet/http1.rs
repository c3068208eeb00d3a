//! HTTP/1.1 to a worker's port for JSON, with a connection for each request that is open.

use http::{Request, Uri};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::{Connected, Connection, HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tonic::Status;
use tonic::body::Body;
use tower::{BoxError, ServiceExt, service_fn};

use super::address::Address;
use crate::net::socket::{Socket, connect_unix};
use crate::net::tls::ClientTls;
use crate::wire::Transport;

impl Connection for Socket {
    fn connected(&self) -> Connected {
        Connected::new()
    }
}

/// A request names only its path, which follows any in the address.
pub(super) fn transport(address: Address, tls: &ClientTls) -> Result<Transport, String> {
    let Address { uri, unix_path, has_tls } = address;
    let tls = if has_tls { tls } else { &ClientTls::TRUSTING_NOBODY };
    let tls = tls.for_http().map_err(|cause| format!("cannot set up TLS: {cause}"))?;
    let sockets = service_fn(move |uri| connect(uri, unix_path.clone()));
    let connector =
        HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http().enable_http1();
    let client = Client::builder(TokioExecutor::new()).build(connector.wrap_connector(sockets));
    let base = uri.to_string();
    Ok(Transport::new(service_fn(move |mut request: Request<Body>| {
        let uri = format!("{}{}", base.trim_end_matches('/'), request.uri());
        *request.uri_mut() = uri.parse().unwrap_or_default();
        let response = client.request(request);
        async { Ok(response.await.map_err(lost)?.map(Body::new)) }
    })))
}

async fn connect(uri: Uri, unix_path: Option<String>) -> Result<TokioIo<Socket>, BoxError> {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    Ok(TokioIo::new(match unix_path {
        Some(path) => connect_unix(path).await?,
        None => Box::new(tcp.oneshot(uri).await?.into_inner()),
    }))
}

fn lost(cause: impl std::error::Error + Send + Sync + 'static) -> Status {
    let mut status = Status::unavailable("the connection failed");
    status.set_source(std::sync::Arc::new(cause));
    status
}
