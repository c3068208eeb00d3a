//! `queenside eval`

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use encoding_rs::Encoding;

use super::exit::{self, Exit, Failure};
use super::flags::board_args::BoardArgs;
use super::flags::connect::FleetArgs;
use super::flags::values::Keys;
use super::progress::Progress;
use super::summary::{extraction_hint, summary};
use crate::chess;
use crate::condition;
use crate::dataset::{
    DatasetError, Destination, Extract, Filter, Hints, InputFormat, OutputFormat, Plan, Play, Run,
    Tally,
};
use crate::query::{Limits, Query, Spelling};
use crate::text::human;

const FLAGS: Spelling = Spelling(|name| format!("--{}", name.replace('_', "-")));
const OF_COMMENTS: [&str; 3] = ["comment", "clock", "eval"];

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
    /// The output's columns, ours and the input's own; each is computed without its flag (a comma list)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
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
#[command(next_help_heading = "Questions", group = clap::ArgGroup::new("depth").multiple(true))]
struct Questions {
    /// Give a row for every position of each game
    #[arg(long, conflicts_with_all = ["grade", "verify"])]
    plies: bool,
    /// Judge the one move that this column claims, such as a model's answer
    #[arg(long, value_name = "COLUMN")]
    grade: Option<String>,
    /// Find that move in a longer text: by its markers, or as the first group of this pattern's last match
    #[arg(long, value_name = "REGEX", requires = "grade", require_equals = true, num_args = 0..=1)]
    extract: Option<Option<regex::Regex>>,
    /// Add each position as FEN, after its moves
    #[arg(long)]
    fen: bool,
    /// Add the checkers, pins, king's escapes, attacks and legal moves
    #[arg(long)]
    explain: bool,
    /// Look for a forced mate in at most N moves
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), group = "depth")]
    mate: Option<u32>,
    /// Take each row's depth for that from this column; an empty cell gets --mate, or no search
    #[arg(long, value_name = "COLUMN", group = "depth")]
    mate_column: Option<String>,
    /// Which first moves of a mate to report [default: shortest]
    #[arg(long, requires = "depth")]
    keys: Option<Keys>,
    /// Stop at the first proof of a mate, which need not be the shortest; this reaches far deeper
    #[arg(long, requires = "depth", conflicts_with = "keys")]
    any_mate: bool,
    /// Ask whether the side to move gets mated
    #[arg(long, requires = "depth")]
    defending: bool,
    /// Count the move sequences of this length
    #[arg(long, value_name = "D")]
    perft: Option<u32>,
    /// Add each legal move with its part of that count
    #[arg(long, requires = "perft")]
    divide: bool,
    /// Count without the hash table, as a benchmark needs
    #[arg(long)]
    no_perft_hash: bool,
    /// The longest that one search or count may take
    #[arg(long, value_name = "TIME", value_parser = human::parse_positive_time)]
    task_timeout: Option<Duration>,
}

impl Questions {
    /// The flags that were given, and that an N has no use for.
    fn about_boards(&self) -> impl Iterator<Item = &str> {
        let flags = [
            ("--fen", self.fen),
            ("--explain", self.explain),
            ("--grade", self.grade.is_some()),
            ("--mate", self.mate.is_some()),
            ("--mate-column", self.mate_column.is_some()),
            ("--perft", self.perft.is_some()),
        ];
        flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Datasets")]
struct Dataset {
    /// The inputs' format [default: from their content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<InputFormat>,
    /// The encoding of text with no byte order mark, such as windows-1251 or shift_jis [default: UTF-8]
    #[arg(long, value_name = "LABEL", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
    /// A table's first line is a row
    #[arg(long)]
    no_header: bool,
    /// A table's header is on this line, and the lines above it are left out
    #[arg(long, value_name = "N", conflicts_with = "no_header")]
    header_line: Option<NonZeroUsize>,
    /// What splits a table's cells: one character, or `tab`
    #[arg(long, value_name = "CHAR", value_parser = parse_delimiter)]
    delimiter: Option<u8>,
    /// The column of boards: a name, a number from 1, or a path such as puzzle.FEN
    #[arg(long, value_name = "COLUMN")]
    board_column: Option<String>,
    /// The column of N values
    #[arg(long, value_name = "COLUMN")]
    n_column: Option<String>,
    /// The column of moves
    #[arg(long, value_name = "COLUMN")]
    moves_column: Option<String>,
    /// Copy this column or tag, but take no board, N, moves, variant or claim from it (a comma list)
    #[arg(long, value_name = "COLUMN", value_delimiter = ',')]
    ignore_column: Vec<String>,
    /// Play moves from the moves column, or of a PGN game, before judging
    #[arg(long, value_name = "WHICH")]
    play: Option<Play>,
    /// Check each row against the perft count or the mate that it states
    #[arg(long)]
    verify: bool,
    /// Leave deeper claims unchecked
    #[arg(long, value_name = "D", requires = "verify")]
    max_depth: Option<u32>,
    /// Keep only these rows (a comma list)
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true, value_parser = filter_names())]
    only: Vec<String>,
    /// Leave out these rows (a comma list)
    #[arg(long, value_name = "KINDS", value_delimiter = ',', ignore_case = true, value_parser = filter_names())]
    drop: Vec<String>,
    /// Keep only the rows where this holds, such as "WhiteElo >= 2000 and material = 'KRPvKR'"
    ///
    /// It is a part of SQL's WHERE: comparisons, and, or, not, in, between, like, is null and + - * / %.
    /// A name is a column of ours or of the input, a tag, or a kind of --only. The functions are
    /// len(list), contains(list, value), bucket(value, n), is_position('FEN') and
    /// has_pieces('white Bb3 black Pa6').
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    conditions: Vec<String>,
    /// Keep only the first position of each game that passes
    #[arg(long, requires = "plies")]
    first_match: bool,
    /// Write the rows that are left out to this file
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Go on where an interrupted run with the same -o stopped
    #[arg(long)]
    resume: bool,
}

