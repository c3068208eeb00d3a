//! Writes positions as FEN.

use super::words::{CastlingStyle, ShortText, number, square};
use crate::Kernel;
use crate::chess::game::rules::Rules;
use crate::chess::game::rules::grid::Grid;
use crate::chess::kernel::WriteRanks;
use crate::chess::notation::Clocks;
use crate::chess::{Color, Coord, Position};

/// The first four fields of a FEN.
pub(crate) fn epd(position: &Position, style: CastlingStyle, kernel: Kernel, out: &mut Vec<u8>) {
    kernel.run_narrow(WriteRanks(&position.board, out));
    let turn = position.turn.pick(b"w ", b"b ");
    if style == CastlingStyle::Orthodox && position.en_passant.is_none() {
        ShortText::of(turn).then(orthodox_rights(position)).write(out);
        return out.extend_from_slice(b" -");
    }
    out.extend_from_slice(turn);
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

/// The numbers of one or two digits, each with a space before it.
static SPACED: [ShortText; 100] = {
    let (mut texts, mut number) = ([ShortText::EMPTY; 100], 0);
    while number < 100 {
        let (tens, units) = (b'0' + number / 10, b'0' + number % 10);
        texts[number as usize] =
            ShortText::EMPTY.with([(b' ', true), (tens, number > 9), (units, true)]);
        number += 1;
    }
    texts
};

/// The last two fields of a FEN.
pub(crate) fn clocks(clocks: Clocks, out: &mut Vec<u8>) {
    if let (Some(&first), Some(&second)) =
        (SPACED.get(clocks.halfmoves as usize), SPACED.get(clocks.move_number as usize))
    {
        return first.then(second).write(out);
    }
    for clock in [clocks.halfmoves, clocks.move_number] {
        out.push(b' ');
        number(clock, out);
    }
}

/// The third field of a FEN.
pub(crate) fn castling(position: &Position, style: CastlingStyle, out: &mut Vec<u8>) {
    if style == CastlingStyle::Orthodox {
        return orthodox_rights(position).write(out);
    }
    let start = out.len();
    for color in Color::ALL {
        let mut rights = position.castling & position.by_color(color);
        while let Some(rook) = rights.last() {
            rights ^= rook.bit();
            let file = square(rook)[0];
            out.push(color.pick(file.to_ascii_uppercase(), file));
        }
    }
    out.extend((out.len() == start).then_some(b'-'));
}

#[inline(always)]
fn orthodox_rights(position: &Position) -> ShortText {
    /// By a bit for each corner, in the order of the letters.
    static RIGHTS: [ShortText; 16] = {
        let (mut texts, mut set) = ([ShortText::EMPTY; 16], 0);
        while set < 16 {
            let letters = [
                (b'K', set & 1 > 0),
                (b'Q', set & 2 > 0),
                (b'k', set & 4 > 0),
                (b'q', set & 8 > 0),
            ];
            texts[set] = ShortText::EMPTY.with(letters).with([(b'-', set == 0)]);
            set += 1;
        }
        texts
    };
    let rooks = position.castling.0;
    RIGHTS[(rooks >> 7 & 1 | (rooks & 1) << 1 | rooks >> 63 << 2 | (rooks >> 56 & 1) << 3) as usize]
}
