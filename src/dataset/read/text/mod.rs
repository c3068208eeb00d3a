//! Text and EPD files.

pub(super) mod line_kind;
pub(super) mod rows;
