//! A move of a game: its names, and what it leads to.

use super::history::GameState;
use super::rules::grid::Grid;
use super::rules::{CoordMove, Played, Rules};
use super::{Game, Variant};
use crate::chess::notation::Clocks;
use crate::chess::notation::marks::Marks;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{CastlingSide, Move, Position, Report, Role, Square, Verdict};
use crate::{Error, Kernel};

/// What a side does with its turn: a legal move, or with `None` a pass. Each method takes the game
/// before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Turn(pub Option<CoordMove>);

/// What a move does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// The piece that moves. In castling it is the king.
    pub role: Role,
    /// The piece that it captures.
    pub capture: Option<Role>,
    /// What a pawn becomes.
    pub promotion: Option<Role>,
    /// The side that it castles to.
    pub castling: Option<CastlingSide>,
    /// Whether it captures en passant.
    pub is_en_passant: bool,
}

impl Effects {
    #[inline]
    fn of(mv: CoordMove, position: &impl Rules) -> Option<Self> {
        let (piece, target) = (position.piece_on(mv.from)?, position.piece_on(mv.to));
        let is_en_passant =
            piece.role == Role::Pawn && target.is_none() && mv.from.file() != mv.to.file();
        // A king castles by taking its own rook.
        let castles = target.is_some_and(|target| target.color == piece.color);
        let side = if mv.to.file() > mv.from.file() {
            CastlingSide::Kingside
        } else {
            CastlingSide::Queenside
        };
        let capture = target
            .filter(|_| !castles)
            .map(|target| target.role)
            .or(is_en_passant.then_some(Role::Pawn));
        Some(Self {
            role: piece.role,
            capture,
            promotion: mv.promotion,
            castling: castles.then_some(side),
            is_en_passant,
        })
    }
}

impl Turn {
    /// `None` for a pass.
    #[inline]
    pub fn effects(self, before: &Game) -> Option<Effects> {
        match &before.0 {
            Variant::Standard(state, _) => Effects::of(self.0?, &state.position),
            Variant::Sized(state) => Effects::of(self.0?, &state.position),
        }
    }

    /// The report after it. The game must know the positions before it, or a repetition is missed.
    pub fn report(self, before: &Game) -> Report {
        fn of<P: Rules>(turn: Turn, state: &GameState<P>, after: P) -> Report {
            let mut next = state.clone();
            next.step(Played {
                mv: turn.0,
                after,
                resets_clock: turn.clocks_after(state).halfmoves == 0,
            });
            // A side with no piece left has no move, which is all that the report needs.
            let _ = next.settle();
            next.report()
        }
        match &before.0 {
            Variant::Standard(state, _) => of(self, state, self.play_on(&state.position)),
            Variant::Sized(state) => of(self, state, self.play_on_grid(&state.position)),
        }
    }

    pub fn verdict(self, before: &Game) -> Verdict {
        match &before.0 {
            Variant::Standard(state, _) => self.play_on(&state.position).verdict(),
            Variant::Sized(state) => {
                let after = self.play_on_grid(&state.position);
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

    /// The position after it.
    pub fn write_fen(self, before: &Game, kernel: Kernel, out: &mut Vec<u8>) {
        match &before.0 {
            Variant::Standard(state, style) => {
                write::epd(&self.play_on(&state.position), *style, kernel, out);
                write::clocks(self.clocks_after(state), out);
            }
            Variant::Sized(state) => {
                write::grid_epd(&self.play_on_grid(&state.position), out);
                write::clocks(self.clocks_after(state), out);
            }
        }
    }

    /// How many of the marks are untrue. A mate is a check too.
    pub fn false_marks(self, before: &Game, marks: Marks) -> u32 {
        let captures = || match &before.0 {
            Variant::Standard(state, _) => {
                self.0.is_some_and(|mv| state.position.captures(generated(&state.position, mv)))
            }
            Variant::Sized(state) => {
                self.0.is_some_and(|mv| state.position.piece_on(mv.to).is_some())
            }
        };
        let verdict = (marks.check || marks.mate).then(|| self.verdict(before));
        u32::from(marks.capture && !captures())
            + u32::from(
                marks.check && !matches!(verdict, Some(Verdict::Check | Verdict::Checkmate)),
            )
            + u32::from(marks.mate && verdict != Some(Verdict::Checkmate))
    }

    /// The position after the move, for a mate search. `None` after a pass, which starts no mate.
    pub fn after(self, before: &Game) -> Result<Option<(Position, CastlingStyle)>, Error> {
        let (position, style) = before.standard("a mate search")?;
        Ok(self.0.map(|_| (self.play_on(&position), style)))
    }

    fn clocks_after(self, GameState { position, clocks, .. }: &GameState<impl Rules>) -> Clocks {
        let resets = |mv: CoordMove| {
            position.piece_on(mv.from).is_some_and(|piece| piece.role == Role::Pawn)
                || position.piece_on(mv.to).is_some_and(|piece| piece.color != position.turn())
        };
        clocks.after(position.turn(), self.0.is_some_and(resets))
    }

    fn play_on_grid(self, grid: &Grid) -> Grid {
        self.0.map_or_else(|| grid.pass(), |mv| grid.play(mv))
    }

    pub fn play_on(self, position: &Position) -> Position {
        self.0.map_or_else(|| position.pass(), |mv| position.after(generated(position, mv)))
    }
}

#[inline(always)]
pub(super) fn generated(position: &Position, mv: CoordMove) -> Move {
    let (from, to) = (Square::at(mv.from), Square::at(mv.to));
    let role = position.board.role_at(from).unwrap_or(Role::Pawn);
    Move { from, to, role, becomes: mv.promotion.unwrap_or(role) }
}
