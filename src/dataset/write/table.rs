//! A table for people. The columns that most rows leave empty share a last one, `notes`, and long
//! values get lines of their own below the row. Widths are taken from the first rows, and an
//! input's last columns are left out where the terminal has no room for them.

use std::fmt::Write;
use std::io;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::columns::Shown;
use super::layout::{Layout, Origin, Values};
use super::value::Value;
use crate::dataset::answer::Answer;
use crate::dataset::escape::printable;
use crate::dataset::source::{ColumnKind, Source};
use crate::human;

/// Room for a whole FEN, or a matrix in one line.
const WIDEST: usize = 72;
/// For the columns of a table that has many.
const NARROW: usize = 20;

#[derive(Default)]
pub(super) struct TableRow {
    cells: Vec<String>,
    notes: Vec<String>,
    below: Vec<String>,
}

fn shown(origin: &Origin) -> Option<Shown> {
    match origin {
        Origin::Theirs(ColumnKind::Extra | ColumnKind::Tags) => None,
        Origin::Theirs(_) => Some(Shown::InColumn),
        Origin::Ours(column) => Some(column.shown),
    }
}

fn in_columns(layout: &Layout) -> impl Iterator<Item = &(String, Origin)> {
    layout.columns.iter().filter(|(_, origin)| shown(origin) == Some(Shown::InColumn))
}

fn is_verdict(origin: &Origin) -> bool {
    matches!(origin, Origin::Ours(column) if column.name == "verdict")
}

pub(super) fn rows(layout: &Layout, source: &Source, answers: &[Answer]) -> Vec<TableRow> {
    let (mut values, mut scratch) = (Values::new(layout, source), Vec::new());
    let is_crowded = in_columns(layout).count() > 7;
    let row = |answer: &Answer| {
        let mut row = TableRow::default();
        for (column, (name, origin)) in layout.columns.iter().enumerate() {
            let text = match values.get(column, answer) {
                value if value.is_empty() && is_verdict(origin) && answer.error.is_some() => {
                    "error".into()
                }
                Value::Flag(flag) => if flag { "yes" } else { "no" }.into(),
                Value::Attacks(pieces) => {
                    let pieces = pieces
                        .iter()
                        .map(|piece| format!("{} > {}", piece.square, piece.attacks.join(" ")));
                    pieces.collect::<Vec<_>>().join("; ")
                }
                value => value.to_text(&mut scratch).to_owned(),
            };
            let width = if is_crowded && text.matches('/').count() < 7 { NARROW } else { WIDEST };
            let named = || format!("{name}: {}", printable(&text, usize::MAX));
            match shown(origin) {
                Some(Shown::InColumn) => row.cells.push(printable(&text, width)),
                Some(Shown::InNotes) if !text.is_empty() => row.notes.push(named()),
                Some(Shown::BelowRow) if !text.is_empty() => row.below.push(named()),
                _ => {}
            }
        }
        row
    };
    answers.iter().map(row).collect()
}

pub(super) struct Table {
    layout: Arc<Layout>,
    /// `None` for a column that is left out.
    widths: Vec<Option<usize>>,
    room: usize,
    colored: bool,
}

impl Table {
    pub fn new(layout: Arc<Layout>, on_stdout: bool) -> Self {
        let terminal = terminal_size::terminal_size_of(io::stdout()).filter(|_| on_stdout);
        let colored = on_stdout && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let room = terminal.map_or(usize::MAX, |(width, _)| width.0.into());
        Self { layout, widths: Vec::new(), room, colored }
    }

    /// `are_first` is whether the output has no row yet, and so no header.
    pub fn print(&mut self, rows: &[TableRow], are_first: bool) -> Vec<u8> {
        let mut text = String::new();
        if self.widths.is_empty() {
            let header = self.measure(rows);
            if are_first {
                self.print_row(&header, |_, _| Style::new().bold(), &mut text);
            }
        }
        let verdict = in_columns(&self.layout).position(|(_, origin)| is_verdict(origin));
        let style_of = |index: usize, cell: &str| match cell {
            _ if Some(index) != verdict => Style::new(),
            "check" => AnsiColor::Yellow.on_default(),
            "checkmate" => AnsiColor::Magenta.on_default().bold(),
            "stalemate" => AnsiColor::Cyan.on_default(),
            "error" => AnsiColor::Red.on_default().bold(),
            _ => Style::new(),
        };
        rows.iter().for_each(|row| self.print_row(row, style_of, &mut text));
        text.into_bytes()
    }

    /// Sets the widths, and returns the header.
    fn measure(&mut self, rows: &[TableRow]) -> TableRow {
        let (names, origins): (Vec<_>, Vec<_>) = in_columns(&self.layout)
            .map(|(name, origin)| (printable(name, WIDEST), origin))
            .unzip();
        let mut header = TableRow { cells: names, notes: vec!["notes".into()], below: Vec::new() };
        let width = |index: usize| {
            let least = if is_verdict(origins[index]) { "checkmate".len() } else { 0 };
            rows.iter().chain([&header]).map(|row| row.cells[index].width()).fold(least, usize::max)
        };
        self.widths = (0..origins.len()).map(|index| Some(width(index))).collect();
        let theirs =
            (0..origins.len()).filter(|&index| matches!(origins[index], Origin::Theirs(_)));
        let left_out = fit(&mut self.widths, theirs.collect(), self.room);
        if left_out > 0 {
            let columns = human::counted(left_out, "more column");
            header.below.push(format!("({columns} in a wider terminal, or with --format csv)"));
        }
        header
    }

    fn print_row(&self, row: &TableRow, style_of: impl Fn(usize, &str) -> Style, out: &mut String) {
        let mut text = String::new();
        for (index, (cell, &width)) in row.cells.iter().zip(&self.widths).enumerate() {
            let Some(width) = width else { continue };
            let style = if self.colored { style_of(index, cell) } else { Style::new() };
            let pad = width.saturating_sub(cell.width());
            let _ = write!(text, "{style}{cell}{style:#}{:pad$}  ", "");
        }
        let _ = writeln!(out, "{}", (text + &row.notes.join(", ")).trim_end());
        let indent = self.widths[0].unwrap_or(0) + 2;
        row.below.iter().for_each(|below| _ = writeln!(out, "{:indent$}{below}", ""));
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_narrow_terminal_keeps_our_columns_and_the_board() {
        let mut widths = [3, 5, 10, 60, 10, 9].map(Some);
        assert_eq!(super::fit(&mut widths, vec![1, 2, 3, 4], 90), 2);
        assert_eq!(widths, [Some(3), Some(5), None, Some(60), None, Some(9)]);
    }
}
