//! Keeps users' text as text, in each format.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Appends a word as two pieces that overlap, since a call to copy it would cost more.
#[inline(always)]
pub(crate) fn put_word(bytes: &mut Vec<u8>, word: &[u8]) {
    let end = bytes.len() + word.len();
    match (word.first_chunk::<4>(), word.last_chunk::<4>()) {
        (Some(first), Some(last)) if word.len() <= 8 => {
            bytes.extend_from_slice(first);
            bytes.truncate(end - 4);
            bytes.extend_from_slice(last);
        }
        (None, _) if word.len() == 2 => bytes.extend_from_slice(&[word[0], word[1]]),
        (None, _) => word.iter().for_each(|&byte| bytes.push(byte)),
        _ => bytes.extend_from_slice(word),
    }
}

pub(crate) const BLOCK: usize = 32;

/// Appends the start of a text. A block of a fixed size is copied with no call, and then cut.
#[inline(always)]
pub(crate) fn put_start(bytes: &mut Vec<u8>, text: &[u8], length: usize) {
    let end = bytes.len() + length;
    match (text.first_chunk::<BLOCK>(), text.first_chunk::<{ 3 * BLOCK }>()) {
        (Some(block), _) if length <= BLOCK => bytes.extend_from_slice(block),
        (_, Some(blocks)) if length <= 3 * BLOCK => bytes.extend_from_slice(blocks),
        _ => bytes.extend_from_slice(&text[..length]),
    }
    bytes.truncate(end);
}

/// Whether any byte passes the test. It takes whole blocks and never stops early, so that it is vectorised.
#[inline(always)]
fn any(text: &str, test: impl Fn(u8) -> bool) -> bool {
    let in_block = |block: &[u8]| block.iter().fold(false, |found, &byte| found | test(byte));
    match (text.as_bytes().as_chunks::<16>(), text.as_bytes().last_chunk::<16>()) {
        ((blocks, _), Some(last)) => {
            blocks.iter().fold(in_block(last), |found, block| found | in_block(block))
        }
        (_, None) => in_block(text.as_bytes()),
    }
}

/// Whether JSON has nothing to escape in it, but for the bytes that are let pass.
#[inline(always)]
pub(crate) fn is_plain_json(text: &str, passes: impl Fn(u8) -> bool) -> bool {
    !any(text, |byte| ((byte < b' ') | (byte == b'"') | (byte == b'\\')) & !passes(byte))
}

/// Most text needs only a copy. For a FEN that takes 40% of the time of `serde_json`.
#[inline]
pub(crate) fn json_string(bytes: &mut Vec<u8>, text: &str) {
    if !is_plain_json(text, |_| false) {
        // Writing to a vector cannot fail.
        let _ = serde_json::to_writer(bytes, text);
    } else {
        bytes.push(b'"');
        bytes.extend_from_slice(text.as_bytes());
        bytes.push(b'"');
    }
}

/// A cell that a spreadsheet would run as a formula gets a `'` before it. A number does not.
/// The `csv` crate has no such guard, and takes twice as long over a FEN.
#[inline]
pub(crate) fn csv_cell(bytes: &mut Vec<u8>, text: &str, delimiter: u8) {
    let first = text.bytes().find(|&byte| byte != b' ');
    let is_formula =
        matches!(first, Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')) && !is_number(text);
    // In TSV a quote is text, except at the start of a cell.
    let quote = if delimiter == b'\t' && first != Some(b'"') { delimiter } else { b'"' };
    let needs_quotes = matches!(text.as_bytes(), [b' ', ..] | [.., b' '])
        || any(text, |byte| {
            (byte == delimiter) | (byte == quote) | (byte == b'\n') | (byte == b'\r')
        });
    if !needs_quotes {
        bytes.extend(is_formula.then_some(b'\''));
        return put_word(bytes, text.as_bytes());
    }
    bytes.push(b'"');
    bytes.extend(is_formula.then_some(b'\''));
    // Each byte is written twice, and only a quote keeps its copy. That needs no branch.
    let mut end = bytes.len();
    bytes.resize(end + 2 * text.len(), 0);
    let room = &mut bytes[..];
    for byte in text.bytes() {
        room[end..end + 2].copy_from_slice(&[byte, b'"']);
        end += 1 + usize::from(byte == b'"');
    }
    bytes.truncate(end);
    bytes.push(b'"');
}

/// Whether [`csv_cell`] is sure to copy a text as it is, if it has no quote, delimiter or line end.
#[inline(always)]
pub(crate) fn needs_no_guard(text: &[u8]) -> bool {
    match (text.first(), text.last()) {
        (Some(&first), Some(&last)) => {
            (first >= b'0') & !matches!(first, b'=' | b'@') & (last != b' ')
        }
        _ => true,
    }
}

/// `-` and `--` count too: PGN writes them for a game with no round and for a pass, and they run nothing.
fn is_number(text: &str) -> bool {
    let digits = text.strip_prefix(['+', '-']).unwrap_or("x");
    digits.is_empty()
        || text == "--"
        || (digits.starts_with(|c: char| c.is_ascii_digit() || c == '.')
            && digits.replace(',', ".").parse::<f64>().is_ok())
}

/// For a terminal: one line of at most `width` columns, with no control character.
pub(crate) fn printable(text: &str, width: usize) -> String {
    let shown = text.chars().map(|c| match c {
        '\n' | '\r' | '\t' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ if c.is_control() => '\u{fffd}',
        _ => c,
    });
    let shown: String = shown.collect();
    if shown.width() <= width {
        return shown;
    }
    let mut room = width - 1;
    let fits =
        |c: &char| room.checked_sub(c.width().unwrap_or(0)).map(|left| room = left).is_some();
    shown.chars().take_while(fits).chain(['…']).collect()
}
