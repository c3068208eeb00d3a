//! Writes moves as SAN.

use super::uci::uci;
use super::words::{CastlingStyle, ShortText, square, to_string};
use crate::chess::position::attacks;
use crate::chess::{Bitboard, Move, NamedMove, Position, Role};

/// Names a move that was generated for the position.
pub(crate) fn name(position: &Position, mv: Move, style: CastlingStyle) -> NamedMove {
    NamedMove {
        uci: to_string(|out| uci(mv, style, out)),
        san: to_string(|out| san(position, mv, out)),
        generated: Some(mv),
    }
}

pub(crate) fn san(position: &Position, mv: Move, out: &mut Vec<u8>) {
    short_san(position, mv).write(out);
}

pub(crate) fn short_san(position: &Position, mv: Move) -> ShortText {
    let after = position.after(mv);
    let checks = after.is_check();
    let name = match position.castles(mv) {
        true if mv.to.file() > mv.from.file() => ShortText::of(b"O-O"),
        true => ShortText::of(b"O-O-O"),
        false => normal(position, mv, rivals(position, mv)),
    };
    name.with([(if checks && after.is_mated() { b'#' } else { b'+' }, checks)])
}

/// For a move that is no castling, promotion, en passant or mate, and that no other piece could make.
#[inline(always)]
pub(crate) fn plain_san(mv: Move, captures: bool, checks: bool) -> ShortText {
    let ([file, _], [to_file, to_rank]) = (square(mv.from), square(mv.to));
    let first = [file, b'N', b'B', b'R', b'Q', b'K'][mv.role as usize];
    let has_first = (mv.role != Role::Pawn) | captures;
    ShortText::default().with([
        (first, has_first),
        (b'x', captures),
        (to_file, true),
        (to_rank, true),
        (b'+', checks),
    ])
}

#[inline(always)]
fn normal(position: &Position, mv: Move, rivals: Bitboard) -> ShortText {
    let ([file, rank], captures, is_pawn) =
        (square(mv.from), position.captures(mv), mv.role == Role::Pawn);
    let shares_file = (rivals & Bitboard::file(mv.from.file())).is_any();
    let shares_rank = (rivals & Bitboard::rank(mv.from.rank())).is_any();
    let needs_file = is_pawn & captures | rivals.is_any() & (!shares_file | shares_rank);
    let [to_file, to_rank] = square(mv.to);
    let name = ShortText::default().with([
        (mv.role.letter() as u8, !is_pawn),
        (file, needs_file),
        (rank, shares_file),
        (b'x', captures),
        (to_file, true),
        (to_rank, true),
    ]);
    mv.promotion().map_or(name, |role| name.with([(b'=', true), (role.letter() as u8, true)]))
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
