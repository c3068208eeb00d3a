//! Filters on the pieces of a position. Each test takes a few instructions, so that it can run after
//! every move of a replay.

use super::game::rules::Rules;
use super::position::board::Board;
use super::{Bitboard, Color, Game, Options, Piece, Position, Role, Size, notation};
use crate::Error;
use crate::base::error::error;
use crate::simd::with_bit_instructions;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum PositionFilter {
    Position(Position),
    /// These pieces on these squares, and anything on the rest.
    Pieces(Board),
    /// The number of each colour's pieces of each role, and of all.
    Material([[usize; 6]; 2], usize),
    /// A bit for each number of pieces that will do.
    PieceCounts(u128),
    All(Vec<Self>),
    Any(Vec<Self>),
}

impl PositionFilter {
    /// No position passes it.
    pub const NOTHING: Self = Self::PieceCounts(0);

    pub fn position(text: &str, options: &Options) -> Result<Self, Error> {
        let options = reading(options)?;
        let [standard, chess960] = [false, true].map(|chess960| {
            Ok::<_, Error>(Game::read(text, &Options { chess960, ..options })?.standard("")?.0)
        });
        // One file may have games of both kinds, and the text must mean the same in all of them.
        match (standard, chess960) {
            (Ok(standard), Ok(other)) if standard != other && !options.chess960 => Err(error!(
                Malformed,
                "its castling rights hold only in Chess960; drop them, or name the rooks' files"
            )),
            (standard, chess960) => chess960.or(standard).map(Self::Position),
        }
    }

    pub fn pieces(text: &str, options: &Options) -> Result<Self, Error> {
        let options = Options { literal_colors: true, ..reading(options)? };
        let setup = notation::read(text.as_bytes(), &options)?;
        let board = Position::arrange(&setup).board;
        if board.occupied().is_empty() || !setup.moves.is_empty() {
            return Err(error!(Malformed, "expected pieces, such as white Bb3 Nf3 black Pa6"));
        }
        Ok(Self::Pieces(board))
    }

    /// From a text such as `KRPvKR`, with the letters in any order.
    pub fn material(text: &str) -> Self {
        let Some((white, black)) = text.split_once('v') else { return Self::NOTHING };
        let mut counts = [[0; 6]; 2];
        for (army, letters) in counts.iter_mut().zip([white, black]) {
            letters
                .chars()
                .filter_map(Piece::from_char)
                .for_each(|piece| army[piece.role as usize] += 1);
        }
        Self::Material(counts, counts.as_flattened().iter().sum())
    }

    pub fn piece_counts(will_do: impl Fn(u32) -> bool) -> Self {
        Self::PieceCounts((0..=64).map(|count| u128::from(will_do(count)) << count).sum())
    }

    #[inline(always)]
    pub fn passes(&self, position: &Position) -> bool {
        let board = &position.board;
        match self {
            Self::Position(sought) => sought.board == *board && sought == position,
            Self::Pieces(pieces) => board.without(Bitboard::ALL ^ pieces.occupied()) == *pieces,
            Self::Material(counts, all) => {
                board.occupied().count() == *all && has_material(board, counts)
            }
            Self::PieceCounts(counts) => counts >> board.occupied().count() & 1 != 0,
            Self::All(parts) => !any_is(false, parts, position),
            Self::Any(parts) => any_is(true, parts, position),
        }
    }
}

#[inline(never)]
fn any_is(outcome: bool, parts: &[PositionFilter], position: &Position) -> bool {
    with_bit_instructions(
        #[inline(always)]
        || parts.iter().any(|part| part.passes(position) == outcome),
    )
}

#[inline(always)]
fn has_material(board: &Board, counts: &[[usize; 6]; 2]) -> bool {
    Color::ALL.into_iter().all(|color| {
        let count = |role| (board.role(role) & board.side(color)).count();
        Role::ALL.map(count) == counts[color as usize]
    })
}

/// A sought board need not be one that a game can reach.
fn reading(options: &Options) -> Result<Options, Error> {
    if options.size != Size::STANDARD {
        return Err(error!(Unsupported, "a search for a position or pieces needs an 8x8 board"));
    }
    let Options { chess960, side_to_move, .. } = *options;
    Ok(Options { chess960, side_to_move, ..Options::default() })
}
