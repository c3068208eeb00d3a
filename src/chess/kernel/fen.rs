//! Reads an ordinary FEN: six fields or four, single spaces, and a clock under 100.

use crate::chess::bitboard::Bitboard;
use crate::chess::board::{Board, planes_of};
use crate::chess::position::Position;
use crate::chess::square::Square;
use crate::chess::{Color, Piece};
use crate::simd::Simd;

/// The position may be illegal, and its castling rights are only the corners that the text names.
#[inline(always)]
pub(super) fn read<S: Simd>(text: &[u8]) -> Option<Position> {
    let (board, end) = placement::<S>(text)?;
    let [b' ', turn, b' ', rest @ ..] = &text[end..] else { return None };
    let (castling, rest) = match rest {
        [b'-', rest @ ..] => (Bitboard::EMPTY, rest),
        _ => castling(rest)?,
    };
    let (stepped_over, clocks) = match *rest {
        [b' ', b'-', ref clocks @ ..] => (None, clocks),
        [b' ', file @ b'a'..=b'h', rank @ b'1'..=b'8', ref clocks @ ..] => {
            (Some(Square::new((file - b'a').into(), (rank - b'1').into())), clocks)
        }
        _ => return None,
    };
    // Not `||`: the side to move is too irregular for a branch.
    let is_valid = ((*turn == b'w') | (*turn == b'b')) & are_plain_clocks(text, clocks.len());
    let turn = if *turn == b'b' { Color::Black } else { Color::White };
    let mut position = is_valid.then_some(Position { board, castling, turn, ..Position::EMPTY })?;
    if let Some(square) = stepped_over {
        position.en_passant = en_passant(position, square)?;
    }
    Some(position)
}

/// `None` where the square may be an oddity, as it may beside any check. A position keeps the square
/// only if it can be taken on, so the few that can have their capturers found again for a count.
#[inline(never)]
fn en_passant(position: Position, square: Square) -> Option<Option<Square>> {
    (position.may_follow_step_over(square) && position.checkers().is_empty())
        .then(|| position.capturable(square))
}

/// The board, and where its text ends.
#[inline(always)]
#[allow(clippy::extra_unused_type_parameters, reason = "only x86-64 has a choice")]
fn placement<S: Simd>(text: &[u8]) -> Option<(Board, usize)> {
    #[cfg(target_arch = "x86_64")]
    if S::HAS_AVX2 {
        #[allow(unsafe_code, reason = "calls the AVX2 kernel")]
        // SAFETY: `HAS_AVX2` promises AVX2, BMI1, BMI2 and POPCNT.
        return unsafe { super::placement_avx2::read(text) };
    }
    portable_placement(text)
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

#[inline(always)]
fn castling(text: &[u8]) -> Option<(Bitboard, &[u8])> {
    let (mut rooks, mut length) = (Bitboard::EMPTY, 0);
    for (letter, file, rank) in [(b'K', 7, 0), (b'Q', 0, 0), (b'k', 7, 7), (b'q', 0, 7)] {
        let stated = *text.get(length)? == letter;
        rooks |= Square::new(file, rank).bit().only_if(stated);
        length += usize::from(stated);
    }
    rooks.is_any().then(|| (rooks, &text[length..]))
}

/// Whether the last `length` bytes are nothing, or two numbers with the first under 100.
/// It tests eight bytes at once, in one word.
#[inline(always)]
fn are_plain_clocks(text: &[u8], length: usize) -> bool {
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
