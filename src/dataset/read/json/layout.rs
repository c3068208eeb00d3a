//! Where each value of a JSON file starts and ends.

use super::text::extent;
use super::wrapper::{self, Token};
use crate::dataset::read::limits::WINDOW_BYTES;
use crate::dataset::read::lines::{first_line, trim};

/// The data after its space, and after any lines of comment.
pub(crate) fn after_comments(mut data: &[u8]) -> &[u8] {
    loop {
        data = data.trim_ascii_start();
        match first_line(data, false) {
            Some((line, length)) if is_comment(line) => data = &data[length..],
            _ => return data,
        }
    }
}

/// JSON has no comments, but files of it do, and the fences of Markdown.
pub(super) fn is_comment(line: &[u8]) -> bool {
    matches!(line, [b'#', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..])
}

/// How values follow each other.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum JsonLayout {
    /// One on each line, so a bad line costs only itself.
    Lines,
    /// Over any lines, with no array around them.
    Loose,
    Array {
        closed: bool,
    },
    /// In each list that has this key, inside this many objects.
    Wrapped {
        key: Vec<u8>,
        depth: isize,
        in_list: bool,
    },
}

pub(crate) enum Next<'a> {
    Value(&'a [u8]),
    /// This many bytes of punctuation or space.
    Gap(usize),
    /// A list of objects in a wrapper, under another key than the rows, and its length with that key.
    OtherList(&'a [u8], usize),
    NeedsMore,
    Damaged(String),
}

impl JsonLayout {
    pub fn check_end(&self) -> Result<(), String> {
        match self {
            Self::Array { closed: false } | Self::Wrapped { in_list: true, .. } => {
                Err("the JSON array is never closed".into())
            }
            Self::Wrapped { depth: 1.., .. } => {
                Err("the object around the rows is never closed".into())
            }
            _ => Ok(()),
        }
    }

    pub fn next<'a>(&mut self, data: &'a [u8], at_end: bool) -> Next<'a> {
        if *self == Self::Lines {
            return first_line(data, at_end).map_or(Next::NeedsMore, |(line, length)| {
                let is_blank = || str::from_utf8(line).is_ok_and(|line| trim(line).is_empty());
                if !line.starts_with(b"{") && is_blank() || is_comment(line) {
                    Next::Gap(length)
                } else {
                    Next::Value(&data[..length])
                }
            });
        }
        let gap =
            data.iter().take_while(|&&byte| byte.is_ascii_whitespace() || byte == b',').count();
        match (data.first(), &mut *self) {
            _ if gap > 0 => return Next::Gap(gap),
            (
                Some(b']'),
                Self::Array { closed: flag @ false } | Self::Wrapped { in_list: flag @ true, .. },
            )
            | (Some(b'['), Self::Array { closed: flag @ true }) => {
                *flag = !*flag;
                return Next::Gap(1);
            }
            (Some(b'#' | b'/' | b'`'), _) => match first_line(data, at_end) {
                Some((line, length)) if is_comment(line) => return Next::Gap(length),
                Some(_) => return Next::Damaged("the value is not JSON".into()),
                None => return Next::NeedsMore,
            },
            (Some(_), Self::Array { closed: true }) => {
                return Next::Damaged("text follows the JSON array".into());
            }
            (_, Self::Wrapped { key, depth, in_list: in_list @ false }) => {
                match wrapper::next(data) {
                    Token::List(found, open) if found == key => {
                        *in_list = true;
                        return Next::Gap(open + 1);
                    }
                    Token::List(found, open) => match extent(&data[open..]) {
                        Some(length) if wrapper::may_hold_rows(&data[open..]) => {
                            return Next::OtherList(found, open + length);
                        }
                        Some(length) => return Next::Gap(open + length),
                        None if data.len() >= WINDOW_BYTES => {
                            return Next::Damaged(format!(
                                "there is a second long list, {}; give each a file",
                                String::from_utf8_lossy(found)
                            ));
                        }
                        None => return Next::NeedsMore,
                    },
                    Token::Other(length, deeper) => {
                        *depth += deeper;
                        return Next::Gap(length);
                    }
                    Token::NeedsMore if data.len() < WINDOW_BYTES => return Next::NeedsMore,
                    _ => return Next::Damaged("the object around the rows is not JSON".into()),
                }
            }
            _ => {}
        }
        match extent(data) {
            Some(length) => Next::Value(&data[..length]),

            None if at_end && !data.is_empty() => Next::Value(data),
            None => Next::NeedsMore,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_is_cut_anywhere_needs_more() {
        for value in ["-1.5e+3", "NaN", r#"{"a":-1.5e3,"b":[true,"]\""],"c":-Infinity}"#] {
            let text = format!("{value},");
            let next = |length| {
                JsonLayout::Array { closed: false }.next(&text.as_bytes()[..length], false)
            };
            assert!(
                (1..value.len()).all(|length| matches!(next(length), Next::NeedsMore)),
                "{value}"
            );
            assert!(matches!(next(text.len()), Next::Value(found) if found == value.as_bytes()));
        }
    }
}
