//! The moves of a game, which are noted and named while it is read.

use super::history::GameState;
use super::move_reader::marks_before;
use super::{Game, Variant};
use crate::Error;
use crate::base::error::error;
use crate::chess::notation::Clocks;
use crate::chess::notation::nags::Nags;
use crate::chess::notation::write::{self, CastlingStyle, ShortText};
use crate::chess::{Move, Options, Position, Size, notation};

/// Only a game on an 8 by 8 board has one.
#[derive(Debug)]
pub(crate) struct MainLine {
    pub moves: Vec<NotedMove>,
    /// Naming the moves takes half as long as playing them.
    pub has_san: bool,
    pub style: CastlingStyle,
    /// The position before the first move, and its clocks.
    pub start: (Position, Clocks),
    /// The length of the text of the moves that were played so far.
    pub text_read: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct NotedMove {
    /// `None` for a pass.
    pub mv: Option<Move>,
    pub san: ShortText,
    /// Where its word ends in the text of the moves.
    pub end: u32,
}

impl MainLine {
    /// Like [`Game::read`], with the main line, and the text that its moves were read from.
    pub fn read<'a>(
        board: &'a [u8],
        options: &Options,
        has_san: bool,
    ) -> Result<(Game, Self, &'a str), Error> {
        let (end, line, text) = Self::read_to_fault(board, options, has_san)?;
        Ok((end?, line, text))
    }

    /// The same for a game that may have a bad move. Its line then has the moves before that one.
    pub fn read_to_fault<'a>(
        board: &'a [u8],
        options: &Options,
        has_san: bool,
    ) -> Result<(Result<Game, Error>, Self, &'a str), Error> {
        let setup = notation::read(board, options)?;
        if setup.size != Size::STANDARD {
            return Err(error!(Unsupported, "a main line needs an 8x8 board"));
        }
        let (style, moves) =
            (CastlingStyle::of(setup.chess960), Vec::with_capacity(setup.moves.len() / 3));
        let state = GameState::<Position>::start(&setup, options)?;
        let start = (state.position, state.clocks);
        let mut line = Self { moves, has_san, style, start, text_read: 0 };
        let end = state.after_all(setup.moves, Some(&mut line));
        Ok((end.map(|end| Game(Variant::Standard(end, style))), line, setup.moves))
    }

    #[inline(always)]
    pub fn write_uci(&self, noted: &NotedMove, out: &mut Vec<u8>) {
        match noted.mv {
            Some(mv) => write::uci(mv, self.style, out),
            None => out.extend_from_slice(b"0000"),
        }
    }

    /// A move in SAN after its number. Black's move has a number only where it `starts_anew`.
    #[inline(always)]
    pub fn write_numbered(&self, ply: usize, starts_anew: bool, out: &mut Vec<u8>) {
        let (start, clocks) = &self.start;
        let number = 2 * u64::from(clocks.move_number) + start.turn().pick(0, 1) + ply as u64;
        if number.is_multiple_of(2) {
            write::number(number / 2, out);
            out.extend_from_slice(b". ");
        } else if starts_anew {
            write::number(number / 2, out);
            out.extend_from_slice(b"... ");
        }
        self.moves[ply].san.write(out);
    }

    pub fn write_movetext(&self, out: &mut Vec<u8>) {
        for ply in 0..self.moves.len() {
            self.write_numbered(ply, ply == 0, out);
            out.push(b' ');
        }
        out.truncate(out.len() - usize::from(!self.moves.is_empty()));
    }
}

impl NotedMove {
    /// `text` is that of all the moves.
    pub fn nags(&self, text: &str) -> Nags {
        marks_before(text, self.end as usize).nags
    }
}
