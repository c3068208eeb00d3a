//! Columns as the lines of a `TextColumn`, for callers that have no Arrow.

use crate::chess::Value;
use crate::chess::answer::array::Array;
use crate::chess::notation::write;

/// A list has a space between its words, and attacks are such as `a1:a2 b1;b1:a3 c3 d2;`.
pub(crate) fn write_value(value: Value, out: &mut Vec<u8>) {
    match value {
        Value::Text(text) => out.extend_from_slice(text.as_bytes()),
        Value::Number(number) => {
            out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes())
        }
        Value::Key(key) => write::key(key, out),
        Value::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
        Value::Words(words) => words.join(b" ", out),
        Value::MoveIds(ids) => write::numbers(ids, b' ', out),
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

pub(super) fn to_lines(array: &Array) -> Vec<u8> {
    let mut lines = Vec::with_capacity(array.bytes());
    for row in 0..array.len() {
        match array.text(row) {
            Some(text) => lines.extend_from_slice(text),
            None => array.get(row).into_iter().for_each(|value| write_value(value, &mut lines)),
        }
        lines.push(b'\n');
    }
    lines
}
