//! An object that only wraps the list of rows, such as `{"games": [...]}`. It may be of any size.

use super::text::extent;

/// A piece of the text around the rows.
pub(crate) enum Token<'a> {
    /// A key with its quotes, and the place of the bracket that opens its list.
    List(&'a [u8], usize),
    /// This many bytes, which open or close this many objects.
    Other(usize, isize),
    NeedsMore,
    Damaged,
}

pub(crate) fn next(data: &[u8]) -> Token<'_> {
    let is_gap = |byte: &&u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
    let gap = |from: usize| data[from..].iter().take_while(is_gap).count();
    match data.first() {
        Some(b'{') => return Token::Other(1, 1),
        Some(b'}') => return Token::Other(1, -1),
        _ if gap(0) > 0 => return Token::Other(gap(0), 0),
        _ => {}
    }
    match (data.first(), extent(data)) {
        (Some(b'"'), Some(length)) => match data.get(length + gap(length)) {
            Some(b'[') => Token::List(&data[..length], length + gap(length)),
            Some(_) => Token::Other(length, 0),
            None => Token::NeedsMore,
        },
        (Some(b'-' | b'0'..=b'9' | b't' | b'f' | b'n' | b'N' | b'I'), Some(length)) => {
            Token::Other(length, 0)
        }
        (Some(_), Some(_)) => Token::Damaged,
        (None, _) | (_, None) => Token::NeedsMore,
    }
}

/// Whether the list starts with an object or with what may be a board.
pub(crate) fn may_hold_rows(list: &[u8]) -> bool {
    match list[1..].trim_ascii_start() {
        [b'{', ..] => true,
        first @ [b'"', ..] => extent(first).is_some_and(|length| first[..length].contains(&b'/')),
        _ => false,
    }
}
