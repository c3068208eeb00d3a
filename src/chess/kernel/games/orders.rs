//! Turns the moves of a game into orders, which say all that the lanes need to play them.
//!
//! The spaces of the text are found 64 bytes at a time, so no word waits for the length of the one before.

use super::record::{FLAGS, ORIGINS, RECORD, TARGET};
use crate::chess::kernel::word::{Demands, Lexicon, is_mark};
use crate::chess::position::attacks::{self, LINES};
use crate::chess::position::board::planes_of;
use crate::chess::{Bitboard, Color, Piece, Role, Square};
use crate::simd::{Routine, Simd, U64s, Vector, places_of};

/// An order's flags are its [`Demands`], and these. This is the first of three, for the planes that change.
pub(super) const PROMOTION: u16 = 1 << 8;
/// The order is the king's part of it.
pub(super) const CASTLING: u16 = 1 << 11;

pub(super) const BLOCK: usize = 64;
/// A word is loaded by its end, with this much of what comes before.
const LEAD: usize = 8;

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

    /// For a word that the lexicon lacks, which has this length with and without its mark.
    #[cold]
    #[inline(never)]
    fn write_rare<V: U64s>(
        word: u64,
        [whole, length]: [usize; 2],
        color: Color,
        record: &mut [u64],
        lane: usize,
    ) {
        let order = (whole <= LEAD).then(|| Self::of_rare(&word.to_le_bytes()[..length], color));
        order.flatten().unwrap_or(Self::UNPLAYABLE).write::<V>(record, lane);
    }
}

/// Writes an order into a lane of the records for each word of a game that White starts, and then one that
/// stops the game. It returns the number of words, unless the records have no room for them all.
pub(super) struct WriteOrders<'a> {
    pub lexicon: &'a Lexicon,
    pub moves: &'a [u8],
    /// A buffer for the moves, with room around them.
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
        padded.extend_from_slice(&[0; LEAD]);
        padded.extend_from_slice(moves);
        padded.push(b' ');
        padded.extend_from_slice(&[0; BLOCK - 1]);
        let mut free = records.chunks_exact_mut(RECORD * S::U64s::LANES);
        let (room, mut rest, mut color) = (free.len(), &padded[..], Color::White);
        // A word's start counts from its block's, so it is negative for one that began in the block before.
        let mut start = 0_isize;
        while let Some(window) = rest.first_chunk::<{ LEAD + BLOCK }>()
            && free.len() > BLOCK
        {
            let halves = window[LEAD..].as_chunks::<32>().0;
            let spaces = u64::from(places_of(&halves[0], b' '))
                | u64::from(places_of(&halves[1], b' ')) << 32;
            for (end, record) in Bitboard(spaces).map(Square::index).zip(&mut free) {
                let bytes: &[u8; LEAD] =
                    window[end..].first_chunk().expect("the lead is that long");
                let whole = (end as isize - start) as usize;
                let word = u64::from_le_bytes(*bytes)
                    .wrapping_shr(whole.wrapping_mul(8).wrapping_neg() as u32);
                let length = whole - usize::from(is_mark(bytes[LEAD - 1]));
                match lexicon.parse(word, length, color) {
                    Some(word) => {
                        Order { origins: word.origins, to: word.to, flags: word.demands.0.into() }
                            .write::<S::U64s>(record, lane)
                    }
                    None => {
                        Order::write_rare::<S::U64s>(word, [whole, length], color, record, lane)
                    }
                }
                (color, start) = (!color, end as isize + 1);
            }
            (rest, start) = (&rest[BLOCK..], start - BLOCK as isize);
        }
        let words = room - free.len();
        Order::UNPLAYABLE.write::<S::U64s>(free.next()?, lane);
        (rest.len() < LEAD + BLOCK).then_some(words)
    }
}
