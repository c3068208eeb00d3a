//! Reads the pieces of a FEN with no loop over its characters.
//!
//! A rank has at most eight characters, so each goes into one 64-bit lane, found from a mask of the
//! slashes. Byte shuffles look up each character's planes and its width in squares. A running sum of
//! the widths gives each piece its file, which becomes a bit. Summing the bytes of a lane then
//! gathers those bits into the rank's byte of a plane.
//!
//! Every load goes through a checked slice, so nothing is read past the end of the text.

#![allow(unsafe_code, reason = "intrinsics")]

use std::arch::x86_64::*;

use crate::chess::position::board::{Board, planes_of};
use crate::chess::{Color, Piece, Role};

/// The board, and where its text ends. `None` unless a space ends it within 64 bytes.
///
/// # Safety
/// The CPU must have AVX2, BMI1, BMI2 and POPCNT.
#[inline(always)]
pub(super) unsafe fn read(text: &[u8]) -> Option<(Board, usize)> {
    // SAFETY: the caller promises the instruction set.
    unsafe {
        let [mut slashes, spaces] = separators(text)?;
        let end = spaces.trailing_zeros() as usize;
        if end == 64 || _bzhi_u64(slashes, end as u32).count_ones() != 7 {
            return None;
        }

        // The text has the eighth rank first.
        let mut starts = [0; 8];
        for rank in (0..7).rev() {
            starts[rank] = slashes.trailing_zeros() as usize + 1;
            slashes = _blsr_u64(slashes);
        }
        let mut ranks = [0; 8];
        for rank in 1..8 {
            ranks[rank] =
                i64::from_le_bytes(*text.get(starts[rank]..starts[rank] + 8)?.as_array()?);
        }
        // A short first rank may start fewer than eight bytes from the end, so load up to there.
        let start = starts[0].min(text.len() - 8);
        let first_rank = u64::from_le_bytes(*text.get(start..)?.first_chunk()?);
        ranks[0] = first_rank.wrapping_shr(8 * (starts[0] - start) as u32) as i64;

        let even = read_ranks(_mm256_setr_epi64x(ranks[0], ranks[2], ranks[4], ranks[6]));
        let odd = read_ranks(_mm256_setr_epi64x(ranks[1], ranks[3], ranks[5], ranks[7]));
        // Only if the ranks and slashes are the whole text did nothing else cut a rank short.
        if !(even.are_full & odd.are_full) || even.symbols + odd.symbols + 7 != end as u32 {
            return None;
        }

        // Each lane holds two ranks of all four planes. Turn that into eight ranks of one plane.
        let pairs = _mm256_or_si256(even.planes, _mm256_slli_epi64::<8>(odd.planes));
        let halves = _mm256_shuffle_epi8(
            pairs,
            table([0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]),
        );
        let planes = _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        Some((Board(std::mem::transmute::<__m256i, [u64; 4]>(planes)), end))
    }
}

/// Where the first 64 bytes have slashes, and where they have spaces. `None` for a text under 16 bytes.
/// It compares 32 bytes at a time, where `simd::places_of` compares 16.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
unsafe fn separators(text: &[u8]) -> Option<[u64; 2]> {
    // The two blocks overlap in a short text, which does no harm.
    let (blocks, second_start): ([__m256i; 2], _) = match text.first_chunk::<32>() {
        Some(&first) => {
            let start = (text.len() - 32).min(32);
            (bytemuck::cast([first, *text[start..].first_chunk()?]), start)
        }
        None => {
            let halves = [*text.first_chunk()?, [0; 16], *text.last_chunk()?, [0; 16]];
            (bytemuck::cast(halves), text.len() - 16)
        }
    };
    let mut masks = [0; 2];
    for (mask, separator) in masks.iter_mut().zip(*b"/ ") {
        for (block, start) in blocks.into_iter().zip([0, second_start]) {
            // SAFETY: the caller promises AVX2.
            let found = unsafe {
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(block, _mm256_set1_epi8(separator as i8)))
            };
            *mask |= u64::from(found as u32) << start;
        }
    }
    Some(masks)
}

