//! Reads the pieces of a FEN in one vector, with byte compress and permute (VBMI2) and GFNI.
//!
//! Compressing gives the places of the slashes, and a permute then moves each rank into a 64-bit lane.
//! A running sum of the characters' widths gives each piece its file, as a bit. A lane is now two
//! 8 by 8 matrices of bits, characters by files and characters by planes, and their product is the
//! rank's byte of each plane.

use std::arch::x86_64::*;

use bytemuck::cast;

use crate::chess::Piece;
use crate::chess::position::board::{Board, planes_of};

const ONES: i64 = 0x0101_0101_0101_0101;

/// For each ASCII character, the squares that it covers, and above those a piece's planes.
const SYMBOLS: [[u8; 64]; 2] = {
    let (mut symbols, mut byte) = ([[0; 64]; 2], 0_u8);
    while byte < 128 {
        symbols[byte as usize / 64][byte as usize % 64] = match Piece::from_char(byte as char) {
            Some(piece) => planes_of(piece) << 4 | 1,
            None if matches!(byte, b'1'..=b'8') => byte - b'0',
            None => 0,
        };
        byte += 1;
    }
    symbols
};

/// A vector whose byte at each place is this function of it.
macro_rules! bytes {
    (|$place:ident| $byte:expr) => {
        cast::<[u8; 64], __m512i>(
            const {
                let (mut bytes, mut $place) = ([0; 64], 0_u8);
                while $place < 64 {
                    bytes[$place as usize] = $byte;
                    $place += 1;
                }
                bytes
            },
        )
    };
}

/// The board, and where its text ends. Without that, which takes a space within 64 bytes, the board is
/// of no use. No branch or mask waits for that test, since the chain of instructions is long enough.
#[target_feature(enable = "bmi1,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vbmi,avx512vbmi2,gfni")]
#[inline]
pub(super) fn read(text: &[u8]) -> (Board, Option<u8>) {
    let present = _bzhi_u64(!0, text.len().min(64) as u32);
    #[allow(unsafe_code, reason = "a masked load")]
    // SAFETY: only the bytes of the mask are read, and those are in the slice.
    let text = unsafe { _mm512_maskz_loadu_epi8(present, text.as_ptr().cast()) };
    let places_of = |byte: u8| _mm512_cmpeq_epi8_mask(text, _mm512_set1_epi8(byte as i8));
    let spaces = places_of(b' ');
    let separators = places_of(b'/') | spaces;
    let symbols = _mm512_permutex2var_epi8(cast(SYMBOLS[0]), text, cast(SYMBOLS[1]));

    // Each rank is read backwards from its separator, so that a lane starts with the h-file.
    let ends = _mm512_maskz_compress_epi8(separators, bytes!(|place| place));
    let places = _mm512_permutexvar_epi8(bytes!(|place| place / 8), ends);
    let places = _mm512_sub_epi8(places, bytes!(|place| place % 8 + 1));
    let before = bytes!(|place| if place < 8 { 64 } else { place / 8 - 1 });
    let before = _mm512_permutex2var_epi8(ends, before, _mm512_set1_epi8(-1));
    let inside = _mm512_cmpgt_epi8_mask(places, before);
    let ranks = _mm512_maskz_permutexvar_epi8(inside, places, symbols);

    let widths = _mm512_and_si512(ranks, _mm512_set1_epi8(15));
    let covered = _mm512_mullo_epi64(widths, _mm512_set1_epi64(ONES));
    let files =
        _mm512_permutexvar_epi8(covered, bytes!(|place| 256_u16.unbounded_shr(place as u32) as u8));

    let transpose = |matrix, order| _mm512_gf2p8affine_epi64_epi8::<0>(order, matrix);
    let by_plane = transpose(ranks, bytes!(|place| 1 << (place % 8)));
    let by_file = transpose(files, bytes!(|place| 128 >> (place % 8)));
    let product = _mm512_gf2p8affine_epi64_epi8::<0>(by_plane, by_file);
    // The text has the eighth rank first.
    let planes =
        _mm512_permutexvar_epi8(bytes!(|place| 8 * (7 - place % 8) + 4 + place / 8 % 4), product);

    let (end, is_ascii) = (spaces.trailing_zeros(), !_mm512_movepi8_mask(text));
    let known = _mm512_test_epi8_mask(symbols, symbols) & is_ascii | separators;
    let full = _mm512_cmpeq_epi8_mask(covered, _mm512_set1_epi8(8)) | !0x8080_8080_8080_8080;
    let is_sound = (_pdep_u64(1 << 7, separators).trailing_zeros() == end)
        & (end < 64)
        & (known.trailing_ones() > end)
        & (inside.count_ones() + 7 == end)
        & (full == !0);
    (Board(cast(_mm512_castsi512_si256(planes))), is_sound.then_some(end as u8))
}
