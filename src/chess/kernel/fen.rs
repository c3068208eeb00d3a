//! Reads an ordinary FEN: six fields or four, single spaces, and a clock under 100.

use crate::chess::notation::Clocks;
use crate::chess::position::board::{Board, planes_of};
use crate::chess::{Bitboard, Color, Piece, Position, Square};
use crate::simd::Simd;

/// What a FEN says after its pieces.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    pub turn: Color,
    /// Only the corners that the text names.
    pub castling: Bitboard,
    pub stepped_over: Option<Square>,
}

/// Reads on from the `end` of the pieces.
#[inline(always)]
pub(super) fn fields(text: &[u8], end: usize) -> Option<Fields> {
    // Nothing branches on the side to move or on the rights, which are too irregular for that.
    let fields = word_at(text, end)?;
    let side = fields as u32 & 0xff_ffff;
    let is_black = side == u32::from_le_bytes(*b" b \0");
    let (castling, length) = castling(fields >> 24)?;
    let (stepped_over, clocks) = match *text.get(end + 3 + length..)? {
        [b' ', b'-', ref clocks @ ..] => (None, clocks),
        [b' ', file @ b'a'..=b'h', rank @ b'1'..=b'8', ref clocks @ ..] => {
            (Some(Square::new((file - b'a').into(), (rank - b'1').into())), clocks)
        }
        _ => return None,
    };
    let is_valid = (is_black | (side == u32::from_le_bytes(*b" w \0")))
        & are_ordinary_clocks(text, clocks.len());
    let turn = if is_black { Color::Black } else { Color::White };
    is_valid.then_some(Fields { turn, castling, stepped_over })
}

/// Those of a FEN that the kernel has read, which has two short numbers or none.
#[inline]
pub(crate) fn ordinary_clocks(fen: &[u8]) -> Clocks {
    let mut numbers = fen.rsplit(|&byte| byte == b' ').map_while(|word| {
        word.iter().try_fold(0, |number, &byte| Some(10 * number + char::from(byte).to_digit(10)?))
    });
    let move_number = numbers.next().unwrap_or(1).max(1);
    Clocks { move_number, halfmoves: numbers.next().unwrap_or(0) }
}

/// `None` where the square may be an oddity, as it may beside any check. A position keeps the square
/// only if it can be taken on, so the few that can have their capturers found again for a count.
/// It is also `None` where only pinned pawns attack the square, which a Zobrist key must know.
#[inline(never)]
pub(super) fn after_step_over(position: Position, square: Square) -> Option<Position> {
    if !position.may_follow_step_over(square) || position.checkers().is_any() {
        return None;
    }
    let en_passant = position.capturable(square);
    (en_passant.is_some() || position.pawns_attacking(square).is_empty())
        .then_some(Position { en_passant, ..position })
}

/// The board, which may be illegal, and where its text ends. With no end, the board is of no use.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters, reason = "only x86-64 has a choice")]
pub(super) fn placement<S: Simd>(text: &[u8]) -> (Board, Option<u8>) {
    let split = |read: Option<(Board, usize)>| {
        read.map_or((Board::default(), None), |(board, end)| (board, Some(end as u8)))
    };
    #[cfg(target_arch = "x86_64")]
    if S::HAS_VBMI2 {
        #[allow(unsafe_code, reason = "calls the AVX-512 kernel")]
        // SAFETY: `HAS_VBMI2` promises all that it needs.
        return unsafe { super::placement_avx512::read(text) };
    } else if S::HAS_AVX2 {
        #[allow(unsafe_code, reason = "calls the AVX2 kernel")]
        // SAFETY: `HAS_AVX2` promises AVX2, BMI1, BMI2 and POPCNT.
        return split(unsafe { super::placement_avx2::read(text) });
    }
    split(portable_placement(text))
}

