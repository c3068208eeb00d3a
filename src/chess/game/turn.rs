//! A move of a game: its names, and what it leads to.

use super::rules::{CoordMove, Rules};
use super::{Game, Variant};
use crate::Error;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Move, Position, Role, Square, Verdict};

/// What a side does with its turn: a legal move, or with `None` a pass. Each method takes the game
/// before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn(pub Option<CoordMove>);

impl Turn {
    pub fn verdict(self, before: &Game) -> Verdict {
        match &before.0 {
            Variant::Standard(state, _) => self.play_on(&state.position).verdict(),
            Variant::Sized(state) => {
                let grid = &state.position;
                let after = self.0.map_or_else(|| grid.pass(), |mv| grid.play(mv));
                Verdict::new(after.is_in_check(), after.move_count())
            }
        }
    }

    pub fn write_uci(self, before: &Game, out: &mut Vec<u8>) {
        match (&before.0, self.0) {
            (_, None) => out.extend_from_slice(b"0000"),
            (Variant::Standard(state, style), Some(mv)) => {
                write::uci(generated(&state.position, mv), *style, out)
            }
            (Variant::Sized(_), Some(mv)) => write::coord_uci(mv, out),
        }
    }

    pub fn write_san(self, before: &Game, out: &mut Vec<u8>) {
        match (&before.0, self.0) {
            (Variant::Sized(_), _) => {}
            (_, None) => out.extend_from_slice(b"--"),
            (Variant::Standard(state, _), Some(mv)) => {
                write::san(&state.position, generated(&state.position, mv), out)
            }
        }
    }

    /// The position after the move, for a mate search. `None` after a pass, which starts no mate.
    pub fn after(self, before: &Game) -> Result<Option<(Position, CastlingStyle)>, Error> {
        let (position, style) = before.standard("a mate search")?;
        Ok(self.0.map(|_| (self.play_on(&position), style)))
    }

    fn play_on(self, position: &Position) -> Position {
        self.0.map_or_else(|| position.pass(), |mv| position.after(generated(position, mv)))
    }
}

fn generated(position: &Position, mv: CoordMove) -> Move {
    let (from, to) = (Square::at(mv.from), Square::at(mv.to));
    let role = position.board.role_at(from).unwrap_or(Role::Pawn);
    Move { from, to, role, becomes: mv.promotion.unwrap_or(role) }
}
