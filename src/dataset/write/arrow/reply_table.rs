//! The answers to boards that came from no file, as Arrow arrays.

use std::collections::BTreeMap;

use arrow_array::ArrayRef;
use arrow_schema::{ArrowError, DataType};

use super::builder::Builder;
use super::ours::OurArrays;
use super::span::Span;
use crate::Error;
use crate::client::{BoardAnswer, Reply};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::chunk::Chunk;
use crate::dataset::write::columns::{ANSWERS, LEADING, Needs, OutputColumn};

/// A column of ours that needs no file.
pub(crate) struct ReplyColumn(&'static OutputColumn, DataType);

impl ReplyColumn {
    pub fn named(name: &str) -> Option<Self> {
        let mut all = LEADING.iter().chain(&*ANSWERS);
        let column =
            all.find(|column| column.name == name && column.needs != Needs::SeveralInputs)?;
        Some(Self(column, Builder::ours(column.kind).data_type()))
    }

    pub fn data_type(&self) -> &DataType {
        &self.1
    }
}

/// A row for each board of a reply, or for each of their plies.
pub(crate) struct ReplyTable<'a> {
    spans: Vec<Span<'a>>,
}

impl<'a> ReplyTable<'a> {
    /// The first board has the number `first`. `errors` replace those of the boards at their indexes.
    pub fn new(reply: &'a Reply, first: u64, plies: bool, errors: &BTreeMap<usize, Error>) -> Self {
        static NO_FILE: std::sync::LazyLock<Chunk> = std::sync::LazyLock::new(Chunk::default);
        let chunk = &*NO_FILE;
        let ordinary =
            |index: usize, board| Answer::ordinary(first + index as u64, chunk, index, board);
        let detailed = |index, ply: Option<u32>, board: BoardAnswer<'a>| {
            let error = board.detail.and_then(|detail| detail.error.as_ref());
            let annotation = board.detail.and_then(|detail| detail.annotation.as_ref());
            Answer {
                ply: board.verdict.and(ply),
                comment: annotation.map_or("", |annotation| &annotation.comment),
                error: error
                    .map(|error| errors.get(&index).cloned().unwrap_or_else(|| error.into())),
                ..ordinary(index, board)
            }
        };
        let (mut index, mut spans) = (0, Vec::new());
        while index < reply.board_count() {
            if plies {
                let at =
                    |ply: u32| Some(detailed(index, Some(ply), reply.ply(index, ply as usize)?));
                spans.extend((0..).map_while(at).map(Span::one));
                index += 1;
                continue;
            }
            let (board, run) =
                (reply.board(index), reply.ordinary_answers(index).expect("the reply is complete"));
            let span = match run.count() {
                0 => Span::one(detailed(index, None, board)),
                rows => Span::ordinary(ordinary(index, board), run, rows),
            };
            index += span.rows;
            spans.push(span);
        }
        Self { spans }
    }

    /// For each row, the index of its board.
    pub fn boards(&self) -> impl Iterator<Item = usize> {
        self.spans.iter().flat_map(Span::indexes)
    }

    pub fn arrays(&self, columns: &[ReplyColumn]) -> Result<Vec<ArrayRef>, ArrowError> {
        let ours = OurArrays::new(&self.spans);
        columns.iter().map(|ReplyColumn(column, data_type)| ours.build(column, data_type)).collect()
    }
}
