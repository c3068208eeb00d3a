//! `queenside queens`

mod printer;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::pin::pin;
use std::time::{Duration, Instant};

use super::connect::connect;
use super::exit::{self, Exit, Failure};
use super::flags::FleetFlags;
use super::progress::Progress;
use crate::client::{ClientError, Ledger, Outlook, blocking};
use crate::dataset::read_numbers;
use crate::queens::{Cell, CountQuery, Counts, Problem, Shard, read_n};
use crate::store::checkpoint;
use crate::text::human;
use crate::{Error, ErrorKind};
use printer::{Format, Printer};

/// A count that would take longer says so.
const LONG_SECONDS: f64 = 86_400.0;
/// The most solutions that are asked for at once.
const PAGE: u64 = 20_000;
const SAVE_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub(super) struct Args {
    /// Sides of boards [default: read from standard input]
    #[arg(value_name = "N", allow_negative_numbers = true, value_parser = parse_n)]
    sides: Vec<String>,
    /// Count only the solutions that differ under rotation and reflection
    #[arg(long, conflicts_with_all = ["place", "block"])]
    unique: bool,
    /// List the first K solutions in lexicographic order, or "all"
    #[arg(long, value_name = "K", value_parser = parse_limit, conflicts_with_all = ["one", "unique", "shard", "checkpoint"])]
    list: Option<u64>,
    /// Find one solution without counting, for N up to 1,000,000
    #[arg(long, conflicts_with_all = ["unique", "shard", "checkpoint"])]
    one: bool,
    /// A queen that every solution must include, counted from 0; repeat it for several
    #[arg(long, value_name = "ROW,COL", allow_hyphen_values = true)]
    place: Vec<Cell>,
    /// A square that no queen may stand on; repeat it for several
    #[arg(long, value_name = "ROW,COL", allow_hyphen_values = true)]
    block: Vec<Cell>,
    /// Count one of COUNT parts that add up to the whole, with I from 0
    #[arg(long, value_name = "I/COUNT", allow_hyphen_values = true)]
    shard: Option<Shard>,
    /// Save the count's progress in this file, and go on from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The longest that one count, page or search may take
    #[arg(long, value_name = "TIME", value_parser = human::parse_positive_time)]
    task_timeout: Option<Duration>,
    /// Also draw the solutions into this file; beside a count, one solution
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// The output's format [default: boards on a terminal, and text in a pipe]
    #[arg(long)]
    format: Option<Format>,
    #[command(flatten)]
    fleet: FleetFlags,
}

/// An N that is only too large is no wrong usage: it gets its own error, and the others an answer.
fn parse_n(text: &str) -> Result<String, Error> {
    match read_n(text) {
        Err(error) if error.kind() == ErrorKind::Malformed => Err(error),
        _ => Ok(text.into()),
    }
}

fn parse_limit(text: &str) -> Result<u64, &'static str> {
    let limit = if text == "all" { Some(u64::MAX) } else { text.parse().ok() };
    limit.filter(|&limit| limit > 0).ok_or("expected a whole number from 1, or \"all\"")
}

/// Why an N has no answer.
enum Stop {
    /// The other values are still answered.
    Task(Error),
    Command(Failure),
}

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Command(failure)
    }
}

impl From<ClientError> for Stop {
    fn from(error: ClientError) -> Self {
        match error {
            ClientError::Task(error) => Self::Task(error),
            error => Self::Command(error.into()),
        }
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    args.check()?;
    let progress = Progress::new();
    let (client, _log) = connect(&args.fleet.0, &progress)?;
    let client = args.task_timeout.map_or(client.clone(), |limit| client.with_time_limit(limit));
    let printer = Printer::new(args.format, args.svg.is_some());
    let mut answerer = Answerer { args: &args, client, progress, printer, exit: Exit::Done };
    if args.sides.is_empty() {
        if std::io::stdin().is_terminal() {
            exit::say("Type an N on each line, and Ctrl-D to end.");
        }
        let mut outcome = Ok(());
        read_numbers(&mut |n, line| {
            outcome = answerer.answer(n, &format!("standard input, line {line}: "));
            outcome.is_ok()
        })?;
        outcome?;
    } else {
        args.sides.iter().try_for_each(|side| answerer.answer(read_n(side), ""))?;
    }
    if let Some(path) = &args.svg {
        answerer.printer.write_svg(path)?;
    }
    Ok(answerer.exit)
}

impl Args {
    fn problem(&self, n: u32) -> Result<Problem, Error> {
        Problem::with_squares(n, self.place.clone(), self.block.clone())
    }

    /// Finds wrong usage before anything is printed.
    fn check(&self) -> Result<(), Failure> {
        if self.checkpoint.is_some() && self.sides.len() > 1 {
            return Err(Failure::usage("--checkpoint keeps one count, so it takes one N"));
        }
        for n in self.sides.iter().filter_map(|side| read_n(side).ok()) {
            match self.problem(n) {
                Err(error) if error.kind() == ErrorKind::Malformed => Err(Failure::usage(error)),
                _ if self.svg.is_some() => printer::check_svg_side(n),
                _ => Ok(()),
            }?;
        }
        Ok(())
    }
}

struct Answerer<'a> {
    args: &'a Args,
    client: blocking::Client,
    progress: Progress,
    printer: Printer,
    exit: Exit,
}

