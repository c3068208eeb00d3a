//! `queenside load`

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::connect::WorkerArgs;
use super::exit::{self, Exit, Failure};
use super::progress::Progress;
use crate::client::{ClientError, describe};
use crate::human;
use crate::load::{Corpus, Report, Setup};

/// More would only make the start slower.
const MAX_INPUT_BOARDS: usize = 200_000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Send the boards of this file, in any format [default: seeded random games]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Send at this rate whatever the answers do [default: as fast as it goes]
    #[arg(long, value_name = "BOARDS_A_SECOND", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Find the highest rate that holds, in eight steps that share the duration; --rate caps it
    #[arg(long)]
    ramp: bool,
    /// How long to measure
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = human::parse_positive_time)]
    duration: Duration,
    /// How long to send before measuring
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = human::parse_time, num_args = 0..=1, default_missing_value = "1s")]
    warmup: Duration,
    /// Boards in a batch
    #[arg(long, value_name = "N", default_value = "1000", value_parser = value_parser!(u32).range(1..=1_000_000))]
    batch: u32,
    /// Streams in all, spread over the connections
    #[arg(long, value_name = "N", default_value = "4", value_parser = value_parser!(u32).range(1..=10_000))]
    streams: u32,
    /// Connections to each server
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=1000))]
    connections: u32,
    /// Also keep a count of this N running on each server
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(crate::queens::MAX_COUNTED)))]
    queens: Option<u32>,
    /// The report's format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Plot the run into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Fail if the 99th percentile of batch latency is over this
    #[arg(long, value_name = "TIME", value_parser = human::parse_time, help_heading = "Thresholds")]
    max_p99: Option<Duration>,
    /// Fail if fewer boards than this are answered a second
    #[arg(long, value_name = "BOARDS_A_SECOND", value_parser = parse_rate, help_heading = "Thresholds")]
    min_rate: Option<f64>,
    /// Fail if more batches than this fail
    #[arg(long, value_name = "N", help_heading = "Thresholds")]
    max_errors: Option<u64>,
    #[command(flatten)]
    workers: WorkerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

fn parse_rate(text: &str) -> Result<f64, String> {
    let scaled = [("k", 1e3), ("M", 1e6)]
        .into_iter()
        .find_map(|(suffix, scale)| Some((text.strip_suffix(suffix)?, scale)));
    let (number, scale) = scaled.unwrap_or((text, 1.0));
    let rate = number
        .parse::<f64>()
        .ok()
        .map(|number| number * scale)
        .filter(|rate| (1e-3..=1e15).contains(rate));
    rate.ok_or("expected a number above zero, such as 50000, 50k or 2M".into())
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let boards = match &args.input {
        Some(path) => Some(crate::dataset::read_boards(path, MAX_INPUT_BOARDS)?)
            .filter(|boards| !boards.is_empty()),
        None => Some(crate::load::random_boards()),
    };
    let corpus = Corpus::new(
        &boards.ok_or_else(|| Failure::usage("--input holds no board"))?,
        args.batch as usize,
    );
    let generator = super::connect::runtime(crate::search::every_core())?;
    let connections = args.workers.connect(args.connections as usize, Some(&generator))?;
    for remote in &connections.remotes {
        let unusable = |status| {
            ClientError::Unavailable(format!(
                "cannot use the worker at {}: {}",
                remote.name,
                describe(&status)
            ))
        };
        let info = generator.block_on(remote.info()).map_err(unusable)?;
        corpus.check_fits(info.limits.unwrap_or_default().into()).map_err(Failure::usage)?;
    }

    let setup = Setup {
        remotes: connections.remotes.clone(),
        servers: connections.remotes.len() / args.connections as usize,
        streams: (args.streams as usize).max(connections.remotes.len()),
        corpus: corpus.into(),
        queens: args.queens,
        warmup: args.warmup,
        duration: args.duration,
    };
    let progress = Progress::new();
    let report = std::thread::scope(|scope| {
        let measuring = scope.spawn(|| {
            if args.ramp {
                setup.ramp(&generator, args.rate, args.max_p99)
            } else {
                setup.measure(&generator, args.rate)
            }
        });
        while !measuring.is_finished() {
            let share =
                progress.elapsed().as_secs_f64() / (args.warmup + args.duration).as_secs_f64();
            progress.show(Some(share.min(1.0)), || "sending".into());
            std::thread::sleep(Duration::from_millis(100));
        }
        measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    progress.clear();

    exit::print(&match args.format {
        Format::Text => report.text(),
        Format::Json => format!("{:#}\n", report.json()),
    })?;
    if let Some(path) = &args.svg {
        exit::write_file(path, &report.svg())?;
    }
    let failures = args.failures(&report);
    failures.iter().for_each(|failure| exit::complain(failure));
    Ok(match report.errors() {
        _ if !failures.is_empty() => Exit::CheckFailed,
        1.. if args.max_errors.is_none() => Exit::RowErrors,
        _ => Exit::Done,
    })
}

impl Args {
    fn failures(&self, report: &Report) -> Vec<String> {
        let (p99, rate, errors) =
            (report.latency(0.99), report.boards_per_second(), report.errors());
        let failures = [
            (report.wrong() > 0).then(|| format!("{} answers were wrong", report.wrong())),
            (self.ramp && report.highest_rate().is_none())
                .then(|| "no step of the ramp held".into()),
            self.max_p99
                .filter(|&most| p99 > most)
                .map(|most| format!("p99 is {p99:?}, over --max-p99 {most:?}")),
            self.min_rate
                .filter(|&least| rate < least)
                .map(|least| format!("{rate:.0} boards a second is under --min-rate {least}")),
            self.max_errors
                .filter(|&most| errors > most)
                .map(|most| format!("{errors} errors is over --max-errors {most}")),
        ];
        failures.into_iter().flatten().collect()
    }
}
