//! Boards as pictures, for a terminal and as SVG.

mod canvas;
mod chess;
mod diagram;
mod drawing;
mod queens;
pub(crate) mod solution;
mod terminal;

pub(crate) use canvas::Svg;
pub(crate) use diagram::Diagram;
pub(crate) use drawing::svg;
