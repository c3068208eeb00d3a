//! The values of our columns as text and as JSON.

use std::io::Write;

#[cfg(feature = "service")]
use super::escape::{json_string, put_word};
use crate::chess::notation::write;
use crate::chess::{Attacks, Seconds, Times, Value};

/// A list has a space between its words, and attacks are such as `a1:a2 b1;b1:a3 c3 d2;`.
#[inline]
pub(crate) fn write_text(value: Value, out: &mut Vec<u8>) {
    match value {
        Value::Text(text) => out.extend_from_slice(text.as_bytes()),
        Value::Number(number) => write::signed(number, out),
        Value::Count(count) => write::number(count, out),
        Value::Key(key) => write::key(key, out),
        Value::Seconds(seconds) => write_seconds(seconds, out),
        Value::Times(times) => write_times(times, b' ', b"?", out),
        Value::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::Words(words) => words.join(b" ", out),
        Value::MoveIds(numbers) | Value::Nags(numbers) => write::numbers(numbers, b' ', out),
        Value::Attacks(attacks) => {
            for (square, targets) in attacks.as_bytes() {
                out.extend_from_slice(square);
                out.push(b':');
                targets.join(b" ", out);
                out.push(b';');
            }
        }
    }
}

#[inline]
fn write_seconds(seconds: Seconds, out: &mut Vec<u8>) {
    match seconds.get() {
        whole if whole == whole as u32 as f64 => write::number(whole as u32, out),
        // Writing to a vector cannot fail.
        seconds => _ = write!(out, "{seconds}"),
    }
}

fn write_times(times: Times, separator: u8, missing: &[u8], out: &mut Vec<u8>) {
    for (index, time) in times.iter().enumerate() {
        out.extend((index > 0).then_some(separator));
        match time {
            Some(seconds) => write_seconds(seconds, out),
            None => out.extend_from_slice(missing),
        }
    }
}

#[cfg(feature = "service")]
#[inline]
pub(crate) fn write_json(value: Value, out: &mut Vec<u8>) {
    match value {
        Value::Text(text) => json_string(out, text),
        Value::Number(_) | Value::Count(_) | Value::Seconds(_) | Value::Flag(_) => {
            write_text(value, out)
        }
        Value::Key(key) => {
            out.push(b'"');
            write::key(key, out);
            out.push(b'"');
        }
        Value::Words(words) => {
            out.extend_from_slice(b"[\"");
            words.join(b"\",\"", out);
            out.extend_from_slice(b"\"]");
        }
        Value::MoveIds(numbers) | Value::Nags(numbers) => {
            out.push(b'[');
            write::numbers(numbers, b',', out);
            out.push(b']');
        }
        Value::Times(times) => {
            out.push(b'[');
            write_times(times, b',', b"null", out);
            out.push(b']');
        }
        Value::Attacks(attacks) => write_attacks(attacks, (b"\"", b"\",\""), out),
    }
}

/// For a text that needs no escaping.
#[cfg(feature = "service")]
#[inline(always)]
pub(crate) fn write_plain_json(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    put_word(out, text);
    out.push(b'"');
}

/// As a JSON object. `QUOTE` is doubled for a cell of CSV, and `COMMA` stands between two words.
#[cfg(feature = "service")]
#[inline(always)]
fn write_attacks<const QUOTE: usize, const COMMA: usize>(
    attacks: Attacks,
    (quote, comma): (&[u8; QUOTE], &[u8; COMMA]),
    out: &mut Vec<u8>,
) {
    let mut before = b'{';
    for (square, targets) in attacks.as_bytes() {
        out.push(std::mem::replace(&mut before, b','));
        out.extend_from_slice(quote);
        put_word(out, square);
        out.extend_from_slice(quote);
        out.extend_from_slice(b":[");
        let inside = out.len();
        out.extend_from_slice(quote);
        targets.join_squares(comma, out);
        out.extend_from_slice(quote);
        // Cut again, since empty lists come too irregularly for a branch.
        out.truncate(inside + (out.len() - inside) * usize::from(!targets.is_empty()));
        out.push(b']');
    }
    out.extend((before == b'{').then_some(before));
    out.push(b'}');
}

/// The same object as a cell of CSV.
#[cfg(feature = "service")]
pub(crate) fn write_quoted_attacks(attacks: Attacks, out: &mut Vec<u8>) {
    out.push(b'"');
    write_attacks(attacks, (b"\"\"", b"\"\",\"\""), out);
    out.push(b'"');
}
