//! Connects a command to its workers, and starts its log.

use tokio::runtime::Runtime;

use super::exit::Failure;
use super::progress::Progress;
use crate::client::{Workers, blocking, network_runtime};
use crate::query::Spelling;
use crate::telemetry::{self, Installed, LogFormat};

/// A client logs only where it is asked to. The log is kept for as long as the second value lives.
pub(super) fn start(workers: &Workers) -> Result<(Runtime, Option<Installed>), Failure> {
    workers.check(Spelling::FLAGS).map_err(Failure::usage)?;
    let runtime = network_runtime(workers.threads())?;
    let logs = std::env::var_os("RUST_LOG").is_some_and(|filter| !filter.is_empty());
    let log = logs.then(|| runtime.block_on(async { telemetry::install(LogFormat::Text) }));
    Ok((runtime, log.transpose().map_err(Failure::usage)?))
}

pub(super) fn connect(
    workers: &Workers,
    progress: &Progress,
) -> Result<(blocking::Client, Option<Installed>), Failure> {
    let (runtime, log) = start(workers)?;
    Ok((workers.connect(runtime, progress.warner())?, log))
}
