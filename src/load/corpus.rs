//! The batches to send, encoded once.

use std::time::Duration;

use bytes::Bytes;
use tonic::Status;

use crate::Error;
use crate::chess::{Options, Position};
use crate::client::{Remote, Reply};
use crate::dataset::BoardText;
use crate::wire::{BatchWriter, Expected, Limits, OlderForm, Questions, proto};

const LONGEST_GAME: usize = 120;

pub(crate) struct Corpus {
    batches: Vec<Bytes>,
    expected: Expected,
    /// The questions with no board.
    probe: Bytes,
    /// One for each batch.
    older_forms: Option<Vec<OlderForm>>,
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
    /// The boards go round until every batch is full. Those of Chess960 have batches of their own.
    pub fn new(boards: &[BoardText], batch_boards: usize, mix: Mix) -> Self {
        let (mut random, mut batches) = (fastrand::Rng::with_seed(1), Vec::new());
        for chess960 in [false, true] {
            let boards: Vec<_> = boards.iter().filter(|board| board.chess960 == chess960).collect();
            let options = Options { chess960, ..mix.questions.options };
            let request = Questions { options, ..mix.questions }.to_request(mix.task_timeout);
            let empty =
                BatchWriter::new(&proto::EvaluateRequest { skip_cache: true, ..request }, 0);
            for first in (0..boards.len()).step_by(batch_boards) {
                let mut batch = empty.clone();
                for board in boards.iter().cycle().skip(first).take(batch_boards) {
                    batch.add_board(&board.text);
                    if mix.grades {
                        batch.add_played(claim(&board.text, &options, &mut random).as_bytes());
                    }
                }
                batches.push(batch);
            }
        }
        let probe = BatchWriter::new(&mix.questions.to_request(None), 0);
        Self {
            expected: Expected { boards: batch_boards, ..probe.expected() },
            older_forms: batches.iter_mut().map(BatchWriter::take_older_form).collect(),
            batches: batches.into_iter().map(BatchWriter::into_message).collect(),
            probe: probe.into_message(),
            batch_boards,
        }
    }

    /// If this worker does not know the questions, every worker is asked in older words from now on.
    pub async fn suit(&mut self, remote: &Remote) -> Result<(), Status> {
        if self.older_forms.is_none() {
            return Ok(());
        }
        let refusal = remote.exchange(self.probe.clone(), 1).await?.response().await?.error;
        let is_unknown = refusal.is_some_and(|error| error.code() == proto::ErrorCode::Unsupported);
        if let Some(forms) = self.older_forms.take_if(|_| is_unknown) {
            self.batches =
                forms.into_iter().zip(&self.batches).map(|(form, newer)| form.of(newer)).collect();
            self.expected.in_details = true;
        }
        Ok(())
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
fn claim(board: &[u8], options: &Options, random: &mut fastrand::Rng) -> String {
    let position = crate::chess::Game::read(board, options).and_then(|game| game.position());
    let legal = position
        .ok()
        .and_then(|position| Some(position.san(random.choice(position.legal_moves())?)));
    legal.filter(|_| random.u8(..5) > 0).unwrap_or("Nf3".into())
}

/// Positions from random games, or with `as_games` whole games. They are the same in every run.
pub(crate) fn random_boards(count: usize, as_games: bool) -> Vec<BoardText> {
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
    boards.into_iter().map(|text| BoardText { text, chess960: false }).collect()
}
