//! A table for people. The columns that most rows leave empty share a last one, `notes`, and long
//! values get lines of their own below the row. Widths are taken from the first rows, and an
//! input's last columns are left out where the terminal has no room for them.

use std::io::{self, Write};
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};

use super::Encoder;
use super::layout::{Field, Layout, Origin, Value, Values};
use crate::dataset::answer::Answer;
use crate::dataset::chunk::{Chunk, ColumnKind};
use crate::dataset::escape::printable;
use crate::human;

/// Room for a whole FEN, or a matrix in one line.
const WIDEST: usize = 72;
/// For the columns of a table that has many.
const NARROW: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Column,
    Notes,
    Below,
    Hidden,
}

#[derive(Default)]
struct Line {
    cells: Vec<String>,
    notes: Vec<String>,
    below: Vec<String>,
}

pub(super) struct Table {
    values: Values,
    places: Vec<Place>,
    lines: Vec<Line>,
    /// `None` for a column that is left out.
    widths: Vec<Option<usize>>,
    room: usize,
    colored: bool,
}

impl Table {
    pub fn new(layout: Arc<Layout>, on_stdout: bool) -> Self {
        use Field::*;
        let places = layout.columns.iter().map(|(_, origin)| match origin {
            Origin::Theirs(ColumnKind::Extra | ColumnKind::TextMap) => Place::Hidden,
            Origin::Theirs(_) | Origin::Ours(Row | File | Verdict | SideToMove | LegalMoves) => {
                Place::Column
            }
            Origin::Ours(Fen | Moves | MovesSan | Attacks | Line | Error) => Place::Below,
            Origin::Ours(_) => Place::Notes,
        });
        let terminal = terminal_size::terminal_size_of(io::stdout()).filter(|_| on_stdout);
        let colored = on_stdout && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        Self {
            places: places.collect(),
            values: Values::new(layout),
            lines: Vec::new(),
            widths: Vec::new(),
            room: terminal.map_or(usize::MAX, |(width, _)| width.0.into()),
            colored,
        }
    }

    fn print(
        &self,
        line: &Line,
        style_of: impl Fn(usize, &str) -> Style,
        bytes: &mut Vec<u8>,
    ) -> io::Result<()> {
        let mut text = String::new();
        for (index, (cell, &width)) in line.cells.iter().zip(&self.widths).enumerate() {
            let Some(width) = width else { continue };
            let style = if self.colored { style_of(index, cell) } else { Style::new() };
            text += &format!(
                "{style}{cell}{style:#}{:pad$}  ",
                "",
                pad = width.saturating_sub(cell.chars().count())
            );
        }
        writeln!(bytes, "{}", (text + &line.notes.join(", ")).trim_end())?;
        line.below.iter().try_for_each(|below| {
            writeln!(bytes, "{:indent$}{below}", "", indent = self.widths[0].unwrap_or(0) + 2)
        })
    }
}

/// Leaves out the last `optional` columns until a row fits, and returns their number.
/// The widest stays, since it is most likely the board.
fn fit(widths: &mut [Option<usize>], mut optional: Vec<usize>, room: usize) -> u64 {
    let widest = optional.iter().copied().rev().max_by_key(|&index| widths[index]);
    optional.retain(|&index| Some(index) != widest);
    let mut length: usize = widths.iter().flatten().map(|width| width + 2).sum();
    let mut left_out = 0;
    while length + "notes".len() > room
        && let Some(index) = optional.pop()
    {
        length -= widths[index].take().map_or(0, |width| width + 2);
        left_out += 1;
    }
    left_out
}

impl Encoder for Table {
    fn add(&mut self, answer: &Answer, _bytes: &mut Vec<u8>) {
        let (layout, mut line) = (Arc::clone(&self.values.layout), Line::default());
        let is_crowded = self.places.iter().filter(|&&place| place == Place::Column).count() > 7;
        self.values.each(answer, |column, value| {
            let (name, origin) = &layout.columns[column];
            let text = match (value, origin) {
                (Value::Null, Origin::Ours(Field::Verdict)) if answer.error.is_some() => {
                    "error".into()
                }
                (Value::Null, _) => String::new(),
                (Value::True, _) => "yes".into(),
                (Value::False, _) => "no".into(),
                (Value::Number(number), _) => number.to_string(),
                (Value::Json(json), Origin::Ours(_)) => json
                    .replace("],", "; ")
                    .replace(":[", " > ")
                    .replace(',', " ")
                    .replace(['"', '{', '}', ']'], ""),
                (
                    Value::Word(text) | Value::Words(text) | Value::Text(text) | Value::Json(text),
                    _,
                ) => text.into(),
            };
            let is_board = text.matches('/').count() >= 7;
            match self.places[column] {
                Place::Column => line
                    .cells
                    .push(printable(&text, if is_crowded && !is_board { NARROW } else { WIDEST })),
                Place::Notes if !text.is_empty() => line.notes.push(format!("{name}: {text}")),
                Place::Below if !text.is_empty() => {
                    line.below.push(format!("{name}: {}", printable(&text, usize::MAX)))
                }
                _ => {}
            }
        });
        self.lines.push(line);
    }

    fn end_chunk(&mut self, _chunk: &Chunk, bytes: &mut Vec<u8>) -> io::Result<()> {
        let shown: Vec<_> = self
            .values
            .layout
            .columns
            .iter()
            .zip(&self.places)
            .filter(|(_, place)| **place == Place::Column)
            .collect();
        if self.widths.is_empty() && !self.lines.is_empty() {
            let cells = shown.iter().map(|((name, _), _)| printable(name, WIDEST)).collect();
            let mut header = Line { cells, notes: vec!["notes".into()], below: Vec::new() };
            let width = |index: usize| {
                let least = if matches!(shown[index].0.1, Origin::Ours(Field::Verdict)) {
                    "checkmate".len()
                } else {
                    0
                };
                self.lines
                    .iter()
                    .chain([&header])
                    .map(|line| line.cells[index].chars().count())
                    .fold(least, usize::max)
            };
            self.widths = (0..shown.len()).map(|index| Some(width(index))).collect();
            let theirs =
                (0..shown.len()).filter(|&index| matches!(shown[index].0.1, Origin::Theirs(_)));
            let left_out = fit(&mut self.widths, theirs.collect(), self.room);
            if left_out > 0 {
                let columns = human::counted(left_out, "more column");
                header.below.push(format!("({columns} in a wider terminal, or with --format csv)"));
            }
            self.print(&header, |_, _| Style::new().bold(), bytes)?;
        }
        let style_of = |index: usize, cell: &str| match (&shown[index].0.1, cell) {
            (Origin::Ours(Field::Verdict), "check") => AnsiColor::Yellow.on_default(),
            (Origin::Ours(Field::Verdict), "checkmate") => AnsiColor::Magenta.on_default().bold(),
            (Origin::Ours(Field::Verdict), "stalemate") => AnsiColor::Cyan.on_default(),
            (Origin::Ours(Field::Verdict), "error") => AnsiColor::Red.on_default().bold(),
            _ => Style::new(),
        };
        self.lines.iter().try_for_each(|line| self.print(line, style_of, bytes))?;
        self.lines.clear();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_narrow_terminal_keeps_our_columns_and_the_board() {
        let mut widths = [3, 5, 10, 60, 10, 9].map(Some);
        assert_eq!(super::fit(&mut widths, vec![1, 2, 3, 4], 90), 2);
        assert_eq!(widths, [Some(3), Some(5), None, Some(60), None, Some(9)]);
    }
}
