//! Writes the pieces of a FEN with no branch on them: gaps and pieces come too irregularly for that.
//!
//! A rank's text has at most eight characters, and the rank's occupied files settle which are digits
//! and where each letter goes. So a table gives the digits, and a byte shuffle that puts the letters
//! between them. AVX2 spells four ranks at once.

use crate::chess::position::board::{Board, planes_of};
use crate::chess::{Color, Piece, Role};
use crate::simd::{Routine, Simd};

/// The text of a rank with some set of occupied files.
#[derive(Clone, Copy)]
struct Pattern {
    /// Zero in the places of the letters.
    digits: [u8; 8],
    /// The file of the letter in each place. A shuffle turns the others to zero.
    files: [u8; 8],
    /// The place of each file's letter.
    places: [u8; 8],
    length: u8,
}

static PATTERNS: [Pattern; 256] = {
    let blank = Pattern { digits: [0; 8], files: [0x80; 8], places: [0; 8], length: 0 };
    let (mut patterns, mut occupied) = ([blank; 256], 0);
    while occupied < 256 {
        let (pattern, mut file) = (&mut patterns[occupied], 0);
        while file < 8 {
            let place = pattern.length;
            match (occupied >> file | 256 >> file).trailing_zeros() as u8 {
                0 => {
                    (pattern.files[place as usize], pattern.places[file as usize]) = (file, place);
                    file += 1;
                }
                gap => (pattern.digits[place as usize], file) = (b'0' + gap, file + gap),
            }
            pattern.length += 1;
        }
        occupied += 1;
    }
    patterns
};

/// By the planes that a piece is in.
static LETTERS: [u8; 16] = {
    let (mut letters, mut index) = ([0; 16], 0);
    while index < 12 {
        let piece = Piece { color: Color::ALL[index / 6], role: Role::ALL[index % 6] };
        letters[planes_of(piece) as usize] = b"PNBRQKpnbrqk"[index];
        index += 1;
    }
    letters
};

/// For eight ranks, each with the sign after it.
const ROOM: usize = 80;

/// Appends the first field of a FEN, and a space.
pub(crate) struct WriteRanks<'a>(pub &'a Board, pub &'a mut Vec<u8>);

impl Routine for WriteRanks<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self) {
        let Self(board, out) = self;
        let mut patterns = [&PATTERNS[0]; 8];
        for (pattern, files) in patterns.iter_mut().zip(board.occupied().0.to_le_bytes()) {
            *pattern = &PATTERNS[usize::from(files)];
        }
        let (start, ranks, mut length) = (out.len(), spell::<S>(board, &patterns), 0);
        out.extend_from_slice(&[0; ROOM]);
        let text: &mut [u8; ROOM] = out.last_chunk_mut().expect("it was just added");
        for rank in 0..8 {
            // The remainders change nothing, but they spare the checks of bounds.
            let (at, end) =
                (length % 64, length % 64 + usize::from(patterns[7 - rank].length % 16));
            text[at..][..8].copy_from_slice(&ranks[7 - rank]);
            text[end] = if rank < 7 { b'/' } else { b' ' };
            length = end + 1;
        }
        out.truncate(start + length);
    }
}

#[inline(always)]
#[allow(clippy::extra_unused_type_parameters, reason = "only x86-64 has a choice")]
fn spell<S: Simd>(board: &Board, patterns: &[&Pattern; 8]) -> [[u8; 8]; 8] {
    #[cfg(target_arch = "x86_64")]
    if S::HAS_AVX2 {
        #[allow(unsafe_code, reason = "calls the AVX2 kernel")]
        // SAFETY: `HAS_AVX2` promises AVX2.
        return unsafe { spell_avx2(board, patterns) };
    }
    let mut ranks = patterns.map(|pattern| pattern.digits);
    for square in board.occupied() {
        let add = |planes: u64, plane: &u64| planes << 1 | plane >> square.index() & 1;
        let place = patterns[square.rank()].places[square.file()];
        ranks[square.rank()][usize::from(place % 8)] =
            LETTERS[board.0.iter().rev().fold(0, add) as usize % 16];
    }
    ranks
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn spell_avx2(board: &Board, patterns: &[&Pattern; 8]) -> [[u8; 8]; 8] {
    use std::arch::x86_64::*;

    const ONES: i64 = 0x0101_0101_0101_0101;
    let rank_of_byte = _mm256_setr_epi64x(0, ONES, 2 * ONES, 3 * ONES);
    let file_of_byte = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
    let letters = _mm256_broadcastsi128_si256(bytemuck::cast(LETTERS));
    let mut halves = [_mm256_setzero_si256(); 2];
    for (half, text) in halves.iter_mut().enumerate() {
        let mut planes = _mm256_setzero_si256();
        for plane in board.0.iter().rev() {
            let ranks = _mm256_set1_epi32((plane >> (32 * half)) as i32);
            let bits = _mm256_and_si256(_mm256_shuffle_epi8(ranks, rank_of_byte), file_of_byte);
            // A match is minus one.
            planes = _mm256_sub_epi8(
                _mm256_add_epi8(planes, planes),
                _mm256_cmpeq_epi8(bits, file_of_byte),
            );
        }
        let gather = |part: fn(&Pattern) -> [u8; 8]| {
            let of = |rank: usize| i64::from_le_bytes(part(patterns[4 * half + rank]));
            _mm256_setr_epi64x(of(0), of(1), of(2), of(3))
        };
        // A shuffle reaches over two ranks.
        let odd_ranks = _mm256_setr_epi64x(0, 8 * ONES, 0, 8 * ONES);
        let files = _mm256_or_si256(gather(|pattern| pattern.files), odd_ranks);
        let placed = _mm256_shuffle_epi8(_mm256_shuffle_epi8(letters, planes), files);
        *text = _mm256_or_si256(placed, gather(|pattern| pattern.digits));
    }
    bytemuck::cast(halves)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kernel;
    use crate::chess::Square;

    #[test]
    fn every_kernel_writes_every_pattern_of_gaps() {
        let mut rng = fastrand::Rng::with_seed(1);
        for first_files in 0..=255 {
            let (mut board, mut expected) = (Board::default(), Vec::new());
            for rank in (0..8).rev() {
                let (files, mut text) = (first_files ^ (37 * rank) & 255, String::new());
                for file in 0..8 {
                    let letter = rng.choice(b"PNBRQKpnbrqk").map(|&letter| char::from(letter));
                    let letter = letter.filter(|_| files >> file & 1 == 1);
                    if let Some(piece) = letter.and_then(Piece::from_char) {
                        board = board.with(Square::new(file, rank), piece);
                    }
                    text.push(letter.unwrap_or('.'));
                }
                let count =
                    |text: String, gap: usize| text.replace(&".".repeat(gap), &gap.to_string());
                expected.push((1..=8).rev().fold(text, count));
            }
            for kernel in Kernel::available() {
                let mut text = Vec::new();
                kernel.run_narrow(WriteRanks(&board, &mut text));
                assert_eq!(String::from_utf8(text).unwrap(), expected.join("/") + " ", "{kernel}");
            }
        }
    }
}
