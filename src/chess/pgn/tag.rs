//! A PGN tag, such as `[Event "name"]`.

use std::borrow::Cow;
use std::ops::Range;

use super::latin_1::decode;
use crate::base::lines::count_line_ends;
use crate::simd::{places, places_of};

/// The seven tags that every game should have, in their order.
pub(crate) const ROSTER: [&str; 7] = ["Event", "Site", "Date", "Round", "White", "Black", "Result"];

/// Bare quotes and line ends in one value. The limit keeps the scan of a line of broken tags linear.
const MOST_FLAWS: usize = 32;

pub(crate) enum NoTag {
    /// The data ends before it shows.
    CutOff,
    Other,
}

/// Where a tag's parts are in the text of its game.
#[derive(Clone, Debug)]
pub(crate) struct Tag {
    pub name: Range<usize>,
    pub value: Range<usize>,
    /// The value has nothing that is escaped.
    pub is_verbatim: bool,
}

impl Tag {
    /// The tag at `start` if it is written as programs do and fills its line, and where it ends.
    #[inline(always)]
    pub fn read_ordinary(data: &[u8], start: usize) -> Option<(Self, usize)> {
        let stops = |block: &[u8; 32]| {
            places(block, 0..=0x1f) | places_of(block, b'"') | places_of(block, b'\\')
        };
        let head = data[start..].first_chunk::<32>()?;
        let letters = places(head, b'A'..=b'Z') | places(head, b'a'..=b'z');
        let name = start + 1..start + 1 + (letters >> 1).trailing_ones() as usize;
        if name.len() > 28 || !data[name.end..].starts_with(b" \"") {
            return None;
        }
        // The first stop is the quote that opens the value.
        let (mut block, mut later) = (start, stops(head) & (stops(head) - 1));
        while later == 0 {
            block += 32;
            later = stops(data[block..].first_chunk()?);
        }
        let value = name.end + 2..block + later.trailing_zeros() as usize;
        let end = value.end + 2;
        (head[0] == b'['
            && !name.is_empty()
            && matches!(data[value.end..], [b'"', b']', b'\n' | b'\r', ..]))
        .then_some((Self { name, value, is_verbatim: true }, end))
    }

