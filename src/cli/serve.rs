//! `queenside serve`

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::value_parser;
use futures_util::future::OptionFuture;

use super::exit::{Exit, Failure};
use super::flags::one_of;
use crate::base::search::HASH_MIB;
use crate::chess::endgame::TABLE_PIECES;
use crate::chess::{mate, perft};
use crate::client::{MAX_THREADS, kernel_from_env, network_runtime};
use crate::net::socket::unix_path;
use crate::queens;
use crate::server::{Access, Config, Grpc, Limits, Listener, Memory, OTHER_FILES, Port, Server};
use crate::telemetry::{self, LogFormat};
use crate::text::human;
use crate::web::{self, Guard, Web};

pub(super) const DEFAULT_ADDRESS: &str = "127.0.0.1:50051";

#[derive(clap::Args)]
pub(super) struct Args {
    /// The address for gRPC, as host:port or unix:PATH; port 0 takes a free one
    #[arg(long, env = "QUEENSIDE_LISTEN", value_name = "ADDR", default_value = DEFAULT_ADDRESS)]
    listen: String,
    /// Also serve HTTP and JSON, and a page to try them, on this address
    #[arg(long, env = "QUEENSIDE_HTTP_LISTEN", value_name = "ADDR")]
    http_listen: Option<String>,
    /// CPU threads [default: every core]
    #[arg(long, env = "QUEENSIDE_THREADS", value_name = "T", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Serve Prometheus metrics at /metrics, and health at /healthz, on this address
    #[arg(long, env = "QUEENSIDE_METRICS_LISTEN", value_name = "ADDR")]
    metrics_listen: Option<String>,
    /// The log's format; RUST_LOG filters it
    #[arg(long, env = "QUEENSIDE_LOG_FORMAT", value_name = "FORMAT", default_value = "text", value_parser = one_of::<LogFormat>(LogFormat::ALL.map(LogFormat::name)))]
    log_format: LogFormat,
    /// The hash table for mate search and perft, in MiB a thread
    #[arg(long, env = "QUEENSIDE_HASH_MIB", value_name = "MIB", default_value_t = HASH_MIB)]
    hash_mib: usize,
    /// How many N-Queens counts are remembered
    #[arg(long, env = "QUEENSIDE_CACHE_ENTRIES", value_name = "N", default_value_t = Config::default().cache_entries)]
    cache_entries: usize,
    /// How long accepted work may take after SIGTERM
    #[arg(long, env = "QUEENSIDE_GRACE", value_name = "TIME", default_value = time(Config::default().grace), value_parser = human::parse_time)]
    grace: Duration,
    /// Stop when standard input closes, so that the worker cannot outlive its parent
    #[arg(long, env = "QUEENSIDE_STOP_WITH_STDIN", value_parser = clap::builder::FalseyValueParser::new())]
    stop_with_stdin: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    access: AccessArgs,
}

fn parse_threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or(format!("expected 1 to {MAX_THREADS}"))
}

fn time(time: Duration) -> String {
    format!("{time:?}")
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The largest request
    #[arg(long, env = "QUEENSIDE_MAX_MESSAGE_BYTES", value_name = "BYTES", default_value_t = Limits::DEFAULT.max_message_bytes, value_parser = value_parser!(u32).range(64..=1 << 30))]
    max_message_bytes: u32,
    /// The most tasks in a batch
    #[arg(long, env = "QUEENSIDE_MAX_BATCH_TASKS", value_name = "N", default_value_t = Limits::DEFAULT.max_batch_tasks, value_parser = value_parser!(u32).range(1..))]
    max_batch_tasks: u32,
    /// The longest text of a board, with its moves
    #[arg(long, env = "QUEENSIDE_MAX_BOARD_BYTES", value_name = "BYTES", default_value_t = Limits::DEFAULT.max_board_bytes, value_parser = value_parser!(u32).range(1..))]
    max_board_bytes: u32,
    /// The largest N that is counted in one piece
    #[arg(long, env = "QUEENSIDE_MAX_QUEENS", value_name = "N", default_value_t = Limits::DEFAULT.max_queens, value_parser = value_parser!(u32).range(..=i64::from(queens::MAX_COUNTED)))]
    max_queens: u32,
    /// The deepest mate search
    #[arg(long, env = "QUEENSIDE_MAX_MATE_MOVES", value_name = "N", default_value_t = Limits::DEFAULT.max_mate_moves, value_parser = value_parser!(u32).range(1..=i64::from(mate::MAX_MOVES)))]
    max_mate_moves: u32,
    /// The deepest perft
    #[arg(long, env = "QUEENSIDE_MAX_PERFT_DEPTH", value_name = "N", default_value_t = Limits::DEFAULT.max_perft_depth, value_parser = value_parser!(u32).range(1..=i64::from(perft::MAX_DEPTH)))]
    max_perft_depth: u32,
    /// The most pieces in an endgame table; 5 takes seconds and hundreds of MiB for each
    #[arg(long, env = "QUEENSIDE_TABLE_PIECES", value_name = "N", default_value_t = Limits::DEFAULT.table_pieces, value_parser = value_parser!(u32).range(i64::from(*TABLE_PIECES.start())..=i64::from(*TABLE_PIECES.end())))]
    table_pieces: u32,
    /// The longest that one task may take
    #[arg(long, env = "QUEENSIDE_MAX_TASK_TIME", value_name = "TIME", default_value = time(Limits::TASK_TIME), value_parser = human::parse_positive_time)]
    max_task_time: Duration,
    /// The most streams and unary calls at once
    #[arg(long, env = "QUEENSIDE_MAX_STREAMS", value_name = "N", default_value_t = Limits::DEFAULT.max_streams, value_parser = value_parser!(u32).range(1..=1 << 20))]
    max_streams: u32,
    /// The most connections at once
    #[arg(long, env = "QUEENSIDE_MAX_CONNECTIONS", value_name = "N", default_value_t = Limits::DEFAULT.max_connections, value_parser = value_parser!(u32).range(1..=1 << 20))]
    max_connections: u32,
    /// Memory for requests, unread answers, hash tables and solvers [default: half of the machine's or the container's]
    #[arg(long, env = "QUEENSIDE_MAX_MEMORY_MIB", value_name = "MIB", value_parser = value_parser!(u32).range(i64::from(Memory::MIN_MIB)..))]
    max_memory_mib: Option<u32>,
    /// End a call whose client reads nothing for this long
    #[arg(long, env = "QUEENSIDE_STALL_TIMEOUT", value_name = "TIME", default_value = time(Config::default().stall_timeout), value_parser = human::parse_positive_time)]
    stall_timeout: Duration,
}

