//! One connection to a worker.

use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use http::uri::{PathAndQuery, Uri};
use hyper_util::rt::TokioIo;
use prost::Message;
use tokio::io::DuplexStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Status, Streaming};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::wire::{self, RawCodec, proto};

/// For a connection to be made, a small call to be answered, or a ping to come back.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(crate) struct Credentials {
    token: Option<AsciiMetadataValue>,
    tls: Option<ClientTlsConfig>,
}

impl Credentials {
    /// `identity` is a certificate and its key.
    pub fn new(
        token: Option<String>,
        ca: Option<&Path>,
        identity: Option<(&Path, &Path)>,
    ) -> Result<Self, String> {
        let read = |path: &Path| match std::fs::read(path) {
            Ok(pem) if memchr::memmem::find(&pem, b"-----BEGIN ").is_some() => Ok(pem),
            Ok(_) => Err(format!("{} is not a PEM file", path.display())),
            Err(cause) => Err(format!("cannot read {}: {cause}", path.display())),
        };
        let mut tls = match ca {
            Some(ca) => {
                Some(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(ca)?)))
            }
            None => identity.map(|_| ClientTlsConfig::new().with_native_roots()),
        };
        if let Some((certificate, key)) = identity {
            let identity = Identity::from_pem(read(certificate)?, read(key)?);
            tls = tls.map(|tls| tls.identity(identity));
        }
        let header = token.map(|token| format!("Bearer {token}").parse::<AsciiMetadataValue>());
        let mut token = header.transpose().map_err(|_| "the token cannot be sent in a header")?;
        token.iter_mut().for_each(|token| token.set_sensitive(true));
        Ok(Self { token, tls })
    }
}

/// It connects when it is first used, and again whenever the connection is lost.
#[derive(Clone)]
pub(crate) struct Remote {
    pub name: String,
    channel: Channel,
    token: Option<AsciiMetadataValue>,
}

/// An open `EvaluateStream`.
pub(crate) struct Exchange {
    pub requests: mpsc::Sender<Bytes>,
    responses: Streaming<Bytes>,
}

impl Exchange {
    /// The requests are never closed, so any end of the responses is an error.
    pub async fn response(&mut self) -> Result<proto::EvaluateResponse, Status> {
        decode(
            self.responses
                .message()
                .await?
                .ok_or_else(|| Status::unavailable("the stream ended early"))?,
        )
    }
}

impl Remote {
    /// `address` is `host:port` or a URL. Call this inside the runtime that is to carry the traffic.
    pub fn new(address: &str, credentials: &Credentials) -> Result<Self, String> {
        let scheme = if credentials.tls.is_some() { "https" } else { "http" };
        let url = if address.contains("://") {
            address.to_owned()
        } else {
            format!("{scheme}://{address}")
        };
        let uri =
            url.parse::<Uri>().ok().filter(|uri| uri.host().is_some_and(|host| !host.is_empty()));
        let uri =
            uri.ok_or_else(|| format!("the server {address:?} is neither host:port nor a URL"))?;
        let tls = match (uri.scheme_str(), &credentials.tls) {
            (Some("http"), None) => None,
            (Some("http"), Some(_)) => {
                return Err(format!("{address} is plain text; write https:// to use TLS"));
            }
            (Some("https"), tls) => {
                Some(tls.clone().unwrap_or_else(|| ClientTlsConfig::new().with_native_roots()))
            }
            _ => return Err(format!("the server {address:?} must start with http:// or https://")),
        };
        let mut endpoint = tuned(Endpoint::from(uri))
            .connect_timeout(PATIENCE)
            .http2_keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE);
        if let Some(tls) = tls {
            endpoint = endpoint
                .tls_config(tls)
                .map_err(|cause| format!("cannot set up TLS: {}", root_cause(&cause)))?;
        }
        Ok(Self {
            name: address.to_owned(),
            channel: endpoint.connect_lazy(),
            token: credentials.token.clone(),
        })
    }

    pub fn in_process(connect: impl Fn() -> DuplexStream + Send + 'static) -> Self {
        let connector = tower::service_fn(move |_| {
            std::future::ready(std::io::Result::Ok(TokioIo::new(connect())))
        });
        let channel =
            tuned(Endpoint::from_static("http://embedded")).connect_with_connector_lazy(connector);
        Self { name: "the embedded worker".into(), channel, token: None }
    }

    pub async fn info(&self) -> Result<proto::GetInfoResponse, Status> {
        promptly(async {
            let path = PathAndQuery::from_static(wire::GET_INFO);
            decode(
                self.ready()
                    .await?
                    .unary(self.request(Bytes::new()), path, RawCodec)
                    .await?
                    .into_inner(),
            )
        })
        .await
    }

    pub async fn check_health(&self) -> Result<(), Status> {
        let mut client = HealthClient::new(self.channel.clone());
        match promptly(client.check(HealthCheckRequest::default())).await?.into_inner().status() {
            ServingStatus::Serving => Ok(()),
            status => Err(Status::unavailable(status.as_str_name())),
        }
    }

    /// Opens a stream with its first request, since a server need not answer before it has one.
    /// `queue` more may wait to be sent.
    pub async fn exchange(&self, first: Bytes, queue: usize) -> Result<Exchange, Status> {
        let (requests, outgoing) = mpsc::channel(queue);
        let _ = requests.try_send(first);
        let path = PathAndQuery::from_static(wire::EVALUATE_STREAM);
        let response = self
            .ready()
            .await?
            .streaming(self.request(ReceiverStream::new(outgoing)), path, RawCodec)
            .await?;
        Ok(Exchange { requests, responses: response.into_inner() })
    }

    async fn ready(&self) -> Result<Grpc<Channel>, Status> {
        let mut grpc = Grpc::new(self.channel.clone());
        grpc.ready().await.map_err(|cause| Status::unavailable(root_cause(&cause)))?;
        Ok(grpc)
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(token) = &self.token {
            request.metadata_mut().insert("authorization", token.clone());
        }
        request
    }
}

fn tuned(endpoint: Endpoint) -> Endpoint {
    endpoint
        .max_frame_size(wire::FRAME_BYTES)
        .initial_stream_window_size(2 << 20)
        .initial_connection_window_size(64 << 20)
}

async fn promptly<T>(call: impl Future<Output = Result<T, Status>>) -> Result<T, Status> {
    let silent = |_| Status::unavailable(format!("no answer within {PATIENCE:?}"));
    tokio::time::timeout(PATIENCE, call).await.map_err(silent)?
}

fn decode<M: Message + Default>(message: Bytes) -> Result<M, Status> {
    M::decode(message).map_err(|cause| Status::data_loss(cause.to_string()))
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}

/// A status in one line, with the cause that tonic wraps in "transport error".
pub(crate) fn describe(status: &Status) -> String {
    match std::error::Error::source(status) {
        Some(source) => root_cause(source),
        None => {
            format!("{} ({:?})", status.message().replace(char::is_control, " "), status.code())
        }
    }
}
