//! `queenside health`

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::exit::{self, Exit, Failure};
use super::flags::{access_heading, flags};
use crate::client::{Remote, Workers, describe, network_runtime};
use crate::query::Spelling;
use crate::text::human;

flags!(AccessFlags(Workers), access_heading);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The worker, as host:port, a URL or unix:PATH; with several, all must be serving
    #[arg(long = "server", value_name = "URL", default_value = super::serve::DEFAULT_ADDRESS)]
    servers: Vec<String>,
    /// Keep trying for this long
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = human::parse_time)]
    wait: Duration,
    #[command(flatten)]
    access: AccessFlags,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let (runtime, started) = (network_runtime(NonZeroUsize::MIN)?, Instant::now());
    let workers = Workers { servers: args.servers, ..args.access.0 };
    workers.check(Spelling::FLAGS).map_err(Failure::usage)?;
    for remote in workers.remotes(Remote::new, &runtime)? {
        while let Err(status) = runtime.block_on(remote.check_health()) {
            if started.elapsed() >= args.wait {
                return Err(Failure::new(
                    Exit::NoWorker,
                    format!("no worker is serving at {}: {}", remote.name, describe(&status)),
                ));
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        exit::print(&format!("{} is serving\n", remote.name))?;
    }
    Ok(Exit::Done)
}
