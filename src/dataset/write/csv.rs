//! CSV and TSV.

use std::sync::Arc;

use super::encoder::{RowEncoder, TextFormat};
use super::layout::{Layout, Values};
use super::value::{QUOTED_JSON, Value};
use crate::chess::write;
use crate::dataset::cells::Cell;
use crate::dataset::escape::{csv_cell, put_word};
use crate::dataset::source::Source;

pub(super) struct Csv {
    pub layout: Arc<Layout>,
    pub delimiter: u8,
}

/// Each cell is followed by a delimiter, and the last of them becomes the line's end.
fn end_line(bytes: &mut Vec<u8>) {
    bytes.pop();
    bytes.push(b'\n');
}

impl TextFormat for Csv {
    fn header(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (name, _) in &self.layout.columns {
            csv_cell(&mut bytes, name, self.delimiter);
            bytes.push(self.delimiter);
        }
        end_line(&mut bytes);
        bytes
    }

    fn encoder(&self, source: &Source) -> RowEncoder<'_> {
        let (mut values, mut scratch) = (Values::new(&self.layout, source), Vec::new());
        let delimiter = self.delimiter;
        Box::new(move |answer, bytes| {
            let (start, filled) = (bytes.len(), values.filled(answer));
            for column in 0..filled {
                match values.find(column, answer) {
                    None | Some(Value::Cell(Cell::Null | Cell::Text(""))) => {}
                    Some(Value::Cell(Cell::Text(text))) => csv_cell(bytes, text, delimiter),
                    Some(Value::Word(text) | Value::Words(text) | Value::Numbers(text))
                        if text
                            .as_bytes()
                            .first()
                            .is_some_and(|&first| first >= b'0' && first != b'=') =>
                    {
                        put_word(bytes, text)
                    }
                    Some(Value::Attacks(attacks)) if delimiter == b',' => {
                        bytes.push(b'"');
                        QUOTED_JSON.write_attacks(attacks, bytes);
                        bytes.push(b'"');
                    }
                    Some(Value::Number(number)) => write::number(number, bytes),
                    Some(value) => csv_cell(bytes, value.to_text(&mut scratch), delimiter),
                }
                bytes.push(delimiter);
            }
            // One store of a fixed size does for the usual empty columns.
            let end = bytes.len() + values.slots.len() - filled;
            bytes.extend_from_slice(&[delimiter; 16]);
            bytes.resize(end, delimiter);
            // An empty line would be no row.
            if bytes.len() == start + 1 {
                bytes.splice(start..start, *b"\"\"");
            }
            end_line(bytes);
        })
    }
}
