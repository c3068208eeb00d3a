//! Writes any cell of a row as CSV or TSV.

use std::ops::Range;

use crate::chess;
use crate::chess::notation::write;
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::cells::Cell;
use crate::dataset::write::layout::Values;
use crate::dataset::write::value::Value;
use crate::text::escape::{csv_cell, put_word};
use crate::text::values::write_quoted_attacks;

/// For the first character of a text of ours, which needs no quotes.
pub(super) fn is_no_formula(first: u8) -> bool {
    first >= b'0' && first != b'='
}

pub(super) struct CellWriter {
    pub values: Values,
    pub scratch: Vec<u8>,
    pub delimiter: u8,
}

impl CellWriter {
    /// Each cell is followed by the delimiter.
    pub fn write(&mut self, columns: Range<usize>, answer: &Answer, bytes: &mut Vec<u8>) {
        let Self { values, scratch, delimiter } = self;
        for column in columns {
            match values.find(column, answer) {
                None | Some(Value::Cell(Cell::Null | Cell::Text(""))) => {}
                Some(Value::Cell(Cell::Text(text))) => csv_cell(bytes, text, *delimiter),
                Some(Value::Cell(Cell::Tags(tags))) if *delimiter == b',' && tags.are_plain() => {
                    bytes.push(b'"');
                    tags.write_plain(b"\"\"", bytes);
                    bytes.push(b'"');
                }
                Some(Value::Plain(word @ [first, ..])) if is_no_formula(*first) => {
                    put_word(bytes, word)
                }
                Some(Value::Ours(chess::Value::Words(words)))
                    if words.first_character().is_some_and(is_no_formula) =>
                {
                    words.join(b" ", bytes)
                }
                Some(Value::Ours(chess::Value::MoveIds(ids))) => write::numbers(ids, b' ', bytes),
                Some(Value::Ours(chess::Value::Attacks(attacks))) if *delimiter == b',' => {
                    write_quoted_attacks(attacks, bytes)
                }
                Some(Value::Ours(chess::Value::Number(number))) => write::signed(number, bytes),
                Some(value) => csv_cell(bytes, value.to_text(scratch), *delimiter),
            }
            bytes.push(*delimiter);
        }
    }
}
