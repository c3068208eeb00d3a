//! `queenside eval`

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::Duration;

use super::board_args::BoardArgs;
use super::connect::FleetArgs;
use super::exit::{self, Exit, Failure};
use super::progress::Progress;
use crate::ErrorKind;
use crate::chess::{self, MateQuery};
use crate::client::{self, Limits};
use crate::dataset::{
    Class, DatasetError, Destination, Filter, Hints, InputFormat, OutputFormat, Plan, Play, Run,
    Tally,
};
use crate::human::{self, counted, grouped};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders: text, EPD, CSV, JSON, Parquet or PGN, plain, compressed or in a zip [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file; a name that ends in .gz or .zst is compressed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output's format [default: from the file's name; else a table on a terminal, and jsonl in a pipe]
    #[arg(long)]
    format: Option<OutputFormat>,
    #[command(flatten)]
    questions: Questions,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    dataset: Dataset,
    #[command(flatten)]
    fleet: FleetArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Questions")]
struct Questions {
    /// Add each position as FEN, after its moves
    #[arg(long)]
    fen: bool,
    /// Add the checkers, pins, king's escapes, attacks and legal moves
    #[arg(long)]
    explain: bool,
    /// Look for a forced mate in at most N moves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    mate: Option<u32>,
    /// Which first moves of a mate to report [default: shortest]
    #[arg(long, requires = "mate")]
    keys: Option<Keys>,
    /// Ask whether the side to move gets mated
    #[arg(long, requires = "mate")]
    defending: bool,
    /// Count the move sequences of this length
    #[arg(long, value_name = "D")]
    perft: Option<u32>,
    /// The longest that one search or count may take
    #[arg(long, value_name = "TIME", value_parser = human::parse_positive_time)]
    task_timeout: Option<Duration>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Keys {
    Shortest,
    All,
    One,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Datasets")]
struct Dataset {
    /// The inputs' format [default: from their content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// A table's first line is a row
    #[arg(long)]
    no_header: bool,
    /// The column of boards: a name, a number from 1, or a path such as puzzle.FEN
    #[arg(long, value_name = "COLUMN")]
    board_column: Option<String>,
    /// The column of N values
    #[arg(long, value_name = "COLUMN")]
    n_column: Option<String>,
    /// The column of moves
    #[arg(long, value_name = "COLUMN")]
    moves_column: Option<String>,
    /// Play moves from the moves column before judging
    #[arg(long, value_name = "WHICH")]
    play: Option<Play>,
    /// Check each row against the perft count or the mate that it states
    #[arg(long)]
    verify: bool,
    /// Leave deeper claims unchecked
    #[arg(long, value_name = "D", requires = "verify")]
    max_depth: Option<u32>,
    /// Keep only these rows (a comma list)
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    only: Vec<Class>,
    /// Leave out these rows (a comma list)
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true)]
    drop: Vec<Class>,
    /// Write the rows that --only and --drop leave out to this file
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Go on where an interrupted run with the same -o stopped
    #[arg(long)]
    resume: bool,
}

impl Args {
    fn plan(&self) -> Result<Plan, Failure> {
        let Self { questions, dataset, .. } = self;
        let keys = match questions.keys {
            None | Some(Keys::Shortest) => chess::Keys::Shortest,
            Some(Keys::All) => chess::Keys::All,
            Some(Keys::One) => chess::Keys::One,
        };
        let defending = questions.defending;
        let asked_of_boards = client::Questions {
            options: self.board.options(),
            fen: questions.fen,
            explain: questions.explain,
            mate: questions.mate.map(|max_moves| MateQuery { max_moves, keys, defending }),
            perft_depth: questions.perft,
        };
        if dataset.rejects.is_some() && dataset.only.is_empty() && dataset.drop.is_empty() {
            return Err(Failure::usage("--rejects needs --only or --drop, such as --drop error"));
        }
        let output = Destination::new(self.output.clone(), self.format, None)?;
        let like_output = Some(output.format)
            .filter(|&format| format != OutputFormat::Table || self.format.is_some());
        let asked = self.format.filter(|&format| format == OutputFormat::Original);
        let rejects = dataset
            .rejects
            .clone()
            .map(|path| Destination::new(Some(path), asked, like_output))
            .transpose()?;
        let hints = Hints {
            format: dataset.input_format,
            no_header: dataset.no_header,
            board_column: dataset.board_column.clone(),
            n_column: dataset.n_column.clone(),
            moves_column: dataset.moves_column.clone(),
            play: dataset.play,
            verifies: dataset.verify,
            needs_types: std::iter::once(&output)
                .chain(&rejects)
                .any(|to| to.format == OutputFormat::Parquet),
            size: asked_of_boards.options.size,
        };
        Ok(Plan {
            inputs: if self.files.is_empty() { vec!["-".into()] } else { self.files.clone() },
            hints,
            questions: asked_of_boards,
            time_limit: questions.task_timeout,
            verify: dataset.verify.then(|| dataset.max_depth.unwrap_or(u32::MAX)),
            filter: Filter { only: dataset.only.clone(), drop: dataset.drop.clone() },
            output,
            rejects,
            threads: self.fleet.threads(),
        })
    }

