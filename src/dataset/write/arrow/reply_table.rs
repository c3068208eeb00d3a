//! The answers to boards that came from no file, as Arrow arrays.

use std::collections::BTreeMap;
use std::iter::successors;

use arrow_array::ArrayRef;
use arrow_schema::{ArrowError, DataType};

use super::builder::Builder;
use super::ours::OurArrays;
use super::span::Span;
use crate::Error;
use crate::client::Reply;
use crate::dataset::rows::answer::Answer;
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
    /// The errors that have no row, since they do not meet the conditions, each with its board's number.
    pub unmatched: Vec<(u64, Error)>,
}

impl<'a> ReplyTable<'a> {
    /// The first board has the number `first`. `errors` replace those of the boards at their indexes.
    pub fn new(reply: &'a Reply, first: u64, plies: bool, errors: &BTreeMap<usize, Error>) -> Self {
        let detailed = |index: usize, ply, board| {
            let answer = Answer::of_no_file(first + index as u64, index, ply, board);
            let known = |own| errors.get(&index).cloned().unwrap_or(own);
            Answer { error: answer.error.map(known), ..answer }
        };
        let (mut index, mut table) = (0, Self { spans: Vec::new(), unmatched: Vec::new() });
        while index < reply.board_count() {
            if plies {
                let all =
                    successors(reply.ply_from(index, 0), |(ply, _)| reply.ply_from(index, ply + 1));
                all.for_each(|(ply, board)| table.add(detailed(index, Some(ply as u32), board)));
                index += 1;
                continue;
            }
            let board = reply.board(index);
            let run = reply.ordinary_answers(index).map(|run| (run, run.count()));
            match run {
                Some((run, rows @ 1..)) => {
                    table.spans.push(Span::ordinary(detailed(index, None, board), run, rows))
                }
                _ if board.is_left_out() => {}
                _ => table.add(detailed(index, None, board)),
            }
            index += run.map_or(0, |(_, rows)| rows).max(1);
        }
        table
    }

    fn add(&mut self, answer: Answer<'a>) {
        match (answer.board.detail, &answer.error) {
            (Some(detail), Some(error)) if detail.unmatched => {
                self.unmatched.push((answer.number, error.clone()))
            }
            _ => self.spans.push(Span::one(answer)),
        }
    }

    /// The errors that do have a row, each with its board's number.
    pub fn errors(&self) -> impl Iterator<Item = (u64, &Error)> {
        self.spans.iter().filter_map(|span| Some((span.first.number, span.first.error.as_ref()?)))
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