impl Dataset {
    /// It finds the mistakes in `--where` that do not depend on the inputs.
    fn filter(&self, options: chess::Options) -> Result<Filter, Failure> {
        let names =
            condition::names_in(&self.conditions, options, "--where").map_err(Failure::usage)?;
        Ok(Filter {
            only: self.only.clone(),
            drop: self.drop.clone(),
            conditions: self.conditions.clone(),
            names,
            first_match: self.first_match,
        })
    }
}

fn filter_names() -> impl TypedValueParser<Value = String> {
    PossibleValuesParser::new(condition::FILTERS.map(|(name, _)| name))
        .map(|name| name.to_lowercase())
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected a label such as windows-1252, windows-1251, shift_jis or utf-16le")
}

fn parse_delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[byte] if byte == b'\t' || byte.is_ascii_punctuation() && byte != b'"' => Ok(byte),
        _ => Err("expected `tab`, or one punctuation mark other than a quote"),
    }
}

impl Args {
    fn plan(&self, output: Destination) -> Result<Plan, Failure> {
        let Self { questions, dataset, .. } = self;
        let Questions {
            plies,
            fen,
            explain,
            defending,
            any_mate,
            perft,
            divide,
            no_perft_hash,
            task_timeout,
            ..
        } = *questions;
        let query = Query {
            // The depth of `--mate-column` is set for each row.
            mate: questions.mate.or(questions.mate_column.as_ref().map(|_| 1)),
            keys: questions.keys.map(Into::into),
            grade: questions.grade.is_some(),
            plies,
            fen,
            explain,
            defending,
            any_mate,
            perft,
            divide,
            no_perft_hash,
            task_timeout,
            ..self.board.query()
        };
        let mut asked_of_boards = query.questions(FLAGS).map_err(Failure::usage)?;
        asked_of_boards
            .mate
            .iter_mut()
            .for_each(|mate| mate.max_moves = questions.mate.unwrap_or(0));
        let filter = dataset.filter(asked_of_boards.options)?;
        if dataset.rejects.is_some() && filter.keeps_every_row() {
            return Err(Failure::usage(
                "--rejects needs --only or --drop, such as --drop error, or --where",
            ));
        }

        let like_output = Some(output.format)
            .filter(|&format| format != OutputFormat::Table || self.format.is_some());
        let asked = self.format.filter(|&format| format == OutputFormat::Original);
        let rejects = dataset
            .rejects
            .clone()
            .map(|path| Destination::new(Some(path), asked, like_output))
            .transpose()?;
        let columns: Vec<_> = self.columns.iter().map(|name| name.trim().to_owned()).collect();
        let names = |any: &[&str]| columns.iter().any(|name| any.contains(&name.as_str()));
        let verifies = dataset.verify || names(&["expected", "agrees"]) && !questions.plies;
        if !columns.is_empty()
            && !output.format.has_columns()
            && rejects.as_ref().is_none_or(|to| !to.format.has_columns())
        {
            return Err(Failure::usage("--columns needs an output that has columns, such as CSV"));
        }
        let is_of_comments =
            |name: &String| OF_COMMENTS.iter().any(|own| own.eq_ignore_ascii_case(name));
        let hints = Hints {
            grade_column: questions.grade.clone(),
            extract: questions
                .extract
                .clone()
                .map(|pattern| pattern.map_or(Extract::BuiltIn, Extract::Pattern)),
            mate_column: questions.mate_column.clone(),
            plies: questions.plies,
            keeps_comments: questions.plies
                && (names(&OF_COMMENTS) || filter.names.iter().any(is_of_comments)),
            late_names: Vec::new(),
            names_tags: !columns.is_empty()
                || !filter.names.is_empty()
                || questions.grade.is_some()
                || questions.mate_column.is_some(),
            format: dataset.input_format,
            encoding: dataset.encoding,
            no_header: dataset.no_header,
            header_line: dataset.header_line,
            delimiter: dataset.delimiter,
            ignored_columns: dataset.ignore_column.iter().map(|name| name.trim().into()).collect(),
            board_column: dataset.board_column.clone(),
            n_column: dataset.n_column.clone(),
            moves_column: dataset.moves_column.clone(),
            play: dataset.play,
            verifies,
            needs_types: std::iter::once(&output)
                .chain(&rejects)
                .any(|to| to.format == OutputFormat::Parquet),
            labels_rows: output.path.is_some()
                && matches!(output.format, OutputFormat::Parquet | OutputFormat::Original)
                && columns.is_empty()
                && !filter.keeps_every_row(),
            size: asked_of_boards.options.size,
        };
        let plan = Plan {
            columns: Some(columns).filter(|columns| !columns.is_empty()),
            inputs: if self.files.is_empty() { vec!["-".into()] } else { self.files.clone() },
            hints,
            questions: asked_of_boards,
            time_limit: questions.task_timeout,
            verify: verifies.then(|| dataset.max_depth.unwrap_or(u32::MAX)),
            filter,
            output,
            rejects,
            threads: self.fleet.threads(),
            spelling: FLAGS,
        };
        let mut filters = dataset.only.iter().chain(&dataset.drop);
        filters.try_for_each(|name| plan.given().check_filter(name)).map_err(Failure::usage)?;
        Ok(plan)
    }

