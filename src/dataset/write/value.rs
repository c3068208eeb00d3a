//! One value of an output, before any format has spelled it.

use crate::chess::answer::array::{Array, Values};
use crate::chess::notation::write;
use crate::chess::{self, Attacks, Words};
use crate::dataset::escape::put_word;
use crate::dataset::rows::cells::Cell;

/// Text of ours holds no character that any format would escape.
#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Flag(bool),
    Number(u64),
    Key(u64),
    Word(&'a [u8]),
    /// A list of words, with a space between them.
    Joined(&'a str),
    Words(Words<'a>),
    MoveIds(&'a [u16]),
    Attacks(Attacks<'a>),
    Cell(Cell<'a>),
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::Cell(Cell::Null);

    pub fn text(text: &'a str) -> Self {
        Self::Cell(Cell::Text(text))
    }

    pub fn word(word: &'a str) -> Self {
        Self::Word(word.as_bytes())
    }

    /// A row's value in one of the core's columns.
    #[inline(always)]
    pub fn of(array: &'a Array, row: usize) -> Option<Self> {
        if let Values::Text(_) = array.values {
            return array.text(row).map(Self::Word);
        }
        Some(match array.get(row)? {
            chess::Value::Text(text) => Self::word(text),
            chess::Value::Number(number) => Self::Number(number as u64),
            chess::Value::Key(key) => Self::Key(key),
            chess::Value::Flag(flag) => Self::Flag(flag),
            chess::Value::Words(words) => Self::Words(words),
            chess::Value::MoveIds(ids) => Self::MoveIds(ids),
            chess::Value::Attacks(attacks) => Self::Attacks(attacks),
        })
    }

    /// Whether JSON leaves it out.
    #[inline]
    pub fn is_empty(self) -> bool {
        match self {
            Self::Cell(Cell::Null | Cell::Text("")) => true,
            Self::Cell(Cell::Arrow(value)) => value.is_non_finite(),
            _ => false,
        }
    }

    #[inline]
    pub fn write_json(self, out: &mut Vec<u8>) {
        match self {
            Self::Flag(flag) => out.extend_from_slice(if flag { b"true" } else { b"false" }),
            Self::Number(number) => write::number(number, out),
            Self::Key(key) => {
                out.push(b'"');
                write::key(key, out);
                out.push(b'"');
            }
            Self::Word(word) => {
                out.push(b'"');
                put_word(out, word);
                out.push(b'"');
            }
            Self::Joined(words) => {
                out.extend_from_slice(b"[\"");
                out.extend_from_slice(words.replace(' ', "\",\"").as_bytes());
                out.extend_from_slice(b"\"]");
            }
            Self::Words(words) => {
                out.extend_from_slice(b"[\"");
                words.join(b"\",\"", out);
                out.extend_from_slice(b"\"]");
            }
            Self::MoveIds(ids) => {
                out.push(b'[');
                write::numbers(ids, b',', out);
                out.push(b']');
            }
            Self::Attacks(attacks) => write_attacks(attacks, (b"\"", b"\",\""), out),
            Self::Cell(cell) => cell.write_json(out),
        }
    }

    /// As a format with no types shows it. Where that is not at hand, `scratch` holds it.
    #[inline]
    pub fn to_text<'b>(self, scratch: &'b mut Vec<u8>) -> &'b str
    where
        'a: 'b,
    {
        scratch.clear();
        match self {
            Self::Word(text) => return str::from_utf8(text).unwrap_or_default(),
            Self::Joined(text) => return text,
            Self::Cell(cell) => return cell.text(scratch),
            Self::Key(key) => write::key(key, scratch),
            Self::Words(words) => words.join(b" ", scratch),
            Self::MoveIds(ids) => write::numbers(ids, b' ', scratch),
            Self::Flag(_) | Self::Number(_) | Self::Attacks(_) => self.write_json(scratch),
        }
        str::from_utf8(scratch).unwrap_or_default()
    }
}

/// As a JSON object. `QUOTE` is doubled for a cell of CSV, and `COMMA` stands between two words.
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

pub(super) fn write_quoted_attacks(attacks: Attacks, out: &mut Vec<u8>) {
    out.push(b'"');
    write_attacks(attacks, (b"\"\"", b"\"\",\"\""), out);
    out.push(b'"');
}
