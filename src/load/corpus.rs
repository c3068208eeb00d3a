//! The batches to send, encoded once, with the answers that the portable kernel gives.

use bytes::Bytes;

use crate::chess::{self, Color, Options, Position, Verdict};
use crate::client::Reply;
use crate::wire::{BatchWriter, Limits, proto};
use crate::{Error, Kernel};

/// `None` for a board that must be answered with an error.
type Expected = Option<(Verdict, Color, u32)>;

pub(crate) struct Corpus {
    batches: Vec<(Bytes, Vec<Expected>)>,
    pub(super) batch_boards: usize,
}

impl Corpus {
    /// The boards go round until every batch is full.
    pub fn new(boards: &[Vec<u8>], batch_boards: usize) -> Self {
        let options = Options { kernel: Kernel::PORTABLE, ..Options::default() };
        let answers = chess::evaluate_all(boards, &options);
        let answers: Vec<Expected> = answers
            .map(|report| report.ok().map(|r| (r.verdict, r.side_to_move, r.legal_moves)))
            .collect();
        let batch = |first: usize| {
            let mut batch = BatchWriter::new(
                &proto::EvaluateRequest { skip_cache: true, ..Default::default() },
                0,
            );
            let indices = (first..first + batch_boards).map(|index| index % boards.len());
            indices.clone().for_each(|index| batch.add_board(&boards[index]));
            (batch.into_message(), indices.map(|index| answers[index]).collect())
        };
        Self { batches: (0..boards.len()).step_by(batch_boards).map(batch).collect(), batch_boards }
    }

    pub fn check_fits(&self, limits: Limits) -> Result<(), Error> {
        let bytes = self.batches.iter().map(|(message, _)| message.len()).max().unwrap_or(0);
        Limits::check("--batch is", self.batch_boards, "max_batch_tasks", limits.max_batch_tasks)?;
        let what = "a batch's length in bytes is";
        Limits::check(what, bytes, "max_message_bytes", limits.max_message_bytes)
    }

    pub(super) fn message(&self, number: u64) -> Bytes {
        self.batches[number as usize % self.batches.len()].0.clone()
    }

    /// The number of boards whose answer is not the right one.
    pub(super) fn count_wrong(&self, number: u64, reply: &Reply) -> u64 {
        let expected = self.batches[number as usize % self.batches.len()].1.iter().enumerate();
        let wrong = expected.filter(|&(index, &expected)| {
            let answer = reply.board(index);
            answer.verdict.map(|verdict| (verdict, answer.side_to_move, answer.legal_moves))
                != expected.map(|(verdict, side, moves)| (verdict, Some(side), moves))
        });
        wrong.count() as u64
    }
}

/// Positions from random games, the same in every run.
pub(crate) fn random_boards() -> Vec<Vec<u8>> {
    const BOARDS: usize = 10_000;
    const LONGEST_GAME: usize = 120;
    let (mut random, mut boards) = (fastrand::Rng::with_seed(1), Vec::new());
    while boards.len() < BOARDS {
        let mut position = Position::START;
        for _ in 0..LONGEST_GAME {
            boards.push(position.to_string().into_bytes());
            let Some(next) = random.choice(position.legal_moves()) else { break };
            position.play_unchecked(next);
        }
    }
    random.shuffle(&mut boards);
    boards
}
