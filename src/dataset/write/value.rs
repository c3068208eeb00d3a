//! One value of an output, before any format has spelled it.

use crate::dataset::cells::Cell;
use crate::dataset::escape::json_string;
use crate::wire::proto;

#[derive(Clone, Copy, Debug)]
pub(super) enum Value<'a> {
    Flag(bool),
    Number(u64),
    /// Text of ours that needs no escaping in any format.
    Word(&'a str),
    /// A list of words, with a space between them.
    Words(&'a str),
    /// From each piece's square to the squares that it attacks.
    Attacks(&'a [proto::Piece]),
    Cell(Cell<'a>),
}

impl<'a> Value<'a> {
    pub const NULL: Self = Self::Cell(Cell::Null);

    pub fn text(text: &'a str) -> Self {
        Self::Cell(Cell::Text(text))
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
            Self::Number(number) => {
                out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
            }
            Self::Word(word) => json_string(out, word),
            Self::Words(words) => json_list(words.split(' '), out),
            Self::Cell(cell) => cell.write_json(out),
            Self::Attacks(pieces) => {
                out.push(b'{');
                for (index, piece) in pieces.iter().enumerate() {
                    out.extend((index > 0).then_some(b','));
                    json_string(out, &piece.square);
                    out.push(b':');
                    json_list(piece.attacks.iter().map(String::as_str), out);
                }
                out.push(b'}');
            }
        }
    }

    /// As a format with no types shows it. Where that is not at hand, `scratch` holds it.
    #[inline]
    pub fn to_text<'b>(self, scratch: &'b mut Vec<u8>) -> &'b str
    where
        'a: 'b,
    {
        match self {
            Self::Word(text) | Self::Words(text) => text,
            Self::Cell(cell) => cell.text(scratch),
            _ => {
                scratch.clear();
                self.write_json(scratch);
                str::from_utf8(scratch).unwrap_or_default()
            }
        }
    }
}

fn json_list<'a>(words: impl Iterator<Item = &'a str>, out: &mut Vec<u8>) {
    out.push(b'[');
    for (index, word) in words.enumerate() {
        out.extend((index > 0).then_some(b','));
        json_string(out, word);
    }
    out.push(b']');
}
