//! Turns the moves of a game into orders, which say all that the lanes need to play them.
//!
//! The spaces of the text are found 64 bytes at a time, so no word waits for the length of the one before.

use super::record::{FLAGS, ORIGINS, RECORD, TARGET};
use crate::chess::kernel::word::{Demands, Lexicon, Word, first_word, is_mark};
use crate::chess::position::attacks::{self, LINES};
use crate::chess::position::board::planes_of;
use crate::chess::{Bitboard, Color, Piece, Role, Square};
use crate::simd::{Routine, Simd, U64s, Vector, wide_places};

/// An order's flags are its [`Demands`], and these. This is the first of three, for the planes that change.
pub(super) const PROMOTION: u16 = 1 << 8;
/// The order is the king's part of it.
pub(super) const CASTLING: u16 = 1 << 11;

pub(super) const BLOCK: usize = 64;
/// A word is loaded as eight bytes.
const WINDOW: usize = BLOCK + 8;

/// One move, with no look at the board.
#[derive(Clone, Copy)]
struct Order {
    /// Where the move can start, if nothing is in its way.
    origins: Bitboard,
    to: Square,
    flags: u16,
}

impl Order {
    const UNPLAYABLE: Self = Self { origins: Bitboard::EMPTY, to: Square::new(0, 0), flags: 0 };

    #[inline(always)]
    fn of(Word { origins, to, demands, .. }: Word) -> Self {
        Self { origins, to, flags: demands.0.into() }
    }

    /// Castling or a promotion. The word has no mark of check.
    fn of_rare(word: &[u8], color: Color) -> Option<Self> {
        let square = |file: u8, rank| {
            Square::from_file_and_rank(file.wrapping_sub(b'a').into(), color.pick(rank, 7 - rank))
        };
        if let b"O-O" | b"O-O-O" = word {
            let king = Demands::of(Role::King, false).0 & !Demands::MAY_CAPTURE;
            let to = square(if word.len() == 3 { b'g' } else { b'c' }, 0)?;
            return Some(Self {
                origins: square(b'e', 0)?.bit(),
                to,
                flags: u16::from(king) | CASTLING,
            });
        }
        let &[ref before @ .., file, rank, b'=', letter] = word else { return None };
        let role = Role::PROMOTIONS.into_iter().find(|role| role.letter() == char::from(letter))?;
        let to = square(file, 7).filter(|_| rank == color.pick(b'8', b'1'))?;
        let origins = match *before {
            [] => square(file, 6)?.bit(),
            [from, b'x'] => square(from, 6)?.bit() & attacks::pawn(!color, to),
            _ => return None,
        };
        let changes =
            planes_of(Piece { color, role: Role::Pawn }) ^ planes_of(Piece { color, role });
        let pawn = Demands::of(Role::Pawn, !before.is_empty());
        Some(Self { origins, to, flags: u16::from(pawn.0) | (PROMOTION * u16::from(changes)) })
    }

    #[inline(always)]
    fn write<V: U64s>(self, record: &mut [u64], lane: usize) {
        let (lanes, lane) = (V::LANES, lane % V::LANES);
        (record[ORIGINS * lanes + lane], record[FLAGS * lanes + lane]) =
            (self.origins.0, self.flags.into());
        record[TARGET * lanes + 4 * lane..][..4].copy_from_slice(&LINES[self.to.index()]);
    }

    /// For the word that starts the text, which the lexicon lacks as it stands.
    #[cold]
    #[inline(never)]
    fn write_rare<V: U64s>(
        text: &[u8],
        lexicon: &Lexicon,
        color: Color,
        record: &mut [u64],
        lane: usize,
    ) {
        let word = match &text[..first_word(text).1] {
            // It may go on past these eight bytes.
            [_, _, _, _, _, _, _, _] => &[],
            [word @ .., b'!' | b'?', b'!' | b'?'] | [word @ .., b'!' | b'?'] | word => word,
        };
        let bare =
            word.split_last().filter(|(last, _)| is_mark(**last)).map_or(word, |(_, bare)| bare);
        let usual = || lexicon.read(word, color).map(|(word, _)| Self::of(word));
        Self::of_rare(bare, color)
            .or_else(usual)
            .unwrap_or(Self::UNPLAYABLE)
            .write::<V>(record, lane);
    }
}

/// Writes an order into a lane of the records for each word of a game that White starts, and then one that
/// stops the game. It returns the number of words, unless the records have no room for them all.
pub(super) struct WriteOrders<'a> {
    pub lexicon: &'a Lexicon,
    pub moves: &'a [u8],
    /// A buffer for the moves, with room after them.
    pub padded: &'a mut Vec<u8>,
    pub records: &'a mut [u64],
    pub lane: usize,
}

impl Routine for WriteOrders<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn run<S: Simd>(self) -> Option<usize> {
        let Self { lexicon, moves, padded, records, lane } = self;
        padded.clear();
        padded.extend_from_slice(moves);
        padded.push(b' ');
        padded.extend_from_slice(&[0; WINDOW]);
        let length = RECORD * S::U64s::LANES;
        let (mut at, mut words) = (0, 0);
        while let Some(window) = padded[at..].first_chunk::<WINDOW>()
            && let Some(room) = records.get_mut(words * length..(words + BLOCK + 1) * length)
            && let block = window.first_chunk().expect("the window is longer")
            && let spaces @ 1.. = wide_places(block, b' '..=b' ')
        {
            let marks =
                wide_places(&block.map(|byte| byte | (b'+' ^ b'#')), b'+'..=b'+') & spaces >> 1;
            let (mut starts, ends) = (spaces << 1 | 1, spaces & !(marks << 1) | marks);
            let mut color = Color::ALL[words % 2];
            for (end, record) in
                Bitboard(ends).map(Square::index).zip(room.chunks_exact_mut(length))
            {
                let start = starts.trailing_zeros() as usize % BLOCK;
                let text = u64::from_le_bytes(
                    *window[start..].first_chunk().expect("the window is longer"),
                );
                match lexicon.parse(text, end.wrapping_sub(start), color) {
                    Some(word) => Order::of(word).write::<S::U64s>(record, lane),
                    None => {
                        Order::write_rare::<S::U64s>(&window[start..], lexicon, color, record, lane)
                    }
                }
                (color, starts) = (!color, starts & starts.wrapping_sub(1));
            }
            (at, words) = (at + 1 + spaces.ilog2() as usize, words + spaces.count_ones() as usize);
        }
        Order::UNPLAYABLE.write::<S::U64s>(&mut records[words * length..], lane);
        (at > moves.len()).then_some(words)
    }
}
