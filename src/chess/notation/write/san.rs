//! Writes moves as SAN.

use super::uci::uci;
use super::words::{CastlingStyle, square, to_string};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, NamedMove, Position, Role};

/// Names a move that was generated for the position.
pub(crate) fn name(position: &Position, mv: Move, style: CastlingStyle) -> NamedMove {
    NamedMove {
        uci: to_string(|out| uci(mv, style, out)),
        san: to_string(|out| san(position, mv, out)),
    }
}

pub(crate) fn san(position: &Position, mv: Move, out: &mut Vec<u8>) {
    if position.castles(mv) {
        out.extend_from_slice(if mv.to.file() > mv.from.file() { b"O-O" } else { b"O-O-O" });
    } else {
        write_normal(position, mv, out);
    }
    let after = position.after(mv);
    if after.is_check() {
        out.push(if after.is_mated() { b'#' } else { b'+' });
    }
}

fn write_normal(position: &Position, mv: Move, out: &mut Vec<u8>) {
    let ([file, rank], captures) = (square(mv.from), position.captures(mv));
    if mv.role == Role::Pawn {
        out.extend(captures.then_some(file));
    } else {
        let piece = position.our(mv.role);
        let others = position.by_piece(piece) & !mv.from.bit();
        let rivals: Bitboard = (attacks::of(piece, mv.to, position.occupied()) & others)
            .filter(|&from| position.try_after(Move { from, ..mv }).is_some())
            .collect();
        let shares_file = (rivals & Bitboard::file(mv.from.file())).is_any();
        let shares_rank = (rivals & Bitboard::rank(mv.from.rank())).is_any();
        out.push(mv.role.letter() as u8);
        out.extend((rivals.is_any() && (!shares_file || shares_rank)).then_some(file));
        out.extend(shares_file.then_some(rank));
    }
    out.extend(captures.then_some(b'x'));
    out.extend_from_slice(&square(mv.to));
    if let Some(role) = mv.promotion() {
        out.extend_from_slice(&[b'=', role.letter() as u8]);
    }
}
