//! A position packed into a few words, from which any of its arrays can be made later.
//!
//! NumPy holds and shuffles samples in this form. It is private, and is never stored.

use crate::Error;
use crate::chess::game::past::HISTORY;
use crate::chess::kernel::read_single;
use crate::chess::notation::write::CastlingStyle;
use crate::chess::pgn::game::PgnGame;
use crate::chess::position::board::Board;
use crate::chess::{Bitboard, Color, Game, Options, Position, Square};

/// A position, with the way that its castling is written. Its clocks are not kept.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub position: Position,
    pub style: CastlingStyle,
}

/// What AlphaZero's planes show beside the position.
pub(super) struct History {
    /// The latest first. They are empty before the start of the game.
    pub earlier: [Board; HISTORY - 1],
    /// Whether the position, and then each earlier one, has stood more than once by now.
    pub are_repeated: [bool; HISTORY],
    pub halfmoves: u32,
    pub plies: u32,
}

impl Sample {
    const WORDS: usize = 5;

    /// Reads a board of the usual size, or the last position of a game.
    #[inline(always)]
    pub fn read(text: &[u8], options: &Options) -> Result<Self, Error> {
        match read_single(text, options.kernel) {
            Some(position) => Ok(Self { position, style: CastlingStyle::of(options.chess960) }),
            None => Self::read_carefully(text, options),
        }
    }

    #[inline(never)]
    fn read_carefully(text: &[u8], options: &Options) -> Result<Self, Error> {
        let game = Game::read(text, options)
            .or_else(|error| PgnGame::read_instead(text, options, error).map(|(game, _)| game))?;
        game.standard("a sample").map(|(position, style)| Self { position, style })
    }

    /// Only the back ranks have castling rights, so the rest of their word has room for the other fields.
    #[inline(always)]
    pub fn pack(&self, out: &mut Vec<u64>) {
        let Position { board: Board([a, b, c, d]), castling, en_passant, turn, .. } = self.position;
        let en_passant = en_passant.map_or(u8::MAX, |square| square.0);
        let is_chess960 = self.style == CastlingStyle::Shredder;
        let others = u32::from_le_bytes([0, en_passant, turn.pick(0, 1), is_chess960.into()]);
        out.extend([a, b, c, d, castling.0 | u64::from(others)]);
    }

    #[inline(always)]
    fn unpack(&[a, b, c, d, rest]: &[u64; Self::WORDS]) -> Self {
        let [_, en_passant, turn, is_chess960, ..] = rest.to_le_bytes();
        let position = Position {
            board: Board([a, b, c, d]),
            castling: Bitboard(rest) & Bitboard::BACK_RANKS,
            en_passant: Square::from_index(en_passant.into()),
            turn: Color::ALL[usize::from(turn % 2)],
            ..Position::EMPTY
        };
        Self { position, style: CastlingStyle::of(is_chess960 != 0) }
    }
}

impl History {
    const WORDS: usize = 4 * (HISTORY - 1) + 2;

    #[inline(always)]
    pub fn pack(&self, out: &mut Vec<u64>) {
        out.extend_from_slice(self.earlier.map(|board| board.0).as_flattened());
        let clocks = u64::from(self.plies) << 32 | u64::from(self.halfmoves);
        out.extend([u64::from_le_bytes(self.are_repeated.map(u8::from)), clocks]);
    }

    #[inline(always)]
    fn unpack(words: &[u64; Self::WORDS]) -> Self {
        let (boards, &[.., are_repeated, clocks]) = (words.as_chunks().0, words);
        Self {
            earlier: std::array::from_fn(|age| Board(boards[age])),
            are_repeated: are_repeated.to_le_bytes().map(|byte| byte != 0),
            halfmoves: clocks as u32,
            plies: (clocks >> 32) as u32,
        }
    }
}

/// Packed samples. Either each one is followed by its history, or none is.
#[derive(Clone, Copy)]
pub(crate) struct Samples<'a> {
    pub words: &'a [u64],
    pub have_history: bool,
}

impl<'a> Samples<'a> {
    /// The number of words for each sample.
    pub fn width(have_history: bool) -> usize {
        Sample::WORDS + if have_history { History::WORDS } else { 0 }
    }

    pub fn positions(self) -> impl Iterator<Item = Sample> + 'a {
        self.rows().map(|(sample, _)| Sample::unpack(sample))
    }

    /// There are none unless they [have them](Self::have_history).
    pub(super) fn histories(self) -> impl Iterator<Item = History> + 'a {
        self.rows().filter_map(|(_, rest)| rest.first_chunk().map(History::unpack))
    }

    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = (&'a [u64; Sample::WORDS], &'a [u64])> {
        self.words
            .chunks_exact(Self::width(self.have_history))
            .filter_map(<[u64]>::split_first_chunk)
    }
}
