//! Which workers a command or a scan calls, and the one that it embeds where it is given no server.

use std::num::{NonZeroU16, NonZeroUsize};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Runtime;

use super::error::ClientError::{self, Invalid};
use super::fleet::remote::{Credentials, Remote};
use super::{blocking, requests};
use crate::Kernel;
use crate::base::search::every_core;
use crate::chess::endgame::TABLE_PIECES;
use crate::net::secrets;
use crate::query::{Limits, Spelling, parameters};
use crate::server::Config;
use crate::worker::Worker;

pub(crate) const MAX_THREADS: usize = 4096;
const MAX_STREAMS: u16 = 256;

parameters! {
    #[derive(Default)]
    pub(crate) struct Workers {
        /// A worker, as host:port, a URL or unix:PATH; repeat it for several [default: an embedded worker]
        "server" servers: Vec<String> = Many("URL"),
        /// CPU threads of the embedded worker, and for files [default: every core]
        "threads" threads: Option<NonZeroUsize> = One("T"),
        /// The embedded worker's hash table for mate search and perft, in MiB a thread [default: 32]
        "hash_mib" hash_mib: Option<u32> = One("MIB"),
        /// The most pieces in an endgame table; 5 takes seconds and hundreds of MiB for each [default: 4]
        "table_pieces" table_pieces: Option<u32> = One("N"),
        /// The embedded worker's memory [default: half of the machine's or the container's]
        "max_memory_mib" max_memory_mib: Option<u32> = One("MIB"),
        /// Streams to each server; open several to spread over the workers behind a proxy [default: 2]
        "streams" streams: Option<NonZeroU16> = One("N"),
        /// Give up once every worker has been gone for this long [default: 15s]
        "retry_for" retry_for: Option<Duration> = One("TIME"),
        /// Send a stream's batches again once it has said nothing for this long [default: 10s]
        "silence_timeout" silence_timeout: Option<Duration> = One("TIME"),
        /// Send the bearer token that this file holds
        "token_file" token_file: Option<PathBuf> = One("FILE"),
        /// Use TLS, and trust the authority in this PEM file
        "tls_ca" tls_ca: Option<PathBuf> = One("FILE"),
        /// Show this client certificate (PEM)
        "tls_cert" tls_cert: Option<PathBuf> = One("FILE"),
        /// The private key of that certificate (PEM)
        "tls_key" tls_key: Option<PathBuf> = One("FILE"),
    }
}

impl Workers {
    pub fn check(&self, spelling: Spelling) -> Result<(), String> {
        spelling.first_mistake(&[
            (self.threads().get() > MAX_THREADS, &["threads", &format!(" is over {MAX_THREADS}")]),
            (
                self.streams > NonZeroU16::new(MAX_STREAMS),
                &["streams", &format!(" is over {MAX_STREAMS}")],
            ),
            (
                self.table_pieces.is_some_and(|pieces| !TABLE_PIECES.contains(&pieces)),
                &[
                    "table_pieces",
                    &format!(" must be from {} to {}", TABLE_PIECES.start(), TABLE_PIECES.end()),
                ],
            ),
            (
                self.silence_timeout == Some(Duration::ZERO),
                &["silence_timeout", " must be above zero"],
            ),
            (
                self.tls_cert.is_some() != self.tls_key.is_some(),
                &["tls_cert", " and ", "tls_key", " need each other"],
            ),
        ])
    }

    pub fn threads(&self) -> NonZeroUsize {
        self.threads.unwrap_or_else(every_core)
    }

    pub fn credentials(&self) -> Result<Credentials, ClientError> {
        let (mut credentials, pem) =
            (Credentials::default(), |path| secrets::pem(path).map_err(Invalid));
        if let Some(path) = &self.token_file {
            credentials = credentials.token_file(path.clone())?;
        }
        if let Some(path) = &self.tls_ca {
            credentials = credentials.authority(&pem(path)?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            credentials = credentials.identity(&pem(certificate)?, &pem(key)?);
        }
        Ok(credentials)
    }

    pub fn embedded_config(&self) -> Result<Config, ClientError> {
        let mut config = Config::embedded(self.threads(), kernel_from_env()?);
        config.limits.table_pieces = self.table_pieces.unwrap_or(config.limits.table_pieces);
        config.limits.max_memory_mib = self.max_memory_mib;
        Ok(Config { hash_mib: self.hash_mib.map_or(config.hash_mib, |mib| mib as usize), ..config })
    }

    pub fn connect(
        &self,
        runtime: Runtime,
        warn: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<blocking::Client, ClientError> {
        let inner = if self.servers.is_empty() {
            let worker =
                Worker::start(self.embedded_config()?.settings()).map_err(ClientError::Refused)?;
            requests::Client::local(worker.into(), runtime.handle().clone(), Arc::new(warn))
        } else {
            let mut builder =
                requests::Client::builder().credentials(self.credentials()?).on_warning(warn);
            let policy = &mut builder.policy;
            policy.streams_each =
                self.streams.map_or(policy.streams_each, |streams| streams.get().into());
            policy.retry_for = self.retry_for.unwrap_or(policy.retry_for);
            policy.silence = self.silence_timeout.unwrap_or(policy.silence);
            runtime.block_on(builder.connect(&self.servers))?
        };
        // A worker with fewer would leave those rows empty, as if they had too many pieces.
        let (asked, most) = (self.table_pieces.unwrap_or(0), inner.limits().table_pieces);
        Limits::check("the number of pieces in a table is", asked as usize, "table_pieces", most)
            .map_err(|error| {
            Invalid(format!("{error}; start each worker with --table-pieces {asked}"))
        })?;
        Ok(blocking::Client { inner, runtime: runtime.into() })
    }

    /// A connection to each server, which `open` makes, with its traffic on `runtime`.
    pub fn remotes(
        &self,
        open: fn(&str, &Credentials) -> Result<Remote, String>,
        runtime: &Runtime,
    ) -> Result<Vec<Remote>, ClientError> {
        let (credentials, _entered) = (self.credentials()?, runtime.enter());
        self.servers.iter().map(|address| open(address, &credentials).map_err(Invalid)).collect()
    }
}

pub(crate) fn kernel_from_env() -> Result<Kernel, ClientError> {
    Kernel::from_env().map_err(|cause| Invalid(format!("QUEENSIDE_KERNEL: {cause}")))
}
