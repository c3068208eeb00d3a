//! The small values that everything else is made of.

pub(super) mod bitboard;
pub(super) mod coord;
pub(super) mod flags;
pub(super) mod lines;
pub(super) mod moves;
pub(super) mod options;
pub(super) mod piece;
pub(super) mod report;
pub(super) mod square;
