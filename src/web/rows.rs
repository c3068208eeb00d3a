//! Spells a batch's answers as JSON, on the CPU threads that found them.

use super::queens;
use crate::client::Run;
use crate::dataset::{JsonRows, Row};
use crate::wire::{Answers, BoardRun, GamePart, RowWriter, Rows, Texts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Framing {
    /// One object, with all the rows in its lists.
    Whole,
    /// A line for each row, as soon as those before it are ready.
    Lines,
}

impl Framing {
    /// What follows each row.
    fn end(self) -> u8 {
        if self == Self::Whole { b',' } else { b'\n' }
    }
}

#[derive(Debug)]
pub(super) struct Writer {
    pub columns: JsonRows,
    pub framing: Framing,
    /// Errors that fail the conditions are told apart from the rows, unless those deal with errors.
    pub tells_unmatched: bool,
    /// A longer board is refused, and is not repeated.
    pub max_input_bytes: usize,
}

impl RowWriter for Writer {
    fn write(&self, boards: &Texts, answers: Answers) -> Vec<Rows> {
        let of_boards = answers.boards.into_iter().map(|run| Rows {
            tasks: run.first_index..run.end(),
            ..self.run(run, boards, |index| (index, None))
        });
        let of_games = answers.games.into_iter().map(|GamePart { index, plies, is_last }| Rows {
            tasks: index..index + usize::from(is_last),
            ..self.run(plies, boards, |ply| (index, Some(ply as u32)))
        });
        let of_queens = answers.queens.iter().map(|result| {
            let (task, mut text) = (boards.spans.len() + result.index as usize, Vec::new());
            queens::write(result, &mut text);
            text.push(self.framing.end());
            Rows { tasks: task..task + 1, text, unmatched: Vec::new() }
        });
        of_boards.chain(of_games).chain(of_queens).collect()
    }
}

impl Writer {
    /// `place` gives the board and the ply that an index of the run stands for.
    fn run(
        &self,
        run: BoardRun,
        boards: &Texts,
        place: impl Fn(usize) -> (usize, Option<u32>),
    ) -> Rows {
        let run = Run::take(run).expect("a worker's own run is sound");
        let (mut rows, mut scratch, end) = (Rows::default(), String::new(), self.framing.end());
        rows.text.reserve(256 + 32 * run.len());
        for (index, board) in run.answers() {
            let (index, ply) = place(index);
            let input = Some(boards.get(index)).filter(|text| text.len() <= self.max_input_bytes);
            let row = Row { index, input: input.unwrap_or_default(), ply, board };
            if board.detail.is_none_or(|detail| !detail.unmatched) {
                self.columns.write(row, &mut scratch, &mut rows.text);
                rows.text.push(end);
            } else if self.tells_unmatched {
                self.add_unmatched(row, &mut rows);
            }
        }
        if run.len() > 1 {
            rows.text.shrink_to_fit();
        }
        rows
    }

    #[cold]
    fn add_unmatched(&self, row: Row, rows: &mut Rows) {
        let out = if self.framing == Framing::Whole { &mut rows.unmatched } else { &mut rows.text };
        JsonRows::of_errors().write(row, &mut String::new(), out);
        if self.framing == Framing::Lines {
            out.pop();
            out.extend_from_slice(br#","unmatched":true}"#);
        }
        out.push(self.framing.end());
    }
}
