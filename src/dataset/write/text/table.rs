//! A table for people. The columns that most rows leave empty share a last one, `notes`, and long
//! values get lines of their own below the row. Widths are taken from the first rows. Where the
//! terminal has no room, an input's last columns are left out, and then the widest go below the row.

use std::fmt::Write;
use std::io;
use std::sync::Arc;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::chess::{self, Column, Words};
use crate::dataset::rows::answer::Answer;
use crate::dataset::rows::source::Source;
use crate::dataset::write::choice::Origin;
use crate::dataset::write::columns::{OurColumn, Shown};
use crate::dataset::write::layout::{Layout, Values};
use crate::dataset::write::value::Value;
use crate::text::escape::printable;
use crate::text::human;

/// Room for a whole FEN, or a matrix in one line.
const WIDEST: usize = 72;
/// For the columns of a table that has many.
const NARROW: usize = 20;

#[derive(Default)]
pub(crate) struct TableRow {
    cells: Vec<String>,
    notes: Vec<String>,
    below: Vec<String>,
}

fn in_columns(layout: &Layout) -> impl Iterator<Item = &(String, Origin)> {
    layout.columns.iter().filter(|(_, origin)| layout.shown(origin) == Some(Shown::InColumn))
}

fn is_verdict(origin: &Origin) -> bool {
    matches!(origin, Origin::Ours(OurColumn::Core(Column::Verdict)))
}

