//! The small values that everything else is made of.

pub(crate) mod bitboard;
pub(crate) mod coord;
pub(crate) mod moves;
pub(crate) mod options;
pub(crate) mod piece;
pub(crate) mod report;
pub(crate) mod square;