#[derive(clap::Args)]
#[group(id = "serve_access")]
#[command(next_help_heading = "Access")]
struct AccessArgs {
    /// Require the bearer token that this file holds; repeat it to accept any of several
    #[arg(long, env = "QUEENSIDE_TOKEN_FILE", value_name = "FILE")]
    token_file: Vec<PathBuf>,
    /// Serve TLS with this certificate chain (PEM)
    #[arg(long, env = "QUEENSIDE_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The private key of --tls-cert (PEM)
    #[arg(long, env = "QUEENSIDE_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Require a client certificate that this authority signed (PEM)
    #[arg(long, env = "QUEENSIDE_TLS_CLIENT_CA", value_name = "FILE", requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Let the pages of this origin, or with * of any, call over HTTP (a comma list)
    #[arg(long, env = "QUEENSIDE_CORS_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', requires = "http_listen", value_parser = web::parse_origin)]
    cors_origin: Vec<String>,
    /// Take HTTP requests only for these hosts and loopback's, or with * for any (a comma list) [default: any, unless the worker is on loopback with no token]
    #[arg(long, env = "QUEENSIDE_ALLOW_HOST", value_name = "HOST", value_delimiter = ',', requires = "http_listen", value_parser = web::parse_host)]
    allow_host: Vec<String>,
}

impl LimitArgs {
    fn limits(&self) -> Limits {
        Limits {
            max_message_bytes: self.max_message_bytes,
            max_batch_tasks: self.max_batch_tasks,
            max_task_time: Some(self.max_task_time),
            max_queens: self.max_queens,
            max_board_bytes: self.max_board_bytes,
            max_mate_moves: self.max_mate_moves,
            max_perft_depth: self.max_perft_depth,
            table_pieces: self.table_pieces,
            max_streams: self.max_streams,
            max_connections: self.max_connections,
            max_memory_mib: self.max_memory_mib,
        }
    }
}

impl AccessArgs {
    fn access(&self) -> Result<Access, String> {
        let mut access = Access::default();
        self.token_file.iter().try_for_each(|path| access.watch_token(path.clone()))?;
        if let Some(identity) = self.tls_cert.as_deref().zip(self.tls_key.as_deref()) {
            access.watch_tls(identity, self.tls_client_ca.as_deref())?;
        }
        Ok(access)
    }

    fn guard(&self, listener: &Listener) -> Guard {
        let checks_host =
            !self.allow_host.is_empty() || listener.is_loopback() && self.token_file.is_empty();
        Guard {
            origins: self.cors_origin.clone(),
            hosts: checks_host.then(|| self.allow_host.clone()),
        }
    }

    fn admits_anyone(&self) -> bool {
        self.token_file.is_empty() && self.tls_client_ca.is_none()
    }
}

impl Args {
    fn config(&self) -> Result<Config, Failure> {
        Ok(Config {
            threads: self.threads.unwrap_or_else(crate::base::search::every_core),
            kernel: kernel_from_env()?,
            limits: self.limits.limits(),
            hash_mib: self.hash_mib,
            cache_entries: self.cache_entries,
            grace: self.grace,
            stall_timeout: self.limits.stall_timeout,
            access: self.access.access().map_err(Failure::usage)?,
            trace_parent: Some(telemetry::adopt_parent),
        })
    }

