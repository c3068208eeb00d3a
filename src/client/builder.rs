//! How a client connects.

use std::sync::Arc;
use std::time::Duration;

use super::dispatch::Connection;
use super::error::ClientError;
use super::fleet::remote::{Credentials, Remote};
use super::fleet::{Fleet, Policy};
use super::requests::Client;

/// How a client connects.
#[derive(Clone)]
#[must_use]
pub struct Builder {
    credentials: Credentials,
    pub(super) policy: Policy,
}

impl Client {
    /// Connects with the defaults of [`Builder`].
    pub async fn connect(
        addresses: impl IntoIterator<Item: ToString>,
    ) -> Result<Self, ClientError> {
        Self::builder().connect(addresses).await
    }

    /// For credentials and the policy on retries.
    pub fn builder() -> Builder {
        let warn = Arc::new(|message: String| tracing::warn!("{message}"));
        let (retry_for, silence) = (Duration::from_secs(15), Duration::from_secs(10));
        let policy = Policy { streams_each: 2, retry_for, silence, warn };
        Builder { credentials: Credentials::default(), policy }
    }
}

impl Builder {
    /// A token, and what TLS needs.
    pub fn credentials(self, credentials: Credentials) -> Self {
        Self { credentials, ..self }
    }

    /// The most streams that a request opens to each address; 2 by default. More spread it over the
    /// workers behind a proxy.
    pub fn streams(mut self, streams: usize) -> Self {
        self.policy.streams_each = streams.max(1);
        self
    }

    /// A request fails once every worker has been gone for this long; 15 seconds by default. The
    /// client goes on looking for them, for later requests.
    pub fn retry_for(mut self, time: Duration) -> Self {
        self.policy.retry_for = time;
        self
    }

    /// A stream with work outstanding and no message for this long is lost; 10 seconds by default.
    pub fn silence_timeout(mut self, time: Duration) -> Self {
        self.policy.silence = time;
        self
    }

    /// Is told of each worker that is lost, and of what a worker warns of. By default that is a `tracing` warning.
    pub fn on_warning(mut self, warn: impl Fn(String) + Send + Sync + 'static) -> Self {
        self.policy.warn = Arc::new(warn);
        self
    }

    /// Connects to workers at `host:port` or at URLs. It succeeds if any answers, and keeps trying
    /// the others. The client's tasks run on the current runtime.
    pub async fn connect(
        self,
        addresses: impl IntoIterator<Item: ToString>,
    ) -> Result<Client, ClientError> {
        let remote = |address: String| Remote::new(&address, &self.credentials);
        let remotes = addresses.into_iter().map(|address| remote(address.to_string()));
        let remotes: Vec<_> = remotes.collect::<Result<_, _>>().map_err(ClientError::Invalid)?;
        if remotes.is_empty() {
            return Err(ClientError::Invalid("a client needs the address of a worker".into()));
        }
        Ok(Client::new(Connection::new(Fleet::connect(remotes, self.policy).await?)))
    }
}

impl std::fmt::Debug for Builder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Builder").finish_non_exhaustive()
    }
}
