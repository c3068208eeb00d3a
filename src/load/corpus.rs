//! The batches to send, encoded once.

use std::time::Duration;

use bytes::Bytes;

use crate::Error;
use crate::chess::{Options, Position};
use crate::client::Reply;
use crate::wire::{BatchWriter, Expected, Limits, Questions, proto};

const LONGEST_GAME: usize = 120;

pub(crate) struct Corpus {
    batches: Vec<Bytes>,
    expected: Expected,
    pub(super) batch_boards: usize,
}

/// What is asked about each board.
#[derive(Clone, Copy)]
pub(crate) struct Mix {
    pub questions: Questions,
    /// Each board comes with a move to grade.
    pub grades: bool,
    pub task_timeout: Option<Duration>,
}

impl Corpus {
    /// The boards go round until every batch is full.
    pub fn new(boards: &[Vec<u8>], batch_boards: usize, mix: Mix) -> Self {
        let request = mix.questions.to_request(mix.task_timeout);
        let empty = BatchWriter::new(&proto::EvaluateRequest { skip_cache: true, ..request }, 0);
        let mut random = fastrand::Rng::with_seed(1);
        let mut batch = |first: usize| {
            let mut batch = empty.clone();
            for board in boards.iter().cycle().skip(first).take(batch_boards) {
                batch.add_board(board);
                if mix.grades {
                    batch.add_played(claim(board, &mut random).as_bytes());
                }
            }
            batch.into_message()
        };
        let batches = (0..boards.len()).step_by(batch_boards).map(&mut batch).collect();
        Self {
            batches,
            expected: Expected { boards: batch_boards, ..empty.expected() },
            batch_boards,
        }
    }

    pub fn check_fits(&self, limits: Limits) -> Result<(), Error> {
        let bytes = self.batches.iter().map(Bytes::len).max().unwrap_or(0);
        Limits::check("--batch is", self.batch_boards, "max_batch_tasks", limits.max_batch_tasks)?;
        let what = "a batch's length in bytes is";
        Limits::check(what, bytes, "max_message_bytes", limits.max_message_bytes)
    }

    /// Which of the batches is sent as the one with this number.
    pub(super) fn place(&self, number: u64) -> usize {
        number as usize % self.batches.len()
    }

    pub(super) fn message(&self, place: usize) -> Bytes {
        self.batches[place].clone()
    }

    /// A later field overrides an earlier one, and a time of zero is none.
    pub(super) fn message_without_time_limit(&self, place: usize) -> Bytes {
        // Field 5, with seconds and nanoseconds of zero.
        [&self.batches[place][..], &[5 << 3 | 2, 4, 1 << 3, 0, 2 << 3, 0]].concat().into()
    }

    pub(super) fn blank_reply(&self) -> Reply {
        Reply::new(self.expected)
    }

    pub(super) fn has_plies(&self) -> bool {
        self.expected.plies
    }
}

/// Mostly a legal move, as a good model would answer.
fn claim(board: &[u8], random: &mut fastrand::Rng) -> String {
    let position =
        crate::chess::Game::read(board, &Options::default()).and_then(|game| game.position());
    let legal = position
        .ok()
        .and_then(|position| Some(position.san(random.choice(position.legal_moves())?)));
    legal.filter(|_| random.u8(..5) > 0).unwrap_or("Nf3".into())
}

/// Positions from random games, or with `as_games` whole games. They are the same in every run.
pub(crate) fn random_boards(count: usize, as_games: bool) -> Vec<Vec<u8>> {
    let (mut random, mut boards) = (fastrand::Rng::with_seed(1), Vec::new());
    while boards.len() < count {
        let (mut position, mut game) = (Position::START, String::from("startpos moves"));
        for _ in 0..LONGEST_GAME {
            boards.extend((!as_games).then(|| position.to_string().into_bytes()));
            let Some(next) = random.choice(position.legal_moves()) else { break };
            game.extend([" ", &position.san(next)]);
            position.play_unchecked(next);
        }
        boards.extend(as_games.then(|| game.into_bytes()));
    }
    random.shuffle(&mut boards);
    boards
}