impl Answerer<'_> {
    /// `place` says where the N was read, for an error.
    fn answer(&mut self, n: Result<u32, Error>, place: &str) -> Result<(), Failure> {
        let side = n.as_ref().ok().copied();
        let problem = n.and_then(|n| self.args.problem(n));
        self.progress.restart();
        self.printer.begin(side, problem.as_ref().ok());
        let outcome = problem.map_err(Stop::Task).and_then(|problem| self.solve(&problem));
        self.progress.clear();
        match outcome {
            Ok(()) => self.printer.end(),
            Err(Stop::Command(failure)) => Err(failure),
            Err(Stop::Task(error)) => {
                self.exit = Exit::RowErrors;
                self.printer.fail(&error, place)
            }
        }
    }

    fn solve(&mut self, problem: &Problem) -> Result<(), Stop> {
        if let Some(limit) = self.args.list {
            return self.list(problem, limit);
        }
        let one = self.client.inner.solve_queens(problem);
        if self.args.one {
            let found = self.search(problem, one)?;
            self.progress.clear();
            Ok(self.printer.solutions(problem, found.as_slice())?)
        } else {
            let counts = self.count(problem)?;
            self.printer.counts(counts, self.args.shard);
            if self.args.svg.is_some() && counts.solutions > 0 {
                let found = self.search(problem, one)?;
                found.iter().try_for_each(|found| self.printer.keep(problem, found))?;
            }
            Ok(())
        }
    }

    /// Waits with a spinner.
    fn search<T>(&self, problem: &Problem, search: impl Future<Output = T>) -> T {
        let mut search = pin!(search);
        loop {
            match self.client.wait_for(Duration::from_millis(100), &mut search) {
                Some(found) => return found,
                None => self.progress.show(None, || format!("N = {}: searching", problem.n())),
            }
        }
    }

    fn list(&mut self, problem: &Problem, mut wanted: u64) -> Result<(), Stop> {
        // Pages start small, so that the first solutions of a large board come soon.
        let (mut after, mut size) = (None, 16);
        loop {
            let page_size = wanted.min(size) as usize;
            let page = self.client.inner.list_queens(problem, page_size, after.as_deref());
            let mut page = self.search(problem, page)?;
            self.progress.suspend(|| self.printer.solutions(problem, &page.solutions))?;
            wanted = wanted.saturating_sub(page.solutions.len() as u64);
            (after, size) = (page.solutions.pop(), PAGE.min(4 * size));
            if wanted == 0 || !page.has_more || after.is_none() {
                return Ok(());
            }
        }
    }

    fn save(&self, ledger: &Ledger) -> Result<(), Stop> {
        let save = |path| checkpoint::save(ledger, path).map_err(Failure::usage);
        Ok(self.args.checkpoint.as_deref().map_or(Ok(()), save)?)
    }

    fn count(&self, problem: &Problem) -> Result<Counts, Stop> {
        let Self { args, client, progress, .. } = self;
        let (shard, n) = (args.shard.unwrap_or_default(), problem.n());
        let query = CountQuery { unique: args.unique, shard, scheme: None };
        let mut ledger = Ledger::new(problem, query).map_err(Stop::Task)?;
        if let Some(path) = &args.checkpoint {
            ledger = checkpoint::load(ledger, path).map_err(Failure::usage)?;
        }
        self.save(&ledger)?;
        if ledger.share() > 0.0 {
            exit::say(&format!("N = {n} goes on from {:.1}%", 100.0 * ledger.share()));
        }
        let mut warned = false;
        let mut warn_if_long = |seconds: f64| {
            if seconds > LONG_SECONDS && !std::mem::replace(&mut warned, true) {
                let days = human::counted((seconds / LONG_SECONDS).round() as u64, "day");
                let keeps = args.checkpoint.is_some();
                let advice = if keeps { "" } else { "; --checkpoint keeps its progress" };
                progress.warner()(format!("N = {n} would take roughly {days}{advice}"));
            }
        };
        let share = (1.0 - ledger.share()) / f64::from(shard.count());
        let guess = problem.rough_seconds(ledger.counts().scheme);
        warn_if_long(guess.unwrap_or(0.0) * share / client.threads().max(1) as f64);

        let mut saved = (Instant::now(), ledger.pieces_left());
        let watch = |ledger: &Ledger, Outlook { share, seconds_left }| {
            let settled = seconds_left.filter(|_| progress.elapsed() > Duration::from_secs(5));
            warn_if_long(settled.unwrap_or(0.0));
            progress.show(Some(share), || match seconds_left {
                Some(left) => format!("N = {n}, {} left", human::time(left.ceil())),
                None => format!("N = {n}"),
            });
            if saved.0.elapsed() >= SAVE_EVERY && saved.1 != ledger.pieces_left() {
                self.save(ledger)?;
                saved = (Instant::now(), ledger.pieces_left());
            }
            Ok(())
        };
        let outcome = client.runtime.block_on(client.inner.complete(&mut ledger, watch));
        outcome.and(self.save(&ledger)).map(|()| ledger.counts())
    }
}
