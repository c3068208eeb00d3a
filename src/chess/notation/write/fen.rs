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

/// The third field of a FEN.
pub(crate) fn castling(position: &Position, style: CastlingStyle, out: &mut Vec<u8>) {
    if style == CastlingStyle::Orthodox {
        let rights = [(b'K', 7), (b'Q', 0), (b'k', 63), (b'q', 56)];
        let [a, b, c, d] =
            rights.map(|(letter, corner)| (letter, position.castling.0 >> corner & 1 == 1));
        return ShortText::default()
            .with([a, b, c, d, (b'-', !(a.1 | b.1 | c.1 | d.1))])
            .write(out);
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
