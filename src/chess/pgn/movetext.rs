//! Takes the moves from movetext as programs write it: numbers, moves and plain comments.
//!
//! Comments are most of its bytes, so a first pass copies all that lies between them. A second pass then sorts
//! 64 of the remaining bytes at a time into masks, in which a carry runs over every move number at once.

use super::comment::ordinary_length;
use crate::chess::{Bitboard, Square};
use crate::simd::{prefetch, wide_places};

/// The rest of a longer game is left to the scanner's usual loop.
const MOST_BYTES: usize = 8 << 10;
const BLOCK: usize = 64;
/// A move is copied as this many bytes, with the space before it.
const WORD: usize = 8;
/// Both passes work by whole blocks, for which each buffer has this much more room.
const SPARE: usize = 256 + WORD;
/// No ordinary word has this byte.
const STOP: u8 = b';';

/// The buffers of the two passes.
#[derive(Default)]
pub(super) struct MovetextReader {
    bare: Vec<u8>,
    moves: Vec<u8>,
}

impl MovetextReader {
    /// Reads from move 1 up to the first word that is not ordinary, which is mostly the result. Returns that
    /// word's place and the moves, each with a space before it. `None` if a comment comes after that word.
    #[inline(always)]
    pub fn read(&mut self, text: &[u8]) -> Option<(usize, &[u8])> {
        let most = (1 + text.len()).min(MOST_BYTES).max(self.bare.len().saturating_sub(SPARE));
        self.bare.resize(most + SPARE, 0);
        self.moves.resize(most + SPARE, 0);
        self.bare[0] = b' ';
        let Copied { length, tail, read } = without_comments(text, &mut self.bare[1..most]);
        self.bare[1 + length..][..BLOCK].fill(STOP);
        let (stop, moves) = take_moves(&self.bare, &mut self.moves);
        let unread = Some(1 + length - stop).filter(|&unread| unread <= tail)?;
        Some((read - unread, &self.moves[..moves]))
    }
}

struct Copied {
    /// Of the copy, and of its part after the last comment.
    length: usize,
    tail: usize,
    /// Of the text that it was made from.
    read: usize,
}

/// Copies the text with a space for each comment, up to a `[` or a comment that holds a brace.
#[inline(always)]
fn without_comments(text: &[u8], copy: &mut [u8]) -> Copied {
    let (mut rest, mut length, mut last_comment) = (text, 0, 0);
    loop {
        // Each step waits for the one before to find its end, so a step takes all the comments of a block.
        while let Some(window) = rest.first_chunk::<{ 2 * BLOCK }>()
            && let Some(room) = copy[length..].first_chunk_mut::<{ 2 * BLOCK }>()
            && let Some((mut opens, closes)) =
                plain_comments(window.first_chunk().expect("it is longer"))
        {
            rest.get(8 * BLOCK).inspect(|&ahead| prefetch(ahead));
            let (mut start, mut filled) = (0, 0);
            for close in Bitboard(closes).map(Square::index) {
                let between = (opens.trailing_zeros() as usize - start) % BLOCK;
                room[filled % BLOCK..][..BLOCK].copy_from_slice(&window[start..][..BLOCK]);
                room[filled % BLOCK + between] = b' ';
                (start, filled, opens) =
                    (close + 1, filled + between + 1, opens & opens.wrapping_sub(1));
            }
            (rest, length) = (&rest[closes.ilog2() as usize + 1..], length + filled);
            last_comment = length;
        }
        let (Some(block), Some(room)) =
            (rest.first_chunk::<BLOCK>(), copy[length..].first_chunk_mut::<BLOCK>())
        else {
            break;
        };
        *room = *block;
        let open = (wide_places(block, b'{'..=b'{') | wide_places(block, b'['..=b'['))
            .trailing_zeros() as usize;
        (rest, length) = (&rest[open..], length + open);
        if open < BLOCK {
            let Some(comment) = rest.strip_prefix(b"{").and_then(ordinary_length) else { break };
            (room[open], rest, length) = (b' ', &rest[1 + comment..], length + 1);
            last_comment = length;
        }
    }
    Copied { length, tail: length - last_comment, read: text.len() - rest.len() }
}

/// Where comments open and close in a block that starts outside one. `None` unless one closes there, the braces
/// take turns, and every `[` is inside a comment.
#[inline(always)]
fn plain_comments(block: &[u8; BLOCK]) -> Option<(u64, u64)> {
    let (opens, closes) = (wide_places(block, b'{'..=b'{'), wide_places(block, b'}'..=b'}'));
    // Each opening brace borrows from its closing one, which sets the bits between them.
    let inside = closes.wrapping_sub(opens);
    let faults = (inside ^ inside << 1 ^ (opens | closes))
        | (opens | wide_places(block, b'['..=b'[')) & !inside
        | closes & inside;
    (faults == 0 && closes != 0).then_some((opens, closes))
}

/// Returns where the first word starts that is not ordinary, and the length of the moves before it. The text
/// starts with a blank and ends in a block of [`STOP`]s.
#[inline(always)]
fn take_moves(text: &[u8], moves: &mut [u8]) -> (usize, usize) {
    let (mut at, mut length) = (0, 0);
    loop {
        let window: &[u8; BLOCK + WORD] = text[at..].first_chunk().expect("a stop comes first");
        let words = Words::of(window.first_chunk().expect("it is longer"), at == 0);
        let room = moves[length..].first_chunk_mut().expect("there is room");
        // A block is used up to its last blank, so no word lies in two blocks.
        let last_blank = |before: u64| (words.blanks & before | 1).ilog2() as usize;
        let used = last_blank(!0);
        if words.faults & ((1 << used) - 1) != 0 || used == 0 {
            let used = last_blank(words.faults ^ words.faults.wrapping_sub(1));
            return (at + used + 1, length + words.copy_moves(window, used, room));
        }
        (at, length) = (at + used, length + words.copy_moves(window, used, room));
    }
}

