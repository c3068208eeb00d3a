//! `queenside load`

use std::path::PathBuf;
use std::time::Duration;

use clap::value_parser;

use super::connect;
use super::exit::{self, Exit, Failure};
use super::flags::{access_heading, flags};
use super::progress::Progress;
use crate::Kernel;
use crate::client::{ClientError, Remote, Workers, describe, network_runtime};
use crate::load::{Corpus, Protocol, Report, Setup};
use crate::query::{Query, Spelling};
use crate::server::{Config, Limits};
use crate::text::human;

/// More would only make the start slower.
const MAX_INPUT_BOARDS: usize = 200_000;
const RANDOM_BOARDS: usize = 10_000;
/// For games and searches, each of which is worked out again for the check.
const SLOW_BOARDS: usize = 1000;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Send the boards of this file, in any format [default: seeded random games]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Send at this rate whatever the answers do [default: as fast as it goes]
    #[arg(long, value_name = "BOARDS_A_SECOND", value_parser = parse_rate)]
    rate: Option<f64>,
    /// Find the highest rate that holds, in steps that share the duration and go on if its proof fails; --rate caps it
    #[arg(long)]
    ramp: bool,
    /// How long to measure
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = human::parse_positive_time)]
    duration: Duration,
    /// How long to send before measuring
    #[arg(long, value_name = "TIME", default_value = "1s", value_parser = human::parse_time, num_args = 0..=1, default_missing_value = "1s")]
    warmup: Duration,
    /// Boards in a batch [default: 1000, but 64 with --explain, and 1 with --mate, --perft or --plies]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=1_000_000))]
    batch: Option<u32>,
    /// Send each batch as a unary call
    #[arg(long)]
    unary: bool,
    /// Send each batch as JSON over HTTP/1.1, to this address or else to those of --server
    #[arg(long, value_name = "URL", num_args = 0..=1)]
    http: Option<Option<String>>,
    /// Report the answers that came within this time of being due; a unary call is cancelled then
    #[arg(long, value_name = "TIME", value_parser = parse_deadline)]
    deadline: Option<Duration>,
    /// Streams in all, spread over the connections; with --unary or --http and no --rate, calls at once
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
    query: QueryFlags,
    #[command(flatten)]
    workers: WorkerFlags,
}

flags!(QueryFlags(Query), |key| {
    let keys = ["mate", "perft", "no_perft_hash", "explain", "plies", "grade", "task_timeout"];
    keys.contains(&key).then_some("Questions")
});
flags!(WorkerFlags(Workers), |key| match key {
    "server" | "threads" | "hash_mib" => Some("Workers"),
    _ => access_heading(key),
});

fn parse_deadline(text: &str) -> Result<Duration, String> {
    let is_sane = |time: &Duration| *time <= Duration::from_secs(86_400);
    Some(human::parse_positive_time(text)?).filter(is_sane).ok_or("expected at most a day".into())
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

pub(super) fn run(mut args: Args) -> Result<Exit, Failure> {
    let protocol = if args.http.is_some() { Protocol::Http } else { Protocol::Grpc };
    args.workers.0.servers.extend(args.http.take().flatten());
    let (query, workers) = (&args.query.0, &args.workers.0);
    query.questions(Spelling::FLAGS).map_err(Failure::usage)?;
    let is_slow = query.plies || query.mate.is_some() || query.perft.is_some();
    let boards = match &args.input {
        Some(path) => {
            crate::dataset::read_boards(path, if is_slow { SLOW_BOARDS } else { MAX_INPUT_BOARDS })?
        }
        None => crate::load::random_boards(
            if is_slow { SLOW_BOARDS } else { RANDOM_BOARDS },
            query.plies,
        ),
    };
    if boards.is_empty() {
        return Err(Failure::usage("--input holds no board"));
    }
    let batch = args.batch.unwrap_or(match (is_slow, query.explain) {
        (true, _) => 1,
        (_, true) => 64,
        _ => 1000,
    });
    let corpus = Corpus::new(&boards, batch as usize, query, protocol).map_err(Failure::usage)?;
    let generator = network_runtime(crate::base::search::every_core())?;
    let limits = Limits {
        max_message_bytes: u32::MAX,
        max_batch_tasks: u32::MAX,
        max_board_bytes: u32::MAX,
        max_mate_moves: u32::MAX,
        max_perft_depth: u32::MAX,
        max_task_time: None,
        ..Limits::DEFAULT
    };
    let judge = Config { kernel: Kernel::PORTABLE, limits, ..Config::default() };
    let (judge, copies) = (protocol.embed(judge, &generator)?, args.connections as usize);
    let (runtime, _log) = connect::start(workers)?;
    let remotes = if workers.servers.is_empty() {
        vec![protocol.embed(workers.embedded_config()?, &runtime)?; copies]
    } else {
        let open = if protocol == Protocol::Http { Remote::over_http1 } else { Remote::new };
        (0..copies)
            .map(|_| workers.remotes(open, &generator))
            .collect::<Result<Vec<_>, _>>()?
            .concat()
    };
    for remote in &remotes {
        let unusable = |status| {
            ClientError::Unavailable(format!(
                "cannot use the worker at {}: {}",
                remote.name,
                describe(&status)
            ))
        };
        let limits = generator.block_on(corpus.meet(remote)).map_err(unusable)?;
        corpus.check_fits(limits).map_err(Failure::usage)?;
    }

    let setup = Setup {
        servers: remotes.len() / copies,
        streams: (args.streams as usize).max(remotes.len()),
        remotes,
        judge,
        is_unary: args.unary || protocol == Protocol::Http,
        deadline: args.deadline,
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
            progress.show(Some(share.min(1.0)), || {
                if share < 1.0 { "sending" } else { "checking" }.into()
            });
            std::thread::sleep(Duration::from_millis(100));
        }
        measuring.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    progress.clear();
    let report = report.map_err(|status| {
        ClientError::Unavailable(format!("cannot check the answers: {}", describe(&status)))
    })?;

    exit::print(&match args.format {
        Format::Text => report.text(),
        Format::Json => format!("{:#}\n", report.json()),
    })?;
    if let Some(path) = &args.svg {
        exit::write_file(path, &report.svg())?;
    }
    let failures = args.failures(&report);
    failures.iter().for_each(|failure| exit::complain(failure));
    Ok(match report.all_errors() {
        _ if !failures.is_empty() => Exit::CheckFailed,
        1.. if args.max_errors.is_none() => Exit::RowErrors,
        _ => Exit::Done,
    })
}

impl Args {
    fn failures(&self, report: &Report) -> Vec<String> {
        let (p99, rate, errors) =
            (report.least_p99(), report.boards_per_second(), report.all_errors());
        let failures = [
            (report.wrong() > 0).then(|| format!("{} answers were wrong", report.wrong())),
            (self.ramp && report.highest_rate().is_none())
                .then(|| "no step of the ramp held".into()),
            self.max_p99.and_then(|most| match p99 {
                Some(p99) if p99 <= most => None,
                Some(p99) => Some(format!("p99 is at least {p99:?}, over --max-p99 {most:?}")),
                None => Some("no batch was answered, so --max-p99 is not met".into()),
            }),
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
