//! What the notations are spelled with: squares, numbers, and a style of castling.

use crate::chess::{Coord, Move, Square};

/// How castling is written. Each style reads back the same with no option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CastlingStyle {
    /// `KQkq` and `e1g1`.
    Orthodox,
    /// For Chess960: a right is its rook's file, as in `HAha`, and the king takes its rook.
    Shredder,
}

impl CastlingStyle {
    pub fn of(chess960: bool) -> Self {
        if chess960 { Self::Shredder } else { Self::Orthodox }
    }

    /// The second square in the UCI name of a generated move.
    #[inline(always)]
    pub fn target(self, mv: Move) -> Square {
        if self == Self::Orthodox { mv.to() } else { mv.to }
    }
}

pub(crate) fn to_string(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes);
    String::from_utf8(bytes).expect("names are ASCII")
}

#[inline(always)]
pub(crate) fn square(square: Square) -> [u8; 2] {
    [b'a' + square.file() as u8, b'1' + square.rank() as u8]
}

#[inline(always)]
pub(crate) fn coord(coord: Coord, out: &mut Vec<u8>) {
    out.push(coord.file_letter() as u8);
    number(coord.rank() as u32 + 1, out);
}

/// Up to seven signs in one number, with their count in its highest byte.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShortText(u64);

impl ShortText {
    pub(super) const EMPTY: Self = Self(0);

    /// Each sign comes with whether it is kept. That varies too irregularly for a branch.
    #[inline(always)]
    pub(super) const fn with<const N: usize>(self, signs: [(u8, bool); N]) -> Self {
        let (mut text, mut length, mut index) = (self.0 << 8 >> 8, self.0 >> 56, 0);
        while index < N {
            let (sign, is_kept) = signs[index];
            text |= (sign as u64 * is_kept as u64) << (8 * length);
            (length, index) = (length + is_kept as u64, index + 1);
        }
        Self(text | length << 56)
    }

    /// The two together must fit.
    #[inline(always)]
    pub(super) fn then(self, next: Self) -> Self {
        Self(self.0 + ((next.0 << 8 >> 8) << (8 * (self.0 >> 56))) + (next.0 >> 56 << 56))
    }

    #[inline(always)]
    pub(crate) fn of<const N: usize>(text: &[u8; N]) -> Self {
        Self::default().with(text.map(|sign| (sign, true)))
    }

    #[inline(always)]
    pub(crate) fn write(self, out: &mut Vec<u8>) {
        let end = out.len() + (self.0 >> 56) as usize;
        out.extend_from_slice(&self.0.to_le_bytes());
        out.truncate(end);
    }
}

/// With a separator between them.
pub(crate) fn numbers(numbers: &[u16], separator: u8, out: &mut Vec<u8>) {
    for &each in numbers {
        number(each, out);
        out.push(separator);
    }
    out.truncate(out.len() - usize::from(!numbers.is_empty()));
}

/// Most numbers have one digit or two.
#[inline(always)]
pub(crate) fn number(number: impl Into<u64>, out: &mut Vec<u8>) {
    match number.into() {
        small @ ..100 => {
            let (digits, end) = (
                [b'0' + (small / 10) as u8, b'0' + (small % 10) as u8],
                out.len() + 1 + usize::from(small > 9),
            );
            out.extend_from_slice(&[digits[usize::from(small <= 9)], digits[1]]);
            out.truncate(end);
        }
        large => out.extend_from_slice(itoa::Buffer::new().format(large).as_bytes()),
    }
}

#[inline(always)]
pub(crate) fn signed(signed: i64, out: &mut Vec<u8>) {
    if signed < 0 {
        out.push(b'-');
    }
    number(signed.unsigned_abs(), out);
}

/// A hash, as 16 hex digits.
pub(crate) fn key(key: u64, out: &mut Vec<u8>) {
    let digit = |place: usize| b"0123456789abcdef"[(key >> (60 - 4 * place)) as usize % 16];
    out.extend(std::array::from_fn::<_, 16, _>(digit));
}
