//! A position as Python has it: a small value with no past.

use super::game::Variant;
use super::kernel::{ordinary_clocks, read_single};
use super::notation::Clocks;
use super::notation::write::{self, CastlingStyle};
use super::position::attacks;
use super::{Bitboard, Game, Options, Position, Role, Verdict};
use crate::base::error::error;
use crate::simd::with_bit_instructions;
use crate::{Error, Kernel};

/// Beside a [`Position`], it has the clocks of a [`Game`], and knows how its castling is written.
#[derive(Clone, Copy)]
pub(crate) struct Snapshot {
    pub position: Position,
    pub style: CastlingStyle,
    clocks: Clocks,
}

impl Snapshot {
    /// `None` unless the text is an ordinary FEN.
    #[inline]
    pub fn of_fen(text: &[u8], options: &Options) -> Option<Self> {
        let position = read_single(text, options.kernel)?;
        Some(Self {
            position,
            style: CastlingStyle::of(options.chess960),
            clocks: ordinary_clocks(text),
        })
    }

    /// The game must be on an 8 by 8 board.
    #[inline]
    pub fn of_game(game: &Game) -> Self {
        let Variant::Standard(state, style) = &game.0 else {
            unreachable!("the size is the usual")
        };
        Self { position: state.position, style: *style, clocks: state.clocks }
    }

    /// It counts no moves, where it can help that.
    pub fn verdict(&self) -> Verdict {
        with_bit_instructions(
            #[inline(always)]
            || {
                let position = &self.position;
                if position.board.checkers(position.turn).is_any() {
                    return if position.is_mated() { Verdict::Checkmate } else { Verdict::Check };
                }
                // Nearly always a pawn can step that its king does not see, and so is not pinned.
                let lines = position.king(position.turn).map_or(
                    Bitboard::EMPTY,
                    #[inline(always)]
                    |king| attacks::of(position.our(Role::Queen), king, position.occupied()),
                );
                let free_pawns = position.board.pawns() & position.ours() & !lines;
                let can_move = (free_pawns.forward(position.turn) & !position.occupied()).is_any()
                    || !position.legal_moves().is_empty();
                Verdict::new(false, can_move.into())
            },
        )
    }

    /// The move is in SAN or UCI.
    pub fn after(&self, mv: &str) -> Result<Self, Error> {
        let (before, mv) = (&self.position, self.position.parse_move(mv)?);
        let position = before.after(mv);
        if position.ours().is_empty() {
            return Err(error!(IllegalPosition, "{} is to move, but has no piece", position.turn));
        }
        let clocks = self.clocks.after(before.turn, mv.role == Role::Pawn || before.captures(mv));
        Ok(Self { position, clocks, ..*self })
    }

    pub fn epd(&self) -> String {
        write::to_string(|out| write::epd(&self.position, self.style, Kernel::default(), out))
    }

    pub fn fen(&self) -> String {
        write::to_string(|out| {
            write::epd(&self.position, self.style, Kernel::default(), out);
            write::clocks(self.clocks, out);
        })
    }
}