    async fn serve(&self, mut config: Config) -> Result<(), Failure> {
        let unhandled = |cause| Failure::usage(format!("cannot handle signals: {cause}"));
        let mut signals = Signals::new(self.stop_with_stdin).map_err(unhandled)?;
        tokio::spawn(keep_fresh(config.access.clone()).map_err(unhandled)?);
        let (listener, address) = bind(&self.listen).await?;
        let http = OptionFuture::from(self.http_listen.as_deref().map(bind)).await.transpose()?;
        let metrics =
            OptionFuture::from(self.metrics_listen.as_deref().map(bind)).await.transpose()?;
        let (kernel, threads, version) = (config.kernel, config.threads, env!("CARGO_PKG_VERSION"));
        config.limits.max_connections = fit_open_files(config.limits.max_connections);
        let server = Server::new(config).map_err(Failure::usage)?;
        // Programs wait for these words.
        tracing::info!(%kernel, threads, version, "listening on {address}");
        let mut ports = vec![Port(listener, Arc::new(Grpc))];
        if let Some((listener, address)) = http {
            let scheme = if self.access.tls_cert.is_some() { "https" } else { "http" };
            tracing::info!("HTTP at {}", url(scheme, &address, "/"));
            let web = Web(self.access.guard(&listener));
            ports.push(Port(listener, Arc::new(web)));
        }
        if let Some((listener, address)) = metrics {
            tracing::info!("metrics at {}", url("http", &address, "/metrics"));
            tokio::spawn(server.clone().serve_metrics_on(listener));
        }
        let open = ports.iter().filter(|port| port.0.is_open() && self.access.admits_anyone());
        for address in open.flat_map(|port| port.0.address()) {
            let advice = "set --token-file or --tls-client-ca";
            tracing::warn!("anyone who can reach {address} can use this worker; {advice}");
        }
        let impatient = server.clone();
        let stop = async move {
            signals.next().await;
            tracing::info!("finishing accepted work; a second signal ends it at once");
            tokio::spawn(async move {
                signals.next().await;
                impatient.abort();
            });
        };
        tokio::spawn(server.serve_on(ports, stop)).await.map_err(Failure::usage)
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let config = args.config()?;
    let runtime = network_runtime(config.threads)?;
    let telemetry =
        runtime.block_on(async { telemetry::install(args.log_format) }).map_err(Failure::usage)?;
    runtime.block_on(args.serve(config))?;
    tracing::info!("stopped");
    // The exporter's last spans need the runtime.
    drop(telemetry);
    runtime.shutdown_background();
    Ok(Exit::Done)
}

/// Takes up changed tokens and certificates every second, and at SIGHUP.
fn keep_fresh(access: Access) -> std::io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut hangups = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup())?;
    Ok(async move {
        loop {
            #[cfg(unix)]
            let hangup = hangups.recv();
            #[cfg(not(unix))]
            let hangup = std::future::pending::<()>();
            let _ = tokio::time::timeout(Duration::from_secs(1), hangup).await;
            access.refresh();
        }
    })
}

/// Raises the limit on open files for this many connections. Returns how many fit.
fn fit_open_files(connections: u32) -> u32 {
    let needed = u64::from(connections + OTHER_FILES);
    let files = rlimit::increase_nofile_limit(needed).unwrap_or(needed).min(needed) as u32;
    let fitting = files.saturating_sub(OTHER_FILES).max(1);
    if fitting < connections {
        tracing::warn!("max_connections is cut to {fitting}, since only {files} files may be open");
    }
    fitting
}

/// A Unix socket has none, and stays as it is.
fn url(scheme: &str, address: &str, path: &str) -> String {
    unix_path(address).map_or_else(|| format!("{scheme}://{address}{path}"), |_| address.into())
}

async fn bind(address: &str) -> Result<(Listener, String), Failure> {
    let bound =
        Listener::bind(address).await.and_then(|listener| Ok((listener.address()?, listener)));
    let (local, listener) =
        bound.map_err(|cause| Failure::usage(format!("cannot listen on {address}: {cause}")))?;
    Ok((listener, local))
}

/// Every request to stop: SIGTERM, Ctrl-C, and if asked the end of standard input.
struct Signals(tokio::sync::mpsc::UnboundedReceiver<()>);

impl Signals {
    fn new(watch_stdin: bool) -> std::io::Result<Self> {
        let (sender, receiver) = tokio::sync::mpsc::unbounded_channel();
        #[cfg(unix)]
        let sources = {
            use tokio::signal::unix::{SignalKind, signal};
            [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]
        };
        #[cfg(windows)]
        let sources = [tokio::signal::windows::ctrl_c()?];
        for mut source in sources {
            let sender = sender.clone();
            tokio::spawn(async move {
                while source.recv().await.is_some() && sender.send(()).is_ok() {}
            });
        }
        if watch_stdin {
            std::thread::spawn(move || {
                let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
                sender.send(())
            });
        }
        Ok(Self(receiver))
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
