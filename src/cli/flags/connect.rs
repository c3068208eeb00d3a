//! The flags that every client has, and the worker that it embeds where it is given no server.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::secrets;
use crate::Kernel;
use crate::base::search::HASH_MIB;
use crate::cli::exit::Failure;
use crate::cli::progress::Progress;
use crate::client::{Client, Credentials, Remote, blocking};
use crate::load::Protocol;
use crate::server::{Config, Front, Grpc, Server};
use crate::telemetry::{self, Installed, LogFormat};
use crate::text::human;
use crate::web::Web;
use crate::worker::Worker;

#[derive(clap::Args)]
#[command(next_help_heading = "Access")]
pub(crate) struct AccessArgs {
    /// Send the bearer token that this file holds
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Use TLS, and trust the authority in this PEM file
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// Show this client certificate (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert (PEM)
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl AccessArgs {
    pub fn remotes(
        &self,
        addresses: &[String],
        protocol: Protocol,
        runtime: &Runtime,
    ) -> Result<Vec<Remote>, Failure> {
        let mut credentials = Credentials::default();
        if let Some(path) = &self.token_file {
            credentials = credentials.token(&secrets::token(path)?)?;
        }
        if let Some(path) = &self.tls_ca {
            credentials = credentials.authority(&secrets::pem(path)?);
        }
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            credentials = credentials.identity(&secrets::pem(certificate)?, &secrets::pem(key)?);
        }
        let _entered = runtime.enter();
        let remote = if protocol == Protocol::Http { Remote::over_http1 } else { Remote::new };
        addresses
            .iter()
            .map(|address| remote(address, &credentials).map_err(Failure::usage))
            .collect()
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Workers")]
pub(crate) struct WorkerArgs {
    /// A worker, as host:port, a URL or unix:PATH; repeat it for several [default: an embedded worker]
    #[arg(long = "server", value_name = "URL")]
    pub servers: Vec<String>,
    /// CPU threads of the embedded worker, and for files [default: every core]
    #[arg(long, value_name = "T", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// The embedded worker's hash table for mate search and perft, in MiB a thread
    #[arg(long, value_name = "MIB", default_value_t = HASH_MIB)]
    hash_mib: usize,
    #[command(flatten)]
    access: AccessArgs,
}

/// For the commands that send a lost batch again.
#[derive(clap::Args)]
pub(crate) struct FleetArgs {
    /// Streams to each server; open several to spread over the workers behind a proxy
    #[arg(long, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u16).range(1..=256), help_heading = "Workers")]
    streams: u16,
    /// Give up once every worker has been gone for this long
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = human::parse_time, help_heading = "Workers")]
    retry_for: Duration,
    /// Send a stream's batches again once it has said nothing for this long
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = human::parse_positive_time, help_heading = "Workers")]
    silence_timeout: Duration,
    #[command(flatten)]
    workers: WorkerArgs,
}

pub(crate) fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    text.parse()
        .ok()
        .filter(|threads: &NonZeroUsize| threads.get() <= 4096)
        .ok_or("expected 1 to 4096".into())
}

pub(crate) fn kernel() -> Result<Kernel, Failure> {
    Kernel::from_env().map_err(|cause| Failure::usage(format!("QUEENSIDE_KERNEL: {cause}")))
}

/// The network is about a third of the work on verdicts. More threads would only pass that around.
pub(crate) fn runtime(cpu_threads: NonZeroUsize) -> Result<Runtime, Failure> {
    let runtime = Builder::new_multi_thread()
        .worker_threads(cpu_threads.get().div_ceil(2))
        .thread_name("network")
        .enable_all()
        .build();
    runtime.map_err(|cause| Failure::usage(format!("cannot start the network threads: {cause}")))
}

/// Starts a worker that takes calls on `runtime`.
pub(crate) fn embed(
    config: Config,
    protocol: Protocol,
    runtime: &Runtime,
) -> Result<Remote, Failure> {
    let server = Server::new(config).map_err(Failure::usage)?;
    let front: Arc<dyn Front> = match protocol {
        Protocol::Grpc => Arc::new(Grpc),
        Protocol::Http => Arc::new(Web::default()),
    };
    Ok(Remote::in_process(server.in_process(front, runtime.handle().clone())))
}

/// Connections, and what they run on.
pub(crate) struct Connections {
    pub remotes: Vec<Remote>,
    _telemetry: Option<Installed>,
    _runtime: Runtime,
}

/// A client logs only where it is asked to.
fn start_log(runtime: &Runtime) -> Result<Option<Installed>, Failure> {
    let logs = std::env::var_os("RUST_LOG").is_some_and(|filter| !filter.is_empty());
    let install = || runtime.block_on(async { telemetry::install(LogFormat::Text) });
    logs.then(install).transpose().map_err(Failure::usage)
}

impl WorkerArgs {
    fn threads(&self) -> NonZeroUsize {
        self.threads.unwrap_or_else(crate::base::search::every_core)
    }

    fn is_embedded(&self) -> bool {
        self.servers.is_empty()
    }

    fn embedded_config(&self) -> Result<Config, Failure> {
        Ok(Config { hash_mib: self.hash_mib, ..Config::embedded(self.threads(), kernel()?) })
    }

    /// Makes `copies` connections to each worker, on `carrier`.
    pub fn connect(
        &self,
        copies: usize,
        protocol: Protocol,
        carrier: &Runtime,
    ) -> Result<Connections, Failure> {
        let runtime = runtime(self.threads())?;
        let _telemetry = start_log(&runtime)?;
        let remotes = if self.is_embedded() {
            vec![embed(self.embedded_config()?, protocol, &runtime)?; copies]
        } else {
            self.access.remotes(&vec![self.servers.clone(); copies].concat(), protocol, carrier)?
        };
        Ok(Connections { remotes, _telemetry, _runtime: runtime })
    }
}

impl FleetArgs {
    pub fn threads(&self) -> NonZeroUsize {
        self.workers.threads()
    }

    /// The log is kept for as long as the second value lives.
    pub fn connect(
        &self,
        progress: &Progress,
    ) -> Result<(blocking::Client, Option<Installed>), Failure> {
        let runtime = runtime(self.threads())?;
        let log = start_log(&runtime)?;
        Ok((self.connect_on(runtime, progress.warner())?, log))
    }

    pub fn connect_on(
        &self,
        runtime: Runtime,
        warn: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<blocking::Client, Failure> {
        let workers = &self.workers;
        let inner = if workers.is_embedded() {
            let worker =
                Worker::start(workers.embedded_config()?.settings()).map_err(Failure::usage)?;
            Client::local(worker.into(), runtime.handle().clone())
        } else {
            let builder = Client::builder()
                .streams(self.streams.into())
                .retry_for(self.retry_for)
                .silence_timeout(self.silence_timeout)
                .on_warning(warn);
            runtime.block_on(builder.connect_to(workers.access.remotes(
                &workers.servers,
                Protocol::Grpc,
                &runtime,
            )?))?
        };
        Ok(blocking::Client { inner, runtime: runtime.into() })
    }
}