    fn check_files(&self) -> Result<(), Failure> {
        let words: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        let is_board = |text: &str| chess::Game::is_board(text, &self.board.options());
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

    /// Finds the flags that turned out to have no row to work on.
    fn check_use(&self, tally: &Tally, warn: &dyn Fn(&str)) -> Result<(), Failure> {
        if tally.results.stated == 0 && tally.results.missing > 0 {
            return Err(Failure::usage(
                "no row states a result; result_agrees looks for a Result tag, a result such as 1-0 \
                 after the moves, or a column result or winner",
            ));
        } else if !self.dataset.conditions.is_empty() && tally.kept < tally.rows {
            // The rows that were left out might have had a use for them.
            return Ok(());
        }
        if tally.counts > 0 && tally.verdicts == [0; 4] {
            for flag in self.questions.about_boards() {
                warn(&format!("{flag} did nothing, since no row has a board"));
            }
        }
        if self.dataset.verify && tally.agree + tally.disagree + tally.unchecked == 0 {
            return Err(Failure::usage(
                "no row states a claim; --verify looks for EPD operations such as `D1 20`, `dm 2` or \
             `bm #2`, a column `mate_in`, or the Moves and a theme `mateInN` of a Lichess puzzle",
            ));
        }
        Ok(())
    }
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    args.check_files()?;
    let output = Destination::new(args.output.clone(), args.format, None)?;
    let (mut plan, progress) = (args.plan(output)?, Progress::new());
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
        extraction_hint(&tally, &plan).inspect(|hint| exit::say(hint));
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
    args.check_use(&tally, &exit::warn)?;
    Ok(match tally {
        Tally { disagree: 1.., .. } => Exit::CheckFailed,
        Tally { errors: 1.., .. } => Exit::RowErrors,
        _ => Exit::Done,
    })
}

/// The same run, for a caller that takes the rows as Arrow batches.
#[cfg(feature = "python")]
pub(super) fn scan(
    args: Args,
    caller: impl crate::dataset::Scanned + Clone + Send + Sync + 'static,
) -> Result<(), Failure> {
    let (mut plan, listener) = (args.plan(Destination::in_memory())?, caller.clone());
    let runtime = super::flags::connect::runtime(plan.threads)?;
    let client = args.fleet.connect_on(runtime, move |warning| listener.warn(&warning))?;
    args.check_depths(client.limits()).map_err(Failure::usage)?;
    let tally = Run::prepare(&mut plan, false, &caller)?.scan(&client, &caller)?;
    // An error would go unseen with no column for it, or where a filter that does not name it hides it.
    let has_column = plan.columns.as_ref().is_none_or(|names| {
        names
            .iter()
            .any(|name| matches!(name.trim_start_matches("queenside_"), "error" | "error_code"))
    });
    let is_named = plan.filter.only.iter().chain(&plan.filter.drop).any(|name| name == "error")
        || plan.filter.names.iter().any(|name| matches!(name.as_str(), "error" | "error_code"));
    let is_seen = is_named
        || has_column
            && plan.filter.only.is_empty()
            && plan.filter.conditions.is_empty()
            && !plan.filter.first_match;
    if let Some(error) = tally.first_error.as_ref().filter(|_| !is_seen) {
        let warning =
            format!("{}, of which the first is {error}", human::counted(tally.errors, "error"));
        caller.warn(&warning);
    }
    extraction_hint(&tally, &plan).inspect(|hint| caller.warn(hint));
    args.check_use(&tally, &|warning| caller.warn(warning))
}