    fn check_files(&self) -> Result<(), Failure> {
        let words: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        let is_board = |text: &str| {
            let read = chess::Game::read(text, &self.board.options());
            read.map_or_else(|error| error.kind() != ErrorKind::Malformed, |_| true)
        };
        match self.files.first().filter(|file| !file.exists() && words[0] != "-") {
            Some(file) if is_board(&words.join(" ")) || is_board(&words[0]) => Err(Failure::usage(
                format!("there is no file {file:?}; for one board, use `queenside show BOARD`"),
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a depth before any input is waited for.
    fn check_depths(&self, limits: Limits) -> Result<(), crate::Error> {
        let check = |flag, depth: Option<u32>, name, limit| {
            Limits::check(flag, depth.unwrap_or(0) as usize, name, limit)
        };
        check("--mate is", self.questions.mate, "max_mate_moves", limits.max_mate_moves)?;
        check("--perft is", self.questions.perft, "max_perft_depth", limits.max_perft_depth)
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    args.check_files()?;
    let (mut plan, progress) = (args.plan()?, Progress::new());
    let (client, _log) = args.fleet.connect(&progress)?;
    args.check_depths(client.limits()).map_err(Failure::usage)?;
    if args.files.is_empty() && std::io::stdin().is_terminal() {
        exit::say("Type a board or an N on each line, and Ctrl-D to end.");
        progress.clear();
    }
    let (tally, outcome) =
        Run::prepare(&mut plan, args.dataset.resume, &progress)?.complete(&client, &progress);
    progress.clear();
    if outcome.is_ok() || (tally.rows > 0 && !matches!(outcome, Err(DatasetError::ClosedPipe))) {
        exit::say(&summary(&tally, &plan, progress.elapsed()));
        // In a file, or filtered out, an error would go unseen.
        if let Some(error) = tally
            .first_error
            .as_ref()
            .filter(|_| plan.output.format != OutputFormat::Table || tally.kept < tally.rows)
        {
            exit::say(&format!("The first error: {error}"));
        }
    }
    outcome?;
    if plan.verify.is_some() && tally.agree + tally.disagree + tally.unchecked == 0 {
        return Err(Failure::usage(
            "no row states a claim; --verify looks for EPD operations such as `D1 20`, `dm 2` or \
             `bm #2`, a column `mate_in`, or the Moves and a theme `mateInN` of a Lichess puzzle",
        ));
    }
    Ok(match tally {
        Tally { disagree: 1.., .. } => Exit::CheckFailed,
        Tally { errors: 1.., .. } => Exit::RowErrors,
        _ => Exit::Done,
    })
}

fn summary(tally: &Tally, plan: &Plan, time: Duration) -> String {
    let verdicts = tally.verdicts.into_iter().zip(["safe", "check", "checkmate", "stalemate"]);
    let mut parts: Vec<_> = verdicts
        .filter(|&(rows, _)| rows > 0)
        .map(|(rows, name)| format!("{} {name}", grouped(rows)))
        .collect();
    parts.extend((tally.counts > 0).then(|| counted(tally.counts, "count")));
    parts.push(counted(tally.errors, "error"));
    let mut text = format!(
        "{} in {}: {}",
        counted(tally.rows, "row"),
        human::time(time.as_secs_f64()),
        parts.join(", ")
    );
    if plan.verify.is_some() {
        let [agree, disagree, unchecked] =
            [tally.agree, tally.disagree, tally.rows - tally.agree - tally.disagree].map(grouped);
        text += &format!("; {agree} agree, {disagree} disagree, {unchecked} unchecked");
    }
    if !plan.filter.only.is_empty() || !plan.filter.drop.is_empty() {
        text += &format!("; {} kept", grouped(tally.kept));
    }
    text
}
