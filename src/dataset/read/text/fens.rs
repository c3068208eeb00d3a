//! Takes a run of lines that are plainly FENs, with their ends found and their encoding checked in one go.

use crate::dataset::read::rows::Rows;
use crate::dataset::read::splitter::{Step, Window};
use crate::dataset::rows::cells::Line;
use crate::simd::{places, places_of, wide_places, with_bit_instructions};

const BLOCK: usize = 64;
const FIRST_LOOK: usize = 6 * BLOCK;
const RUN_BYTES: usize = 8 << 10;
/// A run ends early at this many control characters. Its FENs would have to be very short for that.
const MOST_CONTROLS: usize = 512;

pub(super) fn take_fens(
    Window { data, line, piece_end, .. }: Window,
    rows: &mut dyn Rows,
) -> Option<Step> {
    if !data.first_chunk().is_some_and(starts_as_fen) {
        return None;
    }
    let mut lines = [Line::default(); MOST_CONTROLS];
    let mut find = |bytes: usize| {
        let count = with_bit_instructions(
            #[inline(always)]
            || find_fens(&data[..piece_end.min(bytes)], &mut lines),
        );
        (count, lines[..count].last().map_or(0, |line| line.next as usize))
    };
    // A short look comes first, so that a file with many other lines is not searched far ahead for each.
    let (count, bytes) = find(FIRST_LOOK);
    let (count, bytes) = if bytes > FIRST_LOOK / 2 { find(RUN_BYTES) } else { (count, bytes) };
    let run = &data[..bytes];
    let valid =
        str::from_utf8(run).or_else(|bad| str::from_utf8(&run[..bad.valid_up_to()])).ok()?;
    let lines = &lines[..lines[..count].partition_point(|line| line.next as usize <= valid.len())];
    let bytes = lines.last()?.next as usize;
    rows.boards(&valid[..bytes], lines, line);
    Some(Step::Took { bytes, lines: lines.len() as u64 })
}

/// Notes the first lines, up to one that may be no FEN or has a control character, and returns their number.
#[inline(always)]
fn find_fens(text: &[u8], lines: &mut [Line; MOST_CONTROLS]) -> usize {
    let (mut controls, mut found) = ([0_u16; MOST_CONTROLS + BLOCK], 0);
    for (start, block) in (0..).step_by(BLOCK).zip(text.as_chunks::<BLOCK>().0) {
        let mut mask = wide_places(block, 0..=0x1f);
        let (count, Some(room)) =
            (mask.count_ones() as usize, controls[found..].first_chunk_mut::<BLOCK>())
        else {
            break;
        };
        // Nearly every block has up to three, so that many are taken with no branch.
        for slot in &mut room[..3] {
            (*slot, mask) = (start + mask.trailing_zeros() as u16, mask & mask.wrapping_sub(1));
        }
        for slot in &mut room[3..count.max(3)] {
            (*slot, mask) = (start + mask.trailing_zeros() as u16, mask & mask.wrapping_sub(1));
        }
        found += count;
    }
    let (mut ends, mut start) = (controls[..found].iter().map(|&end| usize::from(end)), 0);
    for (count, line) in lines.iter_mut().enumerate() {
        let Some(end) = ends.next() else { return count };
        let next = match text[end] {
            b'\n' => end + 1,
            b'\r' if ends.next() == Some(end + 1) && text[end + 1] == b'\n' => end + 2,
            _ => return count,
        };
        let fen = &text[start..end];
        if !(fen.first_chunk().is_some_and(starts_as_fen) && fen[fen.len() - 1].is_ascii_graphic())
        {
            return count;
        }
        (*line, start) = (Line { end: end as u32, next: next as u32 }, next);
    }
    MOST_CONTROLS
}

/// Whether it starts with a rank and a slash. The lines of a perft suite start with `id ` or `epd ` instead.
#[inline(always)]
fn starts_as_fen(head: &[u8; 16]) -> bool {
    const LONGEST_RANK_AND_SLASH: u32 = 0x1ff;
    head[0].is_ascii_alphanumeric()
        && places(head, b'!'..=b'~') & 0b1100 == 0b1100
        && places_of(head, b'/') & LONGEST_RANK_AND_SLASH != 0
}
