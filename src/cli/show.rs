//! `queenside show`

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::connect::connect;
use super::exit::{self, Exit, Failure};
use super::flags::{FleetFlags, boards_heading, flags};
use super::progress::Progress;
use super::soundness::SoundnessCheck;
use crate::ErrorKind;
use crate::chess::{Color, Column, Game, MateQuery, Oddity, Options};
use crate::client::blocking::Client;
use crate::dataset::{BoardText, read_only_board};
use crate::picture::{Diagram, solution::Solution};
use crate::query::{Query, Questions, Spelling};
use crate::text::human::counted;

#[derive(clap::Args)]
pub(super) struct Args {
    /// A board in any notation, whose words need no quotes, or a file that holds one [default: standard input]
    #[arg(value_name = "BOARD")]
    words: Vec<OsString>,
    /// Also draw it into this file
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    query: QueryFlags,
    #[command(flatten)]
    fleet: FleetFlags,
}

flags!(QueryFlags(Query), |key| match key {
    "mate" | "any_mate" | "keys" | "task_timeout" => Some("Questions"),
    _ => boards_heading(key),
});

/// In plies. A longer mate in an ending has thousands of variations, so only its main line is shown.
const LONGEST_SOLUTION: i64 = 15;

impl Args {
    /// Words that are a board are that, even if a file has their name.
    fn board(&self) -> Result<BoardText, Failure> {
        let mut text =
            self.words.iter().map(|word| word.as_encoded_bytes()).collect::<Vec<_>>().join(&b' ');
        if self.words.is_empty() || text == b"-" {
            text.clear();
            let read = std::io::stdin().take(1 << 20).read_to_end(&mut text);
            read.map_err(|cause| Failure::usage(format!("cannot read standard input: {cause}")))?;
        } else if let [file] = &self.words[..]
            && Path::new(file).exists()
            && !Game::is_board(&file.to_string_lossy(), &self.query.0.options())
        {
            let advice =
                || format!("{file:?} does not hold just one board; use `queenside eval FILE`");
            let board = read_only_board(file.as_ref())?.ok_or_else(|| Failure::usage(advice()))?;
            return board.map_err(|error| Failure::new(Exit::RowErrors, error));
        }
        Ok(BoardText { text, chess960: false })
    }
}

pub(super) fn run(mut args: Args) -> Result<Exit, Failure> {
    let BoardText { text, chess960 } = args.board()?;
    args.query.0.chess960 |= chess960;
    let (query, options) = (&args.query.0, args.query.0.options());
    let asked = query.questions(Spelling::FLAGS).map_err(Failure::usage)?;
    let (client, _log) = connect(&args.fleet.0, &Progress::new())?;
    let client = query.task_timeout.map_or(client.clone(), |limit| client.with_time_limit(limit));
    let dtm = distance_to_mate(&client, &text, asked)?;
    let solution = dtm.flatten().is_none_or(|plies| plies <= LONGEST_SOLUTION);
    let mate = asked.mate.map(|mate| MateQuery { solution, variations: solution, ..mate });
    let questions = Questions { explain: true, fen: true, mate, ..asked };
    let mut answer =
        client.evaluate([text], &questions).next().expect("each board has an answer")?;
    let (mate, error) = (answer.mate.take(), answer.error.take());
    let fen = answer.fen.clone().unwrap_or_default();
    // A board that lacks a king is a puzzle, and one with no move has said it all.
    let is_game = answer.report.as_ref().is_ok_and(|report| {
        report.legal_moves > 0
            && !report.lone_king
            && !report.oddities.contains(Oddity::MissingKing)
    });
    let mover = answer.report.as_ref().map_or(Color::White, |report| report.side_to_move);
    let explained = answer.explanation.zip(answer.fen);
    let diagram = answer
        .report
        .and_then(|report| Diagram::of_board(report, explained, options.size))
        .map_err(|error| Failure::new(Exit::RowErrors, error))?;
    if let Some(path) = &args.svg {
        exit::write_file(path, &crate::picture::svg(std::slice::from_ref(&diagram)))?;
    }
    exit::print(&diagram.text())?;
    if let Some(words) = is_game.then(|| who_cannot_mate(&client, &fen, options)).flatten() {
        exit::print(&format!("{words} by any series of legal moves.\n"))?;
    }
    if let Some(dtm) = dtm.filter(|_| is_game) {
        exit::print(&best_play(dtm, mover))?;
    }
    if let Some((Ok(mate), max_moves)) = mate.zip(query.mate) {
        let mut solution = Solution::of(&mate);
        let check =
            SoundnessCheck { client: &client, fen: &fen, options, time_limit: query.task_timeout };
        if query.keys.is_none() && mate.mate_in.is_some_and(|length| length < max_moves) {
            check.find_cooks(&mut solution, max_moves);
        }
        if let (Some(length @ 2..), Some(key)) = (mate.mate_in, mate.line.first()) {
            check.find_duals(&mut solution, &key.uci, length);
        }
        exit::print(&format!("\n{}", solution.describe(max_moves)))?;
    }
    error.map_or(Ok(Exit::Done), |error| Err(Failure::new(Exit::RowErrors, error)))
}

/// `None` where no endgame table has the board, and within that for a draw.
fn distance_to_mate(
    client: &Client,
    board: &[u8],
    asked: Questions,
) -> Result<Option<Option<i64>>, Failure> {
    let columns = [Column::Wdl, Column::Dtm].into_iter().collect();
    let questions = Questions { mate: None, as_problems: asked.mate.is_some(), columns, ..asked };
    let mut answers = client.evaluate([board.to_vec()], &questions);
    let answer = answers.next().expect("each board has an answer")?;
    if let Some(error) =
        answer.error.as_ref().filter(|error| error.kind() != ErrorKind::Unsupported)
    {
        exit::warn(&format!("best play is not known: {error}"));
    }
    let dtm = answer.column(Column::Dtm).and_then(|plies| plies.parse().ok());
    Ok(answer.column(Column::Wdl).map(|_| dtm))
}

fn best_play(dtm: Option<i64>, mover: Color) -> String {
    let Some(plies) = dtm else { return "With best play it is a draw.\n".into() };
    let winner = if plies > 0 { mover } else { !mover }.pick("White", "Black");
    let moves = counted(plies.unsigned_abs().div_ceil(2), "move");
    format!("With best play {winner} wins, and mates in {moves}.\n")
}

/// `None` also where a second does not tell, or the worker or the board's size has no such search.
fn who_cannot_mate(client: &Client, fen: &str, options: Options) -> Option<&'static str> {
    let questions = Questions {
        options,
        columns: [Column::CanMate].into_iter().collect(),
        ..Questions::default()
    };
    let answer = client
        .with_time_limit(Duration::from_secs(1))
        .evaluate([fen.to_owned()], &questions)
        .next()?
        .ok()?;
    match answer.column(Column::CanMate)? {
        "white" => Some("Black cannot mate"),
        "black" => Some("White cannot mate"),
        "neither" => Some("Neither side can mate"),
        _ => None,
    }
}
