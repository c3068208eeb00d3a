//! `queenside health`

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use super::exit::{self, Exit, Failure};
use super::flags::connect::{self, AccessArgs};
use crate::client::describe;
use crate::load::Protocol;
use crate::text::human;

#[derive(clap::Args)]
pub(super) struct Args {
    /// The worker, as host:port, a URL or unix:PATH; with several, all must be serving
    #[arg(long = "server", value_name = "URL", default_value = super::serve::DEFAULT_ADDRESS)]
    servers: Vec<String>,
    /// Keep trying for this long
    #[arg(long, value_name = "TIME", default_value = "0s", value_parser = human::parse_time)]
    wait: Duration,
    #[command(flatten)]
    access: AccessArgs,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let (runtime, started) = (connect::runtime(NonZeroUsize::MIN)?, Instant::now());
    for remote in args.access.remotes(&args.servers, Protocol::Grpc, &runtime)? {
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
