//! Writes moves as SAN.

use super::uci::uci;
use super::words::{CastlingStyle, kept_signs, square, to_string};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, NamedMove, Position, Role, Verdict};

/// Names a move that was generated for the position.
pub(crate) fn name(position: &Position, mv: Move, style: CastlingStyle) -> NamedMove {
    NamedMove {
        uci: to_string(|out| uci(mv, style, out)),
        san: to_string(|out| san(position, mv, out)),
        generated: Some(mv),
    }
}

pub(crate) fn san(position: &Position, mv: Move, out: &mut Vec<u8>) {
    let after = position.after(mv);
    let checks = after.is_check();
    write_signed(position, mv, checks, checks && after.is_mated(), out);
}

/// Where the verdict after the move is known.
#[inline(always)]
pub(crate) fn san_leading_to(verdict: Verdict, position: &Position, mv: Move, out: &mut Vec<u8>) {
    let mates = verdict == Verdict::Checkmate;
    write_signed(position, mv, mates | (verdict == Verdict::Check), mates, out);
}

#[inline(always)]
fn write_signed(position: &Position, mv: Move, checks: bool, mates: bool, out: &mut Vec<u8>) {
    if position.castles(mv) {
        out.extend_from_slice(if mv.to.file() > mv.from.file() { b"O-O" } else { b"O-O-O" });
    } else {
        write_normal(position, mv, out);
    }
    kept_signs([(b'+', checks & !mates), (b'#', mates)], out);
}

#[inline(always)]
fn write_normal(position: &Position, mv: Move, out: &mut Vec<u8>) {
    let ([file, rank], captures, is_pawn) =
        (square(mv.from), position.captures(mv), mv.role == Role::Pawn);
    let rivals = rivals(position, mv);
    let shares_file = (rivals & Bitboard::file(mv.from.file())).is_any();
    let shares_rank = (rivals & Bitboard::rank(mv.from.rank())).is_any();
    let needs_file = is_pawn & captures | rivals.is_any() & (!shares_file | shares_rank);
    let [to_file, to_rank] = square(mv.to);
    let signs = [
        (mv.role.letter() as u8, !is_pawn),
        (file, needs_file),
        (rank, shares_file),
        (b'x', captures),
        (to_file, true),
        (to_rank, true),
    ];
    kept_signs(signs, out);
    if let Some(role) = mv.promotion() {
        out.extend_from_slice(&[b'=', role.letter() as u8]);
    }
}

/// The other pieces of its kind that could make the move. A pawn's file tells it from any.
#[inline(always)]
fn rivals(position: &Position, mv: Move) -> Bitboard {
    let lines = [attacks::knight(mv.to), attacks::diagonals(mv.to), attacks::straights(mv.to)];
    let [knight, bishop, rook] = lines;
    let reach =
        [Bitboard::EMPTY, knight, bishop, rook, bishop | rook, Bitboard::EMPTY][mv.role as usize];
    let mut rivals = reach & position.by_piece(position.our(mv.role)) & !mv.from.bit();
    for from in rivals {
        rivals &= !from.bit().only_if(position.try_after(Move { from, ..mv }).is_none());
    }
    rivals
}
