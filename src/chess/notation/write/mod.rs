//! Writes positions as FEN, and moves as UCI and SAN. Each function appends ASCII to a buffer.

use super::Clocks;
use crate::Kernel;
use crate::chess::game::rules::grid::Grid;
use crate::chess::game::rules::{CoordMove, Rules};
use crate::chess::kernel::WriteRanks;
use crate::chess::position::{Position, attacks};
use crate::chess::{Bitboard, Color, Coord, Move, NamedMove, Options, Piece, Role, Square};

/// How castling is written. Each style reads back the same under the options that led to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CastlingStyle {
    /// `KQkq` and `e1g1`.
    Orthodox,
    /// `KQkq` for an outermost rook, else its file; the king takes its rook.
    XFen,
    /// Always the rook's file; the king takes its rook.
    Shredder,
}

impl CastlingStyle {
    /// `names_files` is whether the text has castling rights such as `HAha`.
    pub fn of(options: &Options, names_files: bool) -> Self {
        match (options.chess960, names_files) {
            (true, _) => Self::XFen,
            (false, true) => Self::Shredder,
            (false, false) => Self::Orthodox,
        }
    }
}

pub(crate) fn to_string(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes);
    String::from_utf8(bytes).expect("names are ASCII")
}

#[inline(always)]
pub(crate) fn square(square: Square) -> [u8; 2] {
    [b'a' + square.file() as u8, b'1' + square.rank() as u8]
}

pub(crate) fn coord(coord: Coord, out: &mut Vec<u8>) {
    out.push(coord.file_letter() as u8);
    number(coord.rank() as u32 + 1, out);
}

/// Most numbers have one digit or two.
#[inline(always)]
pub(crate) fn number(number: impl Into<u64>, out: &mut Vec<u8>) {
    match number.into() {
        small @ ..100 => {
            let (digits, end) = (
                [b'0' + (small / 10) as u8, b'0' + (small % 10) as u8],
                out.len() + 1 + usize::from(small > 9),
            );
            out.extend_from_slice(&[digits[usize::from(small <= 9)], digits[1]]);
            out.truncate(end);
        }
        large => out.extend_from_slice(itoa::Buffer::new().format(large).as_bytes()),
    }
}

/// The first four fields of a FEN.
pub(crate) fn epd(position: &Position, style: CastlingStyle, kernel: Kernel, out: &mut Vec<u8>) {
    kernel.run_narrow(WriteRanks(&position.board, out));
    out.extend_from_slice(position.turn.pick(b"w ", b"b "));
    castling(position, style, out);
    match position.en_passant.map(square) {
        Some([file, rank]) => out.extend_from_slice(&[b' ', file, rank]),
        None => out.extend_from_slice(b" -"),
    }
}

pub(crate) fn grid_epd(grid: &Grid, out: &mut Vec<u8>) {
    let size = grid.size();
    for rank in (0..size.ranks()).rev() {
        let pieces: Vec<_> =
            (0..size.files()).map(|file| grid.piece_on(Coord::new(file, rank))).collect();
        for run in pieces.chunk_by(|a, b| a.is_none() && b.is_none()) {
            match run[0] {
                Some(piece) => out.push(piece.letter() as u8),
                None => number(run.len() as u32, out),
            }
        }
        out.push(if rank > 0 { b'/' } else { b' ' });
    }
    out.extend_from_slice(grid.turn().pick(b"w - -", b"b - -"));
}

/// The last two fields of a FEN.
pub(crate) fn clocks(clocks: Clocks, out: &mut Vec<u8>) {
    for clock in [clocks.halfmoves, clocks.move_number] {
        out.push(b' ');
        number(clock, out);
    }
}

fn castling(position: &Position, style: CastlingStyle, out: &mut Vec<u8>) {
    let start = out.len();
    if style == CastlingStyle::Orthodox {
        // Each letter is written, and then kept or not, since the rights are too irregular for a branch.
        for (corner, letter) in [(7, b'K'), (0, b'Q'), (63, b'k'), (56, b'q')] {
            out.push(letter);
            out.truncate(out.len() - usize::from(position.castling.0 >> corner & 1 == 0));
        }
        out.push(b'-');
        return out.truncate((start + 1).max(out.len() - 1));
    }
    for color in Color::ALL {
        let rooks = position.by_piece(Piece { color, role: Role::Rook });
        let (Some(king), mut rights) = (position.king(color), position.castling & rooks) else {
            continue;
        };
        while let Some(rook) = rights.last() {
            rights ^= rook.bit();
            let further_out =
                rooks & attacks::ray(king, rook) & !attacks::ray(rook, king) & !rook.bit();
            let letter = if style == CastlingStyle::Shredder || further_out.is_any() {
                square(rook)[0]
            } else if rook.file() > king.file() {
                b'k'
            } else {
                b'q'
            };
            out.push(color.pick(letter.to_ascii_uppercase(), letter));
        }
    }
    out.extend((out.len() == start).then_some(b'-'));
}

pub(crate) fn coord_uci(mv: CoordMove, out: &mut Vec<u8>) {
    coord(mv.from, out);
    coord(mv.to, out);
    out.extend(mv.promotion.map(|role| role.letter().to_ascii_lowercase() as u8));
}

pub(crate) fn uci(mv: Move, style: CastlingStyle, out: &mut Vec<u8>) {
    let to = if style == CastlingStyle::Orthodox { mv.to() } else { mv.to };
    out.extend_from_slice([square(mv.from), square(to)].as_flattened());
    out.extend(mv.promotion().map(|role| role.letter().to_ascii_lowercase() as u8));
}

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
        out.push(if after.count_moves() == 0 { b'#' } else { b'+' });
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
