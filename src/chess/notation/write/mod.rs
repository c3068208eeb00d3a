//! Writes positions as FEN, and moves as UCI and SAN. Each function appends ASCII to a buffer.

mod fen;
mod san;
mod uci;
mod words;

#[cfg(feature = "python")]
pub(crate) use fen::castling;
pub(crate) use fen::{clocks, epd, grid_epd};
pub(crate) use san::{name, plain_san, san, short_san};
pub(crate) use uci::{coord_uci, uci};
pub(crate) use words::{
    CastlingStyle, ShortText, coord, key, number, numbers, signed, square, to_string,
};
