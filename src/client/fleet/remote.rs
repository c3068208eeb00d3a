//! One connection to a worker.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use hyper_util::rt::TokioIo;
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::Endpoint;
use tonic::{Request, Status, Streaming};
use tower::ServiceExt;

use super::address::Address;
use crate::base::error::Quoted;
use crate::client::error::ClientError;
use crate::net::socket::connect_unix;
use crate::net::tls::ClientTls;
use crate::net::watched::Watched;
use crate::wire::health::health_check_response::ServingStatus;
use crate::wire::{self, RawCodec, Transport, health, proto};

/// For a connection to be made, a small call to be answered, or a ping to come back.
const PROMPT_TIME: Duration = Duration::from_secs(5);
/// The oldest that a token from a file may be. It is well within the time that a worker keeps a replaced one.
const TOKEN_AGE: Duration = Duration::from_millis(100);

/// What a client shows to workers, and whom it trusts. By default it speaks plain text, except to
/// an `https://` address, where it trusts the system's authorities.
#[derive(Clone, Default)]
pub struct Credentials {
    token: Option<Arc<Watched<AsciiMetadataValue>>>,
    pub(crate) tls: ClientTls,
}

impl Credentials {
    /// Sends this bearer token, which must be printable ASCII.
    pub fn token(self, token: &str) -> Result<Self, ClientError> {
        let token = Watched::fixed(bearer(token).map_err(ClientError::Invalid)?);
        Ok(Self { token: Some(token.into()), ..self })
    }

    /// Sends the token that this file holds at the time of each call.
    #[cfg(feature = "service")]
    pub(crate) fn token_file(self, path: std::path::PathBuf) -> Result<Self, ClientError> {
        let token =
            Watched::new(vec![path.clone()], move || bearer(&crate::net::secrets::token(&path)?));
        Ok(Self { token: Some(token.map_err(ClientError::Invalid)?.into()), ..self })
    }

    /// Uses TLS, and trusts only this authority (PEM).
    #[must_use]
    pub fn authority(self, pem: &[u8]) -> Self {
        Self { tls: ClientTls { authority: Some(pem.into()), ..self.tls }, ..self }
    }

    /// Uses TLS, and shows this client certificate with its private key (both PEM).
    #[must_use]
    pub fn identity(self, certificate: &[u8], key: &[u8]) -> Self {
        let identity = Some((certificate.into(), key.into()));
        Self { tls: ClientTls { identity, ..self.tls }, ..self }
    }
}

fn bearer(token: &str) -> Result<AsciiMetadataValue, String> {
    let mut header: AsciiMetadataValue =
        format!("Bearer {token}").parse().map_err(|_| "the token cannot be sent in a header")?;
    header.set_sensitive(true);
    Ok(header)
}

/// It leaves out the secrets, so that they cannot be logged.
impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

/// It connects when it is first used, and again whenever the connection is lost.
#[derive(Clone)]
pub(crate) struct Remote {
    pub name: String,
    transport: Transport,
    token: Option<Arc<Watched<AsciiMetadataValue>>>,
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

    /// Ends a stream that has no open batch, so that the worker sees no cancellation.
    pub async fn close(self) {
        let Self { requests, mut responses } = self;
        drop(requests);
        let _ = promptly(responses.message()).await;
    }
}

impl Remote {
    /// `address` is `host:port`, a URL or `unix:PATH`. Call this inside the runtime that is to carry
    /// the traffic.
    pub fn new(address: &str, credentials: &Credentials) -> Result<Self, String> {
        let Address { uri, unix_path, has_tls } =
            Address::read(address, credentials.tls.is_given())?;
        let mut endpoint = Endpoint::from(uri)
            .max_frame_size(wire::FRAME_BYTES)
            .initial_stream_window_size(2 << 20)
            .initial_connection_window_size(64 << 20)
            .connect_timeout(PROMPT_TIME)
            .http2_keep_alive_interval(PROMPT_TIME)
            .keep_alive_timeout(PROMPT_TIME);
        if has_tls {
            endpoint = endpoint
                .tls_config(credentials.tls.for_grpc())
                .map_err(|cause| format!("cannot set up TLS: {}", root_cause(&cause)))?;
        }
        let channel = match unix_path {
            None => endpoint.connect_lazy(),
            Some(path) => endpoint.connect_with_connector_lazy(
                tower::service_fn(move |_| connect_unix(path.clone())).map_response(TokioIo::new),
            ),
        };
        let channel = channel.map_err(|cause| Status::from_error(cause.into()));
        Ok(Self {
            name: address.to_owned(),
            transport: Transport::new(channel),
            token: credentials.token.clone(),
        })
    }

