//! What a worker gives back: the answers to some tasks of one batch.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use prost::Message;

use super::batch::Batch;
use super::proto;
use super::protobuf::results::{ColumnForm, EncodedRun};
use super::texts::Texts;
use crate::Error;
use crate::chess::Run;

/// How the answers to a batch leave the worker.
#[derive(Clone, Debug, Default)]
pub(crate) enum Form {
    /// As they are, for a caller in this process.
    #[default]
    Typed,
    Protobuf(ColumnForm),
    Rows(Arc<dyn RowWriter>),
    /// The batch has no task, and asks only for this plan of its query.
    Plan(Box<proto::QueryPlan>),
}

/// Spells the answers about these boards as text.
pub(crate) trait RowWriter: Debug + Send + Sync {
    fn write(&self, boards: &Texts, answers: Answers) -> Vec<TextRows>;
}

/// The text of some consecutive answers.
#[derive(Debug, Default)]
pub(crate) struct TextRows {
    /// The tasks that it completes, of which N-Queens tasks come after the boards. For a part of a game
    /// that goes on, it is empty and starts at that game.
    pub tasks: Range<usize>,
    pub text: Vec<u8>,
    /// Errors that do not meet the conditions, where those are kept apart.
    pub unmatched: Vec<u8>,
}

impl TextRows {
    pub fn size(&self) -> usize {
        self.text.len() + self.unmatched.len()
    }
}

/// Answers to some tasks of one batch, in any order. `R` holds a run, and `Q` the result of an
/// N-Queens task.
#[derive(Debug)]
pub(crate) struct Answers<R = Run, Q = proto::QueensResult> {
    pub runs: Vec<R>,
    pub queens: Vec<Q>,
}

/// The results of N-Queens tasks come after their index.
pub(super) type EncodedAnswers = Answers<EncodedRun, (u32, Vec<u8>)>;

impl<R, Q> Default for Answers<R, Q> {
    fn default() -> Self {
        Self { runs: Vec::new(), queens: Vec::new() }
    }
}

impl From<Run> for Answers {
    fn from(run: Run) -> Self {
        Self { runs: vec![run], queens: Vec::new() }
    }
}

impl From<proto::QueensResult> for Answers {
    fn from(result: proto::QueensResult) -> Self {
        Self { runs: Vec::new(), queens: vec![result] }
    }
}

impl<R, Q> Answers<R, Q> {
    pub fn append(&mut self, mut more: Self) {
        self.runs.append(&mut more.runs);
        self.queens.append(&mut more.queens);
    }

    fn size(&self, of_run: fn(&R) -> usize, of_queens: fn(&Q) -> usize) -> usize {
        self.runs.iter().map(of_run).chain(self.queens.iter().map(of_queens)).sum()
    }

    /// What the lists and the allocations take, beside the values.
    fn overhead(&self) -> usize {
        384 * self.runs.len() + 64 * self.queens.len()
    }
}

impl Answers {
    /// The number of tasks that they complete.
    pub fn tasks(&self) -> usize {
        self.runs.iter().map(|run| run.tasks().len()).sum::<usize>() + self.queens.len()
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
    pub warning: Option<String>,
    /// The batch's form says which of these four holds its answers.
    pub typed: Answers,
    pub(super) encoded: EncodedAnswers,
    pub rows: Vec<TextRows>,
    pub(super) plan: Option<Box<proto::QueryPlan>>,
    answer_bytes: usize,
}

impl Response {
    /// One that says nothing yet.
    pub fn to(batch_id: u64, batch_index: u64) -> Self {
        Self { batch_id, batch_index, ..Self::default() }
    }

    /// Any encoding is done here, on the CPU thread that found the answers.
    pub fn with_answers(self, answers: Answers, batch: &Batch) -> Self {
        match &batch.form {
            Form::Typed => {
                let answer_bytes = answers.size(Run::size, |result| 4 * result.encoded_len());
                Self { typed: answers, answer_bytes, ..self }
            }
            Form::Protobuf(form) => {
                let run = |run| EncodedRun::new(run, batch.work.questions.columns, *form);
                let queens =
                    answers.queens.iter().map(|result| (result.index, result.encode_to_vec()));
                let encoded = Answers {
                    runs: answers.runs.into_iter().map(run).collect(),
                    queens: queens.collect(),
                };
                let answer_bytes = encoded.size(EncodedRun::size, |(_, result)| result.len() + 5);
                Self { encoded, answer_bytes, ..self }
            }
            Form::Rows(writer) => {
                let rows = writer.write(&batch.boards, answers);
                Self { answer_bytes: rows.iter().map(TextRows::size).sum(), rows, ..self }
            }
            Form::Plan(plan) => {
                Self { answer_bytes: plan.encoded_len(), plan: Some(plan.clone()), ..self }
            }
        }
    }

    /// At least the length on the wire.
    pub fn size(&self) -> usize {
        let texts = self.error.iter().map(Error::message).chain(self.warning.as_deref());
        64 + self.answer_bytes + texts.map(str::len).sum::<usize>()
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
        self.warning = later.warning.or(self.warning.take());
    }
}
