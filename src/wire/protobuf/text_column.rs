//! Typed columns as the lines of a `TextColumn`, and back. Released clients ask for that form, and
//! released workers know no other.

use crate::chess::Value;
use crate::chess::answer::array::{Array, ColumnType, Values};
use crate::chess::answer::layers::Strings;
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

/// `None` unless there are this many lines, and each is a value of this type.
pub(crate) fn from_lines(kind: ColumnType, rows: usize, lines: &str) -> Option<Array> {
    let push = |text: &str, out: &mut Strings| {
        _ = out.push(|out| out.0.extend_from_slice(text.as_bytes()))
    };
    let push_words =
        |text: &str, out: &mut Strings| text.split_whitespace().for_each(|word| push(word, out));
    let (mut array, mut is_sound) = (Array::with_capacity(kind, rows, 0), true);
    for (row, line) in lines.split_terminator('\n').enumerate() {
        array.set_validity(row, !line.is_empty());
        match &mut array.values {
            Values::Text(out) => push(line, out),
            Values::Number(out) => out.push(if line.is_empty() { 0 } else { line.parse().ok()? }),
            Values::Key(out) => {
                out.push(if line.is_empty() { 0 } else { u64::from_str_radix(line, 16).ok()? })
            }
            Values::Flag(out) => out.push(u8::from(!line.is_empty() && line.parse().ok()?)),
            Values::Words(out) => _ = out.push(|out| push_words(line, out)),
            Values::MoveIds(out) => {
                let ids: Vec<u16> =
                    line.split_whitespace().map(str::parse).collect::<Result<_, _>>().ok()?;
                out.push(|out| out.extend(ids));
            }
            Values::Attacks(out) => {
                out.push(|out| {
                    for piece in line.split_terminator(';') {
                        let (square, targets) = piece.split_once(':').unwrap_or_default();
                        is_sound &= !square.is_empty();
                        push(square, &mut out.keys);
                        out.lists.push(|out| push_words(targets, out));
                    }
                });
            }
        }
    }
    // The same checks hold as for buffers that came as such.
    let mut buffers = Vec::new();
    array.for_each_buffer(&mut |write| {
        let mut buffer = Vec::new();
        write(&mut buffer);
        buffers.push(buffer);
    });
    Array::read(kind, rows, buffers).filter(|_| is_sound)
}
