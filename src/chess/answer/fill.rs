//! A game's position as the text of a column.

use super::column::Column;
use super::lists::{self, MoveTable};
use crate::chess::game::Variant;
use crate::chess::game::rules::Rules;
use crate::chess::game::rules::grid::Grid;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::position::movegen::ChecksAndPins;
use crate::chess::{Bitboard, Coord, Game, Position, Role};
use crate::simd::with_bit_instructions;
use crate::{Error, Kernel};

impl Game {
    /// The position as FEN. It names an en passant square only where the capture is legal.
    pub fn fen(&self) -> String {
        write::to_string(|out| self.write_column(Column::Fen, Kernel::default(), out))
    }

    /// The first four fields of the FEN, which are equal where positions repeat each other.
    pub fn epd(&self) -> String {
        write::to_string(|out| self.write_column(Column::Epd, Kernel::default(), out))
    }

    /// The legal moves as numbers, ascending: from + 64 × to + 4096 × promotion. The squares are those
    /// of the UCI name, with a1 as 0 and b1 as 1. Promotion is 0, or 1 to 4 for knight, bishop, rook
    /// and queen. Only on an 8 by 8 board.
    pub fn move_ids(&self) -> Result<Vec<u16>, Error> {
        let ((position, style), mut ids) = (self.standard("move_ids")?, Vec::new());
        MoveTable::new(&position, style).for_each_id(|id| ids.push(id));
        Ok(ids)
    }

    /// Appends nothing for a column about a move.
    pub(crate) fn write_column(&self, column: Column, kernel: Kernel, out: &mut Vec<u8>) {
        let clocks = match &self.0 {
            Variant::Standard(state, style) => {
                of_position(&state.position, *style, column, kernel, out);
                state.clocks
            }
            Variant::Sized(state) => {
                of_grid(self, &state.position, column, out);
                state.clocks
            }
        };
        if column == Column::Fen {
            write::clocks(clocks, out);
        }
    }
}

fn of_position(
    position: &Position,
    style: CastlingStyle,
    column: Column,
    kernel: Kernel,
    out: &mut Vec<u8>,
) {
    match column {
        Column::Fen | Column::Epd => write::epd(position, style, kernel, out),
        Column::Moves | Column::MovesSan | Column::MoveIds => with_bit_instructions(
            #[inline(always)]
            || {
                let table = MoveTable::new(position, style);
                match column {
                    Column::Moves => table.write_uci(out),
                    Column::MovesSan => table.write_san(out),
                    _ => table.write_ids(out),
                }
            },
        ),
        Column::Checkers => lists::squares(position.checkers(), out),
        Column::Pinned => lists::squares(ChecksAndPins::of(position).pinned, out),
        Column::KingEscapes => {
            let king = position.king(position.turn);
            lists::squares(king.map_or(Bitboard::EMPTY, |king| position.king_steps(king)), out);
        }
        Column::Attacks => lists::attacks(position, out),
        _ => {}
    }
}

fn of_grid(game: &Game, grid: &Grid, column: Column, out: &mut Vec<u8>) {
    let is_king = |coord| grid.piece_on(coord).is_some_and(|piece| piece.role == Role::King);
    match column {
        Column::Fen | Column::Epd => write::grid_epd(grid, out),
        Column::Moves => {
            let moves: Vec<_> = game.legal_moves().into_iter().map(|mv| mv.uci).collect();
            out.extend_from_slice(moves.join(" ").as_bytes());
        }
        Column::Checkers => {
            coords(grid.checkers_of(grid.turn()).iter().map(|&(coord, _)| coord), out)
        }
        Column::Pinned => coords(grid.pinned(), out),
        Column::KingEscapes => coords(grid.legal_moves(is_king).iter().map(|mv| mv.to), out),
        Column::Attacks => {
            for (from, piece) in grid.pieces() {
                write::coord(from, out);
                out.push(b':');
                coords(grid.attacks(from, piece), out);
                out.push(b';');
            }
        }
        _ => {}
    }
}

fn coords(coords: impl IntoIterator<Item = Coord>, out: &mut Vec<u8>) {
    let mut coords: Vec<_> = coords.into_iter().collect();
    coords.sort_unstable();
    for (index, coord) in coords.into_iter().enumerate() {
        out.extend((index > 0).then_some(b' '));
        write::coord(coord, out);
    }
}
