//! `queenside show`

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::exit::{self, Exit, Failure};
use super::flags::board_args::BoardArgs;
use super::flags::connect::FleetArgs;
use super::progress::Progress;
use crate::chess::MateQuery;
use crate::client::Questions;
use crate::picture::{Diagram, solution};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A board in any notation; its words need no quotes [default: standard input]
    #[arg(value_name = "BOARD")]
    words: Vec<OsString>,
    /// Also draw it into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    /// Look for a forced mate in at most N moves, and print its solution
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    mate: Option<u32>,
    /// Stop at the first proof of a mate, which need not be the shortest
    #[arg(long, requires = "mate")]
    any_mate: bool,
    /// The longest that the search may take
    #[arg(long, value_name = "TIME", requires = "mate", value_parser = crate::human::parse_positive_time)]
    task_timeout: Option<std::time::Duration>,
    #[command(flatten)]
    board: BoardArgs,
    #[command(flatten)]
    fleet: FleetArgs,
}

pub(super) fn run(args: Args) -> Result<Exit, Failure> {
    let mut text =
        args.words.iter().map(|word| word.as_encoded_bytes()).collect::<Vec<_>>().join(&b' ');
    if args.words.is_empty() || text == b"-" {
        text.clear();
        let read = std::io::stdin().take(1 << 20).read_to_end(&mut text);
        read.map_err(|cause| Failure::usage(format!("cannot read standard input: {cause}")))?;
    }
    let options = args.board.options();
    let query =
        |moves| MateQuery { any_mate: args.any_mate, solution: true, ..MateQuery::within(moves) };
    let questions = Questions {
        options,
        explain: true,
        fen: true,
        mate: args.mate.map(query),
        ..Questions::default()
    };
    let (client, _log) = args.fleet.connect(&Progress::new())?;
    let client = args.task_timeout.map_or(client.clone(), |limit| client.with_time_limit(limit));
    let mut answer =
        client.evaluate([text], &questions).next().expect("each board has an answer")?;
    let (mate, error) = (answer.mate.take(), answer.error.take());
    let diagram = Diagram::of_board(answer, options.size).map_err(|error| {
        match args.words.first().filter(|word| Path::new(word).exists()) {
            Some(file) => Failure::usage(format!(
                "{file:?} is a file, and no board; use `queenside eval FILE`"
            )),
            None => Failure::new(Exit::RowErrors, error),
        }
    })?;
    if let Some(path) = &args.svg {
        exit::write_file(path, &crate::picture::svg(std::slice::from_ref(&diagram)))?;
    }
    exit::print(&diagram.text())?;
    if let Some((Ok(mate), max_moves)) = mate.zip(args.mate) {
        exit::print(&format!("\n{}", solution::describe(&mate, max_moves)))?;
    }
    error.map_or(Ok(Exit::Done), |error| Err(Failure::new(Exit::RowErrors, error)))
}
