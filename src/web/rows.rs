//! Spells a batch's answers as JSON, on the CPU threads that found them.

use std::sync::LazyLock;

use super::queens;
use crate::chess::{BoardAnswer, Column, Flag, Run};
use crate::query::Limits;
use crate::text::escape::json_string;
use crate::text::values::{write_json, write_plain_json};
use crate::wire::{Answers, RowWriter, TextRows, Texts};

/// For each column, `,"name":`.
static KEYS: LazyLock<Vec<String>> =
    LazyLock::new(|| Column::ALL.iter().map(|column| format!(",\"{column}\":")).collect());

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
    columns: Vec<Column>,
    framing: Framing,
    /// Errors that fail the conditions are told apart from the rows.
    tells_unmatched: bool,
    /// A longer board is refused, and is not repeated.
    max_input_bytes: usize,
}

impl RowWriter for Writer {
    fn write(&self, boards: &Texts, answers: Answers) -> Vec<TextRows> {
        let of_queens = answers.queens.iter().map(|result| {
            let (task, mut text) = (boards.spans.len() + result.index as usize, Vec::new());
            queens::write(result, &mut text);
            text.push(self.framing.end());
            TextRows { tasks: task..task + 1, text, unmatched: Vec::new() }
        });
        answers.runs.iter().map(|run| self.write_run(run, boards)).chain(of_queens).collect()
    }
}

impl Writer {
    /// A row with an error has that too, whether or not `columns` names it.
    pub fn new(
        mut columns: Vec<Column>,
        framing: Framing,
        tells_unmatched: bool,
        limits: &Limits,
    ) -> Self {
        for column in [Column::Error, Column::ErrorCode] {
            columns.extend((!columns.contains(&column)).then_some(column));
        }
        Self { columns, framing, tells_unmatched, max_input_bytes: limits.max_board_bytes as usize }
    }

    fn write_run(&self, run: &Run, boards: &Texts) -> TextRows {
        let mut rows = TextRows { tasks: run.tasks(), ..TextRows::default() };
        rows.text.reserve(256 + 32 * run.len());
        for board in (0..run.len()).map(|row| run.get(row)) {
            let input = Some(boards.get(run.board_of(board.row)))
                .filter(|text| text.len() <= self.max_input_bytes);
            if !board.is_unmatched() {
                write_object(&self.columns, board, input.unwrap_or_default(), &mut rows.text);
                rows.text.push(self.framing.end());
            } else if self.tells_unmatched {
                self.add_unmatched(board, &mut rows);
            }
        }
        if run.len() > 1 {
            rows.text.shrink_to_fit();
        }
        rows
    }

    #[cold]
    fn add_unmatched(&self, board: BoardAnswer, rows: &mut TextRows) {
        let out = if self.framing == Framing::Whole { &mut rows.unmatched } else { &mut rows.text };
        write_object(
            &[Column::Row, Column::Ply, Column::Error, Column::ErrorCode],
            board,
            b"",
            out,
        );
        if self.framing == Framing::Lines {
            out.pop();
            out.extend_from_slice(br#","unmatched":true}"#);
        }
        out.push(self.framing.end());
    }
}

/// Empty values are left out.
#[inline(always)]
fn write_object(columns: &[Column], board: BoardAnswer, input: &[u8], out: &mut Vec<u8>) {
    let (start, keys) = (out.len(), &KEYS[..]);
    for &column in columns {
        let key = keys[column as usize].as_bytes();
        if let Some(text) = board.plain_text(column) {
            out.extend_from_slice(key);
            write_plain_json(text, out);
        } else if let Some(value) = board.value(column) {
            out.extend_from_slice(key);
            write_json(value, out);
        } else if column == Column::Input && !input.is_empty() {
            out.extend_from_slice(key);
            json_string(out, &String::from_utf8_lossy(input));
        }
    }
    // The first value's comma becomes the brace.
    out.resize(out.len().max(start + 1), 0);
    out[start] = b'{';
    out.push(b'}');
}
