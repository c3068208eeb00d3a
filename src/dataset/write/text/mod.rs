//! The formats of text.

pub(super) mod compress;
pub(super) mod csv;
mod csv_cells;
mod csv_strips;
pub(super) mod encoder;
pub(super) mod fen;
pub(super) mod json;
pub(super) mod original;
pub(super) mod pgn;
pub(super) mod table;
