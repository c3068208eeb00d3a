//! Text and EPD files.

mod fens;
pub(super) mod line_kind;
pub(super) mod rows;