    /// The tag that starts at `start`, and where it ends. It may run over several lines, and its value
    /// may hold quotes that are not escaped.
    pub fn read(data: &[u8], start: usize) -> Result<(Self, usize), NoTag> {
        let skip = |from: usize, test: fn(&u8) -> bool| {
            let length = data[from..].iter().position(|byte| !test(byte));
            length.map(|length| from + length).ok_or(NoTag::CutOff)
        };
        if data.get(start) != Some(&b'[') {
            return Err(NoTag::Other);
        }
        let name_start = skip(start + 1, u8::is_ascii_whitespace)?;
        let name = name_start..skip(name_start, |&byte| is_in_name(byte))?;
        let open = skip(name.end, u8::is_ascii_whitespace)?;
        if name.is_empty() || data[open] != b'"' {
            return Err(NoTag::Other);
        }
        let (mut at, mut flaws, mut is_wrapped) = (open + 1, 0, false);
        while flaws < MOST_FLAWS {
            let stop = skip(at, |byte| !matches!(byte, b'"' | b'\n' | b'\r'))?;
            let next = skip(stop + 1, u8::is_ascii_whitespace)?;
            let is_escaped = data[stop - 1] == b'\\';
            // In `\"]` the quote ends the value only if the line ends too, as after a Windows path.
            let ends_line = || {
                let after = data[next + 1..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
                matches!(after, None | Some(b'\n' | b'\r'))
                    || after == Some(&b'[') && !closes_by_the_standard(&data[next..])
            };
            if data[stop] != b'"' {
                // A value goes on below only where its line has nothing that could have closed it.
                let may_close =
                    data[at..stop].trim_ascii_end().ends_with(b"]") || flaws > 0 && !is_wrapped;
                if may_close || data[next] == b'[' || count_line_ends(&data[stop..next]) > 1 {
                    break;
                }
                (at, flaws, is_wrapped) = (next, flaws + 1, true);
            } else if data[next] == b']' && (!is_escaped || ends_line()) {
                return Ok((Self { name, value: open + 1..stop, is_verbatim: false }, next + 1));
            } else if is_wrapped && !is_escaped {
                break;
            } else {
                (at, flaws) = (stop + 1, flaws + usize::from(!is_escaped));
            }
        }
        Err(NoTag::Other)
    }

    /// What a line that starts at `start` and ends at `end` says, though it has lost a quote or a
    /// bracket or has curly quotes, and where that ends. `None` if it is more like a heading.
    pub fn read_damaged(data: &[u8], start: usize, end: usize) -> Option<(Self, usize)> {
        const MARKS: [&[u8]; 14] = [
            b" ",
            b"\t",
            b"\"",
            b"'",
            b"]",
            b"=",
            b"\x84",
            b"\x93",
            b"\x94",
            "“".as_bytes(),
            "”".as_bytes(),
            "„".as_bytes(),
            "«".as_bytes(),
            "»".as_bytes(),
        ];
        let line = &data[start..end];
        let from_name = line.strip_prefix(b"[").unwrap_or(line).trim_ascii_start();
        let is_plain = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let (name, mut value) = from_name.split_at(from_name.iter().take_while(is_plain).count());
        let name = end - from_name.len()..end - from_name.len() + name.len();
        let is_quoted = |text: &[u8]| {
            MARKS[2..4].iter().chain(&MARKS[6..]).any(|quote| text.starts_with(quote))
        };
        value = value.strip_prefix(b":").unwrap_or(value);
        let has_quote =
            is_quoted(value.trim_ascii_start()) || value.trim_ascii_end().ends_with(b"\"]");
        let decides_the_game = [&b"FEN"[..], b"Variant"]
            .iter()
            .any(|known| data[name.clone()].eq_ignore_ascii_case(known));
        if name.is_empty() || !has_quote && !decides_the_game {
            return None;
        }
        while let Some(rest) = MARKS.iter().find_map(|mark| value.strip_prefix(*mark)) {
            value = rest;
        }
        let value_start = end - value.len();
        // Another tag or the moves may follow on the line.
        let closer = value
            .iter()
            .position(|&byte| byte == b']')
            .or_else(|| value.iter().rposition(|&byte| byte == b'"'));
        let goes_on = |&at: &usize| {
            matches!(value[at + 1..].trim_ascii_start(), [b'[', ..] | [b'1', b'.', ..])
        };
        let tag_end = closer.filter(goes_on).map_or(end, |at| value_start + at + 1);
        value = &data[value_start..tag_end];
        // A lone byte of Latin-1 could be the end of a letter of UTF-8.
        let is_latin_1 = str::from_utf8(line).is_err();
        let marks = || MARKS.iter().filter(|mark| mark[0] < 0x80 || mark.len() > 1 || is_latin_1);
        while let Some(rest) = marks().find_map(|mark| value.strip_suffix(*mark)) {
            value = rest;
        }
        Some((
            Self { name, value: value_start..value_start + value.len(), is_verbatim: false },
            tag_end,
        ))
    }

    pub fn is_named(&self, data: &[u8], name: &str) -> bool {
        let written = &data[self.name.clone()];
        written
            .strip_suffix(b":")
            .or(written.strip_suffix(b"="))
            .unwrap_or(written)
            .eq_ignore_ascii_case(name.as_bytes())
    }

    /// The value, without its escapes.
    pub fn text<'a>(&self, data: &'a [u8]) -> Cow<'a, str> {
        self.unescaped(decode(&data[self.value.clone()]))
    }

    #[inline(always)]
    pub fn unescaped<'a>(&self, value: Cow<'a, str>) -> Cow<'a, str> {
        if self.is_verbatim { value } else { unescape(&value).into() }
    }
}

/// Whether the first quote on the line that is not escaped ends a tag.
#[cold]
fn closes_by_the_standard(mut text: &[u8]) -> bool {
    loop {
        text = match text {
            [b'\\', b'"' | b'\\', rest @ ..] => rest,
            [b'"', rest @ ..] => return rest.starts_with(b"]"),
            [] | [b'\n' | b'\r', ..] => return false,
            [_, rest @ ..] => rest,
        };
    }
}

#[cold]
fn unescape(value: &str) -> String {
    let lines = value.split(['\n', '\r']).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ").replace("\\\"", "\"").replace("\\\\", "\\")
}

/// Whether the text starts as a tag does, up to its first quote.
pub(crate) fn starts_tag(text: &[u8]) -> bool {
    let name = text.strip_prefix(b"[").unwrap_or_default().trim_ascii_start();
    let length = name.iter().take_while(|&&byte| is_in_name(byte)).count();
    length > 0 && name[length..].trim_ascii_start().starts_with(b"\"")
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'+' | b'#' | b'=' | b':' | b'-')
}
