//! A few SVG shapes. Attributes are ours; text is escaped.

use std::fmt::Write;

type Point = (f64, f64);

pub(crate) struct Svg(String);

impl Svg {
    pub fn new(width: f64, height: f64) -> Self {
        let size = format!(
            r#"width="{width:.0}" height="{height:.0}" viewBox="0 0 {width:.0} {height:.0}""#
        );
        let font = r##"font-family="DejaVu Sans, Segoe UI, Segoe UI Symbol, Helvetica, sans-serif" font-size="12" fill="#1a202c""##;
        let mut svg = Self(format!("<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {font}>\n"));
        svg.rectangle((0.0, 0.0), (width, height), "#fff");
        svg
    }

    pub fn rectangle(&mut self, (x, y): Point, (width, height): Point, fill: &str) {
        let _ = writeln!(
            self.0,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}" fill="{fill}"/>"#
        );
    }

    pub fn circle(&mut self, (x, y): Point, radius: f64, attributes: &str) {
        let _ =
            writeln!(self.0, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}" {attributes}/>"#);
    }

    pub fn line(&mut self, points: &[Point], color: &str, width: f64) {
        let points =
            points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ");
        let stroke = format!(
            r#"stroke="{color}" stroke-width="{width}" stroke-linecap="round" stroke-linejoin="round""#
        );
        let _ = writeln!(self.0, r#"<polyline points="{points}" fill="none" {stroke}/>"#);
    }

    pub fn text(&mut self, (x, y): Point, text: &str, attributes: &str) {
        let text = text
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;")
            .replace(char::is_control, " ");
        let _ = writeln!(self.0, r#"<text x="{x:.1}" y="{y:.1}" {attributes}>{text}</text>"#);
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}