struct Ranks {
    /// In each lane, the rank's byte of each plane, 16 bits apart.
    planes: __m256i,
    /// Whether each rank has eight squares.
    are_full: bool,
    /// The number of characters that were read.
    symbols: u32,
}

/// A slot of its own for each piece letter in lower case.
const fn slot(letter: u8) -> usize {
    ((letter + (letter >> 2 & 4)) & 15) as usize
}

/// By slot: the letter, and the planes of its role.
const LETTERS: ([u8; 16], [u8; 16]) = {
    let (mut letters, mut planes, mut index) = ([0; 16], [0; 16], 0);
    while index < Role::ALL.len() {
        let letter = b"pnbrqk"[index];
        assert!(letters[slot(letter)] == 0);
        letters[slot(letter)] = letter;
        planes[slot(letter)] = planes_of(Piece { color: Color::White, role: Role::ALL[index] });
        index += 1;
    }
    (letters, planes)
};

/// Reads four ranks. Each ends at its first character that is neither a piece nor a digit.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
unsafe fn read_ranks(text: __m256i) -> Ranks {
    // SAFETY: the caller promises AVX2.
    unsafe {
        let zero = _mm256_setzero_si256();
        let lower = _mm256_or_si256(text, _mm256_set1_epi8(0x20));
        let slots = _mm256_add_epi8(
            lower,
            _mm256_and_si256(_mm256_srli_epi64::<2>(lower), _mm256_set1_epi8(4)),
        );
        let is_piece = _mm256_cmpeq_epi8(_mm256_shuffle_epi8(table(LETTERS.0), slots), lower);
        // Saturating sends every character but the digits to a slot with no width.
        let digits = _mm256_adds_epu8(
            _mm256_xor_si256(text, _mm256_set1_epi8(0x30)),
            _mm256_set1_epi8(0x70),
        );
        let gaps =
            _mm256_shuffle_epi8(table([0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0]), digits);
        let widths = _mm256_sub_epi8(gaps, is_piece);

        let stops = _mm256_cmpeq_epi8(widths, zero);
        let inside = _mm256_andnot_si256(stops, _mm256_add_epi64(stops, _mm256_set1_epi64x(-1)));
        let widths = _mm256_and_si256(widths, inside);
        let are_full = _mm256_cmpeq_epi64(_mm256_sad_epu8(widths, zero), _mm256_set1_epi64x(8));

        let ends = _mm256_add_epi8(widths, _mm256_slli_epi64::<8>(widths));
        let ends = _mm256_add_epi8(ends, _mm256_slli_epi64::<16>(ends));
        let ends = _mm256_add_epi8(ends, _mm256_slli_epi64::<32>(ends));
        let files =
            _mm256_shuffle_epi8(table([0, 1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0]), ends);
        let files = _mm256_and_si256(files, _mm256_and_si256(is_piece, inside));

        let roles = _mm256_shuffle_epi8(table(LETTERS.1), slots);
        let straight = gather(files, roles, 1);
        let diagonal = _mm256_slli_epi64::<16>(gather(files, roles, 2));
        let short = _mm256_slli_epi64::<32>(gather(files, roles, 4));
        let black = _mm256_slli_epi64::<48>(gather(files, text, 0x20));
        Ranks {
            planes: _mm256_or_si256(
                _mm256_or_si256(straight, diagonal),
                _mm256_or_si256(short, black),
            ),
            are_full: _mm256_movemask_epi8(are_full) == -1,
            symbols: _mm256_movemask_epi8(inside).count_ones(),
        }
    }
}

/// In each lane, the sum of the `files` whose byte of `flags` has the bit.
///
/// # Safety
/// The CPU must have AVX2.
#[inline(always)]
unsafe fn gather(files: __m256i, flags: __m256i, bit: i8) -> __m256i {
    // SAFETY: the caller promises AVX2.
    unsafe {
        let chosen = _mm256_sign_epi8(files, _mm256_and_si256(flags, _mm256_set1_epi8(bit)));
        _mm256_sad_epu8(chosen, _mm256_setzero_si256())
    }
}

/// A table for a byte shuffle.
#[inline(always)]
fn table(entries: [u8; 16]) -> __m256i {
    // SAFETY: the sizes are equal, and any bytes are a vector.
    unsafe { std::mem::transmute([entries, entries]) }
}
