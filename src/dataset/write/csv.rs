//! CSV and TSV.

use std::sync::Arc;

use super::Encoder;
use super::layout::{Layout, Value, Values};
use crate::dataset::answer::Answer;
use crate::dataset::escape::csv_cell;

pub(super) struct Csv {
    values: Values,
    delimiter: u8,
}

impl Csv {
    pub fn new(layout: Arc<Layout>, delimiter: u8) -> Self {
        Self { values: Values::new(layout), delimiter }
    }
}

/// Each cell is followed by a delimiter, and the last of them becomes the line's end.
fn end_line(bytes: &mut Vec<u8>) {
    bytes.pop();
    bytes.push(b'\n');
}

impl Encoder for Csv {
    fn start(&mut self, bytes: &mut Vec<u8>) {
        for (name, _) in &self.values.layout.columns {
            csv_cell(bytes, name, self.delimiter);
            bytes.push(self.delimiter);
        }
        end_line(bytes);
    }

    fn add(&mut self, answer: &Answer, bytes: &mut Vec<u8>) {
        let delimiter = self.delimiter;
        let empty = self.values.each_leading(answer, |_, value| {
            match value {
                Value::Null => {}
                Value::True => bytes.extend_from_slice(b"true"),
                Value::False => bytes.extend_from_slice(b"false"),
                Value::Number(number) => {
                    bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
                }
                Value::Word(word) => bytes.extend_from_slice(word.as_bytes()),
                Value::Words(text) | Value::Text(text) | Value::Json(text) => {
                    csv_cell(bytes, text, delimiter)
                }
            }
            bytes.push(delimiter);
        });
        bytes.resize(bytes.len() + empty, delimiter);
        end_line(bytes);
    }
}
