//! What a worker gives back: the answers to some tasks of one batch.

use prost::Message;

use super::batch::Form;
use super::proto;
use super::protobuf::results::EncodedRun;
use super::run::BoardRun;
use crate::Error;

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

    fn encode(self, form: Form) -> EncodedAnswers {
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
    /// The batch's form says which of these two holds its answers.
    pub typed: Answers,
    pub(super) encoded: EncodedAnswers,
    answer_bytes: usize,
}

impl Response {
    /// One that says nothing yet.
    pub fn to(batch_id: u64, batch_index: u64) -> Self {
        Self { batch_id, batch_index, ..Self::default() }
    }

    /// Any encoding is done here, on the CPU thread that found the answers.
    pub fn with_answers(self, answers: Answers, form: Form) -> Self {
        if form == Form::Typed {
            let answer_bytes = answers.size(BoardRun::size, |result| 4 * result.encoded_len());
            return Self { typed: answers, answer_bytes, ..self };
        }
        let encoded = answers.encode(form);
        let answer_bytes = encoded.size(EncodedRun::size, |(_, result)| result.len() + 5);
        Self { encoded, answer_bytes, ..self }
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        64 + self.answer_bytes + self.error.as_ref().map_or(0, |error| error.message().len())
    }

    /// About how much memory it holds.
    pub fn weight(&self) -> usize {
        256 + self.typed.overhead() + self.encoded.overhead() + self.size()
    }

    /// Takes in a later response to the same batch.
    pub fn absorb(&mut self, later: Self) {
        self.typed.append(later.typed);
        self.encoded.append(later.encoded);
        self.answer_bytes += later.answer_bytes;
        self.complete = later.complete;
        self.progress = later.progress.or(self.progress);
    }
}
