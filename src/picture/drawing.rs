//! Draws diagrams as SVG, side by side.

use super::canvas::Svg;
use super::diagram::{Diagram, Mark, Place};
use crate::chess::Piece;

const MARGIN: f64 = 30.0;
const LINE: f64 = 19.0;
/// A generous guess at the width of a character.
const CHARACTER: f64 = 7.2;
const RED: &str = "#c53030";
const GREEN: &str = "#2f855a";
const BLUE: &str = "#2b6cb0";

/// Each diagram gets the room of the largest.
pub(crate) fn svg(diagrams: &[Diagram]) -> String {
    let sizes = diagrams.iter().map(|diagram| Sheet::new(diagram, (0.0, 0.0)).size());
    let (width, height) = sizes
        .fold((1.0_f64, 1.0_f64), |(width, height), size| (width.max(size.0), height.max(size.1)));
    let across = diagrams.len().clamp(1, 4);
    let mut svg =
        Svg::new(width * across as f64, height * diagrams.len().div_ceil(across).max(1) as f64);
    for (index, diagram) in diagrams.iter().enumerate() {
        Sheet::new(diagram, (width * (index % across) as f64, height * (index / across) as f64))
            .draw(&mut svg);
    }
    svg.finish()
}

/// A diagram in its place.
struct Sheet<'a> {
    diagram: &'a Diagram,
    corner: (f64, f64),
    side: f64,
    board: (f64, f64),
    caption: Vec<String>,
}

impl<'a> Sheet<'a> {
    fn new(diagram: &'a Diagram, (x, y): (f64, f64)) -> Self {
        let (rows, columns) = (diagram.row_labels.len() as f64, diagram.column_labels.len() as f64);
        let side = (800.0 / rows.max(columns)).clamp(20.0, 48.0).floor();
        let line_length = ((columns * side).max(260.0) / CHARACTER) as usize;
        let caption =
            diagram.caption.iter().flat_map(|sentence| wrap(sentence, line_length)).collect();
        Self {
            diagram,
            corner: (x + MARGIN, y + MARGIN / 2.0),
            side,
            board: (columns * side, rows * side),
            caption,
        }
    }

    fn size(&self) -> (f64, f64) {
        let legend = if self.diagram.legend().next().is_none() { 0.0 } else { 130.0 };
        let height = self.board.1.max(self.diagram.legend().count() as f64 * 32.0);
        let caption_width = if self.caption.is_empty() { 0.0 } else { 260.0 };
        (
            self.board.0.max(caption_width) + 1.5 * MARGIN + legend,
            height + 2.0 * MARGIN + LINE * self.caption.len() as f64,
        )
    }

    fn middle(&self, (row, column): Place) -> (f64, f64) {
        (
            self.corner.0 + (column as f64 + 0.5) * self.side,
            self.corner.1 + (row as f64 + 0.5) * self.side,
        )
    }

    fn draw(&self, svg: &mut Svg) {
        let (diagram, side, (left, top)) = (self.diagram, self.side, self.corner);
        let label = r##"text-anchor="middle" font-size="11" fill="#718096""##;
        svg.rectangle(self.corner, self.board, "#f0e2c8");
        for (row, name) in diagram.row_labels.iter().enumerate() {
            svg.text((left - 12.0, self.middle((row, 0)).1 + 4.0), name, label);
            for place in (0..diagram.column_labels.len())
                .map(|column| (row, column))
                .filter(|&place| diagram.is_dark(place))
            {
                let (x, y) = self.middle(place);
                svg.rectangle((x - side / 2.0, y - side / 2.0), (side, side), "#c4a27a");
            }
        }
        for (column, name) in diagram.column_labels.iter().enumerate() {
            svg.text((self.middle((0, column)).0, top + self.board.1 + 15.0), name, label);
        }
        for (place, &mark) in &diagram.marks {
            draw_mark(svg, mark, self.middle(*place), side, diagram.pieces.contains_key(place));
        }
        for &(from, to) in &diagram.arrows {
            svg.line(&[self.middle(from), self.middle(to)], RED, 3.0);
        }
        for (&place, &piece) in &diagram.pieces {
            draw_piece(svg, piece, self.middle(place), side);
        }
        let mut bottom = top + self.board.1;
        for (index, mark) in diagram.legend().enumerate() {
            let (x, y) = (left + self.board.0 + 28.0, top + 14.0 + 32.0 * index as f64);
            draw_mark(svg, mark, (x, y), 26.0, false);
            svg.text((x + 20.0, y + 4.0), mark.meaning(), "");
            bottom = bottom.max(y + 14.0);
        }
        for (index, line) in self.caption.iter().enumerate() {
            svg.text((left, bottom + 40.0 + LINE * index as f64), line, r#"font-size="13""#);
        }
    }
}

fn draw_mark(svg: &mut Svg, mark: Mark, (x, y): (f64, f64), side: f64, under_piece: bool) {
    let ring = |color: &str| format!(r#"fill="none" stroke="{color}" stroke-width="3""#);
    match mark {
        Mark::Attacked => {
            let (x, y, arm) = if under_piece {
                (x + 0.36 * side, y - 0.36 * side, 0.07 * side)
            } else {
                (x, y, 0.1 * side)
            };
            svg.line(&[(x - arm, y - arm), (x + arm, y + arm)], RED, 2.0);
            svg.line(&[(x - arm, y + arm), (x + arm, y - arm)], RED, 2.0);
        }
        Mark::Escape if !under_piece => {
            svg.circle((x, y), 0.18 * side, &format!(r#"fill="{GREEN}""#))
        }
        Mark::Escape => svg.circle((x, y), 0.45 * side, &ring(GREEN)),
        Mark::Pinned => {
            svg.circle((x, y), 0.45 * side, &(ring(BLUE) + r#" stroke-dasharray="5 3""#))
        }
        Mark::Checker => svg.circle((x, y), 0.45 * side, &ring(RED)),
        Mark::Placed => svg.circle((x, y), 0.45 * side, &ring(BLUE)),
        Mark::Blocked => svg.rectangle((x - side / 2.0, y - side / 2.0), (side, side), "#718096"),
        Mark::Checked => svg.rectangle((x - side / 2.0, y - side / 2.0), (side, side), "#f08a7a"),
    }
}

/// Both sides use the solid glyphs. The variation selector keeps the pawn from becoming an emoji.
fn draw_piece(svg: &mut Svg, piece: Piece, (x, y): (f64, f64), side: f64) {
    let glyph = format!("{}\u{fe0e}", ['♟', '♞', '♝', '♜', '♛', '♚'][piece.role as usize]);
    let paint = piece.color.pick(r##"fill="#fff" stroke="#1a202c" stroke-width="2" paint-order="stroke" stroke-linejoin="round""##, "");
    svg.text(
        (x, y + 0.29 * side),
        &glyph,
        &format!(r#"text-anchor="middle" font-size="{:.0}" {paint}"#, 0.82 * side),
    );
}

fn wrap(sentence: &str, length: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in sentence.split(' ') {
        match lines.last_mut() {
            Some(line) if line.len() + 1 + word.len() <= length => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}
