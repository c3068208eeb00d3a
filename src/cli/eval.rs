//! `queenside eval`

use std::io::IsTerminal;
use std::path::PathBuf;

use super::connect::connect;
use super::exit::{self, Exit, Failure};
use super::flags::{FleetFlags, boards_heading, flags, one_of};
use super::progress::Progress;
use super::summary::summary;
use crate::chess::Game;
use crate::dataset::{
    DatasetError, Destination, Filter, Hints, OutputFormat, Pipeline, Plan, Tally,
};
use crate::query::{Limits, Query};

pub(super) const CONDITIONS: &str = "Conditions:
  --where takes a part of SQL's WHERE: comparisons, and, or, not, in, between, like, is null and
  + - * / %. A name is a column of ours or of the input, a tag, or a kind of --only. The functions
  are abs(number), len(list), contains(list, value), bucket(value, n), is_position('FEN') and
  has_pieces('white Bb3 black Pa6').";

#[derive(clap::Args)]
pub(super) struct Args {
    /// Files or folders: text, EPD, CSV, JSON, Parquet or PGN, plain, compressed or in a zip [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write to this file; a name that ends in .gz or .zst is compressed
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output's format [default: from the file's name; else a table on a terminal, and jsonl in a pipe]
    #[arg(long, value_parser = one_of::<OutputFormat>(OutputFormat::ALL.map(OutputFormat::name)))]
    format: Option<OutputFormat>,
    /// Keep the comments and NAGs of the main line in --format pgn
    #[arg(long)]
    comments: bool,
    /// Write the rows that are left out to this file
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Go on where an interrupted run with the same -o stopped
    #[arg(long)]
    resume: bool,
    #[command(flatten)]
    query: QueryFlags,
    #[command(flatten)]
    filter: FilterFlags,
    #[command(flatten)]
    hints: HintFlags,
    #[command(flatten)]
    fleet: FleetFlags,
}

// A file's claims are in a column, so `grade`, `answer_key` and `extract` are among the hints.
flags!(QueryFlags(Query), |key| match key {
    "grade" | "answer_key" | "extract" | "skip_cache" => None,
    _ => boards_heading(key).or(Some("Questions")),
});
flags!(FilterFlags(Filter), |_| Some("Questions"));
flags!(HintFlags(Hints), |_| Some("Datasets"));

impl Args {
    fn plan(&self) -> Result<Plan, DatasetError> {
        let new = |path, asked, fallback| {
            let mut destination = Destination::new(path, asked, fallback)?;
            destination.has_comments = self.comments;
            Ok::<_, DatasetError>(destination)
        };
        let output = new(self.output.clone(), self.format, None)?;
        let like_output = Some(output.format)
            .filter(|&format| format != OutputFormat::Table || self.format.is_some());
        let asked = self.format.filter(|&format| format == OutputFormat::Original);
        let rejects = self.rejects.clone().map(|path| new(Some(path), asked, like_output));
        let inputs = if self.files.is_empty() { vec!["-".into()] } else { self.files.clone() };
        let parameters = (self.query.0.clone(), self.hints.0.clone(), self.filter.0.clone());
        Plan::new(inputs, parameters, (output, rejects.transpose()?), self.fleet.0.threads())
    }

    fn check_files(&self) -> Result<(), Failure> {
        let words: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        let is_board = |text: &str| Game::is_board(text, &self.query.0.options());
        match self.files.first().filter(|file| !file.exists() && words[0] != "-") {
            Some(file) if is_board(&words.join(" ")) || is_board(&words[0]) => Err(Failure::usage(
                format!("there is no file {file:?}; for one board, use `queenside show BOARD`"),
            )),
            _ => Ok(()),
        }
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    args.check_files()?;
    let (mut plan, progress) = (args.plan()?, Progress::new());
    plan.table_pieces =
        args.fleet.0.table_pieces.filter(|&pieces| pieces != Limits::DEFAULT.table_pieces);
    let (client, _log) = connect(&args.fleet.0, &progress)?;
    plan.check_depths(client.limits())?;
    if args.files.is_empty() && std::io::stdin().is_terminal() {
        exit::say("Type a board or an N on each line, and Ctrl-D to end.");
        progress.clear();
    }
    let (tally, outcome) =
        Pipeline::prepare(&mut plan, args.resume, &progress)?.complete(&client, &progress);
    progress.clear();
    if outcome.is_ok() || (tally.rows > 0 && !matches!(outcome, Err(DatasetError::ClosedPipe))) {
        exit::say(&summary(&tally, &plan, progress.elapsed()));
        plan.extraction_hint(&tally).inspect(|hint| exit::say(hint));
        // In a file, or filtered out, an error would go unseen.
        if let Some(error) = tally.first_error.as_ref().filter(|_| {
            plan.output.format != OutputFormat::Table
                || tally.kept < tally.rows.max(tally.plies)
                || plan.columns.is_some()
                || !plan.filter.conditions.is_empty()
        }) {
            exit::say(&format!("The first error: {error}"));
        }
    }
    outcome?;
    plan.check_use(&tally, &exit::warn)?;
    Ok(match tally {
        Tally { disagree: 1.., .. } => Exit::CheckFailed,
        Tally { errors: 1.., .. } => Exit::RowErrors,
        _ => Exit::Done,
    })
}