pub(crate) fn rows(layout: &Layout, source: &Source, answers: &[Answer]) -> Vec<TableRow> {
    let (mut values, mut scratch) = (Values::new(layout, source), Vec::new());
    let is_crowded = in_columns(layout).count() > 7 && !layout.is_named;
    let row = |answer: &Answer| {
        let mut row = TableRow::default();
        for (column, (name, origin)) in layout.columns.iter().enumerate() {
            let text = match values.get(column, answer) {
                value if value.is_empty() && is_verdict(origin) && answer.error.is_some() => {
                    "error".into()
                }
                Value::Ours(chess::Value::Flag(flag)) => if flag { "yes" } else { "no" }.into(),
                Value::Ours(chess::Value::Attacks(attacks)) => {
                    let piece = |(square, targets): (&str, Words)| {
                        format!("{square} > {}", targets.iter().collect::<Vec<_>>().join(" "))
                    };
                    attacks.iter().map(piece).collect::<Vec<_>>().join("; ")
                }
                value => value.to_text(&mut scratch).to_owned(),
            };
            let is_whole = layout.is_named || matches!(origin, Origin::Ours(_));
            let width = if is_whole {
                usize::MAX
            } else if is_crowded && text.matches('/').count() < 7 {
                NARROW
            } else {
                WIDEST
            };
            let named = || format!("{name}: {}", printable(&text, usize::MAX));
            match layout.shown(origin) {
                Some(Shown::InColumn) => row.cells.push(printable(&text, width)),
                Some(Shown::InNotes) if !text.is_empty() => row.notes.push(named()),
                Some(Shown::BelowRow) if !text.is_empty() => row.below.push(named()),
                Some(Shown::AsLines) => {
                    row.below.extend(text.split_whitespace().map(|word| word.replace(':', ": ")))
                }
                _ => {}
            }
        }
        row
    };
    answers.iter().map(row).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Place {
    Width(usize),
    Below,
    LeftOut,
}

pub(crate) struct TablePrinter {
    layout: Arc<Layout>,
    /// For each of the layout's columns that has a cell, its name and its place.
    columns: Vec<(String, Place)>,
    room: usize,
    colored: bool,
}

impl TablePrinter {
    pub fn new(layout: Arc<Layout>, on_stdout: bool) -> Self {
        let terminal = terminal_size::terminal_size_of(io::stdout()).filter(|_| on_stdout);
        let colored = on_stdout && AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let room = terminal.map_or(usize::MAX, |(width, _)| width.0.into());
        Self { layout, columns: Vec::new(), room, colored }
    }

    /// `are_first` is whether the output has no row yet, and so no header.
    pub fn print(&mut self, rows: &[TableRow], are_first: bool) -> Vec<u8> {
        let mut text = String::new();
        if self.columns.is_empty() {
            let header = self.measure(rows);
            if are_first && !header.cells.is_empty() {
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
        let mut places: Vec<_> =
            (0..origins.len()).map(|index| Place::Width(width(index))).collect();
        let is_optional =
            |&index: &usize| matches!(origins[index], Origin::Theirs(_)) && !self.layout.is_named;
        fit(&mut places, (0..origins.len()).filter(is_optional).collect(), self.room);
        self.columns = header.cells.iter().cloned().zip(places.iter().copied()).collect();
        let left_out = places.iter().filter(|&&place| place == Place::LeftOut).count();
        if left_out > 0 {
            let columns = human::counted(left_out as u64, "more column");
            header.below.push(format!("({columns} in a wider terminal, or with --format csv)"));
        }
        header
            .cells
            .iter_mut()
            .zip(places)
            .filter(|(_, place)| *place == Place::Below)
            .for_each(|(name, _)| name.clear());
        header
    }

    fn print_row(&self, row: &TableRow, style_of: impl Fn(usize, &str) -> Style, out: &mut String) {
        let (mut line, mut used, mut below) = (String::new(), 0, Vec::new());
        for (index, (cell, (name, place))) in row.cells.iter().zip(&self.columns).enumerate() {
            let is_shown = matches!(place, Place::Width(_)) && used + cell.width() <= self.room;
            if !is_shown && *place != Place::LeftOut && !cell.is_empty() {
                below.push(format!("{name}: {cell}"));
            }
            let Place::Width(width) = *place else { continue };
            let (cell, style) = (
                if is_shown { cell } else { "" },
                if self.colored { style_of(index, cell) } else { Style::new() },
            );
            let pad = width.saturating_sub(cell.width());
            let _ = write!(line, "{style}{cell}{style:#}{:pad$}  ", "");
            used += cell.width() + pad + 2;
        }
        let notes = row.notes.join(", ");
        if used + notes.width() <= self.room {
            line += &notes;
        } else if !notes.is_empty() {
            below.insert(0, notes);
        }
        if !row.cells.is_empty() || !line.is_empty() {
            let _ = writeln!(out, "{}", line.trim_end());
        }
        let indent = match self.columns.first() {
            Some(&(_, Place::Width(width))) => (width + 2).min(12),
            _ => 0,
        };
        for text in below.iter().chain(&row.below) {
            wrap(text, self.room.saturating_sub(indent))
                .for_each(|part| _ = writeln!(out, "{:indent$}{part}", ""));
        }
    }
}

/// Lines of at most `room` columns, cut at a space where there is one.
fn wrap(mut text: &str, room: usize) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut used = 0;
        let over = text.char_indices().find(|&(at, c)| {
            used += c.width().unwrap_or(0);
            used > room && at > 0
        });
        let end = over.map_or(text.len(), |(at, _)| {
            text[..at].rfind(' ').filter(|&space| space > 0).unwrap_or(at)
        });
        let line;
        (line, text) = (&text[..end], text[end..].trim_start());
        (!line.is_empty()).then_some(line)
    })
}

/// Leaves out the last `optional` columns until a row fits, but not the widest, which is most likely
/// the board. If that is not enough, the widest columns go below the row.
fn fit(places: &mut [Place], mut optional: Vec<usize>, room: usize) {
    let width = |place: &Place| if let Place::Width(width) = place { width + 2 } else { 0 };
    let widest = optional.iter().copied().rev().max_by_key(|&index| width(&places[index]));
    optional.retain(|&index| Some(index) != widest);
    while places.iter().map(width).sum::<usize>() > room.saturating_sub("notes".len()) {
        match optional.pop() {
            Some(index) => places[index] = Place::LeftOut,
            None => places
                .iter_mut()
                .max_by_key(|place| width(place))
                .into_iter()
                .for_each(|place| *place = Place::Below),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Place::*;

    #[test]
    fn a_narrow_terminal_keeps_our_columns_and_the_board() {
        let mut places = [3, 5, 10, 60, 10, 9].map(Width);
        super::fit(&mut places, vec![1, 2, 3, 4], 90);
        assert_eq!(places, [Width(3), Width(5), LeftOut, Width(60), LeftOut, Width(9)]);
        super::fit(&mut places, Vec::new(), 40);
        assert_eq!(places[3], Below);
    }
}