    /// The same for a worker's port for JSON, on which only [`send`](Self::send) works.
    #[cfg(feature = "service")]
    pub fn over_http1(address: &str, credentials: &Credentials) -> Result<Self, String> {
        let Credentials { token, tls } = credentials;
        let transport = super::http1::transport(Address::read(address, tls.is_given())?, tls)?;
        Ok(Self { name: address.to_owned(), transport, token: token.clone() })
    }

    pub fn in_process(transport: Transport) -> Self {
        Self { name: "the embedded worker".into(), transport, token: None }
    }

    /// It fails for a worker that is older than this client. It asks up to three times at once, since
    /// behind a proxy another try may reach another worker than one that is frozen.
    pub async fn info(&self) -> Result<proto::GetInfoResponse, Status> {
        let ask = || self.unary(wire::GET_INFO, Bytes::new(), None);
        let ask_after = async |fifths| {
            tokio::time::sleep(PROMPT_TIME / 5 * fifths).await;
            ask().await
        };
        let info: proto::GetInfoResponse = promptly(async {
            tokio::select! {
                info = ask() => info,
                info = ask_after(1) => info,
                info = ask_after(2) => info,
            }
        })
        .await?;
        check_version(&info.version).map(|()| info)
    }

    pub async fn check_health(&self) -> Result<(), Status> {
        let state: health::HealthCheckResponse =
            promptly(self.unary(health::CHECK, Bytes::new(), None)).await?;
        match state.status() {
            ServingStatus::Serving => Ok(()),
            status => Err(Status::unavailable(status.as_str_name())),
        }
    }

    /// The worker is told of any `deadline`.
    pub async fn unary<M: Message + Default>(
        &self,
        path: &'static str,
        message: Bytes,
        deadline: Option<Duration>,
    ) -> Result<M, Status> {
        let (mut request, path) = (self.request(message), PathAndQuery::from_static(path));
        deadline.into_iter().for_each(|time| request.set_timeout(time));
        decode(self.ready().await?.unary(request, path, RawCodec).await?.into_inner())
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

    /// Opens a stream that is known to be answered: its first batch is an empty one.
    pub async fn proven_exchange(&self, queue: usize) -> Result<Exchange, Status> {
        promptly(async {
            let mut exchange = self.exchange(Bytes::new(), queue).await?;
            exchange.response().await.map(|_| exchange)
        })
        .await
    }

    /// A request that is not gRPC.
    pub async fn send(
        &self,
        mut request: http::Request<Body>,
    ) -> Result<http::Response<Body>, Status> {
        request.headers_mut().extend(self.request(()).into_parts().0.into_headers());
        self.transport.clone().oneshot(request).await
    }

    async fn ready(&self) -> Result<Grpc<Transport>, Status> {
        let mut grpc = Grpc::new(self.transport.clone());
        grpc.ready().await.map_err(|cause| Status::unavailable(root_cause(&cause)))?;
        Ok(grpc)
    }

    fn request<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        if let Some(token) = &self.token {
            request.metadata_mut().insert("authorization", token.get_within(TOKEN_AGE));
        }
        request
    }
}

/// A client asks questions that only a worker of its own version or a newer one is sure to know.
pub(crate) fn check_version(worker: &str) -> Result<(), Status> {
    const OURS: &str = env!("CARGO_PKG_VERSION");
    let numbers = |version: &str| -> Vec<u64> {
        version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
    };
    if numbers(worker) >= numbers(OURS) {
        return Ok(());
    }
    Err(Status::failed_precondition(format!(
        "its version {} is older than this client's {OURS}; upgrade the workers first",
        Quoted(worker)
    )))
}

pub(crate) async fn promptly<T>(
    call: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    let silent = |_| Status::unavailable(format!("no answer within {PROMPT_TIME:?}"));
    tokio::time::timeout(PROMPT_TIME, call).await.map_err(silent)?
}

fn decode<M: Message + Default>(message: Bytes) -> Result<M, Status> {
    M::decode(message).map_err(|cause| Status::data_loss(cause.to_string()))
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    match root.to_string() {
        // `openssl req -x509` makes such a certificate unless it is told otherwise.
        cause if cause.contains("CaUsedAsEndEntity") => {
            "its certificate is marked as an authority (CA:TRUE), which may only sign others; make it \
            again with `-addext basicConstraints=critical,CA:FALSE`, or sign a server certificate with it"
                .into()
        }
        cause => cause,
    }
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
