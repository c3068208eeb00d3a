//! Reads a matrix written as a JSON array: of rows, of cells, or of arrays of cells.
//!
//! The core depends on no JSON library, and this also takes the quotes that Python prints.

use super::faults::unexpected_text;
use super::words::{self, read_turn};
use crate::Error;
use crate::base::error::{Quoted, error};
use crate::chess::Color;

/// The cells of each row, and any side to move.
pub(super) fn read(text: &str) -> Result<(Vec<Vec<char>>, Option<Color>), Error> {
    let mut reader = Reader { text, rest: text };
    let mut rows = Vec::new();
    reader.array(|reader| {
        let mut row = Vec::new();
        if reader.rest.starts_with('[') {
            reader.array(|reader| {
                let start = reader.rest;
                match reader.cells()?[..] {
                    [cell] => row.push(cell),
                    _ => return Err(reader.expected_at(start, "one piece or a blank")),
                }
                Ok(())
            })?;
        } else {
            row = reader.cells()?;
        }
        rows.push(row);
        Ok(())
    })?;
    match read_turn(reader.rest) {
        None if !reader.rest.is_empty() => Err(unexpected_text(reader.rest)),
        turn => Ok((rows, turn)),
    }
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
}

impl Reader<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest.trim_start()).is_some()
    }

    fn array(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.take("[");
        while !self.take("]") {
            item(self)?;
            if !self.take(",") && !self.rest.starts_with(']') {
                return Err(self.expected_at(self.rest, "a comma or ]"));
            }
        }
        Ok(())
    }

    /// The cells of a string. A blank is one empty square.
    fn cells(&mut self) -> Result<Vec<char>, Error> {
        let string =
            if self.take("null") || self.take("None") { String::new() } else { self.string()? };
        let cells: Vec<char> = words::cells(&string).collect();
        Ok(if cells.is_empty() { vec!['.'] } else { cells })
    }

    fn string(&mut self) -> Result<String, Error> {
        let quote = self.rest.chars().next().filter(|&c| c == '"' || c == '\'');
        let parts = quote.and_then(|quote| self.rest[1..].split_once(quote));
        let (mut escaped, rest) = parts.ok_or_else(|| self.expected_at(self.rest, "a string"))?;
        let mut string = String::new();
        while let Some((plain, after)) = escaped.split_once("\\u") {
            let code = after.get(..4).and_then(|hex| u32::from_str_radix(hex, 16).ok());
            let symbol = code.and_then(char::from_u32);
            string.push_str(plain);
            string.push(
                symbol.ok_or_else(|| self.expected_at(self.rest, "four hex digits after \\u"))?,
            );
            escaped = &after[4..];
        }
        self.rest = rest.trim_start();
        Ok(string + escaped)
    }

    fn expected_at(&self, rest: &str, expected: &str) -> Error {
        let column = self.text[..self.text.len() - rest.len()].chars().count() + 1;
        error!(
            Malformed,
            "the JSON array has {} at character {column}, expected {expected}",
            Quoted(rest)
        )
    }
}
