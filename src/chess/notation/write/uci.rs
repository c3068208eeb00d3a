//! Writes moves as UCI.

use super::words::{CastlingStyle, coord, square};
use crate::chess::Move;
use crate::chess::game::rules::CoordMove;

pub(crate) fn coord_uci(mv: CoordMove, out: &mut Vec<u8>) {
    coord(mv.from, out);
    coord(mv.to, out);
    out.extend(mv.promotion.map(|role| role.letter().to_ascii_lowercase() as u8));
}

#[inline(always)]
pub(crate) fn uci(mv: Move, style: CastlingStyle, out: &mut Vec<u8>) {
    out.extend_from_slice([square(mv.from), square(style.target(mv))].as_flattened());
    out.extend(mv.promotion().map(|role| role.letter().to_ascii_lowercase() as u8));
}
