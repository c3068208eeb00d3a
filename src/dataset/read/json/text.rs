//! JSON as text: its strings, its depth and its faults.

use std::borrow::Cow;

use memchr::memmem;

use crate::Error;
use crate::base::error::error;
use crate::dataset::read::limits::MAX_NESTING;
use crate::dataset::rows::source::ColumnKind;

/// Each byte outside the strings, with its place and the depth of brackets after it.
pub(crate) fn unquoted(json: &[u8]) -> impl Iterator<Item = (usize, u8, isize)> {
    let (mut at, mut depth) = (0, 0);
    std::iter::from_fn(move || {
        while *json.get(at)? == b'"' {
            at += string_length(&json[at..])?;
        }
        let byte = json[at];
        depth +=
            isize::from(matches!(byte, b'[' | b'{')) - isize::from(matches!(byte, b']' | b'}'));
        at += 1;
        Some((at - 1, byte, depth))
    })
}

/// With its quotes. `None` if it is not closed.
fn string_length(json: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', json.get(at..)?)? + 1;
        if json[at - 1] == b'"' {
            return Some(at);
        }
        at += 1;
    }
}

/// The length of the value that starts the data, by its punctuation alone. `None` if it may go on.
pub(crate) fn extent(data: &[u8]) -> Option<usize> {
    match data {
        [b'"', ..] => string_length(data),
        [b'[' | b'{', ..] => unquoted(data).find(|&(.., depth)| depth <= 0).map(|(at, ..)| at + 1),
        _ => {
            let is_end = |byte: &u8| byte.is_ascii_whitespace() || b",]}".contains(byte);
            data.get(1..)?.iter().position(is_end).map(|at| at + 1)
        }
    }
}

pub(crate) fn check_nesting(json: &str) -> Result<(), Error> {
    let json = json.as_bytes();
    if memchr::memchr2_iter(b'[', b'{', json).nth(MAX_NESTING).is_some()
        && unquoted(json).any(|(.., depth)| depth > MAX_NESTING as isize)
    {
        return Err(error!(OverLimit, "the JSON is nested over the limit of {MAX_NESTING} levels"));
    }
    Ok(())
}

/// Python writes `NaN` and `Infinity`, which JSON does not have. They become `null`.
pub(crate) fn nulling_non_finite(json: &str) -> Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if WORDS[..2].iter().all(|word| memmem::find(json.as_bytes(), word.as_bytes()).is_none()) {
        return json.into();
    }
    let (mut clean, mut copied) = (String::new(), 0);
    for (at, ..) in unquoted(json.as_bytes()) {
        let word = WORDS.iter().find(|word| json.as_bytes()[at..].starts_with(word.as_bytes()));
        if let Some(word) = word.filter(|_| at >= copied) {
            clean.extend([&json[copied..at], "null"]);
            copied = at + word.len();
        }
    }
    (clean + &json[copied..]).into()
}

/// The parser counts lines from the start of the value, so its own words would mislead.
pub(crate) fn describe(cause: &serde_json::Error) -> String {
    let (text, column) = (cause.to_string(), cause.column());
    let what = text.rsplit_once(" at line ").map_or(&*text, |(what, _)| what);
    match cause.line() {
        ..=1 => format!("{what} at its byte {column}"),
        line => format!("{what} on its line {line}, at byte {column}"),
    }
}

/// Whether a column of this type can hold the value.
pub(crate) fn fits(kind: &ColumnKind, json: &str) -> bool {
    match kind {
        _ if json == "null" => true,
        ColumnKind::Integer => json.parse::<i64>().is_ok(),
        // A whole number that is too large for an integer would lose digits as a float.
        ColumnKind::Float => {
            json.parse::<i64>().is_ok()
                || json.contains(['.', 'e', 'E']) && json.parse::<f64>().is_ok()
        }
        ColumnKind::Flag => json.parse::<bool>().is_ok(),
        _ => true,
    }
}
