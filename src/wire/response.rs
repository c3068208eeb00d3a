//! What a worker gives back: the answers to some tasks of one batch.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use prost::Message;

use super::proto;
use super::protobuf::results::{ColumnForm, EncodedRun};
use super::run::BoardRun;
use super::texts::Texts;
use crate::Error;

/// How the answers to a batch leave the worker.
#[derive(Clone, Debug, Default)]
pub(crate) enum Form {
    /// As they are, for a caller in this process.
    #[default]
    Typed,
    Protobuf(ColumnForm),
    Rows(Arc<dyn RowWriter>),
}

/// Spells the answers about these boards as text.
pub(crate) trait RowWriter: Debug + Send + Sync {
    fn write(&self, boards: &Texts, answers: Answers) -> Vec<Rows>;
}

/// The text of some consecutive answers.
#[derive(Debug, Default)]
pub(crate) struct Rows {
    /// The tasks that it completes, of which N-Queens tasks come after the boards. For a part of a game
    /// that goes on, it is empty and starts at that game.
    pub tasks: Range<usize>,
    pub text: Vec<u8>,
    /// Errors that do not meet the conditions, where those are kept apart.
    pub unmatched: Vec<u8>,
}

impl Rows {
    pub fn size(&self) -> usize {
        self.text.len() + self.unmatched.len()
    }
}

/// Consecutive positions of one game.
#[derive(Debug)]
pub(crate) struct GamePart<R = BoardRun> {
    pub index: usize,
    pub plies: R,
    pub is_last: bool,
}

/// Answers to some tasks of one batch, in any order. `R` holds a run of boards, and `Q` the result of
/// an N-Queens task.
#[derive(Debug)]
pub(crate) struct Answers<R = BoardRun, Q = proto::QueensResult> {
    pub boards: Vec<R>,
    pub games: Vec<GamePart<R>>,
    pub queens: Vec<Q>,
}

/// The results of N-Queens tasks come after their index.
pub(super) type EncodedAnswers = Answers<EncodedRun, (u32, Vec<u8>)>;

impl<R, Q> Default for Answers<R, Q> {
    fn default() -> Self {
        Self { boards: Vec::new(), games: Vec::new(), queens: Vec::new() }
    }
}

impl From<BoardRun> for Answers {
    fn from(run: BoardRun) -> Self {
        Self { boards: vec![run], ..Self::default() }
    }
}

impl From<GamePart> for Answers {
    fn from(part: GamePart) -> Self {
        Self { games: vec![part], ..Self::default() }
    }
}

impl From<proto::QueensResult> for Answers {
    fn from(result: proto::QueensResult) -> Self {
        Self { queens: vec![result], ..Self::default() }
    }
}

impl<R, Q> Answers<R, Q> {
    pub fn append(&mut self, mut more: Self) {
        self.boards.append(&mut more.boards);
        self.games.append(&mut more.games);
        self.queens.append(&mut more.queens);
    }

    fn size(&self, of_run: fn(&R) -> usize, of_queens: fn(&Q) -> usize) -> usize {
        let games = self.games.iter().map(|part| 16 + of_run(&part.plies));
        self.boards.iter().map(of_run).chain(games).chain(self.queens.iter().map(of_queens)).sum()
    }

    /// What the lists and the allocations take, beside the values.
    fn overhead(&self) -> usize {
        256 * (self.boards.len() + self.games.len()) + 64 * self.queens.len()
    }
}

impl Answers {
    pub fn tasks(&self) -> usize {
        let games = self.games.iter().filter(|part| part.is_last).count();
        self.boards.iter().map(|run| run.len() + run.left_out).sum::<usize>()
            + games
            + self.queens.len()
    }

    fn encode(self, form: ColumnForm) -> EncodedAnswers {
        let run = |run| EncodedRun::new(run, form);
        let part =
            |GamePart { index, plies, is_last }| GamePart { index, plies: run(plies), is_last };
        Answers {
            boards: self.boards.into_iter().map(run).collect(),
            games: self.games.into_iter().map(part).collect(),
            queens: self
                .queens
                .iter()
                .map(|result| (result.index, result.encode_to_vec()))
                .collect(),
        }
    }
}

/// An `EvaluateResponse` that more answers can still join.
#[derive(Debug, Default)]
pub(crate) struct Response {
    pub batch_id: u64,
    pub batch_index: u64,
    pub complete: bool,
    pub progress: Option<f64>,
    pub error: Option<Error>,
    /// The batch's form says which of these three holds its answers.
    pub typed: Answers,
    pub(super) encoded: EncodedAnswers,
    pub rows: Vec<Rows>,
    answer_bytes: usize,
}

impl Response {
    /// One that says nothing yet.
    pub fn to(batch_id: u64, batch_index: u64) -> Self {
        Self { batch_id, batch_index, ..Self::default() }
    }

    /// Any encoding is done here, on the CPU thread that found the answers.
    pub fn with_answers(self, answers: Answers, form: &Form, boards: &Texts) -> Self {
        match form {
            Form::Typed => {
                let answer_bytes = answers.size(BoardRun::size, |result| 4 * result.encoded_len());
                Self { typed: answers, answer_bytes, ..self }
            }
            Form::Protobuf(columns) => {
                let encoded = answers.encode(*columns);
                let answer_bytes = encoded.size(EncodedRun::size, |(_, result)| result.len() + 5);
                Self { encoded, answer_bytes, ..self }
            }
            Form::Rows(writer) => {
                let rows = writer.write(boards, answers);
                Self { answer_bytes: rows.iter().map(Rows::size).sum(), rows, ..self }
            }
        }
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        64 + self.answer_bytes + self.error.as_ref().map_or(0, |error| error.message().len())
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        256 + self.typed.overhead() + self.encoded.overhead() + 128 * self.rows.len() + self.size()
    }

    /// Takes in a later response to the same batch.
    pub fn absorb(&mut self, mut later: Self) {
        self.typed.append(later.typed);
        self.encoded.append(later.encoded);
        self.rows.append(&mut later.rows);
        self.answer_bytes += later.answer_bytes;
        self.complete = later.complete;
        self.progress = later.progress.or(self.progress);
    }
}