/// A bit for each byte of a block that starts with a blank.
struct Words {
    blanks: u64,
    move_starts: u64,
    /// Some byte of each word that is not ordinary, and perhaps of the one that the block cuts off.
    faults: u64,
}

impl Words {
    /// Copies the moves in the first `used` bytes of the block, and returns their length.
    #[inline(always)]
    fn copy_moves(
        &self,
        window: &[u8; BLOCK + WORD],
        used: usize,
        room: &mut [u8; SPARE],
    ) -> usize {
        let mut filled = 0_u8;
        for start in Bitboard(self.move_starts & ((1 << used) - 1)).map(Square::index) {
            let word = u64::from_le_bytes(*window[start..].first_chunk().expect("it is longer"));
            room[filled.into()..][..WORD]
                .copy_from_slice(&(word << 8 | u64::from(b' ')).to_le_bytes());
            filled += 1 + (self.blanks >> start).trailing_zeros() as u8;
        }
        filled.into()
    }

    /// Only the game's first block may start with move 1. Any later one starts another game.
    #[inline(always)]
    fn of(block: &[u8; BLOCK], is_first: bool) -> Self {
        let past = |run: u64, from: u64| run.wrapping_add(from) & !run;
        let (blanks, digits, dots) = (
            wide_places(block, 0..=b' '),
            wide_places(block, b'0'..=b'9'),
            wide_places(block, b'.'..=b'.'),
        );
        let starts = !blanks & blanks << 1;
        let after_digits = past(digits, starts & digits);
        let move_starts = starts & !digits | past(dots, after_digits) & !blanks;

        let white_ones = starts & wide_places(block, b'1'..=b'1') & dots >> 1 & !(dots >> 2);
        let letters = wide_places(&block.map(|byte| byte | 0x20), b'a'..=b'z');
        let punctuation = wide_places(block, b'$'..=b')')
            | wide_places(block, b';'..=b';')
            | wide_places(block, b'}'..=b'}');
        let too_long = [1, 2, 4].iter().fold(!blanks, |run, by| run & run >> by);
        let faults = punctuation
            | (after_digits & !dots) >> 1
            | white_ones & !(u64::from(is_first) << 1)
            | move_starts & (!letters | blanks >> 1 | too_long);
        Self { blanks, move_starts, faults }
    }
}

#[cfg(test)]
mod tests {
    use crate::chess::pgn::scan::Scanner;

    /// A scanner that keeps comments never takes this road. It keeps NAGs too, so the texts have none.
    #[test]
    fn it_finds_what_the_usual_loop_does() {
        const USUAL: [&str; 12] = [
            "e4 ",
            "Nbxd2+ ",
            "O-O\n",
            "12. ",
            "7... ",
            "1... ",
            "3.",
            "exd8=Q+\r\n",
            "{ [%clk 0:01:00] } ",
            "{a longer comment, which goes on for over 32 bytes}",
            "Qh4?! ",
            "101.",
        ];
        const ODD: [&str; 26] = [
            "1. ",
            "1.. ",
            "0-0 ",
            "1-0 ",
            "* ",
            "12 ",
            "5254 ",
            "N ",
            "D ",
            "(",
            ")",
            "{",
            "}",
            "[",
            "; x\n",
            "\n% x\n",
            "Nb1xd2+!? ",
            "é",
            "--",
            "e.p. ",
            "2",
            "e",
            "\n\n[Event \"x\"]\n",
            "{a{b}c}",
            "\0",
            "        ",
        ];
        let (mut random, mut whole) = (fastrand::Rng::with_seed(39), 0);
        let (mut quick, mut usual) = (Scanner::new(false), Scanner::new(true));
        for _ in 0..30_000 {
            let mut text = format!("[Event \"?\"]\n\n1.{}d4 ", [" ", ""][random.usize(..2)]);
            let words = if random.usize(..500) == 0 { 3000 } else { random.usize(..60) };
            for _ in 0..words {
                text += if random.usize(..words) < 1 {
                    ODD[random.usize(..26)]
                } else {
                    USUAL[random.usize(..12)]
                };
            }
            text += &format!("1/2-1/2\n\n[Event \"{}\"]\n", "x".repeat(random.usize(..200)));
            let found = |scanner: &mut Scanner| {
                let length = scanner.scan(text.as_bytes(), true);
                let moves = String::from_utf8_lossy(&scanner.moves).into_owned();
                (
                    length,
                    moves,
                    scanner.fault.take(),
                    scanner.stray_brace,
                    scanner.result(text.as_bytes()),
                )
            };
            assert_eq!(found(&mut quick), found(&mut usual), "{text:?}");
            let start = text.find("1.").unwrap();
            let read = super::MovetextReader::default()
                .read(&text.as_bytes()[start..])
                .map(|(end, _)| start + end);
            whole += usize::from(read == text.rfind("1/2-1/2"));
        }
        assert!(whole > 1500, "{whole}");
    }
}
