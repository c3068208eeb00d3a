//! `queenside show`

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::board_args::BoardArgs;
use super::connect::FleetArgs;
use super::exit::{self, Exit, Failure};
use super::progress::Progress;
use crate::client::Questions;
use crate::picture::Diagram;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A board in any notation; its words need no quotes [default: standard input]
    #[arg(value_name = "BOARD")]
    words: Vec<OsString>,
    /// Also draw it into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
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
    let questions = Questions { options, explain: true, fen: true, ..Questions::default() };
    let (client, _log) = args.fleet.connect(&Progress::new())?;
    let answer = client.evaluate([text], &questions).next().expect("each board has an answer")?;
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
    exit::print(&diagram.text()).map(|()| Exit::Done)
}
