//! Draws a diagram in text. Every mark has a shape of its own, so the colours can be dropped.

use clap::builder::styling::{Ansi256Color, Style};

use super::diagram::{Diagram, Mark};
use crate::chess::{Color, Piece};

/// Three characters, since a terminal's are about twice as tall as wide.
fn square(piece: Option<Piece>, mark: Option<Mark>, is_dark: bool) -> String {
    let letter = piece.map(Piece::letter);
    let (text, shades) = match (mark, letter) {
        (None, _) => (format!(" {} ", letter.unwrap_or('.')), (180, 137)),
        (Some(Mark::Attacked), None) => (" x ".into(), (174, 131)),
        (Some(Mark::Attacked), Some(letter)) => (format!(" {letter}x"), (174, 131)),
        (Some(Mark::Escape), None) => (" o ".into(), (71, 71)),
        (Some(Mark::Escape), Some(letter)) => (format!("({letter})"), (71, 71)),
        (Some(Mark::Pinned), _) => (format!("<{}>", letter.unwrap_or(' ')), (68, 68)),
        (Some(Mark::Checked), _) => (format!("!{}!", letter.unwrap_or(' ')), (208, 208)),
        (Some(Mark::Checker), _) => (format!("[{}]", letter.unwrap_or(' ')), (160, 160)),
        (Some(Mark::Blocked), _) => (" # ".into(), (245, 245)),
        (Some(Mark::Placed), _) => (format!("[{}]", letter.unwrap_or(' ')), (68, 68)),
    };
    let ink = match piece.map(|piece| piece.color) {
        Some(Color::White) => Ansi256Color(231).on_default().bold(),
        Some(Color::Black) => Ansi256Color(16).on_default().bold(),
        None => Ansi256Color(238).on_default(),
    };
    let style = ink.bg_color(Some(Ansi256Color(if is_dark { shades.1 } else { shades.0 }).into()));
    format!("{style}{text}{style:#}")
}

impl Diagram {
    /// With ANSI colours, for the printer to drop where they are not wanted.
    pub fn text(&self) -> String {
        let mut legend = self
            .legend()
            .map(|mark| format!("   {} {}", square(None, Some(mark), false), mark.meaning()));
        let (mut lines, dim) = (Vec::new(), Style::new().dimmed());
        for (row, label) in self.row_labels.iter().enumerate() {
            let squares = (0..self.column_labels.len()).map(|column| {
                let place = (row, column);
                square(
                    self.pieces.get(&place).copied(),
                    self.marks.get(&place).copied(),
                    self.is_dark(place),
                )
            });
            lines.push(format!(
                "{dim}{label:>2}{dim:#} {}{}",
                squares.collect::<String>(),
                legend.next().unwrap_or_default()
            ));
        }
        let labels: String =
            self.column_labels.iter().map(|label| format!("{label:>2} ")).collect();
        lines.push(format!("   {dim}{}{dim:#}", labels.trim_end()));
        lines.extend(legend);
        lines.push(String::new());
        lines.extend(
            self.caption
                .iter()
                .chain(&self.footnotes)
                .map(|line| line.replace(char::is_control, " ")),
        );
        lines.join("\n").trim_end().to_owned() + "\n"
    }
}