#[inline(always)]
fn portable_placement(text: &[u8]) -> Option<(Board, usize)> {
    /// For each character: a piece's planes, 16 bits apart, and the number of squares covered.
    static SYMBOLS: [(u64, u8); 256] = {
        let mut symbols = [(0, 0); 256];
        let mut byte = 0_u8;
        while byte < 128 {
            if let Some(piece) = Piece::from_char(byte as char) {
                let spread = (planes_of(piece) as u64 * 0x2000_4000_8001) & 0x0001_0001_0001_0001;
                symbols[byte as usize] = (spread, 1);
            } else if let b'1'..=b'8' = byte {
                symbols[byte as usize] = (0, byte - b'0');
            }
            byte += 1;
        }
        symbols
    };

    let (mut planes, mut at) = ([0_u64; 4], 0);
    for separator in *b"/////// " {
        let (mut rank, mut file) = (0_u64, 0);
        while file < 8 {
            let (piece, width) = SYMBOLS[usize::from(*text.get(at)?)];
            if width == 0 {
                return None;
            }
            rank |= piece << file;
            file += width;
            at += 1;
        }
        if file != 8 || *text.get(at)? != separator {
            return None;
        }
        at += 1;
        for (index, plane) in planes.iter_mut().enumerate() {
            *plane = *plane << 8 | rank >> (16 * index) & 0xff;
        }
    }
    Some((Board(planes), at - 1))
}

/// The eight bytes from `start` on, with zeros past the end.
#[inline(always)]
fn word_at(text: &[u8], start: usize) -> Option<u64> {
    let from = start.min(text.len().checked_sub(8).filter(|_| start < text.len())?);
    let word = u64::from_le_bytes(*text.get(from..)?.first_chunk()?);
    Some(word.wrapping_shr(8 * (start - from) as u32))
}

/// The rooks of the castling field that starts the word, and its length, by a perfect hash.
#[inline(always)]
fn castling(word: u64) -> Option<(Bitboard, usize)> {
    const fn slot(field: u64) -> usize {
        ((field as u32).wrapping_mul(0xafbd_67f9) >> 27) as usize
    }
    /// Each of the sixteen fields, and its rooks.
    static FIELDS: [(u64, u64); 32] = {
        let (mut fields, mut rights) = ([(u64::MAX, 0); 32], 0);
        while rights < 16 {
            let (mut field, mut rooks, mut right) = (0, 0, 4);
            while right > 0 {
                right -= 1;
                if rights >> right & 1 == 1 {
                    field = field << 8 | b"KQkq"[right] as u64;
                    rooks |= 1 << [7, 0, 63, 56][right];
                }
            }
            field = if field == 0 { b'-' as u64 } else { field };
            assert!(fields[slot(field)].0 == u64::MAX);
            fields[slot(field)] = (field, rooks);
            rights += 1;
        }
        fields
    };

    // Of the characters that may be here, only a space lacks both of these bits.
    let spaces = !(word | word << 6) & 0x40_4040_4040;
    let length = (spaces | 1 << 40).trailing_zeros() / 8;
    let field = word & ((1 << (8 * length)) - 1);
    let (known, rooks) = FIELDS[slot(field)];
    (known == field).then_some((Bitboard(rooks), length as usize))
}

/// Whether the last `length` bytes are nothing, or two numbers with the first under 100.
/// It tests eight bytes at once, in one word.
#[inline(always)]
fn are_ordinary_clocks(text: &[u8], length: usize) -> bool {
    const ONES: u64 = 0x0101_0101_0101_0101;
    let (Some(&last), 4..=8) = (text.last_chunk(), length) else { return length == 0 };
    let unused = 8 * (8 - length);
    let word = u64::from_le_bytes(last) >> unused;
    // A digit becomes 0 to 9, which alone stays under 0x80 when 0x76 is added.
    let value = word ^ ((ONES * 0x30) >> unused);
    let not_digits = (((value & (ONES * 0x7f)) + ONES * 0x76) | value) & (ONES * 0x80);
    let has_spaces = |at: u64| (not_digits == at << 7) & (word & (at * 0xff) == at * 0x20);
    has_spaces(0x0001_0001) | (has_spaces(0x0100_0001) & (length > 4))
}
