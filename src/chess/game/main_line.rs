//! The moves of a game, named afresh. It replays runs of them in the kernel, and keeps no history.

use super::history::{GameState, Stepper};
use super::move_reader::MoveReader;
use super::rules::{CoordMove, Played};
use super::turn::generated;
use super::{Game, Variant};
use crate::Error;
use crate::base::error::error;
use crate::chess::kernel::MoveRun;
use crate::chess::notation::nags::Nags;
use crate::chess::notation::write::{self, CastlingStyle};
use crate::chess::{Color, Move, Options, Position, Size, Verdict, notation};
use crate::simd::with_bit_instructions;

/// A game on an 8 by 8 board, before its moves are played.
pub(crate) struct MainLine<'a> {
    start: GameState<Position>,
    style: CastlingStyle,
    text: MoveReader<'a>,
}

/// One move of a main line.
pub(crate) struct Step<'a> {
    before: &'a Position,
    after: &'a Position,
    /// `None` for a pass.
    pub mv: Option<Move>,
    style: CastlingStyle,
    number: u64,
    /// The text of the moves, read as far as this one.
    text: &'a MoveReader<'a>,
}

impl<'a> MainLine<'a> {
    pub fn read(board: &'a [u8], options: &Options) -> Result<Self, Error> {
        let setup = notation::read(board, options)?;
        if setup.size != Size::STANDARD {
            return Err(error!(Unsupported, "SAN needs an 8x8 board"));
        }
        let Stepper { state: start, text, .. } = Stepper::new(&setup, options)?;
        Ok(Self { start, style: CastlingStyle::of(setup.chess960), text })
    }

    pub fn start(&self) -> Game {
        Game(Variant::Standard(self.start.clone(), self.style))
    }

    pub fn first_number(&self) -> u64 {
        self.start.clocks.move_number.into()
    }

    /// Visits each move, up to any that cannot be played. Returns the last position.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(&Step)) -> Result<Position, Error> {
        let Self { start, style, mut text } = self;
        let (mut position, mut run) = (start.position, MoveRun::new());
        let (mut plies, mut number) = (0, u64::from(start.clocks.move_number));
        with_bit_instructions(
            #[inline(always)]
            || {
                let mut next_in_run = 0;
                loop {
                    if next_in_run == 0 {
                        run.play(&position, text.rest());
                    }
                    let (mv, after) = if next_in_run < run.len() {
                        let Played { mv, after, .. } = run.played(next_in_run);
                        text.skip(run.length(next_in_run + 1) - run.length(next_in_run));
                        next_in_run = (next_in_run + 1) % MoveRun::MOST;
                        (Some(mv), after)
                    } else {
                        let Some(played) = text.play_next(&position, plies) else {
                            return Ok(position);
                        };
                        next_in_run = 0;
                        played.map(|played| (played.mv, played.after))?
                    };
                    let mv = mv.map(|mv: CoordMove| generated(&position, mv));
                    visit(&Step {
                        before: &position,
                        after: &after,
                        mv,
                        style,
                        number,
                        text: &text,
                    });
                    number += u64::from(position.turn == Color::Black);
                    (position, plies) = (after, plies + 1);
                }
            },
        )
    }
}

impl Step<'_> {
    pub fn nags(&self) -> Nags {
        self.text.marks().nags
    }

    #[inline(always)]
    pub fn write_uci(&self, out: &mut Vec<u8>) {
        match self.mv {
            Some(mv) => write::uci(mv, self.style, out),
            None => out.extend_from_slice(b"0000"),
        }
    }

    #[inline(always)]
    pub fn write_san(&self, out: &mut Vec<u8>) {
        let Some(mv) = self.mv else { return out.extend_from_slice(b"--") };
        let verdict = if self.after.is_check() { self.after.verdict() } else { Verdict::Safe };
        write::san_leading_to(verdict, self.before, mv, out);
    }

    /// The SAN after its move number. Black's move has a number only where it `starts_anew`.
    #[inline(always)]
    pub fn write_numbered(&self, starts_anew: bool, out: &mut Vec<u8>) {
        if self.before.turn == Color::White {
            write::number(self.number, out);
            out.extend_from_slice(b". ");
        } else if starts_anew {
            write::number(self.number, out);
            out.extend_from_slice(b"... ");
        }
        self.write_san(out);
    }
}
